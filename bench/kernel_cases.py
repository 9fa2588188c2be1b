"""Single kernels on data that is already on the GPU, against PyTorch on CUDA."""

import dataclasses
import statistics
from collections.abc import Callable

import numpy as np
import torch
from harness import (
    Notes,
    Result,
    Settings,
    Times,
    checked_error,
    start_shoal,
    stored_inputs,
    warm_times,
)
from matmul_shapes import SHAPES

Operation = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]

PEER_DEVICE = "cuda"
# f32 sums of 4,096 terms are off by about 1e-6, and TF32 ones by about 3e-4.
F32_LIMIT = 1e-5
# Rounding the result to f16 costs 2e-4. cuBLAS may round partial sums too.
LIMITS = {"float32": F32_LIMIT, "float16": 1e-3}

torch.backends.cuda.matmul.allow_tf32 = False
torch.backends.cudnn.allow_tf32 = False
torch.backends.cudnn.benchmark = True


def time_peer(settings: Settings, call: Callable[[], object]) -> Times:
    """Per call, measured as driver.cpp does."""

    def round_of_calls() -> None:
        for _ in range(settings.calls):
            call()
        torch.cuda.synchronize()

    return [ms / settings.calls for ms in warm_times(round_of_calls, settings.rounds)]


def time_in_graph(settings: Settings, call: Callable[[], object]) -> Times:
    """The same inside a CUDA graph, since Python takes longer than a small kernel does."""
    call()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for _ in range(settings.calls):
            call()
    once = dataclasses.replace(settings, calls=1)
    return [ms / settings.calls for ms in time_peer(once, graph.replay)]


def peer_versions() -> dict[str, str]:
    return {"torch": str(torch.__version__), "cudnn": str(torch.backends.cudnn.version())}


class Kernel:
    """Two random operands, on which Shoal and PyTorch both matched a double-precision result."""

    def __init__(
        self,
        settings: Settings,
        work: str,
        operation: Operation,
        *shapes: tuple[int, ...],
        dtype: str = "float32",
    ) -> None:
        random = np.random.default_rng(0)
        a, b = (random.standard_normal(shape, dtype=np.float32).astype(dtype) for shape in shapes)
        self.settings = settings
        self.operation = operation
        self.a, self.b = (torch.from_numpy(operand).to(PEER_DEVICE) for operand in (a, b))
        exact = operation(self.a.double(), self.b.double())
        self.bytes_moved = a.nbytes + b.nbytes + exact.numel() * a.itemsize
        checked_error("PyTorch", operation(self.a, self.b), exact, LIMITS[dtype])
        with start_shoal(settings, work, stored_inputs(settings, {"a": a, "b": b})) as shoal:
            actual = torch.from_numpy(shoal.outputs["y"]).to(PEER_DEVICE)
            self.error = checked_error("Shoal", actual, exact, LIMITS[dtype])
            self.times = shoal.warm_times(settings.calls, settings.rounds)
            shoal.finish()

    def against_library(self, work: str, library: str, operations: int) -> Result:
        theirs = time_in_graph(self.settings, lambda: self.operation(self.a, self.b))
        notes: Notes = {"TFLOP/s": operations / statistics.median(self.times) / 1e9}
        return Result(work, library, self.times, theirs, self.error, notes, peer_versions())

    def against_copy(self, work: str) -> Result:
        """The peer's time is that of moving as many bytes at the speed of a device copy."""
        target = torch.empty_like(self.b)
        share = self.bytes_moved / (2 * target.nbytes)
        theirs = [ms * share for ms in time_peer(self.settings, lambda: target.copy_(self.b))]
        notes: Notes = {"GB/s": self.bytes_moved / statistics.median(self.times) / 1e6}
        return Result(work, "a copy", self.times, theirs, self.error, notes, peer_versions())


def matmul(settings: Settings, name: str, dtype: str = "float32") -> Result:
    rows, depth, columns = (length // settings.shrink for length in SHAPES[name])
    operations = 2 * rows * depth * columns
    # A timing ends in one wait, which would otherwise be a third of a small shape's time.
    calls = min(max(settings.calls, int(4e11 / operations)), 20 * settings.calls)
    settings = dataclasses.replace(settings, calls=calls)
    if name.endswith("turned"):
        kernel = Kernel(
            settings,
            "turned_matmul",
            lambda a, b: a.T @ b,
            (depth, rows),
            (depth, columns),
            dtype=dtype,
        )
    else:
        kernel = Kernel(
            settings, "matmul", torch.matmul, (rows, depth), (depth, columns), dtype=dtype
        )
    work = f"{rows} × {depth} times {depth} × {columns}"
    return kernel.against_library(
        work, "cuBLAS" if dtype == "float32" else "cuBLAS in f16", operations
    )


def half_matmul(settings: Settings, name: str) -> Result:
    return matmul(settings, name, "float16")


def conv1d(settings: Settings) -> Result:
    channels, width, length = 128, 7, 48_000 // settings.shrink
    kernel = Kernel(
        settings,
        "conv1d",
        lambda x, weight: torch.nn.functional.conv1d(x, weight, padding=width // 2),
        (1, channels, length),
        (channels, channels, width),
    )
    work = f"{channels} to {channels} channels, width {width}, length {length:,}"
    return kernel.against_library(work, "cuDNN", 2 * channels**2 * width * length)


def matvec(settings: Settings) -> Result:
    rows, columns = 4096, 16_384 // settings.shrink
    kernel = Kernel(settings, "matmul", torch.matmul, (1, rows), (rows, columns))
    return kernel.against_copy(f"a vector times {rows} × {columns}")


def chain(settings: Settings) -> Result:
    size = 2**26 // settings.shrink
    kernel = Kernel(
        settings,
        "chain",
        lambda a, b: torch.relu(a * b + 0.5) * torch.sigmoid(a) - b,
        (size,),
        (size,),
    )
    return kernel.against_copy(f"six elementwise functions on {size:,} elements")
