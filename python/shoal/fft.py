"""Fourier transforms as in `numpy.fft`. The module is also a back end for `scipy.fft`.

A transform of a Shoal array is a Shoal array. Any other input gives a NumPy array.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any, Literal, Protocol, overload

import numpy as np
import numpy.fft
from numpy.typing import ArrayLike, NDArray

from shoal._core import Array, ops
from shoal._core import fft as _native
from shoal._core.fft import bartlett, blackman, convolve, hamming, hann, istft, kaiser, stft
from shoal._exchange import asarray, writable_view

__all__ = [
    "fft",
    "ifft",
    "rfft",
    "irfft",
    "hfft",
    "ihfft",
    "fft2",
    "ifft2",
    "rfft2",
    "irfft2",
    "fftn",
    "ifftn",
    "rfftn",
    "irfftn",
    "fftshift",
    "ifftshift",
    "fftfreq",
    "rfftfreq",
    "stft",
    "istft",
    "convolve",
    "hann",
    "hamming",
    "blackman",
    "bartlett",
    "kaiser",
]

_Norm = Literal["backward", "ortho", "forward"] | None
_Integers = Sequence[int] | None
_Lengths = Sequence[int | None] | None
_Out = NDArray[Any] | None
_Kernel = Callable[..., Array]
_OPPOSITE: dict[str, Any] = {"backward": "forward", "ortho": "ortho", "forward": "backward"}


def _hfftn(x: Array, s: Sequence[int], axes: _Integers, norm: str) -> Array:
    return _native.irfftn(ops.conj(x), s, axes, _OPPOSITE[norm])


def _ihfftn(x: Array, s: Sequence[int], axes: _Integers, norm: str) -> Array:
    return ops.conj(_native.rfftn(x, s, axes, _OPPOSITE[norm]))


def _to_numpy(result: Array, source: NDArray[Any]) -> NDArray[Any]:
    """A transform's result is new, and so needs no copy, unless there was nothing to do."""
    values = writable_view(result)
    return values.copy() if np.may_share_memory(values, source) else values


def _lengths(kernel: _Kernel, x: Array, s: Any, axes: Any) -> Any:
    """`s` with each None replaced by the default length of a transform along that one axis."""
    if s is None or not np.iterable(s):
        return () if s is None else s
    given = list(s)
    lengths = [-1 if length is None else length for length in given]
    if kernel is _native.irfftn and given and given[-1] is None:
        lengths[-1] = 2 * (np.size(x, -1 if axes is None else axes[-1]) - 1)
    return lengths


def _transform(kernel: _Kernel, a: Any, s: Any, axes: Any, norm: _Norm, out: _Out) -> Any:
    if norm is not None and norm not in _OPPOSITE:
        raise ValueError(f'norm must be "backward", "ortho" or "forward", not {norm!r}')
    source = a if isinstance(a, Array) else np.asarray(a)
    if source.dtype.kind == "c" and kernel in (_native.rfftn, _ihfftn):
        raise TypeError(f"a transform of real input cannot take {source.dtype}")
    # As in NumPy, integers are transformed in double precision.
    x = asarray(source, np.float64 if source.dtype.kind in "biu" else None, copy=False)
    result = kernel(x, _lengths(kernel, x, s, axes), axes, norm or "backward")
    if out is not None:
        if out.shape != result.shape:
            raise ValueError(f"out has the shape {out.shape}, not {result.shape}")
        np.copyto(out, result)
        return out
    return result if isinstance(source, Array) else _to_numpy(result, source)


class _AlongOneAxis(Protocol):
    @overload
    def __call__(  # type: ignore[overload-overlap]
        self, a: Array, n: int | None = None, axis: int = -1, norm: _Norm = None
    ) -> Array: ...
    @overload
    def __call__(
        self,
        a: ArrayLike,
        n: int | None = None,
        axis: int = -1,
        norm: _Norm = None,
        out: _Out = None,
    ) -> NDArray[Any]: ...


class _AlongAxes(Protocol):
    @overload
    def __call__(  # type: ignore[overload-overlap]
        self, a: Array, s: _Lengths = None, axes: _Integers = ..., norm: _Norm = None
    ) -> Array: ...
    @overload
    def __call__(
        self,
        a: ArrayLike,
        s: _Lengths = None,
        axes: _Integers = ...,
        norm: _Norm = None,
        out: _Out = None,
    ) -> NDArray[Any]: ...


