"""The namespace that `Array.__array_namespace__` gives to libraries. See docs/array-api.md.

It has `shoal`'s functions, but with NumPy's defaults, so that a library which is written against
NumPy gives the same results: floats are float64, and sums of unsigned integers stay unsigned.
"""

import functools
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

import shoal
import shoal.array_api.fft
from shoal import _dtypes, _exchange, _standard, _views
from shoal._core import Array, ops
from shoal._signatures import inspectable

__array_api_version__ = _standard.REVISIONS[-1]

_Shape = int | Sequence[int]
_Type = DTypeLike | None


# A library takes a function that has one of NumPy's names to behave as NumPy's, so others stay out.
_SHARED = {*_standard.AS_IN_NUMPY, *_standard.__all__, *_dtypes.__all__}
_SHARED |= {"astype", "broadcast_shapes", "linalg", "reciprocal", "where", "__version__"}
_VIEWING = {"expand_dims", "flip", "matrix_transpose", "moveaxis", "permute_dims", "ravel"}
_VIEWING |= {"reshape", "squeeze", "swapaxes", "transpose"}


@functools.cache
def __getattr__(name: str) -> Any:
    if name not in _SHARED:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    member = getattr(shoal, name)
    # scikit-learn reads the signatures of some functions.
    member = inspectable(member) if hasattr(member, "__nb_signature__") else member
    return _views.viewing(member) if name in _VIEWING else member


def __dir__() -> list[str]:
    return sorted({*globals(), *_SHARED})


def __array_namespace_info__() -> _standard.Info:
    return _standard.Info(np.float64)


def _or_double(dtype: _Type) -> DTypeLike:
    return np.float64 if dtype is None else dtype


def result_type(*arrays_and_dtypes: Any) -> np.dtype[Any]:
    """As NumPy's, so an integer with a float may give a wider float than Shoal's operators do."""
    given = (each.dtype if isinstance(each, Array) else each for each in arrays_and_dtypes)
    return np.result_type(*given)


def _or_type_of(dtype: _Type, *values: Any) -> DTypeLike:
    return result_type(*values) if dtype is None else dtype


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
    k = max(-sys.maxsize, min(k, sys.maxsize))  # any integer is a diagonal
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
    has_floats = result_type(start, 0 if stop is None else stop, step).kind == "f"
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
    parts = tuple(ops.unstack(x, axis))
    if isinstance(x, Array) and _views.is_called_by_library():
        for position, part in enumerate(parts):
            _views.link_item(part, x, (*[slice(None)] * (axis % x.ndim), position))
    return parts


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
