"""Speech models from tokens to samples on the host, on sentences of lengths not seen before."""

import json
from pathlib import Path

import numpy as np
import onnx
from harness import Array, CaseError, Result, Settings, checked_error, output_of
from model_cases import MODEL_LIMIT, PEER_OUTPUTS, run_peer
from speech_inputs import Kokoro, Piper, family_of, first_words

# In words. About two to twelve seconds of speech.
WARMING = [20, 5, 36, 12]
TIMED = [6, 31, 9, 25, 14, 19, 11, 16]


def stored(settings: Settings, family: Piper | Kokoro, lengths: list[int]) -> list[Path]:
    files = [settings.scratch / f"{words}_words.npz" for words in lengths]
    for file, words in zip(files, lengths, strict=True):
        arrays = family.inputs(first_words(max(words // settings.shrink, 1)))
        np.savez(file, allow_pickle=False, **arrays)
    return files


def run_shoal(
    settings: Settings, model: Path, device: str, files: list[Path]
) -> list[dict[str, float]]:
    driver = settings.build / "bin" / "shoal_new_sizes"
    lines = output_of(driver, model, device, settings.threads, *files).splitlines()
    runs = [json.loads(line) for line in lines]
    if any(run["cpu_fallbacks"] > 0 for run in runs):
        raise CaseError("some of the model fell back to the CPU")
    return runs


def checked(settings: Settings, family: Piper | Kokoro, device: str, file: Path) -> float:
    """The error before the vocoder. ONNX Runtime also rounds a quantised file's activations, so
    there the reference is Shoal's CPU, which the tests compare with the f32 twin."""
    model = onnx.load(family.model)
    model.graph.output.insert(0, onnx.ValueInfoProto(name=family.before_vocoder))
    exposed = settings.scratch / "exposed.onnx"
    onnx.save(model, exposed)

    def from_shoal(on: str) -> Array:
        run_shoal(settings, exposed, on, [file])
        outputs = np.load(file.with_suffix(".out.npz"))
        if not all(np.isfinite(array).all() for array in outputs.values()):
            raise CaseError("Shoal's audio is not finite")
        return outputs[family.before_vocoder]

    if any(node.op_type == "MatMulInteger" for node in model.graph.node):
        expected = from_shoal("cpu")
    else:
        run_peer(settings, "cpu", exposed, [file])
        expected = np.load(settings.scratch / PEER_OUTPUTS)[family.before_vocoder]
    return checked_error("Shoal", from_shoal(device), expected, MODEL_LIMIT)


def compare(settings: Settings, model: Path, device: str, provider: str) -> Result:
    family = family_of(model)
    files = stored(settings, family, WARMING + TIMED)
    error = checked(settings, family, device, files[1])
    ours = run_shoal(settings, model, device, files)[len(WARMING) :]
    theirs = run_peer(settings, provider, model, files)

    outputs = [np.load(file.with_suffix(".out.npz")) for file in files[len(WARMING) :]]
    seconds = [next(iter(arrays.values())).size / family.sample_rate for arrays in outputs]
    total_ms = sum(run["ms"] for run in ours)
    notes: dict[str, float | str] = {
        "times_real_time": 1e3 * sum(seconds) / total_ms,
        "lowest": min(1e3 * each / run["ms"] for each, run in zip(seconds, ours, strict=True)),
        "compiles": sum(run["compiles"] for run in ours),
        "threads": settings.threads,
    }
    return Result(
        f"{model.name}, the mean of {len(TIMED)} sentences of {np.mean(seconds):.1f} s",
        f"ONNX Runtime, {provider}",
        total_ms / len(TIMED),
        float(np.mean(theirs["each_ms"][len(WARMING) :])),
        error,
        notes | theirs["versions"],
    )


def speech_gpu(settings: Settings, index: str) -> Result:
    model = settings.speech[int(index)]
    result = compare(settings, model, settings.gpu, "webgpu")
    sentences = Path(__file__).with_name("speech_sentences.txt").read_text()
    driver = settings.build / "bin" / "shoal_first_audio"
    waits = list(map(float, output_of(driver, model, settings.gpu, given=sentences).split()))
    result.notes["first_audio_ms"] = float(np.median(waits[len(WARMING) :]))
    result.notes["first_audio_most_ms"] = max(waits[len(WARMING) :])
    return result


def speech_cpu(settings: Settings, index: str) -> Result:
    return compare(settings, settings.speech[int(index)], "cpu", "cpu")
