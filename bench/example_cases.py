"""The Python programs of examples/, against the same work in NumPy, CuPy or PyTorch."""

import importlib
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from harness import CaseError, Result, Settings, Side, Times, checked_error, warm_times

Call = Callable[[], object]


@contextmanager
def example(settings: Settings, name: str) -> Iterator[Any]:
    """Its module, with the build's Shoal on the chosen device."""
    sys.path[:0] = [str(settings.build / "python"), str(Path(__file__).parents[1] / "examples")]
    import shoal

    shoal.set_thread_count(settings.threads)
    before = shoal.counters().cpu_fallbacks
    with shoal.device(settings.device):
        yield importlib.import_module(name)
    if shoal.counters().cpu_fallbacks > before:
        raise CaseError("some of the example fell back to the CPU")


def times_of(settings: Settings, ours: Call, theirs: Call, wait: Call) -> list[Times]:
    """Of one call each. `wait` ends the peer's work."""
    import shoal

    calls = settings.calls if settings.on_gpu else 1

    def side(call: Call, finish: Call) -> Side:
        def round_of_calls() -> None:
            for _ in range(calls):
                call()
            finish()

        return lambda lines: [ms / calls for ms in warm_times(round_of_calls, len(lines))]

    rounds = [1] * settings.rounds
    return settings.in_turns(rounds, side(ours, shoal.synchronize), side(theirs, wait))


def torch_on(settings: Settings) -> tuple[Any, str, Call]:
    """PyTorch, its device, and a call that waits for that."""
    import kernel_cases
    import torch

    torch.set_num_threads(settings.threads)
    if settings.on_gpu:
        return torch, kernel_cases.PEER_DEVICE, torch.cuda.synchronize
    return torch, "cpu", lambda: None


def navier_stokes(settings: Settings) -> Result:
    side = 1024 // settings.shrink
    xp = importlib.import_module("cupy" if settings.on_gpu else "numpy")
    with example(settings, "navier_stokes") as program:
        shoal, start = program.shoal, program.random_eddies(side)
        ours = shoal.compile(program.make_step(shoal, side, 2 / side))
        theirs = program.make_step(xp, side, 2 / side)
        mine, other = shoal.asarray(start), xp.asarray(start)
        # The change is compared, since a step leaves most of the spectrum as it was.
        change = xp.asarray(np.asarray(ours(ours(mine)))) - other
        error = checked_error("Shoal", change, theirs(theirs(other)) - other, 1e-11)
        wait = xp.cuda.runtime.deviceSynchronize if settings.on_gpu else lambda: None
        own, peer = times_of(settings, lambda: ours(mine), lambda: theirs(other), wait)
    work = f"a Runge-Kutta step of {side} × {side} in f64"
    name = "CuPy" if settings.on_gpu else "NumPy"
    return Result(work, name, own, peer, error, {}, {xp.__name__: xp.__version__})


def cnn(settings: Settings) -> Result:
    count, side, rate = 256 // settings.shrink, 28, 1e-3
    torch, device, wait = torch_on(settings)
    layers = torch.nn.functional
    with example(settings, "cnn") as program:
        shoal, start, batch = (
            program.shoal,
            program.first_weights(),
            program.make_batch(count, side),
        )
        trainer = shoal.nn.Trainer(program.loss, start, shoal.nn.AdamW(weight_decay=0))
        own_batch = tuple(map(shoal.asarray, batch))
        w = {name: torch.tensor(x, device=device, requires_grad=True) for name, x in start.items()}
        optimizer = torch.optim.Adam(w.values(), rate, fused=True)
        pictures, classes = torch.tensor(batch[0], device=device), torch.tensor(batch[1]).long()
        classes = classes.to(device)

        def ours() -> Any:
            return trainer.step(own_batch, learning_rate=rate)

        def theirs() -> Any:
            x = layers.conv2d(pictures, w["first"], w["first bias"], padding=1).relu()
            x = layers.conv2d(layers.max_pool2d(x, 2), w["second"], w["second bias"], padding=1)
            scores = layers.linear(x.relu().mean((2, 3)), w["head"], w["head bias"])
            loss = layers.cross_entropy(scores, classes)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            return loss

        losses = np.array([[ours().item(), theirs().item()] for _ in range(5)])
        error = checked_error("Shoal", losses[:, 0], losses[:, 1], 1e-4)
        own, peer = times_of(settings, ours, theirs, wait)
    work = f"a training step on {count} pictures of {side} × {side}"
    return Result(work, "PyTorch", own, peer, error, {}, {"torch": str(torch.__version__)})


def least_squares(settings: Settings) -> Result:
    records, samples = 10_000 // settings.shrink, 256
    torch, device, wait = torch_on(settings)
    with example(settings, "least_squares") as program:
        shoal, data = program.shoal, program.make_records(records, samples)[:2]
        mine, other = [shoal.asarray(x) for x in data], [torch.tensor(x).to(device) for x in data]
        expected = program.fit(torch, *other).cpu().numpy()
        error = checked_error("Shoal", np.asarray(program.fit(shoal, *mine)), expected, 1e-12)
        own, peer = times_of(
            settings,
            lambda: shoal.eval(program.fit(shoal, *mine)),
            lambda: program.fit(torch, *other),
            wait,
        )
    work = f"{records:,} fits of 8 terms to {samples} samples in f64"
    return Result(work, "PyTorch", own, peer, error, {}, {"torch": str(torch.__version__)})
