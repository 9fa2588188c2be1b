"""NumPy's functions of Shoal's arrays. Those that Shoal has run here, and the rest on the host."""

import functools
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from shoal import _core, array_api, fft, linalg
from shoal._core import Array, ops
from shoal._exchange import asarray, view
from shoal._standard import AS_IN_NUMPY

# Not `eig` and `eigvals`: NumPy's results are real where they can be, and Shoal's never.
_IN_LINALG = """
    cholesky cond cross det diagonal eigh eigvalsh inv lstsq matmul matrix_norm matrix_power
    matrix_rank matrix_transpose norm outer pinv qr slogdet solve svd svdvals tensordot trace vecdot
    vector_norm
""".split()
_KEYWORDS = {"a_min": "min", "a_max": "max"}
# These choose only how NumPy goes about it.
_HINTS = {"kind", "optimize", "overwrite_input", "assume_unique"}

# These look only at shapes and types, or have to be answered even amid a gradient.
_UNCONVERTED = {np.shape, np.ndim, np.size, np.iscomplexobj, np.isrealobj}
_UNCONVERTED |= {np.array_equal, np.array_equiv}
_CHANGING_FIRST = {np.copyto, np.fill_diagonal, np.place, np.put, np.put_along_axis, np.putmask}


def _where(condition: Any, *sides: Any) -> Any:
    return ops.where(condition, *sides) if sides else ops.nonzero(condition)


def _pad(x: Any, pad_width: Any, mode: Any = "constant", *, constant_values: Any = 0) -> Any:
    if np.ndim(constant_values) > 0:
        return NotImplemented
    return ops.pad(x, pad_width, mode, constant_values)


def _trace(x: Array, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Any:
    return array_api.sum(ops.diagonal(x, offset, axis1, axis2), -1)


def _reciprocal(x: Array) -> Any:
    """NumPy's keeps integers whole."""
    return NotImplemented if x.dtype.kind in "biu" else ops.reciprocal(x)


def _same_names(theirs: Any, ours: Any, names: Iterable[str]) -> dict[Any, Callable[..., Any]]:
    return {getattr(theirs, name): getattr(ours, name) for name in names if hasattr(theirs, name)}


@functools.cache
def _ours() -> dict[Any, Callable[..., Any]]:
    """Made on first use, when the package has all its names."""
    return {
        **_same_names(np, array_api, AS_IN_NUMPY),
        **_same_names(np.fft, fft, fft.__all__),
        **_same_names(np.linalg, linalg, _IN_LINALG),
        np.cross: linalg.cross,
        np.outer: linalg.outer,
        np.trace: _trace,
        np.amax: ops.max,
        np.amin: ops.min,
        np.around: ops.round,
        np.rint: ops.round,
        np.where: _where,
        np.pad: _pad,
        np.reciprocal: _reciprocal,
    }


def _is_foreign(value: object) -> bool:
    """Whether it is an array with rules of its own, such as a masked one or pandas's."""
    if isinstance(value, list | tuple):
        return any(_is_foreign(item) for item in value if type(item) not in (float, int))
    return type(value) not in (Array, np.ndarray) and hasattr(value, "__array_ufunc__")


def _in_shoal(function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """NotImplemented, if Shoal lacks the function or refuses these arguments."""
    outputs = kwargs.get("out")
    (out, *more) = outputs if isinstance(outputs, tuple) else (outputs,)
    if function not in _ours() or more or not isinstance(out, Array | None):
        return NotImplemented
    if _is_foreign([*args, *kwargs.values()]):
        return NotImplemented
    options = {_KEYWORDS.get(k, k): v for k, v in kwargs.items() if k not in (*_HINTS, "out")}
    try:
        result = _ours()[function](*args, **options)
    except (TypeError, ValueError, NotImplementedError):
        return NotImplemented
    if out is None or result is NotImplemented:
        return result
    if result.shape != out.shape or not np.can_cast(result.dtype, out.dtype, "same_kind"):
        return NotImplemented
    out[...] = result
    return out


def _on_host(
    function: Any, args: tuple[Any, ...], kwargs: dict[str, Any], changes_first: bool
) -> Any:
    """An array that NumPy writes to is copied for it, and then assigned that copy."""
    written: dict[int, tuple[Array, np.ndarray[Any, Any]]] = {}

    def converted(value: Any, is_written: bool) -> Any:
        if isinstance(value, list | tuple):
            items = [converted(item, is_written) for item in value]
            return items if isinstance(value, list) else tuple(items)
        if not isinstance(value, Array):
            return value
        if not is_written:
            return view(value)
        copy = np.array(value)
        written[id(copy)] = value, copy
        return copy

    result = function(
        *(converted(value, changes_first and at == 0) for at, value in enumerate(args)),
        **{key: converted(value, key == "out") for key, value in kwargs.items()},
    )
    for target, copy in written.values():
        _core.replace(target, asarray(copy, copy=False))
    if written and type(result) is tuple:
        return tuple(written.get(id(each), (each,))[0] for each in result)
    return written.get(id(result), (result,))[0]


def call_ufunc(ufunc: np.ufunc, method: str, inputs: tuple[Any, ...], options: Any) -> Any:
    result = _in_shoal(ufunc, inputs, options) if method == "__call__" else NotImplemented
    if result is not NotImplemented:
        return result
    return _on_host(getattr(ufunc, method), inputs, options, changes_first=method == "at")


def call_function(function: Any, types: Iterable[type], args: Any, kwargs: Any) -> Any:
    if function in _UNCONVERTED:
        return function.__wrapped__(*args, **kwargs)
    result = _in_shoal(function, args, kwargs)
    if result is not NotImplemented:
        return result
    # Without another library's arrays, a second dispatch could only find Shoal's again, as in a
    # container that is not converted.
    is_alone = all(kind in (Array, np.ndarray) for kind in types)
    plain = getattr(function, "__wrapped__", function) if is_alone else function
    return _on_host(plain, args, kwargs, changes_first=function in _CHANGING_FIRST)
