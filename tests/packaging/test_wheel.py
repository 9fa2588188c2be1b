"""Shoal as pip installs it, in new environments outside the checkout. Each compiles the whole
library, so this is quick only with the compiler's cache that scripts/test has filled."""

import os
import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import ocr_pages
import pytest
from conftest import ROOT

pytestmark = pytest.mark.slow

TEXT = "Seven silver herring"
# What the manylinux standard lets a wheel expect of any system.
EVERYWHERE = r"(libstdc\+\+|libgcc_s|libc|libm|libdl|libpthread|libresolv|librt|libz)\.so"


def run(*words, cwd=None, **variables):
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | variables
    return subprocess.check_output(list(map(str, words)), cwd=cwd, env=env, text=True)


@pytest.fixture
def install_and_use(ppocr_v6, piper, tmp_path):
    """Returns the native libraries that the installed package loads."""

    def use(requirement, **variables):
        run(sys.executable, "-m", "venv", tmp_path / "venv")
        programs = tmp_path / "venv" / "bin"
        run(programs / "pip", "install", "--no-compile", requirement, "h5py", **variables)
        ocr_pages.block([TEXT]).image.save(tmp_path / "page.tif")
        command = [programs / "shoal", "ocr", "page.tif", "--model", ppocr_v6]
        assert run(*command, cwd=tmp_path) == TEXT + "\n"
        jobs = [ROOT / "tests" / "support" / "installed_jobs.py", ppocr_v6, "page.tif", TEXT, piper]
        return [Path(file) for file in run(programs / "python", "-I", *jobs, cwd=tmp_path).split()]

    return use


def test_a_wheel_carries_what_it_needs(install_and_use, tmp_path):
    run(ROOT / "scripts" / "wheel", tmp_path / "dist")
    (wheel,) = (tmp_path / "dist").glob("shoal-*manylinux*.whl")
    libraries = install_and_use(wheel)
    assert any(file.name.startswith("libsndfile") for file in libraries)
    outside = [
        f for f in libraries if not f.is_relative_to(tmp_path) and "lib-dynload" not in f.parts
    ]
    assert [file for file in outside if not re.match(EVERYWHERE, file.name)] == []

    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
        (jbig,) = [name for name in names if "libjbig" in name and ".libs/" in name]
        assert b"no JBIG decoder" in archive.read(jbig)  # the real one is GPL
        (index,) = [name for name in names if name.endswith("licenses/libraries.txt")]
        packages = dict(line.split()[:2] for line in archive.read(index).decode().splitlines())
    carried = {name.split("/")[1] for name in names if ".libs/" in name and name != jbig}
    assert packages.keys() == carried
    for licence in ("crates/wgpu-", "nanobind/", "common-licenses/LGPL", *packages.values()):
        assert any(f"licenses/{licence}" in name for name in names), licence
    assert not any("espeak" in name for name in names)


def test_pip_installs_from_git(install_and_use, tmp_path):
    # pip clones into a temporary folder, whose name must not reach the compiler's cache.
    cache = {"CMAKE_CXX_COMPILER_LAUNCHER": "ccache", "CCACHE_BASEDIR": tempfile.gettempdir()}
    libraries = install_and_use(f"git+{ROOT.as_uri()}", CXX=os.environ.get("CXX", "c++"), **cache)
    ours = [file for file in libraries if file.name.startswith("libshoal")]
    assert [file.is_relative_to(tmp_path) for file in ours] == [True]
