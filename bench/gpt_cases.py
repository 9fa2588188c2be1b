"""Training steps and generation, against PyTorch."""

import csv
import json
import shutil
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from pathlib import Path
from typing import Any

from harness import CaseError, Notes, Result, Settings, Times, output_of, pooled
from model_files import from_hub

Report = dict[str, Any]

STEPS = 100
LARGE = ["--layers", 12, "--heads", 12, "--width", 768, "--block", 1024, "--batch", 8]
TOKENS = 256
GENERATIONS = 3
GENERATION = f"a token of GPT-2, of {TOKENS}"
# The two sides draw their own weights and batches, so their losses agree only roughly.
LOSS_LIMIT = 0.05


def run_peer(settings: Settings, action: str, *words: object) -> Report:
    script = Path(__file__).with_name("gpt_peer.py")
    device = "cuda" if settings.on_gpu else "cpu"
    return json.loads(output_of(sys.executable, script, action, device, settings.threads, *words))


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


def train(settings: Settings) -> Result:
    preset = "base" if settings.on_gpu else "small"
    return pooled([train_once(settings, preset, "f32", "f32") for _ in range(settings.turns)])


def train_in_half(settings: Settings, preset: str) -> Result:
    return train_once(settings, preset, "f16", "bf16")


def train_once(settings: Settings, preset: str, precision: str, peer_precision: str) -> Result:
    """The error is that between the losses."""
    if settings.text is None:
        raise CaseError("this case needs --text")
    folder = settings.scratch / "run"
    shutil.rmtree(folder, ignore_errors=True)
    sizes = LARGE if preset == "large" else ["--preset", preset]
    options = [*sizes, "--precision", precision, "--dropout", 0, "--steps", STEPS, "-o", folder]
    sides = [
        partial(settings.report_of, "train", settings.text, *options),
        partial(run_peer, settings, "train", settings.text, preset, STEPS, peer_precision),
    ]
    ours, theirs = (with_device_memory(side) if settings.on_gpu else side() for side in sides)
    error = abs(ours["val_loss"] / theirs["loss"] - 1)
    if not error <= LOSS_LIMIT:
        raise CaseError(f"the losses differ: {ours['val_loss']} and {theirs['loss']}")
    rows = csv.DictReader((folder / "metrics.csv").read_text().splitlines())
    times = [float(row["step_ms"]) for row in rows][1:]
    notes: Notes = {}
    if settings.on_gpu:
        notes = {"MB on the card": ours["device_mb"], "MB for the peer": theirs["device_mb"]}
    work = "12 layers, width 768, 8 × 1024 tokens" if preset == "large" else f"the preset {preset}"
    peer = "PyTorch" if peer_precision == "f32" else f"PyTorch in {peer_precision}"
    return Result(
        f"a step of {work}", peer, times, theirs["step_ms"], error, notes, theirs["versions"]
    )


def greedy(settings: Settings, precision: str) -> Report:
    options = ["--prompt", "The harbour was quiet when", "--ignore-end", "--temperature", 0]
    options += ["--tokens", max(TOKENS // settings.shrink, 4), "--precision", precision]
    return settings.report_of("generate", from_hub(settings, "gpt2").parent, *options)


def token_times(settings: Settings, precision: str) -> Times:
    return [1e3 / greedy(settings, precision)["tokens_per_second"] for _ in range(GENERATIONS)]


def generate(settings: Settings) -> Result:
    ours = greedy(settings, "f32")
    folder = from_hub(settings, "gpt2").parent
    theirs = run_peer(settings, "generate", folder, len(ours["ids"]), *ours["prompt_ids"])
    if ours["ids"] != theirs["ids"]:
        raise CaseError("the likeliest tokens differ")
    times = token_times(settings, "f32")
    return Result(GENERATION, "transformers", times, theirs["token_ms"], 0, {}, theirs["versions"])


def generate_in_f16(settings: Settings) -> Result:
    """Near ties may fall either way, after which the texts part. The opening must be the same."""
    half, whole = (greedy(settings, precision) for precision in ("f16", "f32"))
    if half["ids"][:16] != whole["ids"][:16]:
        raise CaseError("the likeliest tokens differ")
    notes: Notes = {}
    if not settings.on_gpu:
        notes["MB in f16"] = half["peak_memory_bytes"] / 1e6
        notes["MB in f32"] = whole["peak_memory_bytes"] / 1e6
    ours, theirs = (token_times(settings, precision) for precision in ("f16", "f32"))
    return Result(GENERATION, "Shoal in f32", ours, theirs, 0, notes)
