"""Speech models from tokens to samples on the host, on sentences of lengths not seen before."""

import dataclasses
import re
import statistics
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import onnx
from harness import (
    Array,
    CaseError,
    Driver,
    Notes,
    Result,
    Settings,
    Times,
    checked_error,
    output_of,
    start_shoal,
    stored_inputs,
)
from model_cases import MODEL_LIMIT, peer_name, reference, start_peer
from model_files import from_hub
from speech_inputs import Kokoro, Piper, family_of, first_words

# In words. About two to twelve seconds of speech.
WARMING = [5, 20, 36, 12]
TIMED = [6, 31, 9, 25, 14, 19, 11, 16]
SENTENCES = Path(__file__).with_name("speech_sentences.txt")
LONG_TEXT = 200  # sentences
SENTENCE_PAUSE = 0.25
TITLES = {
    "kokoro": "Kokoro",
    "kokoro_int8": "Kokoro, quantised",
    "piper": "Piper, medium",
    "piper_high": "Piper, high",
}


def checked(settings: Settings, family: Piper | Kokoro, inputs: Path) -> float:
    """The error before the vocoder. ONNX Runtime also rounds a quantised file's activations, so
    there the reference is Shoal on one CPU thread, which the tests compare with the f32 twin."""
    model = onnx.load(family.model)
    model.graph.output.insert(0, onnx.ValueInfoProto(name=family.before_vocoder))
    exposed = settings.scratch / "exposed.onnx"
    onnx.save(model, exposed)

    def from_shoal(where: Settings) -> Array:
        with start_shoal(where, exposed, inputs) as shoal:
            if not all(np.isfinite(array).all() for array in shoal.outputs.values()):
                raise CaseError("Shoal's audio is not finite")
            return shoal.outputs[family.before_vocoder]

    if any(node.op_type == "MatMulInteger" for node in model.graph.node):
        expected = from_shoal(dataclasses.replace(settings, device="cpu", threads=1))
    else:
        expected = reference(settings, exposed, inputs)[family.before_vocoder]
    return checked_error("Shoal", from_shoal(settings), expected, MODEL_LIMIT)


def first_audio_times(settings: Settings, model: Path) -> Times:
    driver = settings.program("shoal_first_audio")
    waits = output_of(driver, model, settings.device, given=SENTENCES.read_text()).split()
    return list(map(float, waits[len(WARMING) :]))


def speed_in_long_text(settings: Settings, model: Path) -> float:
    """Of `shoal say` after its first sentence, not counting the pauses that it adds."""
    random = np.random.default_rng(0)
    words = re.findall("[a-z]+", SENTENCES.read_text().lower())
    lengths = random.integers(6, 30, LONG_TEXT // settings.shrink)
    text = settings.scratch / "long.txt"
    text.write_text(" ".join(" ".join(random.choice(words, n)).capitalize() + "." for n in lengths))
    # The second sentence compiles the pipelines for other lengths, unless the driver has them.
    for _ in range(2):
        report = settings.report_of(
            "say", "-f", text, "--model", model, "-o", settings.scratch / "a.wav"
        )
    seconds = report["audio_seconds"] * (1 - 1 / len(lengths)) - SENTENCE_PAUSE * len(lengths)
    return float(1e3 * seconds / (report["wall_ms"] - report["first_audio_ms"]))


def speech(settings: Settings, name: str) -> Result:
    """Times are for each second of audio, so their spread is mostly that of the lengths."""
    model = from_hub(settings, name)
    family = family_of(model)
    first, *files = [
        stored_inputs(settings, family.inputs(first_words(max(n // settings.shrink, 1))), str(n))
        for n in WARMING + TIMED
    ]
    error = checked(settings, family, first)
    timed = slice(-len(TIMED), None)

    def times_of(side: Driver, lines: Sequence[object]) -> Times:
        if not settings.on_gpu:
            return side.times_after_pause(lines)
        side.warm_up(first)
        return side.times(lines)

    with (
        start_shoal(settings, model, first, "auto") as shoal,
        start_peer(settings, model, first, settings.on_gpu) as peer,
    ):
        times = settings.in_turns(files, *(partial(times_of, side) for side in (shoal, peer)))
        ours, theirs = (np.array(own[timed]) for own in times)
        report, versions = shoal.finish(), peer.finish()["versions"]
    seconds = np.array(report["output_sizes"][timed]) / family.sample_rate
    notes: Notes = {"× real time": 1e3 * seconds.sum() / ours.sum()}
    if settings.on_gpu:
        notes["× real time in a long text"] = speed_in_long_text(settings, model)
        notes["ms to the first audio"] = statistics.median(first_audio_times(settings, model))
        notes["later compiles"] = report["later_compiles"]
    ours, theirs = ours / seconds, theirs / seconds
    work = f"{TITLES[name]}, a second of audio"
    return Result(work, peer_name(settings), list(ours), list(theirs), error, notes, versions)
