"""Two-dimensional turbulence in a periodic box, by a spectral method in double precision.

python navier_stokes.py [SIDE [STEPS]]
"""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np

import shoal

VISCOSITY = 1e-4


def make_step(xp: Any, side: int, dt: float) -> Callable[[Any], Any]:
    """One Runge-Kutta step of the vorticity's spectrum. `xp` is shoal, numpy or cupy."""
    ky, kx = np.fft.fftfreq(side, 1 / side)[:, None], np.fft.rfftfreq(side, 1 / side)
    k2 = kx**2 + ky**2
    inverse = 1 / np.maximum(k2, 1)
    to_u, to_v, to_dx, to_dy = (xp.asarray(1j * k) for k in (ky * inverse, -kx * inverse, kx, ky))
    # Products would alias the top third of the wavenumbers.
    kept = xp.asarray(1.0 * (np.maximum(kx, abs(ky)) < side / 3))
    friction = xp.asarray(-VISCOSITY * k2)

    def tendency(w: Any) -> Any:
        u, v, dx, dy = (xp.fft.irfft2(w * factor) for factor in (to_u, to_v, to_dx, to_dy))
        return w * friction - xp.fft.rfft2(u * dx + v * dy) * kept

    def step(w: Any) -> Any:
        a = tendency(w)
        b = tendency(w + a * (dt / 2))
        c = tendency(w + b * (dt / 2))
        d = tendency(w + c * dt)
        return w + (a + (b + c) * 2 + d) * (dt / 6)

    return step


def random_eddies(side: int) -> Any:
    """The spectrum of a vorticity with a deviation of 1, in eddies about a fifth of the box."""
    k = np.hypot(np.fft.fftfreq(side, 1 / side)[:, None], np.fft.rfftfreq(side, 1 / side))
    noise = np.fft.rfft2(np.random.default_rng(0).standard_normal((side, side)))
    spectrum = noise * k**2 * np.exp(-((k / 4) ** 2)) * (k < side / 3)
    return spectrum / np.fft.irfft2(spectrum).std()


def main(side: int = 1024, steps: int = 200) -> None:
    step = shoal.compile(make_step(shoal, side, dt=2 / side))
    w = shoal.asarray(random_eddies(side))
    for _ in range(steps):
        w = step(w)
    print("enstrophy", (shoal.fft.irfft2(w) ** 2).mean().item() / 2)
    print("fallbacks", shoal.counters().cpu_fallbacks)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
