"""The forms of DFT and STFT that ONNX's node tests leave out."""

import numpy as np
import pytest
from onnx_graphs import Infer, floats, graph, i64, model_of, node

REAL, COMPLEX = floats(2, 12, 5, 1), floats(2, 12, 5, 2)


def one_node(opset, operator, x, *weights, **attributes):
    """None omits an input."""
    names = ["" if weight is None else f"w{i}" for i, weight in enumerate(weights)]
    given = {name: weight for name, weight in zip(names, weights, strict=True) if name}
    nodes = [node(operator, ["x", *names], ["y"], **attributes)]
    return model_of(graph(nodes, {"x": x}, weights=given), opset), {"x": x}


CASES = {
    "default axis 17": one_node(17, "DFT", COMPLEX),
    "default axis 20": one_node(20, "DFT", COMPLEX),
    "padded": one_node(17, "DFT", REAL, i64(8), axis=-2),
    "cut": one_node(20, "DFT", COMPLEX, i64(7), i64(1), inverse=1),
    "one-sided": one_node(20, "DFT", REAL, None, i64(-3), onesided=1),
    "one-sided inverse": one_node(20, "DFT", COMPLEX, i64(9), onesided=1, inverse=1),
    "double": one_node(20, "DFT", COMPLEX.astype(np.float64)),
    "window": one_node(17, "STFT", floats(2, 50, 1), i64(3), floats(8)),
    "no parts": one_node(17, "STFT", floats(2, 50), i64(4), floats(8), i64(8)),
    "two-sided": one_node(17, "STFT", floats(2, 50, 1), i64(9), None, i64(6), onesided=0),
    "complex": one_node(17, "STFT", floats(1, 50, 2), i64(5), None, i64(8), onesided=0),
}


@pytest.mark.parametrize("name", CASES)
def test_transforms_match_onnxruntime(shoal, tmp_path, name):
    Infer(shoal, tmp_path).check(*CASES[name])


def test_a_power_spectrum_on_each_device(shoal, tmp_path, device):
    nodes = [
        node("HannWindow", ["size"], ["window"]),
        node("STFT", ["x", "step", "window"], ["spectrum"]),
        node("ReduceSumSquare", ["spectrum"], ["y"], axes=[-1]),
    ]
    inputs = {"x": floats(2, 100, 1)}
    model = model_of(graph(nodes, inputs, weights={"size": i64(16), "step": i64(4)}), 17)
    infer = Infer(shoal, tmp_path)
    infer.check(model, inputs, device)
    assert infer.report["cpu_fallbacks"] == 0


MISTAKES = {
    "no signal axis": one_node(17, "DFT", COMPLEX, axis=-1),
    "axis 4": one_node(20, "DFT", COMPLEX, None, i64(4)),
    "1 part or 2": one_node(20, "DFT", floats(2, 4, 3)),
    "at least 1": one_node(20, "DFT", REAL, i64(0)),
    "must be real": one_node(20, "DFT", COMPLEX, onesided=1),
    "hop": one_node(17, "STFT", floats(1, 9, 1), i64(0), floats(4)),
    "do not fill a frame": one_node(17, "STFT", floats(1, 9, 1), i64(1), floats(10)),
    "'window' needs 5": one_node(17, "STFT", floats(1, 9, 1), i64(1), floats(4), i64(5)),
}


@pytest.mark.parametrize("cause", MISTAKES)
def test_mistakes_are_named(shoal, tmp_path, cause):
    assert cause in Infer(shoal, tmp_path).refusal(*MISTAKES[cause])
