"""Whole models in f16 on data that is on the GPU, against PyTorch in f16 inside a CUDA graph."""

import statistics
from functools import partial
from itertools import chain

import torch
from half_models import NETWORKS, module_of
from harness import Result, Settings, checked_error, start_shoal, stored_inputs
from kernel_cases import PEER_DEVICE, peer_versions, time_in_graph
from model_cases import F16_LIMIT
from model_files import exported


def in_half(x: torch.Tensor, layout: torch.memory_format) -> torch.Tensor:
    half = x.half() if x.is_floating_point() else x
    return half.contiguous(memory_format=layout) if x.dim() == 4 else half


@torch.no_grad()
def against_pytorch(settings: Settings, name: str) -> Result:
    """Both sides are checked against PyTorch in f32. The peer gets the faster order of channels."""
    network = NETWORKS[name]
    module = module_of(name).to(PEER_DEVICE)
    inputs = [torch.from_numpy(x).to(PEER_DEVICE) for x in network.inputs.values()]
    expected = module(*inputs)

    # As from_pretrained loads it: a rotary embedding's rates stay f32.
    for name_in_module, tensor in chain(module.named_parameters(), module.named_buffers()):
        if "inv_freq" not in name_in_module:
            tensor.data = in_half(tensor.data, torch.contiguous_format)
    timings = []
    for layout in (torch.contiguous_format, torch.channels_last):
        call = partial(module.to(memory_format=layout), *(in_half(x, layout) for x in inputs))
        checked_error("PyTorch", call().float(), expected, F16_LIMIT)
        timings.append(time_in_graph(settings, call))
    theirs = min(timings, key=statistics.median)

    given = stored_inputs(settings, network.inputs)
    with start_shoal(
        settings, exported(settings, name, "half_models.py", "seeded"), given, "f16"
    ) as shoal:
        actual = torch.from_numpy(shoal.outputs["y"]).to(PEER_DEVICE)
        error = checked_error("Shoal", actual, expected, F16_LIMIT)
        ours = shoal.warm_times(settings.calls, settings.rounds)
        shoal.finish()
    return Result(network.title, "PyTorch in f16", ours, theirs, error, {}, peer_versions())
