"""Small models in the layouts of Piper, Kokoro and Kitten, whose sound shows what they were fed."""

import json
import string
import wave
from itertools import groupby

import numpy as np
import onnx
from onnx_graphs import f32, graph, i64, model_of, node

# A token lasts one frame, which holds four constant levels: a marker, its id, and two settings.
LEVEL = 50
FRAME = 4 * LEVEL
MARKER = -0.5
SYMBOLS = " ,.;:!?—…" + string.ascii_letters + "ɐɑɒæɔəɚɛɜɪʊʌᵻᵊðθŋɡɹɾʁʃʒʔʤʧçøœˈˌː\u0303\u0329"
KITTEN_VOICES = {"Bella": "2-f", "Jasper": "2-m", "Luna": "3-f", "Bruno": "3-m"}
KITTEN_VOICES |= {"Rosie": "4-f", "Hugo": "4-m", "Kiki": "5-f", "Leo": "5-m"}


def save_network(path, inputs, ids, first, second, rounding):
    """`first` and `second` are nodes that make the settings `a` and `b`, of shape [1]."""
    nodes = [
        *first,
        *second,
        node("Cast", [ids], ["tokens"], to=onnx.TensorProto.FLOAT),
        node("Mul", ["tokens", "zero"], ["zeros"]),
        node("Add", ["zeros", "one"], ["lengths"]),
        node(rounding, ["lengths"], ["frames"]),
        node("Mul", ["tokens", "frames"], ["kept"]),
        node("Reshape", ["kept", "column"], ["rows"]),
        node("Mul", ["rows", "id_level"], ["with_id"]),
        node("Mul", ["a", "a_level"], ["with_a"]),
        node("Mul", ["b", "b_level"], ["with_b"]),
        node("Sum", ["with_id", "with_a", "with_b", "marker_level"], ["levels"]),
        node("Reshape", ["levels", "row"], ["y"]),
    ]
    levels = np.repeat(np.eye(4, dtype=np.float32), LEVEL, axis=1)
    weights = {"zero": f32(0), "one": f32(1), "column": i64([-1, 1]), "row": i64([1, -1])}
    weights |= {"marker_level": levels[0] * MARKER, "id_level": levels[1] / 256}
    weights |= {"a_level": levels[2] / 8, "b_level": levels[3] / 8}
    weights |= {"at0": i64([0]), "at1": i64([1]), "flat": i64([-1])}
    path.parent.mkdir(parents=True, exist_ok=True)
    onnx.save(model_of(graph(nodes, inputs, weights=weights)), path)


def piper(folder, name="en_US-mock-low", speakers=None, espeak="en-us"):
    """The settings are the length scale and the speaker."""
    inputs = {"input": i64([[0]]), "input_lengths": i64([0]), "scales": f32([0, 0, 0])}
    speaker = node("Mul", ["a", "zero"], ["b"])
    if speakers:
        inputs["sid"] = i64([0])
        speaker = node("Cast", ["sid"], ["b"], to=onnx.TensorProto.FLOAT)
    network = folder / f"{name}.onnx"
    length = node("Gather", ["scales", "at1"], ["a"])
    save_network(network, inputs, "input", [length], [speaker], "Ceil")
    config = {
        "audio": {"sample_rate": 22050},
        "espeak": {"voice": espeak},
        "language": {"code": name.split("-")[0]},
        "inference": {"noise_scale": 0.667, "length_scale": 1.5, "noise_w": 0.8},
        "phoneme_id_map": {symbol: [i] for i, symbol in enumerate("_^$" + SYMBOLS)},
        "num_speakers": len(speakers or [0]),
        "speaker_id_map": speakers or {},
    }
    (folder / f"{name}.onnx.json").write_text(json.dumps(config))
    return network


def save_style_network(path):
    """The settings are the speed and the style's first value."""
    inputs = {"input_ids": i64([[0]]), "style": f32([[0]]), "speed": f32([0])}
    style = [node("Reshape", ["style", "flat"], ["s"]), node("Gather", ["s", "at0"], ["b"])]
    save_network(path, inputs, "input_ids", [node("Identity", ["speed"], ["a"])], style, "Round")


def style_table(rows, base):
    """Each row holds `base` and a thousandth of its number."""
    return np.repeat(f32(base + np.arange(rows) / 1000)[:, None], 256, axis=1)


def kokoro(folder):
    save_style_network(folder / "onnx" / "model.onnx")
    vocabulary = {symbol: i for i, symbol in enumerate("$" + SYMBOLS)}
    (folder / "tokenizer.json").write_text(json.dumps({"model": {"vocab": vocabulary}}))
    (folder / "voices").mkdir()
    for base, name in enumerate(["af_bella", "af_heart", "bf_emma", "ff_siwis", "jf_alpha"]):
        style_table(510, base).tofile(folder / "voices" / f"{name}.bin")
    return folder


def kitten(folder):
    save_style_network(folder / "kitten_tts_nano_v0_8.onnx")
    aliases = {alias: f"expr-voice-{end}" for alias, end in KITTEN_VOICES.items()}
    tables = {name: style_table(400, i / 2) for i, name in enumerate(aliases.values())}
    np.savez(folder / "voices.npz", **tables)
    priors = {name: 0.9 if alias == "Hugo" else 0.8 for alias, name in aliases.items()}
    config = {"type": "ONNX2", "model_file": "kitten_tts_nano_v0_8.onnx", "voices": "voices.npz"}
    config |= {"speed_priors": priors, "voice_aliases": aliases}
    (folder / "config.json").write_text(json.dumps(config))
    return folder


def read_wav(path):
    """The samples and their rate."""
    with wave.open(str(path)) as file:
        assert (file.getnchannels(), file.getsampwidth()) == (1, 2)
        samples = np.frombuffer(file.readframes(file.getnframes()), "<i2")
        assert len(samples) == file.getnframes()
        return samples / 32767, file.getframerate()


class Run:
    """What the network got for one chunk. The tokens at its ends are faded, and left out."""

    def __init__(self, frames):
        self.ids = [round(level * 256) for level in frames[:, LEVEL + 1]]
        self.settings = (frames[0, 2 * LEVEL + 1] * 8, frames[0, 3 * LEVEL + 1] * 8)

    def text(self, table):
        return "".join(table[i] for i in self.ids)


def runs_in(path):
    samples, _ = read_wav(path)
    marked = np.diff(np.abs(samples - MARKER) < 1e-4, prepend=False, append=False).nonzero()[0]
    starts = [start for start, end in marked.reshape(-1, 2) if end - start == LEVEL]
    runs = []
    for _, group in groupby(enumerate(starts), lambda pair: pair[1] - pair[0] * FRAME):
        frames = [samples[start : start + FRAME] for _, start in group]
        runs.append(Run(np.array(frames[:-1])))
    return runs
