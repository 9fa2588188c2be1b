"""`shoal fft`, against numpy.fft."""

import json

import numpy as np
import pytest


def noise(shape, dtype):
    real, imag = np.random.default_rng(0).uniform(-50, 50, (2, *shape))
    kind = np.dtype(dtype).kind
    values = {"c": real + 1j * imag, "u": np.abs(real), "b": real > 0}.get(kind, real)
    return values.astype(dtype)


@pytest.fixture
def fft(shoal, tmp_path):
    """Runs the command on an array, or on the bytes of a file."""

    def run(x, *options, status=0):
        if isinstance(x, bytes):
            (tmp_path / "in.npy").write_bytes(x)
        else:
            np.save(tmp_path / "in.npy", x)
        return shoal("fft", "in.npy", "-o", "out.npy", *options, status=status, cwd=tmp_path)

    return run


@pytest.fixture
def check(fft, tmp_path):
    def run(x, options, function, **arguments):
        report = json.loads(fft(x, "--json", *options.split()).stdout)
        actual = np.load(tmp_path / "out.npy")
        exact = function(x.astype(np.result_type(x, np.longdouble)), **arguments)
        assert actual.dtype == function(x, **arguments).dtype
        assert actual.shape == exact.shape == tuple(report["shape"])
        bound = {16: 2**-11, 32: 1e-6, 64: 5e-15}[np.finfo(actual.dtype).bits]
        assert np.linalg.norm(actual - exact) <= bound * np.linalg.norm(exact)
        return report

    return run


@pytest.mark.parametrize("dtype", "? i1 u1 >i2 u2 i4 u4 i8 u8 f2 f4 >f8 c8 >c8 c16 >c16".split())
def test_types_and_orders(check, dtype):
    x = noise((3, 10), dtype)
    check(x, "", np.fft.fft)
    check(np.asfortranarray(x), "--real --inverse", np.fft.irfft)


@pytest.mark.parametrize(
    ("options", "function", "arguments"),
    [
        ("--inverse", np.fft.ifft, {}),
        ("--real -n 9", np.fft.rfft, {"n": 9}),
        ("--axes 0 -n 17 --norm ortho", np.fft.fft, {"axis": 0, "n": 17, "norm": "ortho"}),
        ("--axes -2,-1", np.fft.fft2, {}),
        ("--axes 0,0", np.fft.fftn, {"axes": (0, 0)}),
        ("--axes 0,1,2 --inverse --norm forward", np.fft.ifftn, {"norm": "forward"}),
        ("--axes 2,0 -n 4,9 --real", np.fft.rfftn, {"axes": (2, 0), "s": (4, 9)}),
        ("--axes 2,1 --real --inverse", np.fft.irfftn, {"axes": (2, 1)}),
        ("--axes 1,2 -n 8,11 --real --inverse", np.fft.irfft2, {"s": (8, 11)}),
    ],
)
def test_options(check, options, function, arguments):
    real = "--real" in options and "--inverse" not in options
    for dtype in ["f4", "f8"] if real else ["c8", "c16"]:
        check(noise((5, 6, 7), dtype), options, function, **arguments)


def test_devices(check, device):
    report = check(noise((12, 30), "f4"), f"--real --axes 0,1 --device {device}", np.fft.rfft2)
    assert report["device"].startswith(device)
    assert report["cpu_fallbacks"] == 0


def test_a_small_job_stays_on_the_cpu(check):
    assert check(noise((8,), "c8"), "", np.fft.fft)["device"] == "cpu"


def test_an_empty_batch(check):
    check(noise((0, 8), "f4"), "--real", np.fft.rfft)


@pytest.mark.parametrize(
    ("x", "options", "status", "cause"),
    [
        (np.ones((2, 3)), "--axes 2", 1, "axis 2"),
        (np.ones((2, 3)), "--axes -3", 1, "axis -3"),
        (np.float32(1), "", 1, "axis -1"),
        (np.ones((2, 0)), "", 1, "length must be at least 1"),
        (np.ones(4), "-n 0", 1, "length must be at least 1"),
        (np.ones(4), "-n -1", 1, "length must be at least 1"),
        (np.ones(4), "-n 99999999999", 3, "past the limit"),
        (np.ones(4, complex), "--real", 1, "must be real"),
        (np.ones((2, 3)), "-n 2,3", 2, "one length for each"),
        (np.ones(4), "--axes 0,", 2, "not a list"),
        (np.ones(4), "-n 4.5", 2, "not a list"),
        (np.ones(4), "--norm unit", 2, "unit"),
        (b"1,2,3\n", "", 1, "in.npy: not a .npy file"),
    ],
)
def test_mistakes_are_named(fft, tmp_path, x, options, status, cause):
    (tmp_path / "out.npy").write_text("earlier")
    assert cause in fft(x, *options.split(), status=status).stderr
    assert (tmp_path / "out.npy").read_text() == "earlier"


def test_a_cut_off_complex_file(fft, tmp_path):
    np.save(tmp_path / "whole.npy", np.ones(4, np.complex128))
    assert "needs 64 bytes" in fft((tmp_path / "whole.npy").read_bytes()[:-8], status=1).stderr
