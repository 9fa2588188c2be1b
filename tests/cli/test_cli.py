"""What all commands share: usage, exit statuses, devices, reports and output files."""

import json
import os
import re
import signal
import subprocess
import time

import numpy as np
import onnx
import pytest
from mock_hub import MockHub

MODEL = onnx.parser.parse_model("""
    <ir_version: 8, opset_import: ["" : 17]>
    network (float[N] x) => (float[N] y) { y = Tanh(x) }
""").SerializeToString()


@pytest.fixture
def infer(tmp_path):
    """The arguments of a small job."""
    (tmp_path / "model.onnx").write_bytes(MODEL)
    np.save(tmp_path / "x.npy", np.arange(5, dtype=np.float32))
    return ["infer", tmp_path / "model.onnx", "-i", f"x={tmp_path}/x.npy", "-o", tmp_path / "y.npz"]


def test_version_and_help(shoal):
    assert re.fullmatch(r"shoal \d+\.\d+\.\d+\n", shoal("--version").stdout)
    assert "devices" in shoal("--help").stdout
    assert "MODEL" in shoal("models", "pull", "--help").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "a command is needed"),
        (["divine"], "unknown command divine"),
        (["models"], "shoal models --help"),
        (["models", "pull"], "MODEL"),
        (["devices", "--chek"], "--chek"),
    ],
)
def test_wrong_usage(shoal, arguments, message):
    result = shoal(*arguments, status=2)
    assert message in result.stderr
    assert result.stdout == ""


@pytest.mark.parametrize("option", ["--device=tpu", "--device=gpu:", "--threads=0", "--threads=x"])
def test_wrong_device_options(shoal, infer, option):
    assert option.split("=")[0] in shoal(*infer, option, status=2).stderr


def test_a_missing_gpu_is_named(shoal, infer):
    assert "gpu:99" in shoal(*infer, "--device", "gpu:99", status=1).stderr


def test_a_machine_without_a_driver_uses_its_cpu(shoal, infer):
    env = dict.fromkeys(["VK_ICD_FILENAMES", "VK_DRIVER_FILES"], os.devnull)
    assert json.loads(shoal(*infer, "--json", env=env).stdout)["device"] == "cpu"
    assert "no GPU" in shoal(*infer, "--device", "gpu", status=1, env=env).stderr
    assert "no GPU" in shoal("devices", "--check", env=env).stderr


def test_devices_lists_what_auto_opens(shoal, infer):
    report = json.loads(shoal("devices", "--json").stdout)
    assert [device["id"] for device in report["devices"]][:2] == ["cpu", "gpu:0"]
    assert report["devices"][1]["name"] in shoal("devices").stdout
    assert json.loads(shoal(*infer, "--json").stdout)["device"] == report["default"]


def test_devices_check(shoal):
    checks = json.loads(shoal("devices", "--check", "--json").stdout)["devices"][1]["checks"]
    assert {"kernel": "matmul", "passed": True} in checks


def test_report_and_profile(shoal, infer, device, tmp_path):
    options = ["--device", device, "--threads", 3, "--json", "--profile", tmp_path / "trace.json"]
    report = json.loads(shoal(*infer, *options).stdout)
    assert report["device"].startswith(device)
    assert (report["threads"], report["cpu_fallbacks"]) == (3, 0)
    assert (report["compiles"] > 0) == (report["readbacks"] > 0) == (device == "gpu")
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    kernels = [event for event in events if event["ph"] == "X"]
    assert len(kernels) == report["launches"]
    assert ("tanh", report["device"]) in [(kernel["name"], kernel["cat"]) for kernel in kernels]


def test_threads_follow_the_affinity_mask(shoal, infer):
    core = min(os.sched_getaffinity(0))
    result = shoal(*infer, "--json", preexec_fn=lambda: os.sched_setaffinity(0, {core}))
    assert json.loads(result.stdout)["threads"] == 1


@pytest.mark.parametrize("arguments", [["models", "list"], ["models", "list", "--json"], ["-h"]])
def test_a_full_standard_output_is_a_failure(shoal, arguments):
    with open("/dev/full", "w") as full:
        shoal(*arguments, status=1, capture_output=False, stdout=full)


def open_files(process):
    listing = subprocess.run(
        ["ls", "-l", f"/proc/{process.pid}/fd"], capture_output=True, text=True
    )
    return listing.stdout


def test_an_interrupt_leaves_the_earlier_file(shoal, infer, tmp_path):
    folder = tmp_path / "out"
    folder.mkdir()
    trace = folder / "trace.json"
    trace.write_text("earlier")
    with subprocess.Popen([shoal.path, *infer, "--profile", trace, "--repeat", "1000000"]) as job:
        while str(folder) not in open_files(job) and job.poll() is None:
            time.sleep(0.001)
        job.terminate()
    assert job.returncode == -signal.SIGTERM
    assert list(folder.iterdir()) == [trace]
    assert trace.read_text() == "earlier"


def test_a_model_is_downloaded_once_on_use(shoal, infer, tmp_path):
    infer[1] = "acme/net"
    with MockHub() as hub:
        hub.repositories["acme/net"] = {"model.onnx": MODEL}
        env = {"HF_HUB_CACHE": str(tmp_path), "HF_ENDPOINT": hub.url, "no_proxy": "127.0.0.1"}
        shoal(*infer, env=env)
        hub.requests.clear()
        shoal(*infer, env=env)
        assert hub.requests == []


def test_bench_prints_a_table(shoal):
    header, table = shoal("bench", "--device", "cpu", "--seconds", 0).stdout.split("\n\n")
    assert re.match(r"- Shoal \d.*\n- CPU: \w+, \d+ threads", header)
    speeds = re.findall(r"^\| (.+) \| .+ \| ([\d.]+) \S+ \|$", table, re.MULTILINE)
    assert len(speeds) == len(table.splitlines()) - 2
    assert 0 < float(dict(speeds)["matmul, f32"]) < 1e5
