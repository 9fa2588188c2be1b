"""Functions that a model defines, and scans, against ONNX Runtime."""

import numpy as np
import pytest
from onnx import AttributeProto, TensorProto, helper
from onnx_graphs import f32, floats, graph, i64, model_of, node

X = {"x": floats(2, 3)}
OPSETS = [helper.make_opsetid("", 18), helper.make_opsetid("own", 1)]


def call(name, inputs=("x",), outputs=("y",), **attributes):
    return node(name, inputs, outputs, domain="own", **attributes)


def function(name, nodes, inputs=("x",), outputs=("y",), **fields):
    return helper.make_function("own", name, inputs, outputs, nodes, OPSETS, **fields)


def referring(made, name, to, kind=AttributeProto.FLOAT):
    made.attribute.append(AttributeProto(name=name, ref_attr_name=to, type=kind))
    return made


def with_functions(nodes, functions, outputs=("y",), weights=None):
    body = graph(nodes, X, outputs, weights)
    return helper.make_model(body, opset_imports=OPSETS, functions=functions, ir_version=10)


def test_attributes_by_reference_with_defaults(infer):
    leaky = referring(node("LeakyRelu", ["x"], ["y"]), "alpha", "slope")
    functions = [
        function("Bare", [leaky], attributes=["slope"]),
        function("Usual", [leaky], attribute_protos=[helper.make_attribute("slope", 0.25)]),
        function("Outer", [referring(call("Usual"), "slope", "tilt")], attributes=["tilt"]),
    ]
    nodes = [
        call("Bare", outputs=["a"]),
        call("Usual", outputs=["b"]),
        call("Usual", outputs=["c"], slope=0.5),
        call("Outer", outputs=["d"], tilt=3.0),
        call("Outer", outputs=["e"]),
    ]
    found = infer(with_functions(nodes, functions, "abcde"), X)
    for name, slope in zip("abcde", [0.01, 0.25, 0.5, 3, 0.25], strict=True):
        np.testing.assert_allclose(found[name], np.where(X["x"] < 0, X["x"] * slope, X["x"]))


def test_overloads_and_omitted_inputs(infer):
    clip = [node("Clip", ["x", "low", "high"], ["y"]), node("Neg", ["y"], ["z"])]
    functions = [
        function("F", clip, ["x", "low", "high"], ["y", "z"], overload="clip"),
        function("F", [node("Abs", ["x"], ["y"])], overload="abs"),
    ]
    nodes = [
        call("F", ["x", "", "zero"], ["low", "z"], overload="clip"),
        call("F", ["x", "zero"], ["high", "unused"], overload="clip"),
        call("F", ["low"], overload="abs"),
    ]
    infer.check(with_functions(nodes, functions, ["y", "z", "high"], {"zero": f32(0)}), X)


def test_a_subgraph_in_a_function_sees_its_values_and_attributes(infer):
    branch = graph([referring(node("Elu", ["inner"], ["out"]), "alpha", "a")], outputs=["out"])
    other = graph([node("Neg", ["x"], ["out"])], outputs=["out"])
    nodes = [
        node("Sin", ["x"], ["inner"]),
        node("If", ["which"], ["y"], then_branch=branch, else_branch=other),
    ]
    choose = function("Choose", nodes, ["x", "which"], attributes=["a"])
    calls = [
        call("Choose", ["x", "yes"], ["inner"], a=2.0),
        call("Choose", ["inner", "no"], ["y"], a=1.0),
    ]
    weights = {"yes": np.array(True), "no": np.array(False)}
    infer.check(with_functions(calls, [choose], weights=weights), X)


def test_functions_that_are_refused(infer):
    ring = [function("A", [call("B")]), function("B", [call("A")])]
    assert "'A' calls itself" in infer.refusal(with_functions([call("A")], ring), X)
    leaking = with_functions([call("A")], [function("A", [node("Relu", ["x"], ["y"])], ["u"])])
    assert "in the function 'A' produces the value 'x'" in infer.refusal(leaking, X)
    unknown = with_functions([call("A")], [function("A", [node("Unheard", ["x"], ["y"])])])
    assert "unsupported operators: Unheard" in infer.refusal(unknown, X, 3)


def scan(rounds, **attributes):
    steps = [
        node("Mul", ["a", "b"], ["product"]),
        node("Sum", ["state", "product", "outer"], ["next"]),
        node("Neg", ["next"], ["kept"]),
    ]
    row = floats(3)
    body = graph(steps, {"state": row, "a": row, "b": row}, ["next", "kept", "product"])
    inputs = {"first": row, "p": floats(rounds, 3), "q": floats(3, rounds), "outer": f32(2)}
    attributes |= {"body": body, "num_scan_inputs": 2, "scan_input_axes": [0, -1]}
    outputs = ["last", "y", "z"]
    whole = graph([node("Scan", ["first", "p", "q"], outputs, **attributes)], inputs, outputs)
    return model_of(whole), inputs


def test_scan_along_any_axis_in_either_direction(infer):
    options = {"scan_input_directions": [1, 0], "scan_output_directions": [0, 1]}
    infer.check(*scan(4, scan_output_axes=[1, 0], **options))


def test_a_scan_of_nothing(infer):
    model, inputs = scan(0, scan_output_axes=[1, 0])
    found = infer(model, inputs)
    np.testing.assert_array_equal(found["last"], inputs["first"])
    assert (found["y"].shape, found["z"].shape) == ((3, 0), (0, 3))


@pytest.mark.parametrize("declared", [False, True])
def test_a_loop_of_no_rounds(infer, declared):
    body = graph(
        [node("Neg", ["x"], ["kept"])], {"i": i64(0), "go": np.array(True)}, ["go", "kept"]
    )
    if declared:
        body.output[1].CopyFrom(helper.make_tensor_value_info("kept", TensorProto.FLOAT, [2, 3]))
    loop = node("Loop", ["zero", ""], ["y"], body=body)
    found = infer(model_of(graph([loop], X, weights={"zero": i64(0)})), X)
    np.testing.assert_array_equal(found["y"], np.zeros((0, 2, 3), np.float32), strict=True)


def test_sequences_and_optionals_in_files(infer):
    tensor = helper.make_tensor_type_proto(TensorProto.FLOAT, [2, 3])
    kind = helper.make_optional_type_proto(helper.make_sequence_type_proto(tensor))
    body = graph([node("Identity", ["s"], ["t"])], outputs=[])
    body.input.append(helper.make_value_info("s", kind))
    body.output.append(helper.make_value_info("t", kind))
    model = model_of(body)
    assert "give s[0], s[1]" in infer.refusal(model, {"s": floats(2, 3)})
    assert "no input 's[2]'" in infer.refusal(model, {"s[0]": floats(2, 3), "s[2]": floats(2, 3)})
    assert infer(model, {}) == {}
    assert list(infer(model, {"s[]": f32(0)})) == ["t[]"]
    found = infer(model, {f"s[{at}]": f32(at) for at in range(12)})
    assert found == {f"t[{at}]": at for at in range(12)}
    assert [output["name"] for output in infer.report["outputs"]][1:3] == ["t[1]", "t[2]"]
