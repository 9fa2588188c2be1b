"""Fourier transforms: on the GPU against cuFFT through PyTorch, and on the CPU against SciPy."""

import math
import statistics
import time
from dataclasses import dataclass

import numpy as np
from harness import WARM_ROUNDS, Array, Job, Result, Settings, checked_error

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
        return f"{self.function} of {' x '.join(map(str, signal.shape))} {self.dtype}"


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


def fft_gpu(settings: Settings, variant: str) -> Result:
    # Imported here, so that each kind of case needs only its own peer.
    import torch
    from kernel_cases import PEER_DEVICE, peer_versions, time_peer

    transform = TRANSFORMS[variant]
    signal = transform.signal(settings)
    function = getattr(torch.fft, transform.function)
    on_device = torch.from_numpy(signal).to(PEER_DEVICE)
    exact = function(on_device.to(torch.promote_types(on_device.dtype, torch.float64)))
    peer_error = checked_error("cuFFT", function(on_device), exact, transform.limit)

    def check(result: Array) -> float:
        actual = torch.from_numpy(result).to(PEER_DEVICE)
        return checked_error("Shoal", actual, exact, transform.limit)

    job = Job(settings, transform.function, {"a": signal})
    error, ours = job.check_and_time(settings.gpu, settings.calls, check)
    theirs = time_peer(settings, lambda: function(on_device))
    notes = {"peer_error": peer_error, **peer_versions()}
    return Result(transform.describe(signal), "cuFFT", ours, theirs, error, notes)


def fft_cpu(settings: Settings, variant: str) -> Result:
    import scipy.fft

    transform = TRANSFORMS[variant]
    signal = transform.signal(settings)

    def peer(x: Array) -> Array:
        return getattr(scipy.fft, transform.function)(x, workers=settings.threads)

    exact = peer(signal.astype(np.promote_types(signal.dtype, np.float64)))
    peer_error = checked_error("SciPy", peer(signal), exact, transform.limit)
    job = Job(settings, transform.function, {"a": signal})
    error, ours = job.check_and_time(
        "cpu", 1, lambda result: checked_error("Shoal", result, exact, transform.limit)
    )
    times = []
    for _ in range(WARM_ROUNDS + settings.rounds):
        start = time.perf_counter()
        peer(signal)
        times.append((time.perf_counter() - start) * 1e3)
    theirs = statistics.median(times[WARM_ROUNDS:])
    notes = {"peer_error": peer_error, "threads": settings.threads, "scipy": scipy.__version__}
    return Result(transform.describe(signal), "scipy.fft", ours, theirs, error, notes)
