"""Exports the hub's models to FOLDER/NAME.onnx. Needs torch, transformers, timm and onnxscript."""

import argparse
from pathlib import Path
from typing import Any

import torch
import transformers
from hub_models import RECIPES, Recipe


class Positional(torch.nn.Module):
    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        self.recipe = recipe
        whole = getattr(transformers, recipe.architecture).from_pretrained(recipe.repository)
        whole.config.use_cache = False
        self.network = getattr(whole, recipe.part) if recipe.part else whole

    def forward(self, *inputs: Any) -> tuple[Any, ...]:
        results = self.network(**dict(zip(self.recipe.inputs, inputs, strict=True)))
        return tuple(results[name] for name in self.recipe.outputs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", help=f"of {', '.join(RECIPES)}; by default, all")
    parser.add_argument("--legacy", action="store_true", help="use the TorchScript exporter")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for name in arguments.names or RECIPES:
        recipe = RECIPES[name]
        torch.onnx.export(
            Positional(recipe).eval(),
            tuple(map(torch.from_numpy, recipe.inputs.values())),
            arguments.folder / f"{name}.onnx",
            input_names=list(recipe.inputs),
            output_names=list(recipe.outputs),
            dynamo=not arguments.legacy,
            external_data=False,
            opset_version=17 if arguments.legacy else None,
        )


if __name__ == "__main__":
    main()
