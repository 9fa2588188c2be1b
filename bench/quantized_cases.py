"""Quantised models against ONNX Runtime: their time, their distance from f32, and their memory."""

from pathlib import Path

import numpy as np
import quantized_models
from harness import CaseError, Notes, Result, Settings, start_shoal, stored_inputs
from hub_models import PICTURE
from model_cases import model_and_inputs, peer_name, reference, start_peer, worst_error

# The roundings of a quantised model's activations add up to far more than f32's.
LIMIT = 0.5
# Two engines that round alike still part at a few ties, and every later layer then differs.
LEEWAY = 1.1
MINILM = "Xenova/all-MiniLM-L6-v2"
FEED_FORWARD_ROWS = {"q4_token": 1, "q4_prompt": 128}


def files_of(settings: Settings, name: str) -> tuple[Path, Path, Path, str]:
    """The model, its f32 twin, their inputs, and what the work is called."""
    folder = settings.models / "quantized"
    folder.mkdir(parents=True, exist_ok=True)
    if name == "minilm":
        twin, inputs, work = model_and_inputs(settings, name)
        if not (model := folder / "minilm.onnx").exists():
            model.write_bytes(quantized_models.hub_bytes(MINILM, "onnx/model_quantized.onnx"))
        return model, twin, inputs, f"{work}, 8 bits"

    if name == "resnet":
        model, twin = folder / "resnet_qdq.onnx", folder / "resnet.onnx"
        if not model.exists():
            quantized_models.write_resnet(twin)
            quantized_models.write_qdq(twin, model)
        return model, twin, stored_inputs(settings, PICTURE), "ResNet-50, QDQ"

    width, layers, rows = 2048, 2, FEED_FORWARD_ROWS[name]
    model, twin = folder / "feed_forward_q4.onnx", folder / "feed_forward.onnx"
    if not twin.exists():
        quantized_models.write_feed_forward(model, twin, width, layers)
    x = np.random.default_rng(0).standard_normal((rows, width), np.float32)
    work = f"{layers} feed-forward layers of 4 bits, {rows} × {width}"
    return model, twin, stored_inputs(settings, {"x": x}), work


def against_peer(settings: Settings, name: str) -> Result:
    """The error is the distance from the f32 twin."""
    model, twin, inputs, work = files_of(settings, name)
    exact = reference(settings, twin, inputs)
    with (
        start_shoal(settings, model, inputs) as shoal,
        start_peer(settings, model, inputs, settings.on_gpu) as peer,
    ):
        error = worst_error("Shoal", shoal, exact, LIMIT)
        their_error = worst_error("the peer", peer, exact, LIMIT)
        if not settings.on_gpu and error > LEEWAY * their_error:
            raise CaseError(f"Shoal is {error:.1e} from f32, and the peer only {their_error:.1e}")
        theirs, ours = settings.in_turns(
            [inputs] * settings.rounds, peer.times_after_warming, shoal.times_after_warming
        )
        our_report, their_report = shoal.finish(), peer.finish()
    notes: Notes = {"% from f32": 100 * error, "% for the peer": 100 * their_error}
    if not settings.on_gpu:
        notes["MB"] = our_report["peak_memory_bytes"] / 1e6
        notes["MB for the peer"] = their_report["peak_memory_bytes"] / 1e6
        with start_shoal(settings, twin, inputs) as whole:
            whole.times([inputs])
            notes["MB in f32"] = whole.finish()["peak_memory_bytes"] / 1e6
    return Result(work, peer_name(settings), ours, theirs, error, notes, their_report["versions"])
