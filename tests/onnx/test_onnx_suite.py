"""ONNX's own node tests. Each passes at the suite's tolerances, or is named in not_passing.toml."""

import random
import tomllib
import warnings
from pathlib import Path

import pytest
from onnx.backend.test.case.node import collect_testcases
from onnx_graphs import run_onnxruntime
from onnx_suite import Case, case_folders, read_case, run_cases

NOT_PASSING = tomllib.loads(Path(__file__).with_name("not_passing.toml").read_text())
GPU_SAMPLE = 50
# onnx 1.24 counts what `ceil_mode` adds as padding. For the same model, onnx 1.21 and ONNX Runtime
# do not, so the expected answer is ONNX Runtime's.
DISPUTED = "test_averagepool_3d_dilations_large_count_include_pad_is_1_ceil_mode_is_True"


def check(shoal, device, cases, *sections):
    """`sections` are those of not_passing.toml that apply."""
    listed = {
        name: verdict
        for section in ("everywhere", *sections)
        for verdict, names in NOT_PASSING[section].items()
        for name in names
    }
    results = run_cases(shoal.path, device, cases, jobs=2)
    passed = results.pop("passed")
    unexpected = [
        f"{verdict}: {name}: {reason}"
        for verdict, reasons in results.items()
        for name, reason in reasons.items()
        if listed.get(name) != verdict
    ]
    # Whether a case passes in spite of rounding or an undefined result depends on the machine.
    unexpected += [
        f"passed: {name}: remove it from not_passing.toml"
        for name in passed
        if name in listed and listed[name] not in ("rounding", "undefined")
    ]
    assert not unexpected, "\n".join(unexpected)


@pytest.mark.slow(device="gpu")
def test_the_cases_of_onnx_1_21(shoal, onnx_cases, device):
    cases = [read_case(folder) for folder in case_folders(onnx_cases)]
    assert len(cases) == 1678
    check(shoal, device, cases, "onnx-1.21", *(["gpu"] if device == "gpu" else []))


def test_a_sample_on_the_gpu(shoal, onnx_cases):
    cases = [read_case(f) for f in random.Random(0).sample(case_folders(onnx_cases), GPU_SAMPLE)]
    check(shoal, "gpu", cases, "onnx-1.21", "gpu")


@pytest.mark.slow
def test_the_cases_that_the_installed_onnx_generates(shoal):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        made = collect_testcases(None)
    cases = [Case(c.name, c.model, *c.data_sets[0], c.rtol, c.atol) for c in made]
    assert len(cases) == 2228
    (disputed,) = (case for case in cases if case.name == DISPUTED)
    disputed.outputs = [run_onnxruntime(disputed.model, {"x": disputed.inputs[0]})["y"]]
    check(shoal, "cpu", cases, "onnx-1.24")
