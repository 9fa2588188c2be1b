"""What the cases share: settings, results, checks, and ways to run Shoal."""

import json
import math
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Times: TypeAlias = list[float]  # in milliseconds
Notes: TypeAlias = dict[str, float]  # by unit
Side: TypeAlias = Callable[[Sequence[object]], Times]

WARM_ROUNDS = 3
CPU_TURNS = 5


class CaseError(Exception):
    """A case cannot run, or gave a wrong result."""


@dataclass(frozen=True)
class Settings:
    build: Path
    scratch: Path
    models: Path
    device: str
    threads: int
    rounds: int
    calls: int
    shrink: int
    text: Path | None
    fields: Path | None
    llama: Path | None = None

    @property
    def on_gpu(self) -> bool:
        return self.device != "cpu"

    @property
    def turns(self) -> int:
        """A shared CPU's speed drifts within seconds, so the sides alternate. A GPU is at its best
        under steady work."""
        return 1 if self.on_gpu else min(CPU_TURNS, self.rounds)

    def in_turns(self, lines: Sequence[object], *sides: Side) -> list[Times]:
        """Each side's times for `lines`, which it is given a few at a time."""
        times: list[Times] = [[] for _ in sides]
        step = math.ceil(len(lines) / self.turns)
        for start in range(0, len(lines), step):
            for own, side in zip(times, sides, strict=True):
                own.extend(side(lines[start : start + step]))
        return times

    def program(self, name: str = "shoal") -> Path:
        return self.build / "bin" / name

    def report_of(self, *words: object) -> dict[str, Any]:
        """Runs `shoal` on the device."""
        shared = ["--device", self.device, "--threads", self.threads, "--json"]
        report = json.loads(output_of(self.program(), *words, *shared))
        if report["cpu_fallbacks"] > 0:
            raise CaseError("some of the model fell back to the CPU")
        return report


@dataclass
class Result:
    work: str
    peer: str  # empty if there is none
    shoal_ms: Times
    peer_ms: Times
    error: float  # relative L2, unless the case says otherwise
    notes: Notes = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)


def pooled(turns: Sequence[Result]) -> Result:
    """The first, with the times of all."""
    shoal_ms = [ms for turn in turns for ms in turn.shoal_ms]
    return replace(turns[0], shoal_ms=shoal_ms, peer_ms=[ms for t in turns for ms in t.peer_ms])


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


def warm_times(work: Callable[[], object], rounds: int) -> Times:
    times = []
    for _ in range(WARM_ROUNDS + rounds):
        start = time.perf_counter()
        work()
        times.append((time.perf_counter() - start) * 1e3)
    return times[WARM_ROUNDS:]


class Driver:
    """A program that stores its first outputs, so that they can be checked before it is timed.

    It then answers each line that it is sent with a time, and the end of its input with a report.
    """

    def __init__(self, outputs: Path, *command: object) -> None:
        self._process = subprocess.Popen(
            [*map(str, command), outputs], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self.first_ms = float(self._answer())
        self.outputs = dict(np.load(outputs))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.wait()

    def _answer(self) -> str:
        if self._process.stdout and (line := self._process.stdout.readline()):
            return line
        raise CaseError(f"{self._process.args!s} ended with status {self._process.wait()}")

    def times(self, lines: Sequence[object]) -> Times:
        print(*lines, sep="\n", file=self._process.stdin, flush=True)
        return [float(self._answer()) for _ in lines]

    def times_after_warming(self, lines: Sequence[object]) -> Times:
        return self.times([lines[0]] * WARM_ROUNDS + list(lines))[WARM_ROUNDS:]

    def times_after_pause(self, lines: Sequence[object]) -> Times:
        """For work that cannot be repeated to warm up: the other side's threads fall asleep."""
        time.sleep(0.2)
        return self.times(lines)

    def warm_up(self, line: object) -> None:
        """After some idle seconds, a GPU's clock takes about 0.4 s of work to rise."""
        deadline = time.perf_counter() + 1
        while time.perf_counter() < deadline:
            self.times([line])

    def warm_times(self, line: object, rounds: int) -> Times:
        return self.times_after_warming([line] * rounds)

    def finish(self) -> dict[str, Any]:
        assert self._process.stdin
        self._process.stdin.close()
        return json.loads(self._answer())


def stored_inputs(settings: Settings, inputs: dict[str, Any], name: str = "inputs") -> Path:
    file = settings.scratch / f"{name}.npz"
    np.savez(file, **inputs)
    return file


def start_shoal(settings: Settings, work: object, inputs: Path, precision: str = "f32") -> Driver:
    """See driver.cpp."""
    words = [work, precision, settings.device, settings.threads, inputs]
    return Driver(settings.scratch / "outputs.npz", settings.program("shoal_bench"), *words)
