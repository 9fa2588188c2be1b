"""The array API standard's namespace, and the libraries that use it."""

import os
import subprocess
import sys

import numpy as np
import pytest
from conftest import ROOT

import shoal

xp = shoal.zeros(1).__array_namespace__()


@pytest.mark.parametrize(
    "arguments",
    ["cpu float64", "cpu float32", pytest.param("gpu float32", marks=pytest.mark.slow)],
)
def test_scipy_and_scikit_learn_match_numpy(arguments):
    device, dtype = arguments.split()
    program = [sys.executable, ROOT / "tests/support/array_api_clients.py", dtype]
    settings = os.environ | {"SCIPY_ARRAY_API": "1", "SHOAL_DEVICE": device}
    result = subprocess.run(program, env=settings, capture_output=True, text=True, check=False)
    assert (result.returncode, result.stdout) == (0, ""), result.stderr


def test_the_revision():
    assert xp.__array_api_version__ == "2025.12"
    assert shoal.zeros(1).__array_namespace__(api_version="2023.12") is xp
    with pytest.raises(ValueError, match="2020.01"):
        shoal.zeros(1).__array_namespace__(api_version="2020.01")


def test_an_array_is_on_the_current_device(device):
    x = xp.ones(2)
    with shoal.device(device) as current:
        assert (x.device,) == xp.__array_namespace_info__().devices() == (current.id,)
        assert xp.arange(2, device=device).to_device(x.device).tolist() == [0, 1]
        with pytest.raises(ValueError, match="with shoal.device"):
            x.to_device("gpu" if device == "cpu" else "cpu")


def test_the_default_types_are_those_reported():
    for namespace, real in ((xp, np.float64), (shoal, np.float32)):
        defaults = namespace.__array_namespace_info__().default_dtypes()
        assert namespace.asarray(0.5).dtype == defaults["real floating"] == real
        assert namespace.asarray(1j).dtype == defaults["complex floating"]
        assert namespace.arange(2).dtype == defaults["integral"]


def test_questions_about_types():
    assert xp.result_type(xp.int8, xp.ones(1, xp.uint8), 300) == xp.int16
    assert xp.result_type(xp.float32, 1j) == xp.complex64
    assert xp.isdtype(xp.uint16, ("bool", "integral")) and not xp.isdtype(xp.bool, "numeric")
    assert xp.can_cast(xp.uint32, xp.int64) and not xp.can_cast(xp.uint64, xp.int64)
    assert (xp.finfo(xp.complex64).eps, xp.finfo("bfloat16").eps) == (2**-23, 2**-7)
    assert xp.iinfo(xp.ones(1, xp.uint64)).max == 2**64 - 1
    assert list(xp.__array_namespace_info__().dtypes(kind="complex floating")) == [
        "complex64",
        "complex128",
    ]


def test_a_copy_is_made_only_as_asked():
    x = xp.zeros(2)
    assert xp.asarray(x, dtype=x.dtype, copy=False) is x
    assert xp.asarray(x, copy=True) is not x
    with pytest.raises(ValueError, match="copy"):
        xp.asarray(x, dtype=xp.int8, copy=False)
