"""The programs in examples/ do what they say, both in the build and as a project of their own."""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import ocr_pages
import onnx
import pytest
from conftest import ROOT
from onnx_graphs import floats, graph, model_of


def run(*words):
    return subprocess.check_output(list(map(str, words)), text=True)


@pytest.fixture(scope="module")
def prefix(shoal, tmp_path_factory):
    """An installation, moved from where it was made."""
    folder = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", shoal.path.parents[1], "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="module")
def example(prefix, tmp_path_factory):
    """Runs an example that was built against the installation."""
    build = tmp_path_factory.mktemp("examples")
    run("cmake", "-G", "Ninja", "-S", ROOT / "examples", "-B", build, f"-Dshoal_ROOT={prefix}")
    run("cmake", "--build", build)
    return lambda name, *arguments: run(build / f"shoal_example_{name}", *arguments)


def test_each_installed_header_compiles_on_its_own(prefix):
    headers = sorted((prefix / "include" / "shoal").iterdir())
    assert [h.name for h in headers] == sorted(os.listdir(ROOT / "include" / "shoal"))

    def check(header):
        source = f"#include <shoal/{header.name}>\n"
        compiler = ["c++", "-std=c++20", "-fsyntax-only", "-Wall", "-Wextra", "-Werror", "-xc++"]
        subprocess.run(
            [*compiler, "-I", prefix / "include", "-"], input=source.encode(), check=True
        )
        # Anything else would be a package that the user has to install.
        includes = [line for line in header.read_text().splitlines() if line.startswith("#include")]
        assert all("<shoal/" in line or not {".", "/"} & set(line) for line in includes), header

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(check, headers))


def test_the_installed_command_uses_only_the_installed_libraries(prefix):
    assert run(prefix / "bin" / "shoal", "--version").startswith("shoal ")
    for file in [prefix / "bin" / "shoal", *prefix.glob("lib*/hdf5/plugin/*.so")]:
        ours = [line for line in run("ldd", file).splitlines() if "shoal" in line]
        assert len(ours) == 1
        assert all(f"=> {prefix}/" in line for line in ours)


def test_the_classifier_learns(shoal):
    name, accuracy = run(shoal.path.with_name("shoal_example_classifier")).splitlines()[-1].split()
    assert name == "accuracy"
    assert float(accuracy) > 0.95


def test_spectrum_finds_the_tone(example):
    assert example("spectrum") == "440 Hz\n"


def test_compress_keeps_its_bound(example):
    figures = dict(line.split() for line in example("compress").splitlines())
    assert 0 < float(figures["error"]) <= 1e-3
    assert int(figures["ratio"]) > 10


def test_infer_runs_a_model(example, tmp_path):
    x = floats(3, 4)
    nodes = [onnx.helper.make_node("Relu", ["x"], ["y"])]
    onnx.save(model_of(graph(nodes, {"x": x})), tmp_path / "model.onnx")
    np.savez(tmp_path / "in.npz", x=x)
    example("infer", tmp_path / "model.onnx", tmp_path / "in.npz", tmp_path / "out.npz")
    np.testing.assert_array_equal(np.load(tmp_path / "out.npz")["y"], np.maximum(x, 0))


def test_ocr_reads_a_page(example, ppocr_v6, tmp_path):
    ocr_pages.block(["Seven silver herring"]).image.save(tmp_path / "page.png")
    assert example("ocr", ppocr_v6, tmp_path / "page.png") == "Seven silver herring\n"


def test_speak_makes_a_sound(example, piper, tmp_path):
    assert example("speak", piper, "Hello there.", tmp_path / "samples.npy") == "22050 Hz\n"
    samples = np.load(tmp_path / "samples.npy")
    assert 0.4 < len(samples) / 22050 < 3
    assert samples.std() > 0.01
