"""The methods of `Array` that are written in Python. native/array.cpp lists them."""

import builtins
import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from shoal import _numpy, _views, array_api
from shoal._core import Array, ops
from shoal._exchange import asarray, number_in, peek, view
from shoal._standard import REVISIONS

squeeze, swapaxes = _views.viewing(ops.squeeze), _views.viewing(ops.swapaxes)
conj, conjugate, diagonal = ops.conj, ops.conj, ops.diagonal
dot, round, clip, take, repeat = ops.dot, ops.round, ops.clip, ops.take, ops.repeat
nonzero, argsort, cumsum, cumprod = ops.nonzero, ops.argsort, ops.cumsum, ops.cumprod


def _reduction(function: Callable[..., Array]) -> Callable[..., Array]:
    """Code that is written for NumPy's arrays may pass `dtype` and `out`."""

    def method(x: Array, *args: Any, dtype: Any = None, out: None = None, **options: Any) -> Array:
        if out is not None:
            raise TypeError("a Shoal array's result cannot go into `out`")
        if dtype is not None and function in (ops.sum, ops.prod, ops.mean):
            return function(x, *args, dtype=dtype, **options)
        return function(asarray(x, dtype), *args, **options)

    return method


sum, prod, mean, max, min = map(_reduction, (ops.sum, ops.prod, ops.mean, ops.max, ops.min))
all, any, argmax, argmin = map(_reduction, (ops.all, ops.any, ops.argmax, ops.argmin))
var, std = map(_reduction, (ops.var, ops.std))


def astype(x: Array, dtype: DTypeLike, *, copy: bool = True) -> Array:
    return asarray(x, dtype, copy=copy)


def _integers(given: tuple[Any, ...]) -> Any:
    """`f(2, 3)` and `f((2, 3))` mean the same."""
    return given[0] if len(given) == 1 else given


@_views.viewing
def reshape(x: Array, *shape: int | Sequence[int]) -> Array:
    return ops.reshape(x, _integers(shape))


@_views.viewing
def transpose(x: Array, *axes: int | Sequence[int]) -> Array:
    return ops.transpose(x, _integers(axes))


def flatten(x: Array) -> Array:
    return ops.reshape(x, x.size)


ravel = _views.viewing(flatten)


def to_device(x: Array, device: str, /, *, stream: None = None) -> Array:
    if stream is not None:
        raise ValueError("to_device: Shoal has no streams")
    return asarray(x, device=device)


def __deepcopy__(x: Array, memo: Any) -> Array:
    return x.copy()


def __array_namespace__(x: Array, *, api_version: str | None = None) -> Any:
    if api_version is not None and api_version not in REVISIONS:
        raise ValueError(f"api_version must be one of {REVISIONS}, not {api_version!r}")
    return array_api


def __array_ufunc__(x: Array, ufunc: np.ufunc, method: str, /, *inputs: Any, **options: Any) -> Any:
    return _numpy.call_ufunc(ufunc, method, inputs, options)


def __array_function__(x: Array, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
    return _numpy.call_function(function, types, args, kwargs)


def __len__(x: Array) -> int:
    if x.ndim == 0:
        raise TypeError("an array of no dimensions has no length")
    return x.shape[0]


def __iter__(x: Array) -> Iterator[Array]:
    is_linked = _views.is_called_by_library()

    def row(position: int) -> Array:
        part = x[position]
        if is_linked:
            _views.link_item(part, x, position)
        return part

    return map(row, range(len(x)))


def __contains__(x: Array, value: object) -> bool:
    return value in peek(x)


def item(x: Array) -> Any:
    return number_in(x)


def tolist(x: Array) -> Any:
    return view(x).tolist()


def __bool__(x: Array) -> bool:
    return bool(peek(x))


def __int__(x: Array) -> int:
    return int(peek(x).item())


def __index__(x: Array) -> int:
    if x.ndim > 0 or x.dtype.kind not in "iu":
        raise TypeError("only a single integer can serve as an index")
    return operator.index(item(x))


def __float__(x: Array) -> float:
    return float(view(x).item())


def __round__(x: Array, ndigits: int | None = None) -> Any:
    """For one element, as in `round(x.mean(), 2)`."""
    return builtins.round(view(x).item(), ndigits)


def __complex__(x: Array) -> complex:
    return complex(view(x).item())


def __repr__(x: Array) -> str:
    return f"Array({np.array2string(peek(x), separator=', ', prefix='Array(')}, dtype={x.dtype})"


def __str__(x: Array) -> str:
    return str(peek(x))


def __format__(x: Array, format_spec: str) -> str:
    return format(peek(x), format_spec)


def __reduce__(x: Array) -> tuple[Any, ...]:
    return asarray, (view(x),)


def __array__(x: Array, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
    return np.array(view(x), dtype, copy=copy)


def __dlpack__(x: Array, **options: Any) -> Any:
    # Before version 1, DLPack cannot say that memory is read-only.
    if (options.get("max_version") or (0, 0)) < (1, 0) and options.get("copy") is None:
        options["copy"] = True
    return view(x).__dlpack__(**options)


def __dlpack_device__(x: Array) -> tuple[int, int]:
    """Always the host: DLPack cannot hand over a WebGPU buffer to another library's device."""
    return (1, 0)
