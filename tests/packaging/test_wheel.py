"""Shoal as pip installs it, in new environments outside the checkout. Each compiles the whole
library, so this is quick only once the compiler's cache has been filled."""

import os
import re
import shutil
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
# What even a bare system has. The manylinux standard allows more, such as libatomic.
EVERYWHERE = r"(libstdc\+\+|libgcc_s|libc|libm|libdl|libpthread|libresolv|librt|libz)\.so"


def run(*words, cwd=None, **variables):
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | variables
    return subprocess.check_output(list(map(str, words)), cwd=cwd, env=env, text=True)


@pytest.fixture
def install_and_use(ppocr_v6, piper, tmp_path):
    """Returns the native libraries that the installed package loads."""

    def use(*requirements, path=os.environ["PATH"], **variables):
        run(sys.executable, "-m", "venv", tmp_path / "venv")
        programs = tmp_path / "venv" / "bin"
        run(programs / "pip", "install", "--no-compile", *requirements, "h5py", **variables)
        ocr_pages.block([TEXT]).image.save(tmp_path / "page.tif")
        command = [programs / "shoal", "ocr", "page.tif", "--model", ppocr_v6]
        assert run(*command, cwd=tmp_path) == TEXT + "\n"
        jobs = [ROOT / "tests" / "support" / "installed_jobs.py", ppocr_v6, "page.tif", TEXT, piper]
        files = run(programs / "python", "-I", *jobs, cwd=tmp_path, PATH=path)
        return [Path(file) for file in files.split()]

    return use


@pytest.fixture(scope="module")
def wheels(tmp_path_factory):
    """Shoal's, and espeak-ng's."""
    folder = tmp_path_factory.mktemp("dist")
    for script in ("wheel", "espeak-wheel"):
        run(ROOT / "scripts" / script, folder)
    (shoal,) = folder.glob("shoal-*-cp311-abi3-manylinux_2_28_*.whl")
    (espeak,) = folder.glob("shoal_espeak-*-py3-none-manylinux_2_28_*.whl")
    return shoal, espeak


def test_the_wheels_carry_what_they_need(wheels, install_and_use, tmp_path):
    assert wheels[0].stat().st_size < 30e6
    libraries = install_and_use(*wheels, path=str(tmp_path))  # with none of the system's programs
    assert any(file.name.startswith("libsndfile") for file in libraries)
    outside = [
        f for f in libraries if not f.is_relative_to(tmp_path) and "lib-dynload" not in f.parts
    ]
    assert [file for file in outside if not re.match(EVERYWHERE, file.name)] == []


def test_the_wheel_has_its_licences_and_nothing_under_the_gpl(wheels):
    with zipfile.ZipFile(wheels[0]) as archive:
        names = archive.namelist()
        (index,) = [name for name in names if name.endswith("licenses/libraries.txt")]
        rows = [line.split() for line in archive.read(index).decode().splitlines()]
    carried = {Path(name).name for name in names if re.search(r"(\.libs|/spare)/.", name)}
    assert {file for row in rows for file in row[2:]} == carried
    assert {"cacert.pem", "libvulkan.so.1"} < carried
    assert any(file.startswith("libmimalloc") for file in carried)
    for licence in ("crates/wgpu-", "nanobind/", "common-licenses/LGPL", *(r[0] for r in rows)):
        assert any(f"licenses/{licence}" in name for name in names), licence
    assert not any(re.search("espeak|jbig|x265", name) for name in names)


def test_the_wheel_links_only_itself_and_the_systems_runtime(wheels, tmp_path):
    shutil.unpack_archive(wheels[0], tmp_path, "zip")
    files = [tmp_path / "shoal" / "bin" / "shoal", *tmp_path.rglob("*.so*")]
    assert not any(file.name.startswith(("libstdc++", "libgcc")) for file in files)
    carried = {file.name for file in files}
    for file in files:
        section = run("readelf", "-d", file)
        for needed in set(re.findall(r"NEEDED.*\[(.*)\]", section)) - carried:
            assert re.match(EVERYWHERE, needed) or needed.startswith("ld-linux"), (file, needed)
        for folders in re.findall(r"R(?:UN)?PATH.*\[(.*)\]", section):
            assert all(folder.startswith("$ORIGIN") for folder in folders.split(":")), file
    # With a copy of its own, a library would not see the exceptions that nanobind's back end holds.
    for name in ("_core.abi3.so", "lib/libshoal.so"):
        assert "U __cxa_throw@" in run("nm", "-D", tmp_path / "shoal" / name)


def test_pip_installs_from_git(install_and_use, tmp_path):
    # pip clones into a temporary folder, whose name must not reach the compiler's cache.
    cache = {"CMAKE_CXX_COMPILER_LAUNCHER": "ccache", "CCACHE_BASEDIR": tempfile.gettempdir()}
    libraries = install_and_use(f"git+{ROOT.as_uri()}", CXX=os.environ.get("CXX", "c++"), **cache)
    ours = [file for file in libraries if file.name.startswith("libshoal")]
    assert [file.is_relative_to(tmp_path) for file in ours] == [True]
