"""ONNX's own node tests: each is right or refused, at the suite's tolerances."""

import random
import warnings

from onnx.backend.test.case.node import collect_testcases
from onnx_graphs import run_onnxruntime
from onnx_suite import Case, case_folders, read_case, run_cases

LEAST_PASSED = 1602
LEAST_PASSED_OF_INSTALLED = 2091
GPU_SAMPLE = 150
# onnx 1.24 counts what `ceil_mode` adds as padding. For the same model, onnx 1.21 and ONNX Runtime
# do not, so the expected answer is ONNX Runtime's.
DISPUTED = "test_averagepool_3d_dilations_large_count_include_pad_is_1_ceil_mode_is_True"


def passed(shoal, device, cases):
    results = run_cases(shoal.path, device, cases, jobs=2)
    assert not results["wrong"]
    assert not results["fell back"]
    return results["passed"].keys()


def test_the_cases_of_onnx_1_21(shoal, onnx_cases):
    cases = [read_case(folder) for folder in case_folders(onnx_cases)]
    assert len(cases) == 1678
    assert len(passed(shoal, "cpu", cases)) >= LEAST_PASSED


def test_a_sample_on_the_gpu(shoal, onnx_cases):
    cases = [read_case(f) for f in random.Random(0).sample(case_folders(onnx_cases), GPU_SAMPLE)]
    assert passed(shoal, "gpu", cases) == passed(shoal, "cpu", cases)


def test_the_cases_that_the_installed_onnx_generates(shoal):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        made = collect_testcases(None)
    cases = [Case(c.name, c.model, *c.data_sets[0], c.rtol, c.atol) for c in made]
    (disputed,) = (case for case in cases if case.name == DISPUTED)
    disputed.outputs = [run_onnxruntime(disputed.model, {"x": disputed.inputs[0]})["y"]]
    assert len(passed(shoal, "cpu", cases)) >= LEAST_PASSED_OF_INSTALLED
