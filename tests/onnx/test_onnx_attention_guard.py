"""PyTorch exports attention with a guard that gives zeros where a mask hides every key."""

import numpy as np
import pytest
from onnx_graphs import Infer, f32, floats, graph, model_of, node


@pytest.mark.parametrize("queries", [1, 5])
def test_a_guarded_softmax_fuses_and_gives_zeros(shoal, tmp_path, device, queries):
    nodes = [
        node("MatMul", ["query", "key"], ["scores"]),
        node("Add", ["scores", "mask"], ["masked"]),
        node("Softmax", ["masked"], ["weights"]),
        node("IsNaN", ["weights"], ["undefined"]),
        node("Where", ["undefined", "zero", "weights"], ["guarded"]),
        node("MatMul", ["guarded", "value"], ["y"]),
    ]
    mask = np.zeros((4, queries, 9), np.float32)
    mask[0, 0] = mask[1, :, 4:] = -np.inf
    mask[2, -1, 3] = np.nan
    inputs = {"query": floats(4, queries, 8), "key": floats(4, 8, 9), "value": floats(4, 9, 8)}
    inputs["mask"] = mask
    model = model_of(graph(nodes, inputs, weights={"zero": f32(0)}))
    infer = Infer(shoal, tmp_path)
    infer.check(model, inputs, device)
    assert "attention" in infer.kernels(model, inputs)
