"""What the cases share: settings, results, checks, and ways to run Shoal."""

import json
import statistics
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

WARM_ROUNDS = 3


class CaseError(Exception):
    """A case cannot run, or gave a wrong result."""


@dataclass(frozen=True)
class Settings:
    build: Path
    scratch: Path
    gpu: str
    threads: int
    rounds: int
    calls: int
    shrink: int
    detector: Path | None
    minilm: Path | None


@dataclass
class Result:
    work: str
    peer: str
    shoal_ms: float
    peer_ms: float
    error: float  # relative L2
    notes: dict[str, float | str] = field(default_factory=dict)


def output_of(*command: object) -> str:
    words = [str(word) for word in command]
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise CaseError(f"{' '.join(words)} ended with status {done.returncode}\n{done.stderr}")
    return done.stdout


def checked_error(who: str, actual: Array, expected: Array, limit: float) -> float:
    if actual.shape != expected.shape:
        raise CaseError(f"{who} gave the shape {actual.shape}, not {expected.shape}")
    error = float(np.linalg.norm(actual - expected) / np.linalg.norm(expected))
    if not error <= limit:
        raise CaseError(f"{who} is off by {error:.1e}, which is more than {limit:.0e}")
    return error


class Job:
    """Shoal's side of a case: a kernel case of driver.cpp or an ONNX file, and its inputs."""

    def __init__(self, settings: Settings, work: str | Path, inputs: dict[str, Any]) -> None:
        self.settings = settings
        self.work = work
        self.inputs = settings.scratch / "inputs.npz"
        self.result = settings.scratch / "result.npy"
        np.savez(self.inputs, **inputs)

    def _drive(self, rounds: int) -> list[float]:
        settings = self.settings
        command = [settings.build / "bin" / "shoal_bench", self.work, settings.gpu]
        lines = output_of(*command, self.inputs, self.result, rounds, settings.calls)
        return [float(line) for line in lines.split()]

    def result_on_gpu(self) -> Array:
        self._drive(0)
        return np.load(self.result)

    def time_on_gpu(self) -> float:
        return statistics.median(self._drive(WARM_ROUNDS + self.settings.rounds)[WARM_ROUNDS:])

    def infer(self, device: str, *options: object) -> dict[str, Any]:
        """The report of `shoal infer`."""
        command = [self.settings.build / "bin" / "shoal", "infer", self.work, "-i", self.inputs]
        shared = ["--device", device, "--threads", self.settings.threads, "--json"]
        report = json.loads(output_of(*command, *shared, *options))
        if report["cpu_fallbacks"] > 0:
            raise CaseError("some of the model fell back to the CPU")
        return report
