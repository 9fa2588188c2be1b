"""The benchmark command runs, and the page and the chart show its stored results."""

import json
import subprocess
import sys

from conftest import BUILD, CACHE, ROOT


def python_in_bench(*words):
    command = [sys.executable, *map(str, words)]
    return subprocess.run(command, cwd=ROOT / "bench", capture_output=True, text=True, check=False)


def test_the_page_and_the_chart_are_up_to_date():
    check = "import publish; assert all(p.read_text() == t for p, t in publish.pages().items())"
    assert python_in_bench("-c", check).returncode == 0, "run: python3 bench/publish.py"


def test_cases_are_checked_timed_and_added_to_the_file(tmp_path, minilm):
    file = tmp_path / "run.json"
    options = ["--build", BUILD, "--models", CACHE, "--shrink", 16, "--rounds", 4, "--json", file]
    assert python_in_bench("compare.py", "fft:1009", *options).returncode == 0
    second = python_in_bench("compare.py", "minilm", "train", *options)
    assert second.returncode == 1
    assert "train: this case needs --text" in second.stderr

    cases = json.loads(file.read_text())["cases"]
    assert list(cases) == ["fft:1009", "minilm"]
    for case in cases.values():
        assert 0 < case["error"] < 1e-5
        for times in (case["shoal_ms"], case["peer_ms"]):
            assert times["median"] > 0
            assert times["spread"] >= 0
