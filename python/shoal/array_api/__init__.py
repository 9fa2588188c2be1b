"""The namespace that `Array.__array_namespace__` gives to libraries. See docs/array-api.md.

It is `shoal`, but for the defaults below. They are NumPy's, so that a library written against
NumPy gives the same results: floats are float64, and sums of unsigned integers stay unsigned.
"""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

import shoal
import shoal.array_api.fft
from shoal import _exchange, _standard
from shoal._core import Array, ops
from shoal._signatures import inspectable

__array_api_version__ = _standard.REVISIONS[-1]

_Shape = int | Sequence[int]
_Type = DTypeLike | None


def __getattr__(name: str) -> Any:
    member = getattr(shoal, name)
    if hasattr(member, "__nb_signature__") and not isinstance(member, type):
        # scikit-learn reads the signatures of some functions.
        member = globals()[name] = inspectable(member)
    return member


def __dir__() -> list[str]:
    return sorted({*globals(), *dir(shoal)})


def __array_namespace_info__() -> _standard.Info:
    return _standard.Info(np.float64)


def _or_double(dtype: _Type) -> DTypeLike:
    return np.float64 if dtype is None else dtype


def _or_type_of(dtype: _Type, *values: Any) -> DTypeLike:
    if dtype is not None:
        return dtype
    return np.result_type(*(each.dtype if isinstance(each, Array) else each for each in values))


def asarray(
    obj: ArrayLike, /, dtype: _Type = None, *, device: str | None = None, copy: bool | None = None
) -> Array:
    if not _exchange.holds_array(obj):
        obj = np.asanyarray(obj, dtype, copy=False if copy is False else None)
    elif isinstance(obj, list | tuple):
        obj = ops.stack([asarray(each, dtype) for each in obj])
    elif copy is False and dtype is not None and asarray(obj).dtype != dtype:
        raise ValueError("asarray: another type needs a copy, and copy is False")
    return shoal.asarray(obj, dtype, device=device, copy=copy)


def from_dlpack(x: Any, /, *, device: str | None = None, copy: bool | None = None) -> Array:
    """It copies unless told not to, since a library may go on to change the source."""
    return shoal.from_dlpack(x, device=device, copy=copy is not False)


def zeros(shape: _Shape, dtype: _Type = None, *, device: str | None = None) -> Array:
    return ops.zeros(shape, _or_double(dtype), device=device)


def ones(shape: _Shape, dtype: _Type = None, *, device: str | None = None) -> Array:
    return ops.ones(shape, _or_double(dtype), device=device)


def empty(shape: _Shape, dtype: _Type = None, *, device: str | None = None) -> Array:
    return ops.empty(shape, _or_double(dtype), device=device)


def full(
    shape: _Shape, fill_value: ArrayLike, dtype: _Type = None, *, device: str | None = None
) -> Array:
    return ops.full(shape, fill_value, _or_type_of(dtype, fill_value), device=device)


def eye(
    n_rows: int,
    n_cols: int | None = None,
    /,
    k: int = 0,
    dtype: _Type = None,
    *,
    device: str | None = None,
) -> Array:
    return ops.eye(n_rows, n_cols, k, _or_double(dtype), device=device)


def arange(
    start: float,
    /,
    stop: float | None = None,
    step: float = 1,
    dtype: _Type = None,
    *,
    device: str | None = None,
) -> Array:
    has_floats = np.dtype(_or_type_of(None, start, 0 if stop is None else stop, step)).kind == "f"
    return ops.arange(start, stop, step, _or_double(dtype) if has_floats else dtype, device=device)


def linspace(
    start: complex,
    stop: complex,
    /,
    num: int = 50,
    endpoint: bool = True,
    *,
    dtype: _Type = None,
    device: str | None = None,
) -> Array:
    dtype = _or_type_of(dtype, start, stop, np.float64)
    return ops.linspace(start, stop, num, endpoint, dtype=dtype, device=device)


def unstack(x: ArrayLike, /, *, axis: int = 0) -> tuple[Array, ...]:
    return tuple(ops.unstack(x, axis))


def _keeping_unsigned(total: Any) -> Any:
    @functools.wraps(total)
    def function(x: ArrayLike, /, *args: Any, **options: Any) -> Any:
        x = shoal.asarray(x)
        result = total(x, *args, **options)
        has_type = len(args) > 1 or options.get("dtype") is not None
        return result.astype(np.uint64) if x.dtype.kind == "u" and not has_type else result

    return function


sum, prod, cumsum, cumprod = (
    _keeping_unsigned(inspectable(total)) for total in (ops.sum, ops.prod, ops.cumsum, ops.cumprod)
)
cumulative_sum = _keeping_unsigned(_standard.cumulative_sum)
cumulative_prod = _keeping_unsigned(_standard.cumulative_prod)
