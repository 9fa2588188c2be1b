"""Damaged and unsupported models, wrong inputs, and external data."""

import os
import subprocess

import numpy as np
import pytest
from onnx import TensorProto, helper
from onnx_graphs import Infer, f32, floats, graph, i64, model_of, node

X = {"x": floats(2, 3)}
RELU = node("Relu", ["x"], ["y"])


@pytest.fixture
def infer(shoal, tmp_path):
    (tmp_path / "model").mkdir()
    return Infer(shoal, tmp_path / "model")


def adding(weight):
    return model_of(graph([node("Add", ["x", "w"], ["y"])], X, weights={"w": weight}))


def tensor(dims, data_type=TensorProto.FLOAT, **fields):
    return TensorProto(name="w", dims=dims, data_type=data_type, **fields)


def external(location, dims=(3,), **fields):
    entries = [{"key": k, "value": str(v)} for k, v in ({"location": location} | fields).items()]
    return adding(tensor(dims, data_location=TensorProto.EXTERNAL, external_data=entries))


def one_node(operator, *weights, outputs=("y",), opset=18, **attributes):
    named = {f"w{i}": weight for i, weight in enumerate(weights)}
    only = node(operator, ["x", *named], outputs, name="only", **attributes)
    return model_of(graph([only], X, weights=named), opset)


def field(number, payload):
    """A protobuf field with a length. Python's own parser would refuse what this builds."""
    length = bytes(len(payload) >> shift & 127 | 128 for shift in (0, 7, 14)) + b"\0"
    return bytes([number << 3 | 2]) + length + payload


def test_a_model_cut_off_anywhere(infer):
    whole = adding(floats(3)).SerializeToString()
    for length in range(len(whole)):
        assert "cut off" in infer.refusal(whole[:length], X)


def test_damage_anywhere_never_crashes(shoal, tmp_path):
    whole = one_node("Pad", i64([1, 0, 0, 2]), mode="edge").SerializeToString()
    np.savez(tmp_path / "in.npz", **X)
    command = [shoal.path, "infer", "model.onnx", "-i", "in.npz", "--device", "cpu"]
    for position in range(len(whole)):
        damaged = bytearray(whole)
        damaged[position] ^= 0xFF if position % 2 else 0x01
        (tmp_path / "model.onnx").write_bytes(damaged)
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=60, check=False)
        assert done.returncode in (0, 1, 3), position


def test_deep_nesting(infer):
    body = b""
    for _ in range(5000):
        body = field(1, field(4, b"If") + field(5, field(6, body)))
    assert "nested more than 32 deep" in infer.refusal(field(7, body))


DAMAGED = {
    "is not an ONNX model": b"version https://git-lfs.github.com/spec/v1\n",
    "a cycle through Add node 'y'": model_of(
        graph([node("Add", ["x", "z"], ["y"]), node("Relu", ["y"], ["z"])], X)
    ),
    "nothing produces the value 'z'": model_of(graph([node("Relu", ["z"], ["y"])], X)),
    "nothing produces the value 'y'": model_of(graph([], X)),
    "'y' is defined twice": model_of(graph([RELU, RELU], X)),
    "needs 1000000000000 elements, but it has 1": adding(tensor([10**6] * 2, raw_data=bytes(4))),
    "needs 3 elements, but it has 4": adding(tensor([3], TensorProto.INT64, int64_data=[1] * 4)),
    "not a whole number of elements": adding(tensor([3], raw_data=bytes(13))),
    "[-3]": adding(tensor([-3])),
    "[4611686018427387904, 4]": adding(tensor([2**62, 4])),
    "Add node 'only': input 2 is missing": one_node("Add"),
    "attribute 'axis' is missing": one_node("Concat"),
    "attribute 'axis' has the wrong type": one_node("Concat", axis=1.0),
    "MatMul node 'only': matmul: inner sizes differ": one_node("MatMul", floats(4, 2)),
    "'strides' cannot be 0": one_node("MaxPool", kernel_shape=[1], strides=[0]),
    "'pads' needs 4 entries, not 2": one_node("Pad", i64([1, 1])),
    "do not add up to 2": one_node("Split", i64([1, 2]), outputs=["y", "z"]),
    "cannot resize an axis from 3": one_node("Upsample", f32([1, 1e30]), opset=9),
    "'ratio' cannot be 1": one_node("Dropout", f32(1), np.array(True)),
    "out of range": one_node("Gather", i64([2])),
}

