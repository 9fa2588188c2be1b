"""Whole models, from host arrays to host arrays, against ONNX Runtime."""

import statistics
import sys
from pathlib import Path

import numpy as np
from harness import (
    Array,
    Driver,
    Notes,
    Result,
    Settings,
    checked_error,
    start_shoal,
    stored_inputs,
)
from hub_models import RECIPES
from model_files import exported, from_hub, ocr_folder

MODEL_LIMIT = 1e-3
# A weight in f16 is off by up to 5e-4, and a model has tens of layers.
F16_LIMIT = 1e-2
RECOGNIZERS = {"v4": "ch_PP-OCRv4_rec_infer.onnx", "v6": "PP-OCRv6_rec_small.onnx"}


def start_peer(settings: Settings, model: Path, inputs: Path, on_gpu: bool) -> Driver:
    script = Path(__file__).with_name("ort_peer.py")
    words = ["webgpu" if on_gpu else "cpu", model, settings.threads, inputs]
    return Driver(settings.scratch / "outputs.npz", sys.executable, script, *words)


def peer_name(settings: Settings) -> str:
    return "ONNX Runtime on WebGPU" if settings.on_gpu else "ONNX Runtime"


def reference(settings: Settings, model: Path, inputs: Path) -> dict[str, Array]:
    with start_peer(settings, model, inputs, on_gpu=False) as peer:
        return peer.outputs


def worst_error(who: str, side: Driver, expected: dict[str, Array], limit: float) -> float:
    return max(checked_error(who, side.outputs[k], v, limit) for k, v in expected.items())


def random_page(side: int) -> Array:
    """Rows of random marks. In plain noise a detector finds nothing, which would check nothing."""
    random = np.random.default_rng(0)
    y, x = np.indices((side // 2, side // 2))
    ink = (random.random(y.shape) < 0.5) & (y % 16 >= 9) & (x % 6 < 5) & (x % 160 >= 16)
    page = np.where(ink, -1, 1).astype(np.float32).repeat(2, axis=0).repeat(2, axis=1)
    return np.stack([page] * 3)[np.newaxis]


def text_lines(count: int, width: int) -> Array:
    """Lines of prose at the height that the recognisers read, from -1 for ink to 1."""
    from PIL import Image, ImageDraw, ImageFont

    words = Path(__file__).with_name("speech_sentences.txt").read_text().split()
    lines = []
    for line in range(count):
        picture = Image.new("L", (width, 48), 255)
        text = " ".join(words[12 * line :][:12])
        ImageDraw.Draw(picture).text((4, 4), text, 0, ImageFont.load_default(32))
        lines.append([np.asarray(picture, np.float32) / 127.5 - 1] * 3)
    return np.array(lines)


def model_and_inputs(settings: Settings, name: str) -> tuple[Path, Path, str]:
    """The two files, and what the work is called."""
    if name == "detect":
        side = max(30 // settings.shrink, 1) * 32
        model = ocr_folder(settings, "v4") / "ch_PP-OCRv4_det_infer.onnx"
        inputs, work = {"x": random_page(side)}, f"PP-OCRv4 detection, {side} × {side}"
    elif name in RECOGNIZERS:
        width = max(20 // settings.shrink, 2) * 32
        model = ocr_folder(settings, name) / RECOGNIZERS[name]
        inputs, work = {"x": text_lines(6, width)}, f"PP-OCR{name} recognition, 6 × 48 × {width}"
    elif name == "minilm":
        tokens = np.random.default_rng(0).integers(1000, 30_000, (8, 128 // settings.shrink))
        masks = {"attention_mask": np.ones_like(tokens), "token_type_ids": np.zeros_like(tokens)}
        model = from_hub(settings, name)
        inputs, work = {"input_ids": tokens} | masks, f"MiniLM, 8 × {tokens.shape[1]} tokens"
    else:
        model, inputs, work = exported(settings, name), RECIPES[name].inputs, RECIPES[name].title
    return model, stored_inputs(settings, inputs), work


def against_peer(settings: Settings, name: str) -> Result:
    model, inputs, work = model_and_inputs(settings, name)
    expected = reference(settings, model, inputs)
    notes: Notes = {}
    with (
        start_shoal(settings, model, inputs) as shoal,
        start_peer(settings, model, inputs, settings.on_gpu) as peer,
    ):
        error = worst_error("Shoal", shoal, expected, MODEL_LIMIT)
        worst_error("the peer", peer, expected, MODEL_LIMIT)
        theirs, ours = settings.in_turns(
            [inputs] * settings.rounds, peer.times_after_warming, shoal.times_after_warming
        )
        if settings.on_gpu:
            notes["ms on the device"] = statistics.median(shoal.warm_times(settings.calls, 5))
        our_report, their_report = shoal.finish(), peer.finish()
    if not settings.on_gpu:
        notes["MB"] = our_report["peak_memory_bytes"] / 1e6
        notes["MB for the peer"] = their_report["peak_memory_bytes"] / 1e6
    return Result(work, peer_name(settings), ours, theirs, error, notes, their_report["versions"])


def against_f32(settings: Settings, name: str) -> Result:
    model, inputs, work = model_and_inputs(settings, name)
    expected = reference(settings, model, inputs)
    notes: Notes = {}
    with (
        start_shoal(settings, model, inputs, "f16") as half,
        start_shoal(settings, model, inputs, "f32") as whole,
    ):
        error = worst_error("f16", half, expected, F16_LIMIT)
        worst_error("f32", whole, expected, MODEL_LIMIT)
        ours, theirs = settings.in_turns(
            [inputs] * settings.rounds, half.times_after_warming, whole.times_after_warming
        )
        if not settings.on_gpu:
            notes["MB in f16"] = half.finish()["peak_memory_bytes"] / 1e6
            notes["MB in f32"] = whole.finish()["peak_memory_bytes"] / 1e6
    return Result(work, "Shoal in f32", ours, theirs, error, notes)
