"""Shares tasks out: among this machine's workers, or those of a Dask cluster."""

from collections.abc import Callable, Iterator, Sequence
from concurrent import futures
from dataclasses import dataclass
from importlib import import_module

from ..errors import LissomError
from . import ledger, workers
from .tasks import Outcome, Task

_MOST_JOBS = 256


@dataclass(frozen=True)
class Crew:
    jobs: int = 1
    timeout: float = 600.0  # seconds for each file
    scheduler: str = ""
    force: bool = False  # do unchanged work again

    def __post_init__(self) -> None:
        if not 1 <= self.jobs <= _MOST_JOBS:
            raise LissomError(f"The number of jobs must be from 1 to {_MOST_JOBS}.")
        if not 0 < self.timeout <= 1e6:
            raise LissomError("The timeout must be above zero, and at most a million seconds.")


def run(
    tasks: Sequence[Task], crew: Crew, progress: Callable[[Outcome, int, int], object] | None = None
) -> list[Outcome]:
    """In the order of the tasks. `progress` is told each outcome, and how many of how many."""
    done: dict[str, Outcome] = {}

    def record(outcome: Outcome) -> None:
        done[outcome.file] = outcome
        if progress:
            progress(outcome, len(done), len(tasks))

    for task in () if crew.force else tasks:
        if earlier := ledger.recall(task):
            record(earlier)
    waiting = {task.file: task for task in tasks if task.file not in done}
    share_out = _on_cluster if crew.scheduler else _here
    for outcome in share_out(list(waiting.values()), crew) if waiting else ():
        ledger.note(waiting[outcome.file], outcome)
        record(outcome)
    return [done[task.file] for task in tasks]


def _here(tasks: list[Task], crew: Crew) -> Iterator[Outcome]:
    pool = futures.ThreadPoolExecutor(crew.jobs)
    try:
        started = [pool.submit(workers.perform, task, crew.timeout) for task in tasks]
        yield from (own.result() for own in futures.as_completed(started))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        workers.dismiss_all()


def _on_cluster(tasks: list[Task], crew: Crew) -> Iterator[Outcome]:
    """Its machines need Lissom, and the files at the same paths."""
    try:
        dask = import_module("distributed")
        client = dask.Client(crew.scheduler, timeout=10, set_as_default=False)
    except ImportError as error:
        raise LissomError(
            "A scheduler needs Dask; install Lissom with the extra [cluster]."
        ) from error
    except (OSError, ValueError) as error:
        raise LissomError(f"No Dask scheduler answers at '{crew.scheduler}'.") from error
    with client:
        started = {
            client.submit(workers.perform, task, crew.timeout, pure=False): task for task in tasks
        }
        for future in dask.as_completed(started, loop=client.loop):
            file = started[future].file
            try:
                yield future.result()
            except Exception as error:
                yield Outcome(file, f"'{file}' failed on the cluster: {error}")
