"""Single kernels on data that is already on the GPU, against PyTorch on CUDA."""

import dataclasses
import statistics
import time
from collections.abc import Callable

import numpy as np
import torch
from harness import WARM_ROUNDS, Job, Result, Settings, checked_error
from matmul_shapes import SHAPES

Operation = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]

PEER_DEVICE = "cuda"
# f32 sums of 4,096 terms are off by about 1e-6, and TF32 ones by about 3e-4.
F32_LIMIT = 1e-5

torch.backends.cuda.matmul.allow_tf32 = False
torch.backends.cudnn.allow_tf32 = False
torch.backends.cudnn.benchmark = True


def time_peer(settings: Settings, call: Callable[[], object]) -> float:
    """Milliseconds per call, measured as driver.cpp does."""
    times = []
    for _ in range(WARM_ROUNDS + settings.rounds):
        start = time.perf_counter()
        for _ in range(settings.calls):
            call()
        torch.cuda.synchronize()
        times.append((time.perf_counter() - start) * 1e3 / settings.calls)
    return statistics.median(times[WARM_ROUNDS:])


def peer_versions() -> dict[str, float | str]:
    return {
        "peer_device": torch.cuda.get_device_name(),
        "torch": str(torch.__version__),
        "cuda": str(torch.version.cuda),
        "cudnn": str(torch.backends.cudnn.version()),
    }


class Kernel:
    """Two random operands, on which Shoal and PyTorch both matched a double-precision result."""

    def __init__(
        self, settings: Settings, work: str, operation: Operation, *shapes: tuple[int, ...]
    ) -> None:
        random = np.random.default_rng(0)
        a, b = (random.standard_normal(shape, dtype=np.float32) for shape in shapes)
        self.settings = settings
        self.operation = operation
        self.job = Job(settings, work, {"a": a, "b": b})
        self.a, self.b = (torch.from_numpy(operand).to(PEER_DEVICE) for operand in (a, b))
        exact = operation(self.a.double(), self.b.double()).cpu().numpy()
        self.bytes_moved = a.nbytes + b.nbytes + exact.size * a.itemsize
        checked_error("PyTorch", operation(self.a, self.b).cpu().numpy(), exact, F32_LIMIT)
        self.error = checked_error("Shoal", self.job.result_on_gpu(), exact, F32_LIMIT)

    def _time_operation(self) -> float:
        return time_peer(self.settings, lambda: self.operation(self.a, self.b))

    def against_library(self, work: str, library: str, operations: int) -> Result:
        ours, theirs = self.job.time_on_gpu(), self._time_operation()
        rates = {"shoal_tflops": operations / ours / 1e9, "peer_tflops": operations / theirs / 1e9}
        return Result(work, library, ours, theirs, self.error, {**rates, **peer_versions()})

    def against_copy(self, work: str) -> Result:
        """The peer's time is that of moving as many bytes at the speed of a device copy."""
        ours = self.job.time_on_gpu()
        target = torch.empty_like(self.b)
        copy_ms = time_peer(self.settings, lambda: target.copy_(self.b))
        bytes_per_ms = 2 * target.numel() * target.element_size() / copy_ms
        notes = {
            "shoal_gb_per_s": self.bytes_moved / ours / 1e6,
            "copy_gb_per_s": bytes_per_ms / 1e6,
            "torch_eager_ms": self._time_operation(),
            **peer_versions(),
        }
        return Result(work, "device copy", ours, self.bytes_moved / bytes_per_ms, self.error, notes)


def matmul(settings: Settings, name: str) -> Result:
    rows, depth, columns = (length // settings.shrink for length in SHAPES[name])
    operations = 2 * rows * depth * columns
    # A timing ends in one wait, which would otherwise be a third of a small shape's time.
    calls = min(max(settings.calls, int(4e11 / operations)), 20 * settings.calls)
    settings = dataclasses.replace(settings, calls=calls)
    if name.endswith("turned"):
        kernel = Kernel(
            settings, "turned_matmul", lambda a, b: a.T @ b, (depth, rows), (depth, columns)
        )
    else:
        kernel = Kernel(settings, "matmul", torch.matmul, (rows, depth), (depth, columns))
    work = f"{rows} x {depth} times {depth} x {columns}"
    return kernel.against_library(work, "cuBLAS", operations)


def conv1d(settings: Settings) -> Result:
    channels, width, length = 128, 7, 48_000 // settings.shrink
    kernel = Kernel(
        settings,
        "conv1d",
        lambda x, weight: torch.nn.functional.conv1d(x, weight, padding=width // 2),
        (1, channels, length),
        (channels, channels, width),
    )
    work = f"{channels} to {channels} channels, width {width}, length {length}"
    return kernel.against_library(work, "cuDNN", 2 * channels**2 * width * length)


def matvec(settings: Settings) -> Result:
    rows, columns = 4096, 16_384 // settings.shrink
    kernel = Kernel(settings, "matmul", torch.matmul, (1, rows), (rows, columns))
    return kernel.against_copy(f"a vector times {rows} x {columns}")


def chain(settings: Settings) -> Result:
    size = 2**26 // settings.shrink
    kernel = Kernel(
        settings,
        "chain",
        lambda a, b: torch.relu(a * b + 0.5) * torch.sigmoid(a) - b,
        (size,),
        (size,),
    )
    return kernel.against_copy(f"relu(a * b + 0.5) * sigmoid(a) - b on {size} elements")
