"""The array API standard's names and forms of functions that Shoal has under NumPy's."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from shoal import _core, _dtypes
from shoal._core import Array, ops
from shoal._exchange import asarray

__all__ = [
    *("e", "inf", "nan", "newaxis", "pi"),
    *("acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "pow", "positive"),
    *("bitwise_invert", "bitwise_left_shift", "bitwise_right_shift"),
    *("concat", "permute_dims", "matrix_transpose", "ravel"),
    *("cumulative_sum", "cumulative_prod"),
    *("unique_all", "unique_counts", "unique_inverse", "unique_values"),
]

REVISIONS = ("2021.12", "2022.12", "2023.12", "2024.12", "2025.12")

# Shoal's functions of these names take NumPy's arguments in NumPy's order, or else refuse them.
AS_IN_NUMPY = """
    abs add arccos arccosh arcsin arcsinh arctan arctan2 arctanh bitwise_and bitwise_not bitwise_or
    bitwise_xor ceil conj copysign cos cosh divide equal exp expm1 floor floor_divide fmod greater
    greater_equal heaviside hypot isfinite isinf isnan left_shift less less_equal log log10 log1p
    log2 logaddexp logical_and logical_not logical_or logical_xor matmul maximum minimum multiply
    negative nextafter not_equal positive power remainder right_shift sign signbit sin sinh sqrt
    square subtract tan tanh trunc vecdot

    all angle any argmax argmin argsort bincount broadcast_arrays broadcast_to clip concatenate
    copy count_nonzero cumprod cumsum cumulative_prod cumulative_sum diag diagonal diff dot einsum
    empty_like expand_dims flip full_like imag interp isin matrix_transpose max mean median meshgrid
    min moveaxis nonzero ones_like prod ravel real repeat reshape roll round searchsorted sort split
    squeeze stack std sum swapaxes take take_along_axis tensordot tile transpose tril triu
    unique_all unique_counts unique_inverse unique_values unstack var zeros_like
""".split()

e, inf, nan, pi = math.e, math.inf, math.nan, math.pi
newaxis = None

acos, asin, atan, atan2 = ops.arccos, ops.arcsin, ops.arctan, ops.arctan2
acosh, asinh, atanh = ops.arccosh, ops.arcsinh, ops.arctanh
bitwise_invert = ops.bitwise_not
bitwise_left_shift, bitwise_right_shift = ops.left_shift, ops.right_shift
concat, permute_dims, pow = ops.concatenate, ops.transpose, ops.power


def positive(x: ArrayLike, /) -> Array:
    return +asarray(x)


def matrix_transpose(x: ArrayLike, /) -> Array:
    return asarray(x).mT


def ravel(x: ArrayLike, /) -> Array:
    return asarray(x).ravel()


def _from_identity(totals: Array, axis: int | None, identity: int) -> Array:
    widths = np.zeros((totals.ndim, 2), int)
    widths[axis or 0, 0] = 1
    return ops.pad(totals, widths, constant_values=identity)


def _running(
    function: Callable[..., Array], x: ArrayLike, axis: int | None, dtype: DTypeLike | None
) -> Array:
    x = asarray(x)
    if axis is None and x.ndim > 1:
        raise ValueError(f"a running total of {x.ndim} dimensions needs an axis")
    return function(x, axis, dtype)


def cumulative_sum(
    x: ArrayLike,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    include_initial: bool = False,
) -> Array:
    totals = _running(ops.cumsum, x, axis, dtype)
    return _from_identity(totals, axis, 0) if include_initial else totals


def cumulative_prod(
    x: ArrayLike,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    include_initial: bool = False,
) -> Array:
    totals = _running(ops.cumprod, x, axis, dtype)
    return _from_identity(totals, axis, 1) if include_initial else totals


class UniqueAll(NamedTuple):
    values: Array
    indices: Array
    inverse_indices: Array
    counts: Array


class UniqueCounts(NamedTuple):
    values: Array
    counts: Array


class UniqueInverse(NamedTuple):
    values: Array
    inverse_indices: Array


def unique_all(x: ArrayLike, /) -> UniqueAll:
    """The values are sorted, and each NaN counts as one of its own."""
    return UniqueAll(*_core.unique(x))


def unique_counts(x: ArrayLike, /) -> UniqueCounts:
    found = unique_all(x)
    return UniqueCounts(found.values, found.counts)


def unique_inverse(x: ArrayLike, /) -> UniqueInverse:
    found = unique_all(x)
    return UniqueInverse(found.values, found.inverse_indices)


def unique_values(x: ArrayLike, /) -> Array:
    return unique_all(x).values


@dataclass(frozen=True)
class Info:
    """The standard's inspection of a namespace whose floats are `real` by default."""

    real: DTypeLike

    def capabilities(self) -> dict[str, Any]:
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 8}

    def default_device(self) -> str:
        return _core.current_device().id

    def devices(self) -> tuple[str, ...]:
        """Only the current one: every array is computed there."""
        return (self.default_device(),)

    def default_dtypes(self, *, device: str | None = None) -> dict[str, np.dtype[Any]]:
        _core.check_device(device)
        return {
            "real floating": np.dtype(self.real),
            "complex floating": _dtypes.result_type(self.real, 1j),
            "integral": np.dtype(np.int64),
            "indexing": np.dtype(np.int64),
        }

    def dtypes(
        self, *, device: str | None = None, kind: str | tuple[str, ...] | None = None
    ) -> dict[str, np.dtype[Any]]:
        """Those that the standard names, which float16 and bfloat16 are not."""
        _core.check_device(device)
        integers = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
        names = ("bool", *integers, "float32", "float64", "complex64", "complex128")
        return {
            name: np.dtype(name) for name in names if kind is None or _dtypes.isdtype(name, kind)
        }
