"""What a model reuses, between its layers and between its runs, changes no result."""

import numpy as np
import onnxruntime
from numpy.testing import assert_allclose
from onnx import TensorProto, numpy_helper
from onnx_graphs import f32, floats, graph, i64, model_of, node

import shoal


def check_runs(model, feeds, device):
    source = model.SerializeToString()
    reference = onnxruntime.InferenceSession(source)
    with shoal.device(device):
        session = shoal.onnx.InferenceSession(source)
        for feed in feeds:
            pairs = zip(session.run(None, feed), reference.run(None, feed), strict=True)
            for actual, expected in pairs:
                assert_allclose(actual, expected, rtol=1e-4, atol=1e-5, strict=True)


def test_steps_on_shapes_that_differ_in_one_detail(device):
    def filled(name, value):
        return node("ConstantOfShape", ["shape"], [name], value=numpy_helper.from_array(value))

    nodes = [
        node("Shape", ["x"], ["shape"]),
        node("Shape", ["x"], ["same"]),
        node("Shape", ["x"], ["tail"], start=1),
        node("Shape", ["y"], ["other"]),
        filled("ones", f32([1])),
        filled("twos", f32([2])),
        filled("bits_of_one", np.array([0x3F800000], np.int32)),
        node("Cast", ["shape"], ["reals"], to=TensorProto.FLOAT),
        node("Cast", ["shape"], ["words"], to=TensorProto.INT32),
        node("Unsqueeze", ["shape", "zero"], ["row"]),
        node("Unsqueeze", ["same", "one"], ["column"]),
        node("Transpose", ["row"], ["from_row"]),
        node("Transpose", ["column"], ["from_column"]),
        node("Concat", ["row", "row"], ["down"], axis=0),
        node("Concat", ["row", "row"], ["across"], axis=1),
        node("Sub", ["shape", "other"], ["difference"]),
        node("Sub", ["other", "shape"], ["opposite"]),
        node("Slice", ["across", "zero", "one", "one"], ["on_axis"]),
        node("Slice", ["across", "zero", "one", "", "one"], ["by_step"]),
    ]
    feeds = [{"x": floats(n, 3), "y": floats(2, n)} for n in (2, 7, 40)]
    outputs = [each.output[0] for each in nodes]
    weights = {"zero": i64([0]), "one": i64([1])}
    check_runs(model_of(graph(nodes, feeds[0], outputs, weights)), feeds, device)


def test_a_model_that_reads_a_length_follows_each_input(device):
    layers = 40  # enough to be started in parts
    nodes = []
    for at in range(layers):
        nodes.append(node("MatMul", [f"x{at}", "w"], [f"product{at}"]))
        nodes.append(node("Add", [f"product{at}", f"x{at}"], [f"x{at + 1}"]))
        if at == layers // 2:
            nodes[-1].output[0] = "all"
            nodes.append(node("Compress", ["all", "keep"], [f"x{at + 1}"], axis=0))
    masks = [[1, 0, 1, 1], [1, 1, 1, 1], [0, 0, 1, 0, 1, 1, 1], [1, 0, 1, 1], [0, 1, 1, 1]]
    feeds = [{"x0": floats(len(mask), 8), "keep": np.array(mask, bool)} for mask in masks]
    body = graph(nodes, feeds[0], [f"x{layers}"], {"w": floats(8, 8) / 100})
    check_runs(model_of(body), feeds, device)
