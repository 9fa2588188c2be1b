"""Popular models of the hub, and an input for each."""

from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Recipe:
    title: str
    repository: str
    architecture: str
    inputs: dict[str, Any]
    outputs: tuple[str, ...]
    part: str = ""


def noise(*shape: int) -> Any:
    return np.random.default_rng(0).standard_normal(shape, np.float32)


def tokens(*shape: int) -> Any:
    return np.random.default_rng(0).integers(1000, 30_000, shape)


PICTURE = {"pixel_values": noise(1, 3, 224, 224)}
RECIPES = {
    "resnet": Recipe(
        "ResNet-50", "microsoft/resnet-50", "AutoModelForImageClassification", PICTURE, ("logits",)
    ),
    "vit": Recipe(
        "ViT-base",
        "google/vit-base-patch16-224",
        "AutoModelForImageClassification",
        PICTURE,
        ("logits",),
    ),
    "detr": Recipe(
        "DETR, 800 × 1066",
        "facebook/detr-resnet-50",
        "AutoModelForObjectDetection",
        {"pixel_values": noise(1, 3, 800, 1066), "pixel_mask": np.ones((1, 800, 1066), np.int64)},
        ("logits", "pred_boxes"),
    ),
    "distilbert": Recipe(
        "DistilBERT, 128 tokens",
        "distilbert/distilbert-base-uncased",
        "AutoModel",
        {"input_ids": tokens(1, 128), "attention_mask": (np.arange(128) < 120)[None] * 1},
        ("last_hidden_state",),
    ),
    "whisper_encoder": Recipe(
        "Whisper-tiny's encoder",
        "openai/whisper-tiny",
        "AutoModel",
        {"input_features": noise(1, 80, 3000)},
        ("last_hidden_state",),
        "encoder",
    ),
    "whisper_decoder": Recipe(
        "Whisper-tiny's decoder, 32 tokens",
        "openai/whisper-tiny",
        "AutoModel",
        {"input_ids": tokens(1, 32), "encoder_hidden_states": noise(1, 1500, 384)},
        ("last_hidden_state",),
        "decoder",
    ),
}
