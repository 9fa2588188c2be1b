"""`shoal say` with real weights, and with a small network of Kitten's operators."""

import json

import numpy as np
import onnx
import pytest
import speech_mocks
from onnx import TensorProto, helper
from onnx_graphs import f32, floats, graph, i64, model_of, node, run_onnxruntime
from scipy.signal import correlate
from speech_mocks import read_wav

KITTEN_FRAME = 600


@pytest.fixture
def say(shoal, tmp_path):
    """Returns the samples, their rate and the timed words."""

    def run(model, text, *options, device="cpu"):
        files = ["-o", tmp_path / "a.wav", "--timestamps", tmp_path / "a.json"]
        shoal("say", text, "--model", model, *files, "--device", device, *options)
        return *read_wav(tmp_path / "a.wav"), json.loads((tmp_path / "a.json").read_text())

    return run


def place_in(whole, part):
    """Where `part` fits best."""
    return correlate(whole, part, "valid").argmax()


def loudest(samples):
    return np.abs(samples).max(initial=0)


def test_piper_is_onnx_runtimes_sound_less_its_silence(say, shoal, piper, tmp_path):
    """With no noise, Piper makes the same samples in every engine."""
    config = json.loads(piper.with_suffix(".onnx.json").read_text())
    config["inference"] |= {"noise_scale": 0, "noise_w": 0}
    (tmp_path / "quiet.onnx").symlink_to(piper)
    (tmp_path / "quiet.onnx.json").write_text(json.dumps(config))
    text = "Both of them saw a moth."
    symbols = shoal("say", text, "--phonemes", "--model", piper).stdout.strip()
    ids = [config["phoneme_id_map"][symbol][0] for symbol in "_".join(f"^{symbols}$")]
    inputs = {"input": i64([ids]), "input_lengths": i64([len(ids)]), "scales": f32([0, 0.8, 0])}
    expected = run_onnxruntime(piper, inputs)["output"].ravel()

    samples, rate, _ = say(tmp_path / "quiet.onnx", text, "--speed", "1.25")
    fade, pause = int(0.005 * rate), int(0.2 * rate)
    kept = samples[fade : -pause - fade]
    start = place_in(expected, kept)
    np.testing.assert_allclose(kept, expected[start : start + len(kept)], atol=1e-3)
    assert loudest(expected[start + len(kept) :]) < 0.01 * loudest(expected)


def test_the_default_voice_follows_the_seed(shoal, piper):
    def sound(*options):
        cache = {"HF_HUB_CACHE": str(piper.parents[6]), "HF_HUB_OFFLINE": "1"}
        command = ["say", "Hello there", "-o", "-", "--device", "cpu", *options]
        return shoal(*command, env=cache, text=False).stdout

    assert sound("--seed", "7") == sound("--seed", "7", "--voice", piper.stem) != sound()
    assert sound("--model", piper.parents[4]) == sound()  # its folder in the cache


@pytest.mark.parametrize("name", ["piper", "kokoro", "kokoro_int8"])
def test_words_are_timed_to_the_sound_and_joins_are_silent(say, request, kokoro_voices, name):
    options = [] if name == "piper" else ["--voice-folder", kokoro_voices]
    samples, rate, words = say(request.getfixturevalue(name), "Sunshine. Many dollars.", *options)
    assert [word["text"] for word in words] == ["Sunshine.", "Many", "dollars."]
    assert 0.1 < loudest(samples) < 1
    cut = round((words[0]["end"] + words[1]["start"]) / 2 * rate)
    for start, end, first, last in [(0, cut, *words[:1] * 2), (cut, len(samples), *words[1:])]:
        part = samples[start:end]
        audible = (start + np.flatnonzero(np.abs(part) > 0.02 * loudest(part))) / rate
        assert audible[0] == pytest.approx(first["start"], abs=0.15)
        assert audible[-1] == pytest.approx(last["end"], abs=0.2)
        # A click would be a step out of silence or into it.
        assert loudest(np.trim_zeros(part)[[0, 1, -2, -1]]) < 0.001


