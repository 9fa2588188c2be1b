"""The stubs match the native module, and a user's script checks against the package's types."""

import subprocess
import sys

from conftest import ROOT

SCRIPT = """
from typing import Any, assert_type
import numpy as np
from numpy.typing import NDArray
import shoal

x = shoal.asarray(np.ones((2, 3)))
assert_type(shoal.exp(2 * x[0] + 1).sum(axis=0).shape, tuple[int, ...])
assert_type(shoal.fft.rfft(x), shoal.Array)
assert_type(shoal.fft.fft2(np.ones((2, 2))), NDArray[Any])
assert_type(shoal.compile(shoal.sin)(x), shoal.Array)
assert_type(shoal.codec.compress(x, abs=0.1), bytes)
assert_type(shoal.speech.Model().say("Hello", speed=2).sample_rate, int)
assert_type(shoal.ocr.Reader().read("page.png")[0].text, str)
assert_type(shoal.onnx.InferenceSession("a.onnx").get_inputs()[0].name, str)
assert_type(shoal.lm.Model("a").chat([{"role": "user", "content": "Hi"}], top_k=1).text, str)
shoal.sum(x, axis="rows")  # type: ignore[arg-type]
shoal.speech.Model().say("Hello", pitch=2)  # type: ignore[call-arg]
"""


def test_the_stubs_are_those_of_the_module(tmp_path):
    stubgen = [sys.executable, "-m", "nanobind.stubgen", "--module", "shoal._core", "--recursive"]
    subprocess.run([*stubgen, "--output-dir", tmp_path], check=True)
    fresh, kept = (
        {file.name: file.read_text() for file in (folder / "_core").glob("*.pyi")}
        for folder in (tmp_path, ROOT / "python" / "shoal")
    )
    assert "class Array" in fresh["__init__.pyi"]
    assert kept == fresh, "run scripts/stubs"


def test_a_script_checks_strictly(tmp_path):
    mypy = [sys.executable, "-m", "mypy", "--strict", "-c", SCRIPT]
    result = subprocess.run(mypy, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout
