"""Gradients at zeros, ties and edges, against PyTorch's in double precision."""

import json

import numpy as np
import pytest
from gradient_edges import CASES, RECORD, evaluate, weights_for

import shoal

EXPECTED = json.loads(RECORD.read_text())


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize(("device", "dtype"), [("cpu", "f8"), ("cpu", "f4"), ("gpu", "f4")])
def test_a_gradient_is_pytorchs(name, device, dtype):
    ours, _, points = CASES[name]

    def total(arguments):
        result = evaluate(ours, arguments, s=shoal)
        return shoal.sum(result * weights_for(result.shape).astype(dtype))

    with shoal.device(device), np.errstate(over="ignore"):
        gradients = shoal.grad(total)([np.array(each, "f4").astype(dtype) for each in points])
        for gradient, recorded in zip(gradients, EXPECTED[name], strict=True):
            expected = np.array(recorded).astype(dtype)
            # NaN stands for a place where the function, or PyTorch's gradient, is undefined.
            defined = ~np.isnan(expected)
            tolerance = 1e-4 if dtype == "f4" else 1e-8
            found = np.ravel(np.asarray(gradient))
            np.testing.assert_allclose(found[defined], expected[defined], tolerance, tolerance / 10)
