"""Linear algebra: the array API standard's extension, and more of NumPy's and SciPy's.

A matrix is an array's last two axes, and the axes before those are a batch. See docs/linalg.md.
"""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple, overload

from numpy.lib.array_utils import normalize_axis_tuple
from numpy.linalg import LinAlgError as LinAlgError
from numpy.typing import ArrayLike, DTypeLike

from shoal._core import Array, linalg, ops
from shoal._exchange import asarray
from shoal._standard import matrix_transpose as matrix_transpose


class EigResult(NamedTuple):
    eigenvalues: Array
    eigenvectors: Array


class EighResult(NamedTuple):
    eigenvalues: Array
    eigenvectors: Array


class LstsqResult(NamedTuple):
    solution: Array
    residuals: Array
    rank: Array
    singular_values: Array


class LUResult(NamedTuple):
    P: Array
    L: Array
    U: Array


class QRResult(NamedTuple):
    Q: Array
    R: Array


class SlogdetResult(NamedTuple):
    sign: Array
    logabsdet: Array


class SVDResult(NamedTuple):
    U: Array
    S: Array
    Vh: Array


# Products


def matmul(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    return ops.matmul(x1, x2)


def vecdot(x1: ArrayLike, x2: ArrayLike, /, *, axis: int = -1) -> Array:
    return ops.vecdot(x1, x2, axis=axis)


def tensordot(
    x1: ArrayLike, x2: ArrayLike, /, *, axes: int | tuple[Sequence[int], Sequence[int]] = 2
) -> Array:
    return ops.tensordot(x1, x2, axes)


def outer(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    a, b = asarray(x1), asarray(x2)
    if a.ndim != 1 or b.ndim != 1:
        raise ValueError(f"outer: needs two vectors, not {list(a.shape)} and {list(b.shape)}")
    return a[:, None] * b


def cross(x1: ArrayLike, x2: ArrayLike, /, *, axis: int = -1) -> Array:
    return linalg.cross(x1, x2, axis)


def matrix_power(x: ArrayLike, n: int, /) -> Array:
    return linalg.matrix_power(x, n)


def diagonal(x: ArrayLike, /, *, offset: int = 0) -> Array:
    """A positive `offset` is above the main diagonal."""
    return ops.diagonal(x, offset, -2, -1)


def trace(x: ArrayLike, /, *, offset: int = 0, dtype: DTypeLike | None = None) -> Array:
    terms = diagonal(x, offset=offset)
    return ops.sum(terms, -1, "uint64" if dtype is None and terms.dtype.kind == "u" else dtype)


# Factors and solvers, which run on the device


def cholesky(x: ArrayLike, /, *, upper: bool = False) -> Array:
    """The lower factor, from the lower triangle; or the upper one, from the upper."""
    return linalg.cholesky(x, upper)


def lu(x: ArrayLike, /) -> LUResult:
    """`x == P @ L @ U`, as `scipy.linalg.lu`."""
    return LUResult(*linalg.lu(x))


@overload
def qr(x: ArrayLike, /, *, mode: Literal["reduced", "complete"] = "reduced") -> QRResult: ...
@overload
def qr(x: ArrayLike, /, *, mode: Literal["r"]) -> Array: ...
def qr(x: ArrayLike, /, *, mode: str = "reduced") -> QRResult | Array:
    if mode not in ("reduced", "complete", "r"):
        raise ValueError(f"qr: mode must be 'reduced', 'complete' or 'r', not {mode!r}")
    result = QRResult(*linalg.qr(x, mode == "complete"))
    return result.R if mode == "r" else result


def solve(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """`x2` is one vector, or matrices whose batch broadcasts against that of `x1`."""
    return linalg.solve(x1, x2)


def solve_triangular(
    a: ArrayLike,
    b: ArrayLike,
    trans: Literal[0, 1, 2, "N", "T", "C"] = 0,
    lower: bool = False,
    unit_diagonal: bool = False,
) -> Array:
    """As SciPy's. It reads one triangle of `a`, and solves with its transpose for "T" or "C"."""
    if trans not in (0, 1, 2, "N", "T", "C"):
        raise ValueError(f"solve_triangular: trans must be 'N', 'T' or 'C', not {trans!r}")
    if trans not in (0, "N"):
        a, lower = matrix_transpose(ops.conj(a) if trans in (2, "C") else a), not lower
    return linalg.solve_triangular(a, b, lower, unit_diagonal)


def inv(x: ArrayLike, /) -> Array:
    return linalg.inv(x)


def det(x: ArrayLike, /) -> Array:
    return linalg.det(x)


def slogdet(x: ArrayLike, /) -> SlogdetResult:
    return SlogdetResult(*linalg.slogdet(x))


def lstsq(a: ArrayLike, b: ArrayLike, rcond: float | None = None) -> LstsqResult:
    """The least-squares solution of least norm, as NumPy's but also for batches.

    The residuals are always given. The singular values are computed, on the CPU, only if they are
    read or a matrix lacks full rank.
    """
    return LstsqResult(*linalg.lstsq(a, b, rcond))


# Eigenvalues and singular values, which run on the CPU


def eig(x: ArrayLike, /) -> EigResult:
    """Both results are complex."""
    return EigResult(*linalg.eig(x))


def eigvals(x: ArrayLike, /) -> Array:
    return linalg.eigvals(x)


def _in_lower_triangle(x: ArrayLike, triangle: str) -> ArrayLike:
    if triangle.upper() not in ("L", "U"):
        raise ValueError(f"UPLO must be 'L' or 'U', not {triangle!r}")
    return x if triangle.upper() == "L" else ops.conj(matrix_transpose(x))


def eigh(x: ArrayLike, /, *, UPLO: Literal["L", "U"] = "L") -> EighResult:
    return EighResult(*linalg.eigh(_in_lower_triangle(x, UPLO)))


def eigvalsh(x: ArrayLike, /, *, UPLO: Literal["L", "U"] = "L") -> Array:
    return linalg.eigvalsh(_in_lower_triangle(x, UPLO))


@overload
def svd(
    x: ArrayLike, /, *, full_matrices: bool = True, compute_uv: Literal[True] = True
) -> SVDResult: ...
@overload
def svd(x: ArrayLike, /, *, full_matrices: bool = True, compute_uv: Literal[False]) -> Array: ...
def svd(
    x: ArrayLike, /, *, full_matrices: bool = True, compute_uv: bool = True
) -> SVDResult | Array:
    return SVDResult(*linalg.svd(x, full_matrices)) if compute_uv else svdvals(x)


def svdvals(x: ArrayLike, /) -> Array:
    return linalg.svdvals(x)


def pinv(
    x: ArrayLike, /, *, rtol: ArrayLike | None = None, rcond: ArrayLike | None = None
) -> Array:
    """`rcond` is NumPy's name for `rtol`."""
    if rtol is not None and rcond is not None:
        raise ValueError("pinv: give rtol or rcond, not both")
    return linalg.pinv(x, rcond if rtol is None else rtol)


def matrix_rank(x: ArrayLike, /, *, rtol: ArrayLike | None = None) -> Array:
    return linalg.matrix_rank(x, rtol)


# Norms


def vector_norm(
    x: ArrayLike,
    /,
    *,
    axis: int | Sequence[int] | None = None,
    keepdims: bool = False,
    ord: float = 2,
) -> Array:
    if isinstance(ord, str):
        raise ValueError(f"vector_norm: there is no norm of order {ord!r}")
    return linalg.vector_norm(x, ord, axis, keepdims)


def matrix_norm(
    x: ArrayLike, /, *, keepdims: bool = False, ord: float | Literal["fro", "nuc"] | None = "fro"
) -> Array:
    if ord == "nuc":
        total = ops.sum(svdvals(x), -1)
        return total[..., None, None] if keepdims else total
    if ord == "fro":
        return linalg.matrix_norm(x, None, keepdims)
    if isinstance(ord, str):
        raise ValueError(f"matrix_norm: there is no norm of order {ord!r}")
    return linalg.matrix_norm(x, ord, keepdims)


def norm(
    x: ArrayLike,
    ord: float | Literal["fro", "nuc"] | None = None,
    axis: int | Sequence[int] | None = None,
    keepdims: bool = False,
) -> Array:
    """As NumPy's: a vector's norm along one axis, and a matrix's along two."""
    array = asarray(x)
    axes = normalize_axis_tuple(range(array.ndim) if axis is None else axis, array.ndim)
    if ord is None:
        return vector_norm(array, axis=axes, keepdims=keepdims)
    if len(axes) == 1:
        return vector_norm(array, axis=axes, keepdims=keepdims, ord=ord)  # type: ignore[arg-type]
    if len(axes) != 2:
        raise ValueError(f"norm: a norm of order {ord!r} needs one axis or two, not {len(axes)}")
    result = matrix_norm(ops.moveaxis(array, axes, (-2, -1)), ord=ord)
    return ops.expand_dims(result, axes) if keepdims else result


def cond(x: ArrayLike, p: float | Literal["fro", "nuc"] | None = None) -> Array:
    """The condition number in the norm of order `p`, which is 2 by default."""
    if p not in (None, 2, -2):
        is_singular = slogdet(x).sign == 0
        identity = ops.eye(asarray(x).shape[-1], dtype="bool")
        inverse = inv(ops.where(is_singular[..., None, None], identity, x))
        return ops.where(is_singular, math.inf, matrix_norm(x, ord=p) * matrix_norm(inverse, ord=p))
    values = svdvals(x)
    return values[..., -1] / values[..., 0] if p == -2 else values[..., 0] / values[..., -1]
