"""`--precision f16`: nearly the same results from half the memory."""

import json

import numpy as np
import ocr_pages as pages
import pytest
from onnx_graphs import Infer, floats, graph, model_of, node, run_onnxruntime
from speech_mocks import read_wav

from shoal import device as on_device
from shoal import onnx as shoal_onnx

HALF = ("--precision", "f16")


def rounded(weights):
    return {name: x.astype(np.float16).astype(np.float32) for name, x in weights.items()}


def test_on_the_cpu_a_model_is_that_of_its_rounded_weights(shoal, tmp_path):
    nodes = [
        node("Gather", ["table", "ids"], ["rows"]),
        node("Gemm", ["rows", "turned"], ["hidden"], transB=1),
        node("MatMul", ["hidden", "plain"], ["y"]),
    ]
    inputs = {"ids": np.array([3, 0, -1, 77, 5, 3])}
    weights = {"table": floats(100, 64), "turned": floats(90, 64), "plain": floats(90, 70)}
    model = model_of(graph(nodes, inputs, weights=weights))
    expected = run_onnxruntime(model_of(graph(nodes, inputs, weights=rounded(weights))), inputs)
    session = shoal_onnx.InferenceSession(model.SerializeToString(), precision="f16")
    with on_device("cpu"):
        results = Infer(shoal, tmp_path)(model, inputs, *HALF), session.run(None, inputs)
    for actual in (results[0]["y"], results[1][0]):
        assert np.linalg.norm(actual - expected["y"]) < 1e-6 * np.linalg.norm(actual)


def test_the_weights_take_half_the_memory(shoal, tmp_path):
    weights = {f"w{layer}": floats(1024, 1024) / 32 for layer in range(32)}
    nodes = [node("MatMul", [f"x{layer}", f"w{layer}"], [f"x{layer + 1}"]) for layer in range(32)]
    inputs = {"x0": floats(1, 1024)}
    model = model_of(graph(nodes, inputs, ["x32"], weights))
    infer = Infer(shoal, tmp_path)
    peaks = []
    for options in ((), HALF):
        infer(model, inputs, *options)
        peaks.append(infer.report["peak_memory_bytes"])
    assert peaks[0] - peaks[1] > 0.4 * sum(weight.nbytes for weight in weights.values())


@pytest.mark.slow(version="v6")
@pytest.mark.parametrize("version", ["v4", "v6"])
def test_ocr_reads_the_same_text(shoal, request, tmp_path, version):
    known = {name: page.image for name, page in pages.standard_pages().items()}
    arguments = [request.getfixturevalue(f"ppocr_{version}"), *pages.save_all(known, tmp_path)]
    whole, half = (pages.read(shoal, *arguments, *options)["results"] for options in ((), HALF))
    assert half != whole  # in the scores' last digits
    assert list(map(pages.text_of, half)) == list(map(pages.text_of, whole))


def test_piper_makes_nearly_the_same_sound(shoal, piper, tmp_path):
    sounds = []
    for options in ((), HALF):
        words = ["Both of them saw a moth.", "--model", piper, "--device", "cpu", *options]
        shoal("say", *words, "-o", tmp_path / "a.wav")
        sounds.append(read_wav(tmp_path / "a.wav")[0])
    assert 0 < np.linalg.norm(sounds[1] - sounds[0]) < 0.05 * np.linalg.norm(sounds[0])


def test_gpt2_writes_the_same_text_in_less_memory(shoal, distilgpt2):
    words = ["--prompt", "The fish swam", "--tokens", 20, "--temperature", 0, "--device", "cpu"]
    whole, half = (
        json.loads(shoal("generate", distilgpt2, *words, *options, "--json").stdout)
        for options in ((), HALF)
    )
    assert half["ids"] == whole["ids"]
    assert half["peak_memory_bytes"] < 0.8 * whole["peak_memory_bytes"]


def test_another_precision_is_refused(shoal):
    assert "f16" in shoal("infer", "model.onnx", "--precision", "int8", status=2).stderr


def two_layers(scale):
    nodes = [node("MatMul", ["x", "up"], ["hidden"]), node("MatMul", ["hidden", "down"], ["y"])]
    inputs = {"x": floats(9, 64) * scale}
    weights = {"up": floats(64, 80), "down": floats(80, 72)}
    return model_of(graph(nodes, inputs, weights=weights)), inputs


@pytest.mark.parametrize(("scale", "least", "most"), [(1, 1e-5, 1e-3), (1e4, 0, 1e-6)])
def test_a_gpu_rounds_activations_unless_they_overflow(shoal, tmp_path, scale, least, most):
    model, inputs = two_layers(scale)
    expected = run_onnxruntime(model, inputs)["y"]
    infer = Infer(shoal, tmp_path)
    actual = infer(model, inputs, *HALF, device="gpu")["y"]
    assert least <= np.linalg.norm(actual - expected) / np.linalg.norm(expected) < most
    notices = infer.start(model, inputs, *HALF, device="gpu").stderr
    assert ("too large for f16" in notices) == (scale > 1)
