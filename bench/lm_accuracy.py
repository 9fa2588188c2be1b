"""Compares Shoal's Llama family with transformers and llama.cpp, and fails if it is off.

    python bench/lm_accuracy.py TEXT [PART...] [--llama FOLDER] [--device gpu]

Needs torch, transformers and gguf, and the build of `scripts/test`.
"""

import argparse
import json
import math
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from compare import CACHE
from gpt_accuracy import PROGRAMS, compare_logits, compare_pretrained, probe, shoal, within
from harness import Settings
from lm_files import gguf_file, llama_program
from model_files import HUB_FILES, from_hub
from tokenizers import Tokenizer
from transformers import AutoConfig, AutoModelForCausalLM, PreTrainedTokenizerFast

LLAMA3 = {"rope_type": "llama3", "factor": 8.0, "low_freq_factor": 1.0, "high_freq_factor": 4.0}
TRAINED = {"original_max_position_embeddings": 128, "rope_theta": 50000.0}
FAMILIES: dict[str, dict[str, Any]] = {
    "llama": {"rope_parameters": LLAMA3 | TRAINED, "attention_bias": True, "mlp_bias": True},
    "mistral": {"sliding_window": 40},
    "qwen2": {"rope_parameters": {"rope_type": "yarn", "factor": 4.0} | TRAINED},
    "qwen3": {"head_dim": 32, "tie_word_embeddings": True},
}
KINDS = ["F16", "BF16", "Q8_0", "Q4_0", "Q4_K_M", "Q5_K_M", "Q6_K"]
WINDOW, WINDOWS = 512, 8


def same_greedy_text(settings: Settings, name: str, folder: Path, count: int) -> bool:
    question = "Why do fish swim in shoals?"
    options = ("--temperature", 0, "--tokens", count, "--precision", "f32", "--json")
    ours = json.loads(
        shoal("generate", folder, "--prompt", question, "--device", settings.device, *options)
    )
    prompt = PreTrainedTokenizerFast.from_pretrained(folder).apply_chat_template(
        [{"role": "user", "content": question}], add_generation_prompt=True, return_tensors="pt"
    )
    peer: Any = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    theirs = peer.generate(**prompt, max_new_tokens=count, do_sample=False)[0].tolist()
    tokens = ours["prompt_ids"] + ours["ids"]
    differs = tokens != theirs[: len(theirs) - (ours["stopped_by"] != "tokens")]
    return within(f"{name}: a chat's prompt and {len(ours['ids'])} greedy tokens", differs, 0)


def smollm2(settings: Settings) -> Iterator[bool]:
    yield from compare_pretrained(settings.device, HUB_FILES["smollm2"][0])
    yield same_greedy_text(settings, "SmolLM2", from_hub(settings, "smollm2").parent, 100)


def families(settings: Settings) -> Iterator[bool]:
    """transformers makes each, in bf16 and in shards, with SmolLM2's tokeniser."""
    tokenizer = PreTrainedTokenizerFast.from_pretrained(from_hub(settings, "smollm2").parent)
    sizes = {"hidden_size": 96, "intermediate_size": 160, "num_hidden_layers": 3}
    sizes |= {"num_attention_heads": 6, "num_key_value_heads": 2, "vocab_size": len(tokenizer)}
    torch.manual_seed(0)
    for family, own in FAMILIES.items():
        config = AutoConfig.for_model(family, max_position_embeddings=512, **sizes, **own)
        model = AutoModelForCausalLM.from_config(config)
        for name, weight in model.named_parameters():
            torch.nn.init.normal_(weight, float("norm" in name), 0.15)
        folder = settings.scratch / family
        model.bfloat16().save_pretrained(folder, max_shard_size="300KB")
        tokenizer.save_pretrained(folder)
        yield from compare_logits(settings.device, family, folder, list(range(100, 400)))
        yield same_greedy_text(settings, family, folder, 30)


def merged(settings: Settings) -> Iterator[bool]:
    tiny = ["--layers", 2, "--width", 32, "--tokenizer", "bpe", "--vocabulary", 300]
    lora = ["--from", from_hub(settings, "smollm2").parent, "--lora", 8, "--block", 128]
    runs = {"gpt2": tiny, "modern": [*tiny, "--form", "modern"], "SmolLM2 with LoRA": lora}
    for name, recipe in runs.items():
        run, folder = settings.scratch / name, settings.scratch / f"{name}, merged"
        options = [settings.text, "-o", run, "--device", settings.device, "--json"]
        frozen = ["--steps", 1, "--learning-rate", 0, "--validation", 0.005, "--batch", 2]
        before = json.loads(shoal("train", *options, *recipe, *frozen))["val_loss"]
        more = ["--resume", "--steps", 30, "--learning-rate", 1e-3]
        after = json.loads(shoal("train", *options, *more))["val_loss"]
        yield within(f"{name}: held-out loss, from {before:.3f}", after, before - 0.01)
        shoal("merge", run, "-o", folder)
        tokens = PreTrainedTokenizerFast.from_pretrained(folder)("To be, or not to be").input_ids
        yield from compare_logits(settings.device, f"{name}, merged", folder, tokens)
        given = {"tokens": torch.tensor(tokens)}
        ours = [probe(settings.device, model, given)["logits"] for model in (run, folder)]
        yield within(
            f"{name}: the run against its merger", float((ours[0] - ours[1]).abs().max()), 1e-3
        )


def perplexity(settings: Settings) -> Iterator[bool]:
    assert settings.text
    tokenizer = Tokenizer.from_file(str(from_hub(settings, "smollm2").with_name("tokenizer.json")))
    tokens = tokenizer.encode(settings.text.read_text()).ids[: WINDOW * WINDOWS]
    for kind in KINDS:
        file = gguf_file(settings, "smollm2", kind)
        words = [llama_program(settings, "llama-perplexity"), "-m", file, "-f", settings.text]
        words += ["-c", WINDOW, "--chunks", WINDOWS, "-t", settings.threads]
        log = subprocess.run(list(map(str, words)), capture_output=True, text=True, check=True)
        theirs = float(re.findall(r"PPL = ([\d.]+)", log.stdout + log.stderr)[-1])
        texts = {"texts": torch.tensor(tokens).reshape(WINDOWS, WINDOW)}
        ours = math.exp(probe(settings.device, file, texts, "auto")["losses"].mean())
        yield within(
            f"{kind}: perplexity {ours:.3f} against {theirs:.3f}", abs(ours / theirs - 1), 0.01
        )


def main() -> None:
    parts = {part.__name__: part for part in (smollm2, families, merged, perplexity)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path, help="a text of about a megabyte")
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)}; by default, all")
    parser.add_argument("--llama", type=Path, help="llama.cpp's source, with build/bin")
    parser.add_argument("--device", default="cpu")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folders = (PROGRAMS.parent, Path(scratch), CACHE)
        counts = (torch.get_num_threads(), 1, 1, 1)
        settings = Settings(*folders, given.device, *counts, given.text, None, given.llama)
        passed = [result for name in given.parts or parts for result in parts[name](settings)]
    sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
