"""Fixtures for the npm package's tests, which scripts/test-web runs on the packed file."""

import functools
import json
import os
import tarfile
from pathlib import Path

import pytest
from web_pages import JS, Browser, Node, Site, Tab

# The program, whether it has WebGPU, and whether its pages are isolated and so have threads.
PLATFORMS = {
    "chromium": ("chromium", False, False),
    "chromium-threads": ("chromium", False, True),
    "chromium-webgpu": ("chromium", True, False),
    "firefox": ("firefox", False, True),
    "firefox-webgpu": ("firefox", True, False),
    "node": ("node", False, True),
    "node-webgpu": ("node", True, True),
}


def pytest_generate_tests(metafunc):
    """`@pytest.mark.on("chromium", slow=["firefox"])` names a test's platforms."""
    if mark := metafunc.definition.get_closest_marker("on"):
        slow = [pytest.param(name, marks=pytest.mark.slow) for name in mark.kwargs.get("slow", [])]
        metafunc.parametrize("platform", [*mark.args, *slow])


@pytest.fixture
def platform():
    return "chromium"


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    """A user's folder, outside the checkout, with the package and a page that has no bundler."""
    folder = tmp_path_factory.mktemp("project")
    modules = folder / "node_modules"
    with tarfile.open(os.environ["SHOAL_PACKAGE"]) as archive:
        archive.extractall(modules, filter="data")
    (modules / "package").rename(modules / "shoal")
    for name in ["webgpu", "onnxruntime-web"]:
        (modules / name).symlink_to(JS / "node_modules" / name)
    (folder / "demo").symlink_to(Path(os.environ["SHOAL_SITE"]))
    exports = json.loads((modules / "shoal/package.json").read_text())["exports"]
    imports = {
        "shoal" + name[1:]: "/node_modules/shoal" + files["default"][1:]
        for name, files in exports.items()
    }
    imports["onnxruntime-web"] = "/node_modules/onnxruntime-web/dist/ort.wasm.min.mjs"
    (folder / "index.html").write_text(
        '<!doctype html><link rel="icon" href="data:,">'
        f'<script type="importmap">{json.dumps({"imports": imports})}</script><body>'
    )
    return folder


@pytest.fixture(scope="session")
def runners():
    started = []

    @functools.cache
    def runner(program, has_webgpu):
        started.append(Node() if program == "node" else Browser(program, has_webgpu))
        return started[-1]

    yield runner
    for each in started:
        each.close()


@pytest.fixture
def site(project, platform):
    with Site(project, is_isolated=PLATFORMS[platform][2]) as served:
        yield served


@pytest.fixture
def tab(runners, site, platform):
    program, has_webgpu, _ = PLATFORMS[platform]
    # "auto" passes over a software adapter, but Node may find a real one.
    device = "gpu" if has_webgpu else "cpu" if program == "node" else "auto"
    return Tab(runners(program, has_webgpu), site, device)


@pytest.fixture
def voice(site, piper):
    """Puts Piper's default voice on the site's hub."""
    folder = "en/en_US/ljspeech/medium"
    files = {f"{folder}/{file.name}": file.read_bytes() for file in piper.parent.iterdir()}
    site.repositories["rhasspy/piper-voices"] = files
