"""On a machine that lacks the build's packages, CMake names them all before it compiles."""

import os
import re
import shutil
import subprocess

import pytest
from conftest import ROOT

LISTED = set((ROOT / "scripts" / "packages" / "build.txt").read_text().split())


def missing_packages(folder, *options, **variables):
    ninja = ["-G", "Ninja", f"-DCMAKE_MAKE_PROGRAM={shutil.which('ninja')}"]
    command = [shutil.which("cmake"), "-S", ROOT, "-B", folder, *ninja, *options]
    env = {name: value for name, value in os.environ.items() if name != "CXX"} | variables
    result = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
    assert result.stderr.count("CMake Error") == result.returncode == 1, result.stderr
    (line,) = re.findall("apt-get install (.+)", result.stderr)
    return set(line.split())


@pytest.fixture
def bare(tmp_path):
    """Options that hide all the system's programs, headers and libraries."""
    modes = [f"-DCMAKE_FIND_ROOT_PATH_MODE_{kind}=ONLY" for kind in ("INCLUDE", "LIBRARY")]
    modes += [f"-DCMAKE_FIND_ROOT_PATH_MODE_{kind}=ONLY" for kind in ("PACKAGE", "PROGRAM")]
    return [f"-DCMAKE_FIND_ROOT_PATH={tmp_path / 'empty'}", *modes]


def test_a_bare_machine_is_told_of_every_package(bare, tmp_path):
    libraries = {name for name in LISTED if name.endswith("-dev")} - {"libmimalloc-dev"}  # optional
    assert missing_packages(tmp_path, *bare) == libraries | {"esbuild", "g++", "pkgconf"}


def test_only_the_chosen_components_count(bare, tmp_path):
    assert missing_packages(tmp_path, *bare, "-DSHOAL_COMPONENTS=onnx", "-DSHOAL_CLI=OFF") == {
        *("g++", "libeigen3-dev", "libfmt-dev", "libhwy-dev"),
        *("libprotozero-dev", "nlohmann-json3-dev"),
    }


def test_what_is_installed_is_not_named_unless_it_is_too_old(tmp_path):
    (tmp_path / "libqpdf.pc").write_text("Name: libqpdf\nDescription: old\nVersion: 10.1.0\n")
    hidden = "-DCMAKE_DISABLE_FIND_PACKAGE_yaml-cpp=ON"
    missing = missing_packages(tmp_path / "build", hidden, PKG_CONFIG_PATH=str(tmp_path))
    assert missing == {"libqpdf-dev", "libyaml-cpp-dev"}
