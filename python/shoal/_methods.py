"""The methods of `Array` that are written in Python. native/array.cpp lists them."""

import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from shoal._core import Array, ops
from shoal._exchange import asarray, number_in, peek, view
from shoal._indexing import index

astype, squeeze, conj = ops.astype, ops.squeeze, ops.conj


def _reduction(function: Callable[..., Array]) -> Callable[..., Array]:
    """`numpy.sum(x)` and its kin call the method, with `dtype` and `out`."""

    def method(
        x: Array, axis: Any = None, *, keepdims: bool = False, dtype: Any = None, out: None = None
    ) -> Array:
        if out is not None:
            raise TypeError("a Shoal array's result cannot go into `out`")
        return function(asarray(x, dtype), axis, keepdims=keepdims)

    return method


sum, prod, mean, max, min = map(_reduction, (ops.sum, ops.prod, ops.mean, ops.max, ops.min))
all, any, argmax, argmin = map(_reduction, (ops.all, ops.any, ops.argmax, ops.argmin))


def _integers(given: tuple[Any, ...]) -> Any:
    """`f(2, 3)` and `f((2, 3))` mean the same."""
    return given[0] if len(given) == 1 else given


def reshape(x: Array, *shape: int | Sequence[int]) -> Array:
    return ops.reshape(x, _integers(shape))


def transpose(x: Array, *axes: int | Sequence[int]) -> Array:
    return ops.transpose(x, _integers(axes))


def flatten(x: Array) -> Array:
    return ops.reshape(x, x.size)


def __len__(x: Array) -> int:
    if x.ndim == 0:
        raise TypeError("an array of no dimensions has no length")
    return x.shape[0]


def __iter__(x: Array) -> Iterator[Array]:
    return (index(x, position) for position in range(len(x)))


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
