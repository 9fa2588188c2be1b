"""Compares Shoal's GPT with PyTorch and transformers, and fails if it is off.

    python bench/gpt_accuracy.py TEXT [--device gpu] [--preset base]

Needs torch, transformers and safetensors, and the build of `scripts/test`.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import torch
import torch.nn.functional as F
from safetensors.torch import load_file, save_file
from transformers import AutoModelForCausalLM, PreTrainedTokenizerFast

PROGRAMS = Path(__file__).resolve().parent.parent / "build" / "bin"
SAMPLE = (
    "It's 3.14; they'RE sure we'll've  done   it.\n\n\tnaïve café, Straße ½ ٣٤ Ελληνικά русский "
    "עברית العربية हिन्दी ไทย 日本語、中文。한국어 🐟👩\u200d👩\u200d👧"
    "\u00a0\u3000x\u200b<|endoftext|> The end  "
)

Tensors = dict[str, torch.Tensor]


def shoal(*arguments: object) -> str:
    words = [str(word) for word in (PROGRAMS / "shoal", *arguments)]
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout


def probe(device: str, model: Path, given: Tensors, precision: str = "f32") -> Tensors:
    with tempfile.TemporaryDirectory() as scratch:
        files = [f"{scratch}/in", f"{scratch}/out"]
        save_file({name: tensor.contiguous() for name, tensor in given.items()}, files[0])
        words = [str(PROGRAMS / "shoal_gpt_probe"), device, str(model), *files, precision]
        subprocess.run(words, check=True)
        return {name: tensor.clone() for name, tensor in load_file(files[1]).items()}


def torch_logits(sizes: dict[str, Any], weights: Tensors, tokens: torch.Tensor) -> torch.Tensor:
    modern, epsilon, width = sizes["form"] == "modern", sizes["epsilon"], sizes["width"]
    half = width // sizes["heads"] // 2
    angles = torch.outer(torch.arange(tokens.shape[1]), 10_000 ** (-torch.arange(half) / half))

    def norm(name: str, x: torch.Tensor) -> torch.Tensor:
        function = F.rms_norm if modern else F.layer_norm
        return function(x, (width,), weights[f"{name}.weight"], eps=epsilon)

    def placed(x: torch.Tensor) -> torch.Tensor:
        a, b = F.rms_norm(x, (2 * half,), eps=epsilon).chunk(2, -1)
        cos, sin = angles.cos(), angles.sin()
        return torch.cat([a * cos - b * sin, a * sin + b * cos], -1)

    x = F.embedding(tokens, weights["wte.weight"])
    if not modern:
        x = x + weights["wpe.weight"][: tokens.shape[1]]
    for h in (f"h.{layer}" for layer in range(sizes["layers"])):
        projected = norm(f"{h}.ln_1", x) @ weights[f"{h}.attn.c_attn.weight"]
        q, k, v = projected.unflatten(-1, (3, sizes["heads"], -1)).permute(2, 0, 3, 1, 4)
        if modern:
            q, k = placed(q), placed(k)
        mixed = F.scaled_dot_product_attention(q, k, v, is_causal=True)
        x = x + mixed.transpose(1, 2).flatten(2) @ weights[f"{h}.attn.c_proj.weight"]
        hidden = norm(f"{h}.ln_2", x) @ weights[f"{h}.mlp.c_fc.weight"]
        hidden = F.relu(hidden).square() if modern else F.gelu(hidden)
        x = x + hidden @ weights[f"{h}.mlp.c_proj.weight"]
    return F.linear(norm("ln_f", x), weights["wte.weight"])


def within(label: str, error: float, bound: float) -> bool:
    print(f"{label:<64}{error:9.1e}  {'ok' if error <= bound else f'OVER {bound:g}'}")
    return error <= bound


def compare_step(options: argparse.Namespace, form: str, run: Path) -> list[bool]:
    """From weights that have been trained a little, so that no part is near its start."""
    recipe = ("--preset", options.preset, "--form", form, "--steps", 30, "--validation", 0.01)
    shoal("train", options.text, "-o", run, "--device", options.device, *recipe)
    index = json.loads((run / "checkpoint.json").read_text())
    sizes = index["architecture"]
    weights = {n: w.requires_grad_() for n, w in load_file(run / index["weights"]["name"]).items()}
    shape = (index["training"]["recipe"]["batch"], sizes["context"] + 1)
    tokens = torch.randint(sizes["vocabulary"], shape, generator=torch.Generator().manual_seed(0))
    inputs, targets = tokens[:, :-1], tokens[:, 1:]
    loss = F.cross_entropy(torch_logits(sizes, weights, inputs).flatten(0, 1), targets.flatten())
    loss.backward()

    got = probe(options.device, run, {"inputs": inputs.int(), "targets": targets.int()})
    worst = max(
        float((got[n] - w.grad).abs().max() / w.grad.abs().max()) for n, w in weights.items()
    )
    return [
        within(f"{form} form: loss", abs(got["loss"].item() - loss.item()), 1e-4),
        within(f"{form} form: gradients, over each one's largest element", worst, 1e-4),
    ]


def compare_logits(device: str, name: str, folder: Path, tokens: list[int]) -> list[bool]:
    peer, loading = AutoModelForCausalLM.from_pretrained(
        folder, dtype=torch.float32, output_loading_info=True
    )
    with torch.no_grad():
        expected = peer(torch.tensor([tokens])).logits[0]
    got = probe(device, folder, {"tokens": torch.tensor(tokens)})
    errors = {key: float((x - expected[-len(x) :]).abs().max()) for key, x in got.items()}
    return [
        within(f"{name}: weights that transformers missed", sum(map(len, loading.values())), 0),
        within(f"{name}: logits", errors["logits"], 1e-3),
        within(f"{name}: logits from the KV cache", errors["stepped"], 1e-3),
    ]


def compare_pretrained(device: str, name: str) -> list[bool]:
    folder = Path(shoal("models", "pull", name).strip())
    tokens = PreTrainedTokenizerFast.from_pretrained(folder)(SAMPLE).input_ids
    options = ("--prompt", SAMPLE, "--raw", "--tokens", 0, "--device", "cpu", "--json")
    ids = json.loads(shoal("generate", folder, *options))["prompt_ids"]
    return [
        within(f"{name}: {len(tokens)} token ids", float(ids != tokens), 0),
        *compare_logits(device, name, folder, tokens),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", help="any text to train on for a few steps")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--preset", default="small")
    options = parser.parse_args()
    passed = []
    with tempfile.TemporaryDirectory() as scratch:
        for form in ("gpt2", "modern"):
            passed += compare_step(options, form, Path(scratch, form))
    for name in ("gpt2", "distilgpt2"):
        passed += compare_pretrained(options.device, name)
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
