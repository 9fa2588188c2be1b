"""Training steps and generation, against PyTorch."""

import json
import shutil
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from pathlib import Path
from typing import Any

from harness import CaseError, Result, Settings, output_of

Report = dict[str, Any]

STEPS = 100
TOKENS = 256
# The two sides draw their own weights and batches, so their losses agree only roughly.
LOSS_LIMIT = 0.05


def run_shoal(settings: Settings, *words: object) -> Report:
    shoal = settings.build / "bin" / "shoal"
    report = json.loads(output_of(shoal, *words, "--threads", settings.threads, "--json"))
    if report["cpu_fallbacks"] > 0:
        raise CaseError("some of the model fell back to the CPU")
    return report


def run_peer(*words: object) -> Report:
    return json.loads(output_of(sys.executable, Path(__file__).with_name("gpt_peer.py"), *words))


def with_device_memory(run: Callable[[], Report]) -> Report:
    """Adds the most that the card had in use above what it had before, by the driver's count."""

    def used_mb() -> float:
        query = ["--query-gpu=memory.used", "--format=csv,noheader,nounits", "--id=0"]
        return float(output_of("nvidia-smi", *query)) * 2**20 / 1e6

    readings = [used_mb()]
    with ThreadPoolExecutor() as threads:
        running = threads.submit(run)
        while wait([running], 0.5).not_done:
            readings.append(used_mb())
    return running.result() | {"device_mb": max(readings) - readings[0]}


def train(settings: Settings, preset: str, on_gpu: bool) -> Result:
    if settings.text is None:
        raise CaseError("this case needs --text")
    folder = settings.scratch / "run"
    shutil.rmtree(folder, ignore_errors=True)
    options = ["--preset", preset, "--dropout", 0, "--steps", STEPS, "-o", folder, "--device"]
    sides = [
        partial(
            run_shoal, settings, "train", settings.text, *options, settings.gpu if on_gpu else "cpu"
        ),
        partial(
            run_peer,
            "train",
            "cuda" if on_gpu else "cpu",
            settings.threads,
            settings.text,
            preset,
            STEPS,
        ),
    ]
    ours, theirs = (with_device_memory(side) if on_gpu else side() for side in sides)
    error = abs(ours["val_loss"] / theirs["loss"] - 1)
    if not error <= LOSS_LIMIT:
        raise CaseError(f"the losses differ: {ours['val_loss']} and {theirs['loss']}")
    notes = {"threads": settings.threads, "torch": theirs["torch"]}
    if on_gpu:
        notes |= {"shoal_device_mb": ours["device_mb"], "peer_device_mb": theirs["device_mb"]}
    work = f"a step of {preset}, without dropout"
    return Result(work, "PyTorch", ours["step_ms"], theirs["step_ms"], error, notes)


def train_gpu(settings: Settings) -> Result:
    return train(settings, "base", on_gpu=True)


def train_cpu(settings: Settings) -> Result:
    return train(settings, "small", on_gpu=False)


def generate_gpu(settings: Settings) -> Result:
    if settings.gpt2 is None:
        raise CaseError("this case needs --gpt2")
    words = ["generate", settings.gpt2, "--prompt", "The harbour was quiet when", "--ignore-end"]
    words += ["--tokens", TOKENS, "--device", settings.gpu]
    greedy = run_shoal(settings, *words, "--temperature", 0)
    theirs = run_peer("generate", settings.gpt2, TOKENS, *greedy["prompt_ids"])
    if greedy["ids"] != theirs["ids"]:
        raise CaseError("the likeliest tokens differ")
    rate = run_shoal(settings, *words)["tokens_per_second"]
    notes = {"tokens_per_second": rate, "torch": theirs["torch"]}
    return Result(f"a token, of {TOKENS}", "transformers", 1e3 / rate, theirs["token_ms"], 0, notes)
