"""ONNX's own node tests, on the CPU: each is right or refused, at the suite's tolerances."""

import re
import subprocess
import warnings

import numpy as np
import onnx
from onnx.backend.test.case.node import collect_testcases

LEAST_PASSED = 1299
# These graphs spell out steps whose own rounding exceeds the suite's tolerance. They do not count
# as passed, and must be within the epsilon of their type.
ROUNDING_ALONE = "test_(logsoftmax_small_log_probability_.*|attention_4d_causal_fp16)_expanded"
# These expect NumPy's own rounding error, 2e-7, where the answer is 0. They do not count as passed
# either, and are compared with a double-precision result at the suite's tolerance.
NOISY_ANSWER = {"test_dft_inverse", "test_dft_inverse_opset19"}
# These expect the very values that NumPy drew. They do not count, and only their form is checked.
RANDOM_ANSWER = "test_bernoulli"
WIDENED = {"int16": np.int32, "uint16": np.uint32, "uint64": np.int64, "bfloat16": np.float32}
STORED = {*WIDENED, *"bool int8 uint8 int32 uint32 int64 float16 float32 float64".split()}


def as_array(value):
    if isinstance(value, onnx.TensorProto):
        return onnx.numpy_helper.to_array(value)
    return np.asarray(value) if isinstance(value, np.generic) else value


def can_be_stored(value):
    """The model of any other input is refused before its inputs matter."""
    return isinstance(value, np.ndarray) and value.dtype.name in STORED


def widened(array):
    return array.astype(WIDENED.get(array.dtype.name, array.dtype))


def run_case(shoal, folder, case):
    """Whether it passed. A wrong answer raises."""
    inputs, expected = ([as_array(value) for value in values] for values in case.data_sets[0])
    for opset in case.model.opset_import:
        # A case names the opset in which its operator last changed, which can be an early one.
        opset.version = max(opset.version, 9)
    onnx.save(case.model, folder / "model.onnx")
    named = zip(case.model.graph.input, inputs, strict=True)
    stored = {port.name: array for port, array in named if can_be_stored(array)}
    np.savez(
        folder / "in.npz",
        **{name: a if a.dtype.kind in "biuf" else widened(a) for name, a in stored.items()},
    )
    command = [shoal.path, "infer", "model.onnx", "-i", "in.npz", "-o", "out.npz", "--device=cpu"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode == 3:
        return False
    assert done.returncode == 0, done.stderr

    actual = np.load(folder / "out.npz")
    if case.name.startswith(RANDOM_ANSWER):
        (drawn,) = actual.values()
        assert (drawn.shape, drawn.dtype) == (expected[0].shape, expected[0].dtype)
        assert set(drawn) <= {0, 1}
        return False
    if case.name in NOISY_ANSWER:
        exact = np.fft.ifft(inputs[0].astype(np.float64).view(np.complex128), axis=1)
        expected = [exact.view(np.float64).astype(np.float32)]
    rounds = re.match(ROUNDING_ALONE, case.name)
    for port, array in zip(case.model.graph.output, expected, strict=True):
        # As in the suite's own runner, bfloat16 is allowed two units in its last place.
        rtol = max(case.rtol, 2**-6) if array.dtype.name == "bfloat16" else case.rtol
        atol = np.finfo(array.dtype).eps if rounds else case.atol
        np.testing.assert_allclose(actual[port.name], widened(array), rtol, atol, strict=True)
    return not rounds and case.name not in NOISY_ANSWER


def test_node_tests_are_right_or_refused(shoal, tmp_path):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        cases = collect_testcases(None)
    passed, wrong = 0, {}
    for case in cases:
        try:
            passed += run_case(shoal, tmp_path, case)
        except AssertionError as error:
            wrong[case.name] = str(error)
    assert not wrong
    assert passed >= LEAST_PASSED
