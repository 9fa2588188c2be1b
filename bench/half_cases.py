"""Whole models in f16 on data that is on the GPU, against PyTorch in f16 inside a CUDA graph."""

import sys
from pathlib import Path

import torch
from half_models import NETWORKS, module_of
from harness import Result, Settings, checked_error, output_of, start_shoal, stored_inputs
from kernel_cases import PEER_DEVICE, peer_versions, time_peer
from model_cases import F16_LIMIT


def exported(settings: Settings, name: str) -> Path:
    if not (file := settings.models / "seeded" / f"{name}.onnx").exists():
        output_of(sys.executable, Path(__file__).with_name("half_models.py"), file.parent, name)
    return file


def for_cudnn(x: torch.Tensor) -> torch.Tensor:
    half = x.half() if x.is_floating_point() else x
    return half.contiguous(memory_format=torch.channels_last) if x.dim() == 4 else half


@torch.inference_mode()
def against_pytorch(settings: Settings, name: str) -> Result:
    """Both sides are checked against PyTorch in f32."""
    network = NETWORKS[name]
    module = module_of(name).to(PEER_DEVICE)
    inputs = [torch.from_numpy(x).to(PEER_DEVICE) for x in network.inputs.values()]
    expected = module(*inputs)

    module = module.half().to(memory_format=torch.channels_last)
    inputs = list(map(for_cudnn, inputs))
    checked_error("PyTorch", module(*inputs).float(), expected, F16_LIMIT)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        module(*inputs)
    theirs = time_peer(settings, graph.replay)

    given = stored_inputs(settings, network.inputs)
    with start_shoal(settings, exported(settings, name), given, "f16") as shoal:
        actual = torch.from_numpy(shoal.outputs["y"]).to(PEER_DEVICE)
        error = checked_error("Shoal", actual, expected, F16_LIMIT)
        ours = shoal.warm_times(settings.calls, settings.rounds)
        shoal.finish()
    return Result(network.title, "PyTorch in f16", ours, theirs, error, {}, peer_versions())