def _named(name: str, function: Any) -> Any:
    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"As `numpy.fft.{name}`."
    return function


def _along_one_axis(name: str, kernel: _Kernel) -> Any:
    def transform(
        a: Any, n: int | None = None, axis: int = -1, norm: _Norm = None, out: _Out = None
    ) -> Any:
        for keyword, value in (("n", 1 if n is None else n), ("axis", axis)):
            if not hasattr(value, "__index__"):
                raise TypeError(f"{name}: {keyword!r} must be an integer, not {value!r}")
        if n is not None and operator.index(n) < 1:
            raise ValueError(f"{name}: the length must be at least 1, not {n}")
        return _transform(kernel, a, n, [axis], norm, out)

    return _named(name, transform)


def _along_axes(name: str, kernel: _Kernel, default_axes: _Integers) -> Any:
    def transform(
        a: Any,
        s: _Lengths = None,
        axes: _Integers = default_axes,
        norm: _Norm = None,
        out: _Out = None,
    ) -> Any:
        return _transform(kernel, a, s, axes, norm, out)

    return _named(name, transform)


fft: _AlongOneAxis = _along_one_axis("fft", _native.fftn)
ifft: _AlongOneAxis = _along_one_axis("ifft", _native.ifftn)
rfft: _AlongOneAxis = _along_one_axis("rfft", _native.rfftn)
irfft: _AlongOneAxis = _along_one_axis("irfft", _native.irfftn)
hfft: _AlongOneAxis = _along_one_axis("hfft", _hfftn)
ihfft: _AlongOneAxis = _along_one_axis("ihfft", _ihfftn)
fft2: _AlongAxes = _along_axes("fft2", _native.fftn, (-2, -1))
ifft2: _AlongAxes = _along_axes("ifft2", _native.ifftn, (-2, -1))
rfft2: _AlongAxes = _along_axes("rfft2", _native.rfftn, (-2, -1))
irfft2: _AlongAxes = _along_axes("irfft2", _native.irfftn, (-2, -1))
fftn: _AlongAxes = _along_axes("fftn", _native.fftn, None)
ifftn: _AlongAxes = _along_axes("ifftn", _native.ifftn, None)
rfftn: _AlongAxes = _along_axes("rfftn", _native.rfftn, None)
irfftn: _AlongAxes = _along_axes("irfftn", _native.irfftn, None)


class _Shift(Protocol):
    @overload
    def __call__(self, x: Array, axes: int | _Integers = None) -> Array: ...  # type: ignore[overload-overlap]
    @overload
    def __call__(self, x: ArrayLike, axes: int | _Integers = None) -> NDArray[Any]: ...


def _shift(name: str) -> Any:
    def shift(x: Any, axes: int | _Integers = None) -> Any:
        # Moving cells about is not worth a trip to a device.
        return getattr(_native if isinstance(x, Array) else np.fft, name)(x, axes)

    return _named(name, shift)


fftshift: _Shift = _shift("fftshift")
ifftshift: _Shift = _shift("ifftshift")


def fftfreq(n: int, d: float = 1.0) -> NDArray[np.float64]:
    """The frequency of each output of `fft`, for samples that lie `d` apart."""
    return np.array(_native.fftfreq(n, d, np.float64))


def rfftfreq(n: int, d: float = 1.0) -> NDArray[np.float64]:
    """The same for `rfft`."""
    return np.array(_native.rfftfreq(n, d, np.float64))


# The protocol of `scipy.fft.set_backend`. What is declined here, SciPy does itself.

__ua_domain__ = "numpy.scipy.fft"


def __ua_function__(method: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    name = method.__name__
    if name not in __all__:
        return NotImplemented
    shape_and_axes = ("s", "axes") if name[-1] in "2n" else ("n", "axis")
    order = ("x", *shape_and_axes, "norm", "overwrite_x", "workers")
    given = dict(zip(order, args, strict=False)) | kwargs
    x = np.asarray(given["x"])
    # SciPy has rules of its own for these: long double, half precision, too many or repeated axes.
    axes = np.atleast_1d(given["axes"] if given.get("axes") is not None else [])
    repeats = x.ndim > 0 and len({axis % x.ndim for axis in axes}) < len(axes)
    if given.get("plan") is not None or x.dtype.char in "egGO" or x.ndim > 7 or repeats:
        return NotImplemented
    return globals()[name](x, **{key: given[key] for key in order[1:4] if key in given})
