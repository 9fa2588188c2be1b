"""Runs ONNX Runtime in a process of its own, so that its peak memory can be measured.

ort_peer.py cpu|webgpu MODEL THREADS INPUTS.npz OUTPUTS.npz

It is a `Driver` of harness.py, and each line that it is sent names a file of inputs.
"""

import functools
import json
import os
import re
import sys
import time
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np


def resident_bytes(key: str) -> int:
    # Unlike getrusage, this does not start from the parent's peak.
    status = Path("/proc/self/status").read_text()
    return int(re.findall(rf"{key}:\s*(\d+) kB", status)[0]) * 1024


def open_session(provider: str, model: str, threads: int) -> tuple[Any, dict[str, str]]:
    import onnxruntime

    onnxruntime.set_default_logger_severity(3)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    versions = {"onnxruntime": onnxruntime.__version__}
    if provider == "cpu":
        return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"]), versions

    import onnxruntime_ep_webgpu as plugin

    # Without this, the provider is only offered where the system lists a GPU, which a container
    # may not. Either way it picks its own adapter.
    os.environ["ORT_WEBGPU_EP_ALLOW_SOFTWARE_ADAPTER"] = "1"
    name = plugin.get_ep_name()
    onnxruntime.register_execution_provider_library("webgpu", plugin.get_library_path())
    devices = [device for device in onnxruntime.get_ep_devices() if device.ep_name == name]
    if not devices:
        sys.exit("ONNX Runtime's WebGPU provider found no device")
    options.add_provider_for_devices(devices[:1], {})
    session = onnxruntime.InferenceSession(model, options)
    session.disable_fallback()
    if name not in session.get_providers():
        sys.exit("ONNX Runtime fell back to the CPU")
    return session, versions | {"onnxruntime-ep-webgpu": version("onnxruntime-ep-webgpu")}


def main(provider: str, model: str, threads: str, inputs: str, result: str) -> None:
    # Python and NumPy are not the peer's doing. Its library and the arrays count, as Shoal's do.
    baseline = resident_bytes("VmRSS")
    session, versions = open_session(provider, model, int(threads))
    arrays_in = functools.cache(lambda file: dict(np.load(file)))

    def timed_run(file: str) -> tuple[float, list[Any]]:
        arrays = arrays_in(file)
        start = time.perf_counter()
        outputs = session.run(None, arrays)
        return (time.perf_counter() - start) * 1e3, outputs

    first_ms, outputs = timed_run(inputs)
    names = [output.name for output in session.get_outputs()]
    np.savez(result, **dict(zip(names, outputs, strict=True)))
    del outputs
    print(first_ms, flush=True)
    for line in sys.stdin:
        print(timed_run(line.strip())[0], flush=True)
    peak = resident_bytes("VmHWM") - baseline
    print(json.dumps({"peak_memory_bytes": peak, "versions": versions}))


if __name__ == "__main__":
    main(*sys.argv[1:])
