"""Makes a fall repeat exactly.

The last bit of numpy's trigonometry depends on where an array lies in memory, and that of its
products and lengths on the processor. A fall turns that into centimetres, so all that goes into a
simulation, at its start or at any step, is first put on a grid.
"""

from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")
_STEPS = 2.0**22  # in a meter, a radian or any other unit


def rounded(given: T) -> T:
    """Numbers and arrays, also within lists, named tuples and dataclasses."""
    return _rounded(given)


def _rounded(value: Any) -> Any:
    if hasattr(value, "_make"):
        return value._make(map(_rounded, value))
    if isinstance(value, list):
        return [_rounded(own) for own in value]
    if is_dataclass(value) and not isinstance(value, type):
        return replace(value, **{f.name: _rounded(getattr(value, f.name)) for f in fields(value)})
    if isinstance(value, float) or (isinstance(value, np.ndarray) and value.dtype.kind == "f"):
        return np.round(value * _STEPS) / _STEPS + 0.0  # the sum drops the sign of a zero
    return value
