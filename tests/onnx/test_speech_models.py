"""Real speech models against ONNX Runtime, on the same tokens and on each back end."""

import json

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import TensorProto, helper
from onnx_graphs import Infer, f32, node, run_onnxruntime
from spectra import mel_distance

# A software GPU has time for a syllable only. The first warms the model, and the other must then
# compile nothing.
PHONEMES = {"cpu": ["ðə hˈɑːɹbɚ wʌz kwˈaɪət."], "gpu": ["ˈoʊ", "hˈaɪ"]}
SPEED = {"cpu": 1, "gpu": 8}

DURATIONS = "/encoder/Cast_output_0"
BEFORE_VOCODER = [
    "/encoder/Reshape_output_0",  # pitch
    "/encoder/Reshape_1_output_0",  # energy
    "/decoder/decoder/decode.3/Div_4_output_0",
]
SOURCE_SPECTRUM = "/decoder/decoder/generator/Concat_3_output_0"


def error(actual, expected):
    assert actual.shape == expected.shape
    return np.linalg.norm(actual - expected) / np.linalg.norm(expected)


def exposing(path, names):
    model = onnx.load(path)
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    return model


def run_optimised(model, inputs):
    """ONNX Runtime again, with its fused kernels."""
    return onnxruntime.InferenceSession(model.SerializeToString()).run(None, inputs)[0]


@pytest.fixture
def run_shoal(shoal, tmp_path):
    infer = Infer(shoal, tmp_path)

    def run(model, all_inputs, device="cpu"):
        results = infer.in_turn(model, all_inputs, device)
        assert not any(counts["cpu_fallbacks"] for counts in infer.report)
        assert not any(counts["compiles"] for counts in infer.report[1:])
        return results

    return run


@pytest.mark.slow(device="gpu")
def test_piper(run_shoal, piper, device):
    ids = json.loads(piper.with_suffix(".onnx.json").read_text())["phoneme_id_map"]
    all_inputs = []
    for phonemes in PHONEMES[device]:
        tokens = [token for mark in "^" + phonemes for token in ids[mark] + ids["_"]] + ids["$"]
        all_inputs.append(
            {
                "input": np.array([tokens]),
                "input_lengths": np.array([len(tokens)]),
                "scales": f32([0, 1 / SPEED[device], 0]),  # no noise
            }
        )
    model = exposing(piper, ["/Ceil_output_0", "/Mul_7_output_0"])
    for inputs, actual in zip(all_inputs, run_shoal(model, all_inputs, device), strict=True):
        expected = run_onnxruntime(model, inputs)
        durations, padding = np.split(actual["/Ceil_output_0"], inputs["input_lengths"], -1)
        np.testing.assert_array_equal(durations, expected["/Ceil_output_0"])
        assert not padding.any()
        assert error(actual["/Mul_7_output_0"], expected["/Mul_7_output_0"]) <= 1e-3
        assert error(actual["output"], expected["output"]) <= 1e-3


@pytest.fixture(scope="module")
def kokoro_inputs(kokoro, kokoro_voices):
    ids = json.loads((kokoro.parent.parent / "tokenizer.json").read_text())["model"]["vocab"]
    styles = np.fromfile(kokoro_voices / "af_heart.bin", np.float32).reshape(-1, 1, 256)
    return {
        device: [
            {
                "input_ids": np.array([[0, *map(ids.get, phonemes), 0]]),
                "style": styles[len(phonemes)],
                "speed": f32([SPEED[device]]),
            }
            for phonemes in texts
        ]
        for device, texts in PHONEMES.items()
    }


@pytest.mark.slow(device="gpu")
def test_kokoro(run_shoal, kokoro, kokoro_inputs, device):
    """The vocoder reads the phases of a spectrum whose empty bins hold only rounding noise. With
    Shoal's spectrum in place of its own, ONNX Runtime must give the same waveform."""
    all_inputs = kokoro_inputs[device]
    model = exposing(kokoro, [DURATIONS, *BEFORE_VOCODER, SOURCE_SPECTRUM])
    results = run_shoal(model, all_inputs, device)
    (source,) = [each for each in model.graph.node if each.output[0] == SOURCE_SPECTRUM]
    source.output[0] = "own spectrum"
    model.graph.output[-1].name = "own spectrum"
    model.graph.input.append(
        helper.make_tensor_value_info(SOURCE_SPECTRUM, TensorProto.FLOAT, None)
    )
    for inputs, actual in zip(all_inputs, results, strict=True):
        expected = run_onnxruntime(model, inputs | {SOURCE_SPECTRUM: actual[SOURCE_SPECTRUM]})
        np.testing.assert_array_equal(actual[DURATIONS], expected[DURATIONS])
        for name in [*BEFORE_VOCODER, "waveform"]:
            assert error(actual[name], expected[name]) <= 1e-3, name
        # The harmonics' phases reach 1e5 radians, where f32 has steps of 0.008.
        assert error(actual[SOURCE_SPECTRUM][:, :11], expected["own spectrum"][:, :11]) <= 1e-2


@pytest.mark.slow
def test_kokoro_is_closer_than_onnx_runtime_with_a_more_exact_stft(
    run_shoal, kokoro, kokoro_inputs
):
    (inputs,) = kokoro_inputs["cpu"]
    model = onnx.load(kokoro)
    (actual,) = run_shoal(model, [inputs])
    expected = run_optimised(model, inputs)

    (transform,) = [each for each in model.graph.node if each.op_type == "STFT"]
    casts = [node("Cast", ["wide"], [transform.output[0]], to=TensorProto.FLOAT)]
    transform.output[0] = "wide"
    for at in (0, 2):
        casts.append(node("Cast", [transform.input[at]], [f"wide {at}"], to=TensorProto.DOUBLE))
        transform.input[at] = f"wide {at}"
    model.graph.node.extend(casts)
    own_spread = mel_distance(run_optimised(model, inputs), expected)
    assert mel_distance(actual["waveform"], expected) <= own_spread


@pytest.mark.slow
def test_quantised_kokoro_is_as_close_to_its_twin(run_shoal, kokoro, kokoro_int8, kokoro_inputs):
    (inputs,) = kokoro_inputs["cpu"]
    unrounded = "/encoder/Div_output_0"
    twin = run_onnxruntime(exposing(kokoro, [unrounded, DURATIONS, *BEFORE_VOCODER]), inputs)
    model = exposing(kokoro_int8, [unrounded, *BEFORE_VOCODER])
    # With the twin's durations, the frames line up.
    (rounding,) = [each for each in model.graph.node if each.output[0] == DURATIONS]
    rounding.CopyFrom(
        node("Constant", [], [DURATIONS], value=onnx.numpy_helper.from_array(twin[DURATIONS]))
    )
    theirs = run_onnxruntime(model, inputs)
    (ours,) = run_shoal(model, [inputs])
    for name in [unrounded, *BEFORE_VOCODER]:
        assert error(ours[name], twin[name]) <= error(theirs[name], twin[name]), name
    (our_twin,) = run_shoal(onnx.load(kokoro), [inputs])
    their_distance = mel_distance(theirs["waveform"], twin["waveform"])
    assert mel_distance(ours["waveform"], our_twin["waveform"]) <= their_distance
