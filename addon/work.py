"""Long work is a generator that yields its progress, from 0 to 1, and returns its result."""

from collections.abc import Generator
from typing import TypeAlias, TypeVar

T = TypeVar("T")
Work: TypeAlias = Generator[float, None, T]


def finish(work: Work[T]) -> T:
    while True:
        try:
            next(work)
        except StopIteration as done:
            return done.value


def portion(work: Work[T], start: float, end: float) -> Work[T]:
    """Report the work's progress as one part of a larger job."""
    try:
        while True:
            yield start + (end - start) * next(work)
    except StopIteration as done:
        return done.value
    finally:
        work.close()
