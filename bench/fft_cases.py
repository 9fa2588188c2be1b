"""Fourier transforms: on the GPU against cuFFT through PyTorch, and on the CPU against SciPy."""

import math
from dataclasses import dataclass

import numpy as np
from harness import (
    Array,
    Driver,
    Result,
    Settings,
    checked_error,
    start_shoal,
    stored_inputs,
    warm_times,
)

# The limits that Shoal promises. The reference is the peer in double precision, so in that
# precision it is the difference between the two that is checked.
SINGLE_LIMIT = 1e-6
DOUBLE_LIMIT = 5e-15


@dataclass(frozen=True)
class Transform:
    function: str  # as Shoal, PyTorch and SciPy all name it
    shape: tuple[int, ...]
    dtype: str = "complex64"

    @property
    def limit(self) -> float:
        return DOUBLE_LIMIT if self.dtype == "complex128" else SINGLE_LIMIT

    def signal(self, settings: Settings) -> Array:
        shape = (max(self.shape[0] // settings.shrink, 1), *self.shape[1:])
        real = np.finfo(self.dtype).dtype
        count = math.prod(shape) * np.dtype(self.dtype).itemsize // real.itemsize
        parts = np.random.default_rng(0).random(count, dtype=real)
        parts -= 0.5
        return parts.view(self.dtype).reshape(shape)

    def describe(self, signal: Array) -> str:
        return f"{self.function} of {' × '.join(map(str, signal.shape))} {self.dtype}"


TRANSFORMS = {
    "1024": Transform("fft", (16_384, 1024)),
    "4096": Transform("fft", (4096, 4096)),
    "1000": Transform("fft", (16_384, 1000)),
    "1009": Transform("fft", (16_384, 1009)),
    "long": Transform("fft", (16, 2**20)),
    "2d": Transform("fftn", (4096, 4096)),
    "3d": Transform("fftn", (256, 256, 256)),
    "real": Transform("rfft", (16_384, 2048), "float32"),
    "double": Transform("fft", (16_384, 1024), "complex128"),
}
# Lengths that nobody chose, evenly spread over their logarithms.
SAMPLE = np.exp(np.random.default_rng(0).uniform(np.log(32), np.log(100_000), 30)).astype(int)
TRANSFORMS |= {str(n): Transform("fft", (2**24 // n, n)) for n in sorted(map(int, SAMPLE))}


def against_cufft(settings: Settings, transform: Transform, signal: Array, shoal: Driver) -> Result:
    # Imported here, so that each device needs only its own peer.
    import torch
    from kernel_cases import PEER_DEVICE, peer_versions, time_peer

    function = getattr(torch.fft, transform.function)
    on_device = torch.from_numpy(signal).to(PEER_DEVICE)
    exact = function(on_device.to(torch.promote_types(on_device.dtype, torch.float64)))
    checked_error("cuFFT", function(on_device), exact, transform.limit)
    actual = torch.from_numpy(shoal.outputs["y"]).to(PEER_DEVICE)
    error = checked_error("Shoal", actual, exact, transform.limit)
    ours = shoal.warm_times(settings.calls, settings.rounds)
    theirs = time_peer(settings, lambda: function(on_device))
    return Result(transform.describe(signal), "cuFFT", ours, theirs, error, {}, peer_versions())


def against_scipy(settings: Settings, transform: Transform, signal: Array, shoal: Driver) -> Result:
    import scipy.fft

    def peer(x: Array) -> Array:
        return getattr(scipy.fft, transform.function)(x, workers=settings.threads)

    exact = peer(signal.astype(np.promote_types(signal.dtype, np.float64)))
    checked_error("SciPy", peer(signal), exact, transform.limit)
    error = checked_error("Shoal", shoal.outputs["y"], exact, transform.limit)
    ours, theirs = settings.in_turns(
        [1] * settings.rounds,
        shoal.times_after_warming,
        lambda calls: warm_times(lambda: peer(signal), len(calls)),
    )
    versions = {"scipy": scipy.__version__}
    return Result(transform.describe(signal), "SciPy", ours, theirs, error, {}, versions)


def fft(settings: Settings, variant: str) -> Result:
    transform = TRANSFORMS[variant]
    signal = transform.signal(settings)
    with start_shoal(settings, transform.function, stored_inputs(settings, {"a": signal})) as shoal:
        compare = against_cufft if settings.on_gpu else against_scipy
        result = compare(settings, transform, signal, shoal)
        shoal.finish()
    return result