def kitten_network():
    """Durations from an LSTM, expanded by a Loop, then AdaIN, Snake, upsampling and faint noise."""

    def value(name, kind=TensorProto.INT64):
        return helper.make_tensor_value_info(name, kind, [])

    def sequence(name):
        return helper.make_tensor_sequence_value_info(name, TensorProto.INT64, None)

    repeat = helper.make_graph(
        [
            node("SequenceAt", ["counts", "token"], ["count"]),
            node("Reshape", ["count", "last"], ["shape"]),
            node("Expand", ["token", "shape"], ["copies"]),
            node("SequenceInsert", ["before", "copies"], ["after"]),
            node("Identity", ["go"], ["go_on"]),
        ],
        "repeat",
        [value("token"), value("go", TensorProto.BOOL), sequence("before")],
        [value("go_on", TensorProto.BOOL), sequence("after")],
    )
    branches = {
        f"{side}_branch": graph([node(operator, ["noisy"], [side])], outputs=[side])
        for side, operator in [("then", "Tanh"), ("else", "Neg")]
    }
    nodes = [
        node("Transpose", ["input_ids"], ["ids"]),
        node("Gather", ["embedding", "ids"], ["embedded"]),
        node("LSTM", ["embedded", "w", "r"], ["states"], direction="bidirectional", hidden_size=4),
        node("Reshape", ["states", "rows"], ["text"]),
        node("Sigmoid", ["text"], ["shares"]),
        node("ReduceSum", ["shares", "second"], ["length"], keepdims=0),
        node("Div", ["length", "speed"], ["paced"]),
        node("Round", ["paced"], ["rounded"]),
        node("Cast", ["rounded"], ["duration"], to=TensorProto.INT64),
        node("SplitToSequence", ["duration"], ["counts"]),
        node("SequenceLength", ["counts"], ["tokens"]),
        node("SequenceEmpty", [], ["none"], dtype=TensorProto.INT64),
        node("Loop", ["tokens", "true", "none"], ["runs"], body=repeat),
        node("ConcatFromSequence", ["runs"], ["order"], axis=0),
        node("Gather", ["text", "order"], ["frames"]),
        node("Unsqueeze", ["frames", "last"], ["columns"]),
        node("Transpose", ["columns"], ["channels"]),
        node("InstanceNormalization", ["channels", "gain", "bias"], ["normal"]),
        node("MatMul", ["style", "adapt"], ["styled"]),
        node("Unsqueeze", ["styled", "last"], ["scale"]),
        node("Mul", ["normal", "scale"], ["adapted"]),
        node("Sin", ["adapted"], ["sine"]),
        node("Mul", ["sine", "sine"], ["ripple"]),
        node("Add", ["adapted", "ripple"], ["snake"]),
        node("ConvTranspose", ["snake", "upsample"], ["sound"], strides=[KITTEN_FRAME]),
        node("RandomNormalLike", ["sound"], ["hiss"], scale=1e-6),
        node("RandomUniformLike", ["sound"], ["dither"], high=1e-6),
        node("Sum", ["sound", "hiss", "dither"], ["noisy"]),
        node("Greater", ["tokens", "two"], ["has_text"]),
        node("If", ["has_text"], ["limited"], **branches),
        node("Reshape", ["limited", "last"], ["waveform"]),
    ]
    weights = {"embedding": floats(178, 6), "w": floats(2, 16, 6), "r": floats(2, 16, 4)}
    weights |= {"gain": floats(8), "bias": floats(1, 8)[0], "adapt": floats(256, 8) / 16}
    weights |= {"upsample": floats(8, 1, KITTEN_FRAME) / 16, "true": np.array(True)}
    weights |= {"rows": i64([-1, 8]), "second": i64([1]), "last": i64([-1]), "two": i64(2)}
    inputs = {"input_ids": i64([[0]]), "style": f32([[0]]), "speed": f32([0])}
    return model_of(graph(nodes, inputs, ["waveform", "duration"], weights), opset=20)


def test_kittens_operators_in_its_layout(say, device, tmp_path):
    folder = speech_mocks.kitten(tmp_path / "kitten")
    network = kitten_network()
    onnx.save(network, next(folder.glob("*.onnx")))
    # h ˈ a ɪ, a space, j u ː, a space and a full stop
    ids = [0, 50, 156, 43, 102, 16, 52, 63, 158, 16, 4, 10, 0]
    style = np.load(folder / "voices.npz")["expr-voice-3-f"][[len("Hi you.")]]
    inputs = {"input_ids": i64([ids]), "style": style, "speed": f32([0.8])}
    expected = run_onnxruntime(network, inputs)

    samples, rate, words = say(folder, "Hi you.", "--voice", "Luna", device=device)
    inner = slice(KITTEN_FRAME, len(expected["waveform"]) - KITTEN_FRAME)
    np.testing.assert_allclose(samples[inner], expected["waveform"][inner], atol=1e-4)
    starts = np.cumsum([0, *expected["duration"]]) * KITTEN_FRAME / rate
    assert starts[5] - 0.001 <= words[1]["start"] < starts[6]
