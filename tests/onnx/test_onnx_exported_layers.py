"""Layers as PyTorch's exporter spells them out, which run as single kernels."""

import numpy as np
import pytest
from onnx_graphs import Infer, f32, floats, graph, i64, model_of, node


@pytest.mark.parametrize(
    "scaling",
    [
        [node("Div", ["x", "root"], ["unit"])],
        [node("Reciprocal", ["root"], ["inverse"]), node("Mul", ["x", "inverse"], ["unit"])],
        [node("Div", ["one", "root"], ["inverse"]), node("Mul", ["inverse", "x"], ["unit"])],
    ],
)
@pytest.mark.parametrize(("axis", "weight"), [(-1, (12,)), (-1, (5, 1)), (1, (12,))])
def test_rms_norm(shoal, tmp_path, scaling, axis, weight):
    nodes = [
        node("Pow", ["x", "two"], ["squares"]),
        node("ReduceMean", ["squares", "axes"], ["mean"]),
        node("Add", ["mean", "epsilon"], ["padded"]),
        node("Sqrt", ["padded"], ["root"]),
        *scaling,
        node("Mul", ["weight", "unit"], ["y"]),
    ]
    inputs = {"x": floats(2, 5, 12)}
    numbers = {"one": f32(1), "two": f32(2), "epsilon": f32(0.1), "axes": i64([axis])}
    model = model_of(graph(nodes, inputs, weights=numbers | {"weight": floats(*weight)}))
    infer = Infer(shoal, tmp_path)
    infer.check(model, inputs, "cpu")
    assert ("rms_norm" in infer.kernels(model, inputs)) == (axis == -1)


def heads(name, copies):
    return [
        node("Transpose", [name], [f"{name}_heads"], perm=[0, 2, 1, 3]),
        node("Unsqueeze", [f"{name}_heads", "two"], [f"{name}_groups"]),
        node("Expand", [f"{name}_groups", copies], [f"{name}_copies"]),
    ]


@pytest.mark.parametrize("shown", ["all", "padding", "causal"])
def test_grouped_attention_copies_nothing(shoal, tmp_path, device, shown):
    nodes = [
        *heads("key", "copies"),
        *heads("value", "copies"),
        node("Reshape", ["key_copies", "batch"], ["keys"]),
        node("Transpose", ["keys"], ["transposed"], perm=[0, 2, 1]),
        node("Reshape", ["transposed", "transposed_heads"], ["right"]),
        node("Reshape", ["value_copies", "heads"], ["values"]),
        node("And", ["by_query", "by_key"], ["shown"]),
        node("Where", ["shown", "zero", "lowest"], ["mask"]),
        node("MatMul", ["query", "right"], ["scores"]),
        node("Add", ["scores", "mask"], ["masked"]),
        node("Softmax", ["masked"], ["weights"]),
        node("MatMul", ["weights", "values"], ["heads_out"]),
        node("Transpose", ["heads_out"], ["y"], perm=[0, 2, 1, 3]),
    ]
    inputs = {"query": floats(2, 6, 7, 8), "key": floats(2, 7, 2, 8), "value": -floats(2, 7, 2, 8)}
    weights = {"two": i64([2]), "copies": i64([2, 2, 3, 7, 8]), "batch": i64([12, 7, 8])}
    weights |= {"transposed_heads": i64([2, 6, 8, 7]), "heads": i64([2, 6, 7, 8])}
    weights |= {"zero": f32(0), "lowest": f32(-3e38), "by_query": np.ones((7, 1), bool)}
    if shown == "causal":
        weights["by_query"] = np.tri(7, dtype=bool)
    (weights if shown == "all" else inputs)["by_key"] = (
        np.arange(7) < i64([7, 7 if shown == "all" else 4])[:, None, None, None]
    )
    model = model_of(graph(nodes, inputs, weights=weights))
    infer = Infer(shoal, tmp_path)
    infer.check(model, inputs, device)
    kernels = infer.kernels(model, inputs)
    assert "attention" in kernels and "copy" not in kernels
