"""Networks that are timed in f16, built from their configurations with seeded weights.

half_models.py FOLDER NAME   exports one in f32 to FOLDER/NAME.onnx
"""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from hub_models import noise, tokens


@dataclass(frozen=True)
class Network:
    title: str
    model_type: str
    config: dict[str, Any]
    inputs: dict[str, Any]
    part: str = ""


LLAMA_1B_LAYERS = {"hidden_size": 2048, "intermediate_size": 8192, "num_key_value_heads": 8}
NETWORKS = {
    "vit": Network("ViT-base, batch 16", "vit", {}, {"pixel_values": noise(16, 3, 224, 224)}),
    "resnet": Network(
        "ResNet-50, batch 32", "resnet", {}, {"pixel_values": noise(32, 3, 224, 224)}
    ),
    "whisper": Network(
        "Whisper-tiny's encoder", "whisper", {}, {"input_features": noise(1, 80, 3000)}, "encoder"
    ),
    "bert": Network(
        "BERT-base, 16 × 512 tokens",
        "bert",
        {},
        {"input_ids": tokens(16, 512), "attention_mask": np.ones((16, 512), np.int64)},
    ),
    "llama": Network(
        "Six of Llama 3.2 1B's layers, 1,024 tokens",
        "llama",
        LLAMA_1B_LAYERS | {"num_hidden_layers": 6, "use_cache": False},
        {"input_ids": tokens(1, 1024)},
    ),
}


def module_of(name: str) -> Any:
    """It takes the inputs in order, and gives the last hidden state."""
    import torch
    import transformers

    network = NETWORKS[name]
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(network.model_type, **network.config)
    whole = transformers.AutoModel.from_config(config)

    class Positional(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.network = getattr(whole, network.part) if network.part else whole

        def forward(self, *inputs: Any) -> Any:
            return self.network(**dict(zip(network.inputs, inputs, strict=True))).last_hidden_state

    return Positional().eval()


def export(folder: str, name: str) -> None:
    import torch

    inputs = NETWORKS[name].inputs
    Path(folder).mkdir(parents=True, exist_ok=True)
    torch.onnx.export(
        module_of(name),
        tuple(map(torch.from_numpy, inputs.values())),
        Path(folder) / f"{name}.onnx",
        input_names=list(inputs),
        output_names=["y"],
        external_data=False,
        verbose=False,
    )


if __name__ == "__main__":
    export(*sys.argv[1:])
