"""float16 models whose results fit, though values on the way do not, against f64 arithmetic."""

import numpy as np
import pytest
from onnx import TensorProto
from onnx_graphs import Infer, graph, i64, model_of, node

X = np.array([[[300, 400, -20, 5]]], np.float16)
WIDE = X.astype(float)
WEIGHTS = {"two": np.float16(2), "small": np.float16(1e-3), "last": i64([-1])}
RMS = np.sqrt(np.mean(WIDE**2))


def chain(*steps):
    """Each step reads the one before as "@"."""
    names = ["x", *(f"t{at}" for at in range(1, len(steps))), "y"]
    return [
        node(op, [names[at] if name == "@" else name for name in inputs], [names[at + 1]], **more)
        for at, (op, inputs, more) in enumerate((*step, {})[:3] for step in steps)
    ]


CASES = {
    "LpPool": (
        chain(("LpPool", "@", {"p": 2, "kernel_shape": [2], "strides": [2]})),
        np.sqrt((WIDE**2).reshape(2, 2).sum(1)),
    ),
    "GlobalLpPool": (chain(("GlobalLpPool", "@", {"p": 3})), np.cbrt(np.sum(abs(WIDE) ** 3))),
    "ReduceL2": (chain(("ReduceL2", "@")), 2 * RMS),
    "RMS norm": (
        chain(
            ("Pow", ["@", "two"]),
            ("ReduceMean", ["@", "last"]),
            ("Add", ["@", "small"]),
            ("Sqrt", "@"),
            ("Div", ["x", "@"]),
        ),
        WIDE / RMS,
    ),
    "scaled product": (
        chain(("Transpose", "@", {"perm": [0, 2, 1]}), ("MatMul", "x@"), ("Mul", ["@", "small"])),
        np.sum(WIDE**2) * float(WEIGHTS["small"]),
    ),
    "through views": (
        chain(("Mul", "@@"), ("Concat", "@@", {"axis": 0}), ("Flatten", "@"), ("Sqrt", "@")),
        np.tile(abs(WIDE), 2),
    ),
    "explicit cast": (
        chain(("Mul", "@@"), ("Cast", "@", {"to": TensorProto.FLOAT16}), ("Sqrt", "@")),
        [np.inf, np.inf, 20, 5],
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_only_the_result_has_to_fit(shoal, tmp_path, device, name):
    nodes, expected = CASES[name]
    weights = {name: np.asarray(value) for name, value in WEIGHTS.items()}
    model = model_of(graph(nodes, {"x": X}, weights=weights))
    found = Infer(shoal, tmp_path)(model, {"x": X}, device=device)["y"]
    assert found.dtype == np.float16
    np.testing.assert_allclose(found.ravel(), np.ravel(expected), rtol=2**-10)
