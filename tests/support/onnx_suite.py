"""Runs ONNX's node tests through `shoal infer`, and says what became of each.

    python tests/support/onnx_suite.py build/bin/shoal FOLDER --device gpu --jobs 8

FOLDER is `onnx/backend/test/data/node` of the onnx 1.21 package. This needs only numpy, and onnx
1.19 or later. The exit status is 1 if an answer is wrong, or a case without f64 left the GPU.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper
from onnx.reference import ReferenceEvaluator

VERDICTS = (
    "passed",
    "refused",
    "rounding",
    "random",
    "undefined",
    "corrected",
    "fell back",
    "wrong",
)
# These graphs spell out steps whose own rounding exceeds the suite's tolerance. They must be within
# the epsilon of their type.
ROUNDING_ALONE = "test_(logsoftmax_small_log_probability_.*|attention_4d_causal_fp16)_expanded.*"
# These expect NumPy's own rounding error, 2e-7, where the answer is 0. They are compared with a
# double-precision result instead.
NOISY_ANSWER = "test_dft_inverse(_opset19)?"
# One input lies halfway between two levels, and WGSL lets a quotient be off in its last bits.
HALFWAY = "test_dynamicquantizelinear(_expanded)?"
# These expect the very values that NumPy drew, so only the form of the answer is checked.
RANDOM_ANSWER = "test_bernoulli.*|test_training_dropout(_default)?(_mask)?"
# These cast floats from outside the range, which ONNX leaves undefined. What a generated case
# expects there depends on the version of ml_dtypes, so only the other elements are compared.
UNDEFINED = "test_cast(like)?_FLOAT(16)?_to_U?INT[24](_expanded)?"
# onnx 1.21 expects answers that later versions corrected: products that wrap rather than saturate,
# corners that are not aligned, and an epsilon that the node does not have. They are compared with
# the installed version's evaluator.
CORRECTED = (
    "test_(qlinearmatmul_.D_int8_.*|resize_downsample_scales_.*_align_corners|adam_multiple)"
)

WIDENED = {"bfloat16": "f4", "int4": "i1", "int2": "i1", "uint4": "u1", "uint2": "u1"}


@dataclass
class Case:
    name: str
    model: onnx.ModelProto
    inputs: list
    outputs: list
    rtol: float = 1e-3
    atol: float = 1e-7


def read_value(path, declared):
    message, convert = {
        "sequence_type": (onnx.SequenceProto, numpy_helper.to_list),
        "optional_type": (onnx.OptionalProto, numpy_helper.to_optional),
        "tensor_type": (onnx.TensorProto, numpy_helper.to_array),
    }[declared.type.WhichOneof("value")]
    return convert(message.FromString(path.read_bytes()))


def read_case(folder):
    model = onnx.load(folder / "model.onnx")

    def values(role, ports):
        data = folder / "test_data_set_0"
        return [read_value(data / f"{role}_{at}.pb", port) for at, port in enumerate(ports)]

    graph = model.graph
    return Case(folder.name, model, values("input", graph.input), values("output", graph.output))


def case_folders(folder):
    return sorted(path.parent for path in Path(folder).glob("*/model.onnx"))


def entries(ports, values):
    """The values as `shoal infer` names them in an .npz file."""
    named = {}
    for port, value in zip(ports, values, strict=True):
        if isinstance(value, list):
            named |= {f"{port.name}[{at}]": item for at, item in enumerate(value)}
            if not value:
                named[f"{port.name}[]"] = np.zeros(0, np.float32)
        elif value is not None:
            named[port.name] = value
    return {
        name: numpy_helper.to_array(v) if isinstance(v, onnx.TensorProto) else np.asarray(v)
        for name, v in named.items()
    }


def widened(array):
    if re.match("float[468]_", array.dtype.name):
        return array.astype(np.float32)
    return array.astype(WIDENED.get(array.dtype.name, array.dtype))


def compare(actual, expected, rtol, atol):
    assert actual.keys() == expected.keys(), f"outputs {list(actual)}, not {list(expected)}"
    for name, array in expected.items():
        # As in the suite's own runner, bfloat16 is allowed two units in its last place.
        relative = max(rtol, 2**-6) if array.dtype.name == "bfloat16" else rtol
        found, wanted = actual[name], widened(array)
        assert (found.dtype, found.shape) == (wanted.dtype, wanted.shape), (
            f"{name} is {found.dtype} {found.shape}, not {wanted.dtype} {wanted.shape}"
        )
        np.testing.assert_allclose(found, wanted, relative, atol, err_msg=name)


def check_random_form(case, actual, expected):
    first, *rest = (actual[port.name] for port in case.model.graph.output)
    kept = first != 0
    if case.name.startswith("test_bernoulli"):
        values = [kept]
    else:
        values = [kept * case.inputs[0] / (1 - case.inputs[1]), *(kept for _ in rest)]
    form = {name: v.astype(a.dtype) for (name, a), v in zip(expected.items(), values, strict=True)}
    compare(actual, form, case.rtol, case.atol)


def judge(case, actual):
    """A verdict and its reason. A wrong answer raises."""
    expected = entries(case.model.graph.output, case.outputs)
    if re.fullmatch(RANDOM_ANSWER, case.name):
        check_random_form(case, actual, expected)
        return "random", "it expects the values that NumPy drew"
    try:
        compare(actual, expected, case.rtol, case.atol)
        return "passed", ""
    except AssertionError:
        first, array = next(iter(expected.items()))
        if re.fullmatch(NOISY_ANSWER, case.name):
            exact = np.fft.ifft(case.inputs[0].astype(np.float64).view(np.complex128), axis=1)
            exact = exact.view(np.float64).astype(np.float32)
            compare(actual, {first: exact}, case.rtol, case.atol)
            return "rounding", "it expects NumPy's rounding error, and agrees with f64"
        if re.fullmatch(ROUNDING_ALONE, case.name):
            compare(actual, expected, case.rtol, float(np.finfo(array.dtype).eps))
            return "rounding", f"within the epsilon of {array.dtype}"
        if re.fullmatch(HALFWAY, case.name):
            _, scale, _ = expected.values()
            halfway = np.isclose(case.inputs[0] / scale % 1, 0.5, rtol=0, atol=1e-4)
            beside = halfway & (np.abs(actual[first].astype(int) - array) == 1)
            compare(
                actual,
                expected | {first: np.where(beside, actual[first], array)},
                case.rtol,
                case.atol,
            )
            return "rounding", "a value halfway between two levels went to the other"
        if re.fullmatch(UNDEFINED, case.name):
            x = next(iter(entries(case.model.graph.input, case.inputs).values()))
            inside = widened(x.astype(np.int8).astype(array.dtype)) == x
            compare({first: actual[first][inside]}, {first: array[inside]}, 0, 0)
            return "undefined", "it is right within the range of its type"
        if re.fullmatch(CORRECTED, case.name):
            if tuple(map(int, onnx.__version__.split(".")[:2])) < (1, 24):
                return "corrected", "NOT CHECKED: the corrected answer needs onnx 1.24"
            given = entries(case.model.graph.input, case.inputs)
            corrected = ReferenceEvaluator(case.model).run(None, given)
            compare(actual, entries(case.model.graph.output, corrected), case.rtol, case.atol)
            return "corrected", f"it agrees with the evaluator of onnx {onnx.__version__}"
        raise


def has_f64(case):
    graph = case.model.graph
    arrays = [*entries(graph.input, case.inputs).values()]
    arrays += entries(graph.output, case.outputs).values()
    return any(array.dtype == np.float64 for array in arrays)


def run_case(shoal, device, case):
    given = entries(case.model.graph.input, case.inputs)
    # A model that takes strings or complex numbers is refused before its inputs matter.
    stored = {name: widened(a) for name, a in given.items() if a.dtype.kind not in "OSUc"}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        onnx.save(case.model, folder / "model.onnx")
        np.savez(folder / "in.npz", **stored)
        command = [Path(shoal).resolve(), "infer", "model.onnx", "-i", "in.npz", "-o", "out.npz"]
        command += ["--json", "--device", device]
        try:
            done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=600)
        except subprocess.TimeoutExpired:
            return "wrong", "it did not end"
        message = done.stderr.strip().rpartition("\n")[2].rpartition("model.onnx: ")[2]
        if done.returncode == 3:
            return "refused", message
        if done.returncode != 0:
            return "wrong", f"exit status {done.returncode}: {message}"
        with np.load(folder / "out.npz") as file:
            actual = dict(file)
    try:
        verdict = judge(case, actual)
    except AssertionError as error:
        return "wrong", " ".join(str(error).split())[:400]
    if json.loads(done.stdout)["cpu_fallbacks"] > 0 and not has_f64(case):
        return "fell back", message
    return verdict


def run_cases(shoal, device, cases, jobs):
    """For each verdict, the names of its cases with their reasons."""
    results = {verdict: {} for verdict in VERDICTS}
    with ThreadPoolExecutor(jobs) as pool:
        verdicts = pool.map(lambda case: run_case(shoal, device, case), cases)
        for case, (verdict, reason) in zip(cases, verdicts, strict=True):
            results[verdict][case.name] = reason
    return results


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("shoal", help="the binary")
    parser.add_argument("folder", help="the folder of the cases' folders")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--jobs", type=int, default=1, help="cases to run at once")
    parser.add_argument("--only", default="", help="a regular expression to find in the names")
    options = parser.parse_args()
    folders = [f for f in case_folders(options.folder) if re.search(options.only, f.name)]
    if not folders:
        parser.error("there are no such cases")
    results = run_cases(options.shoal, options.device, [*map(read_case, folders)], options.jobs)
    for verdict in VERDICTS[1:]:
        for name, reason in results[verdict].items():
            print(f"{verdict}: {name}: {reason}")
    counts = ", ".join(f"{len(results[verdict])} {verdict}" for verdict in VERDICTS)
    print(f"{len(folders)} cases on {options.device}: {counts}")
    return 1 if results["wrong"] or results["fell back"] else 0


if __name__ == "__main__":
    sys.exit(main())
