"""shoal.onnx against ONNX Runtime: the same script runs on both."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import onnxruntime
import pytest
from numpy.testing import assert_allclose, assert_array_equal, assert_equal
from onnx import TensorProto, helper
from onnx_graphs import floats, graph, model_of, node

import shoal

BOTH = (onnxruntime, shoal.onnx)
FEED = {"x": floats(2, 3, 2), "short": np.array([-3, 4], np.int16)}


def small_model():
    declare = helper.make_tensor_value_info
    body = helper.make_graph(
        [helper.make_node("Add", ["x", "w"], ["y"]), helper.make_node("Abs", ["short"], ["size"])],
        "adder",
        [declare("x", TensorProto.FLOAT, ["n", None, 2]), declare("short", TensorProto.INT16, [2])],
        [declare("y", TensorProto.FLOAT, ["n", None, 2]), declare("size", TensorProto.INT16, [2])],
        [helper.make_tensor("w", TensorProto.FLOAT, [2], [1, 2])],
        doc_string="Adds.",
    )
    model = model_of(body)
    model.producer_name, model.domain, model.doc_string = "tests", "org.example", "Small."
    model.model_version = 7
    helper.set_model_props(model, {"labels": "a,b"})
    return model.SerializeToString()


def description(session):
    meta = session.get_modelmeta()
    fields = "producer_name graph_name domain description graph_description version".split()
    ports = session.get_inputs() + session.get_outputs()
    return (
        [(port.name, port.type, port.shape) for port in ports],
        [getattr(meta, field) for field in [*fields, "custom_metadata_map"]],
        session.get_providers(),
    )


def tokens(length):
    ids = np.random.default_rng(length).integers(1000, 20000, (2, length))
    return {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}


def test_a_script_moves_over_by_its_import(minilm):
    def script(ort):
        options = ort.SessionOptions()
        options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_ALL
        options.intra_op_num_threads = 1
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        assert "CPUExecutionProvider" in ort.get_available_providers()
        session = ort.InferenceSession(minilm, options, providers=[("CPUExecutionProvider", {})])
        return description(session), session.run(None, tokens(9), ort.RunOptions())

    (their_description, (theirs,)), (our_description, (ours,)) = map(script, BOTH)
    assert our_description == their_description
    assert_allclose(ours, theirs, atol=1e-4, strict=True)


@pytest.mark.parametrize("names", [None, [], ["size"], ["size", "y", "y"]])
def test_outputs_come_as_they_are_named(names):
    theirs, ours = (ort.InferenceSession(small_model(), providers=None) for ort in BOTH)
    assert description(ours)[:2] == description(theirs)[:2]
    strided = FEED | {"x": FEED["x"][::-1]}
    for feed in (FEED, strided, {name: value.tolist() for name, value in FEED.items()}):
        for found, expected in zip(ours.run(names, feed), theirs.run(names, feed), strict=True):
            assert_array_equal(found, expected, strict=True)
            found[...] = 0  # each result is the caller's own


def test_a_session_keeps_the_device_that_it_was_made_on(device):
    with shoal.device(device):
        session = shoal.onnx.InferenceSession(small_model(), providers=["CUDAExecutionProvider"])
    assert (session.get_providers()[0] == "CPUExecutionProvider") == (device == "cpu")
    assert_array_equal(session.run(["y"], FEED)[0], FEED["x"] + np.float32([1, 2]))


def test_sequences_and_optionals():
    tensor = helper.make_tensor_type_proto(TensorProto.FLOAT, [None])
    sequence, optional = (
        helper.make_sequence_type_proto(tensor),
        helper.make_optional_type_proto(tensor),
    )
    nodes = [
        helper.make_node("SequenceInsert", ["parts", "x"], ["more"]),
        helper.make_node("OptionalHasElement", ["maybe"], ["given"]),
    ]
    ports = {"parts": sequence, "x": tensor, "maybe": optional, "more": sequence}
    declared = [helper.make_value_info(name, kind) for name, kind in ports.items()]
    declared.append(helper.make_tensor_value_info("given", TensorProto.BOOL, []))
    model = model_of(helper.make_graph(nodes, "lists", declared[:3], declared[3:]))
    theirs, ours = (ort.InferenceSession(model.SerializeToString()) for ort in BOTH)
    assert description(ours)[:2] == description(theirs)[:2]
    for maybe in (None, floats(1)):
        feed = {"parts": [floats(2), floats(3)], "x": floats(4), "maybe": maybe}
        assert_equal(ours.run(None, feed), theirs.run(None, feed))


@pytest.mark.parametrize(
    ("error", "words", "names", "feed"),
    [
        (ValueError, "short", None, {"x": FEED["x"]}),
        (ValueError, "'q'", ["q"], FEED),
        (ValueError, "'z'", None, FEED | {"z": FEED["x"]}),
        (ValueError, "float64", None, FEED | {"x": np.ones((1, 1, 2))}),
        (ValueError, "int32", None, FEED | {"short": np.ones(2, np.int32)}),
        (ValueError, "'x'", None, FEED | {"x": floats(2)}),
        (ValueError, "'x'", None, FEED | {"x": floats(1, 1, 3)}),
        (TypeError, "list", "y", FEED),
    ],
)
def test_a_run_is_refused_where_onnx_runtime_refuses_it(error, words, names, feed):
    with pytest.raises(Exception, match="INVALID_ARGUMENT|missing|incompatible"):
        onnxruntime.InferenceSession(small_model()).run(names, feed)
    with pytest.raises(error, match=words):
        shoal.onnx.InferenceSession(small_model()).run(names, feed)


def test_bad_models(tmp_path):
    unknown = onnx.load_from_string(small_model())
    unknown.graph.node[0].op_type = "Levitate"
    for error, source in [
        (FileNotFoundError, tmp_path / "absent.onnx"),
        (IsADirectoryError, str(tmp_path)),
        (ValueError, small_model()[:40]),
        (NotImplementedError, unknown.SerializeToString()),
        (TypeError, 3),
    ]:
        with pytest.raises(error):
            shoal.onnx.InferenceSession(source)


def test_threads_share_a_session(minilm):
    theirs, ours = (ort.InferenceSession(minilm) for ort in BOTH)
    feeds = [tokens(4 + index % 7) for index in range(32)]
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda feed: ours.run(None, feed)[0], feeds))
    for feed, found in zip(feeds, results, strict=True):
        assert_allclose(found, theirs.run(None, feed)[0], atol=1e-4)


@pytest.mark.parametrize("size", [64, 2200], ids=["small", "large"])
@pytest.mark.parametrize("way", ["saved over", "cut short", "replaced"])
def test_a_changed_file_gives_the_first_result_or_an_error(tmp_path, size, way):
    x = np.ones((1, size), np.float32)

    def save(path, value):
        weights = {"w": np.full((size, size), value, np.float32)}
        body = graph([node("MatMul", ["x", "w"], ["y"])], {"x": x}, weights=weights)
        path.write_bytes(model_of(body).SerializeToString())
        return path

    path = save(tmp_path / "model.onnx", 1)
    session = shoal.onnx.InferenceSession(path)
    if way == "replaced":
        save(tmp_path / "new.onnx", 2).replace(path)
    else:
        save(path, 2) if way == "saved over" else path.write_bytes(b"")
    if size == 64 or way == "replaced":
        assert np.all(session.run(None, {"x": x})[0] == size)
    else:
        with pytest.raises((OSError, ValueError, RuntimeError), match="has changed"):
            session.run(None, {"x": x})
