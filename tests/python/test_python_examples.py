"""The Python programs in examples/ do what they say, and stay on a GPU."""

import runpy
import subprocess
import sys

import numpy as np
import ocr_pages
import pytest
from conftest import ROOT
from numpy.testing import assert_allclose

import shoal


def example(name):
    return runpy.run_path(str(ROOT / "examples" / f"{name}.py"))


def figures_of(program, device, capsys, *arguments):
    before = shoal.counters().cpu_fallbacks
    with shoal.device(device):
        program["main"](*arguments)
    figures = {name: float(x) for name, x in map(str.split, capsys.readouterr().out.splitlines())}
    assert figures["fallbacks"] == before
    return figures


def test_navier_stokes_follows_numpy_and_an_exact_solution(device, capsys):
    program, side, steps = example("navier_stokes"), 32, 10
    w, step = program["random_eddies"](side), program["make_step"](np, side, 2 / side)
    for _ in range(steps):
        w = step(w)
    enstrophy = figures_of(program, device, capsys, side, steps)["enstrophy"]
    assert_allclose(enstrophy, np.mean(np.fft.irfft2(w) ** 2) / 2, rtol=1e-13)

    # Taylor and Green's vortices only fade.
    wave = np.sin(3 * np.arange(side) * 2 * np.pi / side)
    vortices = shoal.fft.rfft2(shoal.asarray(np.outer(wave, wave)))
    with shoal.device(device):
        later = np.asarray(shoal.fft.irfft2(program["make_step"](shoal, side, 0.1)(vortices)))
    assert_allclose(later, np.outer(wave, wave) * np.exp(-1.8 * program["VISCOSITY"]), atol=1e-14)


@pytest.mark.slow(device="gpu")
def test_the_cnn_learns(device, capsys):
    assert figures_of(example("cnn"), device, capsys, 12, 80)["accuracy"] > 0.9


def test_least_squares_finds_the_coefficients(device, capsys):
    # Each harmonic is known to 0.1 * sqrt(2 / 256), and the other terms better.
    assert 0.005 < figures_of(example("least_squares"), device, capsys, 50, 256)["error"] < 0.01


def test_a_folder_of_scans_is_read_on_a_cluster(ppocr_v6, tmp_path):
    texts = {"a.png": "Seven silver herring", "b.tif": "swam under", "c.jpg": "the old bridge"}
    for name, text in texts.items():
        ocr_pages.block([text]).image.save(tmp_path / name)
    (tmp_path / "broken.png").write_text("not a picture")
    program = [sys.executable, ROOT / "examples" / "read_scans.py"]
    done = subprocess.run(
        [*program, tmp_path, tmp_path / "texts", "--model", ppocr_v6],
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stdout.split(":")[0]) == (1, "broken.png"), done.stderr
    written = {path.stem: path.read_text().strip() for path in (tmp_path / "texts").iterdir()}
    assert written == texts
