"""Whole models, from host arrays to host arrays, against ONNX Runtime."""

import json
import statistics
import sys
from pathlib import Path
from typing import Any

import numpy as np
from harness import Array, CaseError, Job, Result, Settings, checked_error, output_of
from hub_models import RECIPES

MODEL_LIMIT = 1e-3
PEER_OUTPUTS = "outputs.npz"


def run_peer(
    settings: Settings, provider: str, model: object, inputs: list[Path]
) -> dict[str, Any]:
    script = Path(__file__).with_name("ort_peer.py")
    result = settings.scratch / PEER_OUTPUTS
    return json.loads(
        output_of(sys.executable, script, provider, model, result, settings.threads, *inputs)
    )


def compare(job: Job, work: str, device: str, provider: str) -> Result:
    run_peer(job.settings, "cpu", job.work, [job.inputs])
    outputs = job.settings.scratch / PEER_OUTPUTS
    expected = dict(np.load(outputs))

    def worst_error(who: str) -> float:
        actual = np.load(outputs)
        return max(checked_error(who, actual[k], v, MODEL_LIMIT) for k, v in expected.items())

    job.infer(device, "-o", outputs)
    error = worst_error("Shoal")
    if provider != "cpu":
        run_peer(job.settings, provider, job.work, [job.inputs])
        worst_error("the peer")

    ours = job.infer(device, "--repeat", job.settings.rounds)
    theirs = run_peer(job.settings, provider, job.work, [job.inputs] * (1 + job.settings.rounds))
    first_ms, *warm_ms = theirs["each_ms"]
    notes = {"shoal_first_ms": ours["first_ms"], "peer_first_ms": first_ms}
    if provider == "cpu":
        notes["threads"] = job.settings.threads
        notes["shoal_peak_mb"] = ours["peak_memory_bytes"] / 1e6
        notes["peer_peak_mb"] = theirs["peak_memory_bytes"] / 1e6
    else:
        notes["shoal_on_device_ms"] = job.time_on_gpu()
    peer = f"ONNX Runtime, {provider}"
    notes |= theirs["versions"]
    return Result(work, peer, ours["median_ms"], statistics.median(warm_ms), error, notes)


def random_page(side: int) -> Array:
    """Rows of random marks. In plain noise a detector finds nothing, which would check nothing."""
    random = np.random.default_rng(0)
    y, x = np.indices((side // 2, side // 2))
    ink = (random.random(y.shape) < 0.5) & (y % 16 >= 9) & (x % 6 < 5) & (x % 160 >= 16)
    page = np.where(ink, -1, 1).astype(np.float32).repeat(2, axis=0).repeat(2, axis=1)
    return np.stack([page] * 3)[np.newaxis]


def detection(settings: Settings, device: str, provider: str) -> Result:
    if settings.detector is None:
        raise CaseError("this case needs --detector")
    side = max(30 // settings.shrink, 1) * 32
    job = Job(settings, settings.detector, {"x": random_page(side)})
    return compare(job, f"{settings.detector.name} at {side} x {side}", device, provider)


def detect_gpu(settings: Settings) -> Result:
    return detection(settings, settings.gpu, "webgpu")


def detect_cpu(settings: Settings) -> Result:
    return detection(settings, "cpu", "cpu")


def minilm_cpu(settings: Settings) -> Result:
    if settings.minilm is None:
        raise CaseError("this case needs --minilm")
    batch, length = 8, 128 // settings.shrink
    tokens = np.random.default_rng(0).integers(1000, 30_000, (batch, length), dtype=np.int64)
    inputs = {
        "input_ids": tokens,
        "attention_mask": np.ones_like(tokens),
        "token_type_ids": np.zeros_like(tokens),
    }
    job = Job(settings, settings.minilm, inputs)
    return compare(job, f"{batch} x {length} tokens", "cpu", "cpu")


def hub_model(settings: Settings, name: str, device: str, provider: str) -> Result:
    if settings.exports is None:
        raise CaseError("this case needs --exports")
    inputs = RECIPES[name].inputs
    job = Job(settings, settings.exports / f"{name}.onnx", inputs)
    return compare(job, ", ".join(str(x.shape) for x in inputs.values()), device, provider)


def hub_gpu(settings: Settings, name: str) -> Result:
    return hub_model(settings, name, settings.gpu, "webgpu")


def hub_cpu(settings: Settings, name: str) -> Result:
    return hub_model(settings, name, "cpu", "cpu")