UNSUPPORTED = {
    "PRelu of opset 6": one_node("PRelu", floats(3), opset=6),
    "Relu node 'only': attribute 'alpha'": one_node("Relu", alpha=0.1),
    "mode 'mirror'": one_node("Pad", i64([0] * 4), mode="mirror"),
    "output 2": one_node("Relu", outputs=["y", "more"]),
    "input 2": one_node("Relu", f32(1)),
    "element type string": one_node("Cast", to=TensorProto.STRING),
    "element type complex64": adding(np.zeros(3, np.complex64)),
}


@pytest.mark.parametrize("cause", [*DAMAGED, *UNSUPPORTED])
def test_the_message_names_the_cause(infer, cause):
    status = 3 if cause in UNSUPPORTED else 1
    assert cause in infer.refusal((DAMAGED | UNSUPPORTED)[cause], X, status)


def test_every_missing_operator_is_listed_at_once(infer):
    branch = graph([node("Nested", ["x"], ["n"])], outputs=["n"])
    nodes = [
        node("Relu", ["x"], ["a"], domain="com.example"),
        node("Unheard", ["a"], ["b"]),
        node("Unheard", ["b"], ["c"]),
        node("If", ["c"], ["y"], then_branch=branch, else_branch=branch),
    ]
    message = infer.refusal(model_of(graph(nodes, X)), X, 3)
    assert "unsupported operators: Nested, Unheard, com.example.Relu\n" in message


@pytest.mark.parametrize(
    ("inputs", "cause"),
    [
        ({"image": floats(2, 3)}, "no input 'image'; its inputs are: x"),
        ({}, "input 'x' is missing"),
        ({"x": floats(2, 4)}, "input 'x' must have shape [batch, 3], not [2, 4]"),
        ({"x": floats(3)}, "input 'x' must have shape [batch, 3], not [3]"),
        ({"x": np.zeros((2, 3))}, "input 'x' must have type f32, not f64"),
    ],
)
def test_wrong_inputs(infer, inputs, cause):
    body = graph([RELU])
    body.input.append(helper.make_tensor_value_info("x", TensorProto.FLOAT, ["batch", 3]))
    assert cause in infer.refusal(model_of(body), inputs)


def test_external_data_inside_the_folder(infer):
    weight = floats(400, 1, 3)
    (infer.folder / "data").mkdir()
    (infer.folder / "data" / "weights").write_bytes(b"odd" + weight.tobytes() + b"more")
    (infer.folder / "link").symlink_to("data/weights")
    for location, fields in [("data/weights", {"length": weight.nbytes}), ("link", {})]:
        result = infer(external(location, weight.shape, offset=3, **fields), X)
        np.testing.assert_array_equal(result["y"], X["x"] + weight)


def test_external_data_in_a_cache_of_links(infer, tmp_path):
    (tmp_path / "blobs").mkdir()
    files = {"net.onnx": external("data").SerializeToString(), "data": floats(3).tobytes()}
    for name, contents in files.items():
        (tmp_path / "blobs" / f"{name}-hash").write_bytes(contents)
        (infer.folder / name).symlink_to(f"../blobs/{name}-hash")
    np.testing.assert_array_equal(infer(infer.folder / "net.onnx", X)["y"], X["x"] + floats(3))


def test_external_data_cannot_leave_the_folder(infer, tmp_path):
    (tmp_path / "model-other").mkdir()
    outside = tmp_path / "model-other" / "data"
    outside.write_bytes(bytes(12))
    (infer.folder / "file").symlink_to(outside)
    (infer.folder / "folder").symlink_to(outside.parent)
    for location in [
        outside,
        "../model-other/data",
        "a/../../model-other/data",
        "file",
        "folder/data",
    ]:
        assert "outside the model's folder" in infer.refusal(external(location), X)


def test_external_data_that_is_not_as_described(infer):
    (infer.folder / "data").write_bytes(bytes(16))
    os.mkfifo(infer.folder / "pipe")
    for model, cause in [
        (external("absent"), "cannot open external data 'absent'"),
        (external("pipe"), "pipe"),
        (external("data", offset=8), "external data 'data' is cut off"),
        (external("data", offset=2**64 - 4, length=12), "external data 'data' is cut off"),
        (external("data", offset=-1), "offset '-1'"),
        (external("data", length=16), "needs 3 elements, but it has 4"),
    ]:
        assert cause in infer.refusal(model, X)
