"""The standard's `fft` extension: `shoal.fft`, with the frequencies as Shoal's arrays too."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from shoal import _core
from shoal import fft as _transforms
from shoal._core import Array
from shoal._core import fft as _native


def __getattr__(name: str) -> Any:
    return getattr(_transforms, name)


def __dir__() -> list[str]:
    return _transforms.__all__


def fftfreq(
    n: int, /, d: float = 1.0, *, dtype: DTypeLike | None = None, device: str | None = None
) -> Array:
    _core.check_device(device)
    return _native.fftfreq(n, d, np.float64 if dtype is None else dtype)


def rfftfreq(
    n: int, /, d: float = 1.0, *, dtype: DTypeLike | None = None, device: str | None = None
) -> Array:
    _core.check_device(device)
    return _native.rfftfreq(n, d, np.float64 if dtype is None else dtype)
