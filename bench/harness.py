"""What the cases share: settings, results, checks, and ways to run Shoal."""

import json
import statistics
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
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
    exports: Path | None
    speech: list[Path]
    text: Path | None
    gpt2: Path | None


@dataclass
class Result:
    work: str
    peer: str
    shoal_ms: float
    peer_ms: float
    error: float  # relative L2
    notes: dict[str, float | str] = field(default_factory=dict)


def output_of(*command: object, given: str = "") -> str:
    words = [str(word) for word in command]
    done = subprocess.run(words, input=given, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise CaseError(f"{' '.join(words)} ended with status {done.returncode}\n{done.stderr}")
    return done.stdout


def checked_error(who: str, actual: Any, expected: Any, limit: float) -> float:
    """Of NumPy arrays, or of PyTorch tensors, which stay on their device."""
    if actual.shape != expected.shape:
        raise CaseError(f"{who} gave the shape {actual.shape}, not {expected.shape}")
    error = float((abs(actual - expected) ** 2).sum() / (abs(expected) ** 2).sum()) ** 0.5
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

    @contextmanager
    def _driver(self, device: str) -> Iterator[Callable[[int], float]]:
        """Once the driver has stored its result: a function that times rounds of so many calls."""
        settings = self.settings
        program = settings.build / "bin" / "shoal_bench"
        words = [program, self.work, device, settings.threads, self.inputs, self.result]
        pipe = subprocess.PIPE
        with subprocess.Popen(list(map(str, words)), stdin=pipe, stdout=pipe, text=True) as driver:

            def milliseconds(calls: int) -> float:
                rounds = f"{calls}\n" * (WARM_ROUNDS + settings.rounds)
                lines = driver.communicate(rounds)[0].split()
                if driver.returncode != 0:
                    raise CaseError(f"{program} ended with status {driver.returncode}")
                return statistics.median(map(float, lines[WARM_ROUNDS:]))

            if not (driver.stdout and driver.stdout.readline()):
                raise CaseError(f"{program} ended with status {driver.wait()}")
            yield milliseconds

    def result_on_gpu(self) -> Array:
        with self._driver(self.settings.gpu):
            return np.load(self.result)

    def time_on_gpu(self) -> float:
        with self._driver(self.settings.gpu) as milliseconds:
            return milliseconds(self.settings.calls)

    def check_and_time(
        self, device: str, calls: int, check: Callable[[Array], float]
    ) -> tuple[float, float]:
        """The error that `check` finds, and then the time, from one start of the device."""
        with self._driver(device) as milliseconds:
            return check(np.load(self.result)), milliseconds(calls)

    def infer(self, device: str, *options: object) -> dict[str, Any]:
        """The report of `shoal infer`."""
        command = [self.settings.build / "bin" / "shoal", "infer", self.work, "-i", self.inputs]
        shared = ["--device", device, "--threads", self.settings.threads, "--json"]
        report = json.loads(output_of(*command, *shared, *options))
        if report["cpu_fallbacks"] > 0:
            raise CaseError("some of the model fell back to the CPU")
        return report
