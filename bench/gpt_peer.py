"""PyTorch's side of the GPT cases, eager, in a process of its own.

gpt_peer.py train DEVICE THREADS TEXT PRESET STEPS f32|bf16
gpt_peer.py generate DEVICE THREADS FOLDER TOKENS PROMPT_ID...
"""

import json
import statistics
import sys
import time
from pathlib import Path
from typing import Any

import torch
from torch import nn
from torch.nn import functional

# Layers, heads, width, block and batch.
PRESETS = {
    "small": (4, 4, 128, 64, 12),
    "base": (6, 6, 384, 256, 64),
    "large": (12, 12, 768, 1024, 8),
}

torch.backends.cuda.matmul.allow_tf32 = False


class Block(nn.Module):
    def __init__(self, heads: int, width: int) -> None:
        super().__init__()
        self.heads = heads
        self.norms = nn.ModuleList(nn.LayerNorm(width, bias=False) for _ in range(2))
        self.qkv = nn.Linear(width, 3 * width, bias=False)
        self.mix_out = nn.Linear(width, width, bias=False)
        self.wide = nn.Linear(width, 4 * width, bias=False)
        self.wide_out = nn.Linear(4 * width, width, bias=False)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        parts = self.qkv(self.norms[0](x)).chunk(3, -1)
        heads = [part.unflatten(-1, (self.heads, -1)).transpose(1, 2) for part in parts]
        mixed = functional.scaled_dot_product_attention(*heads, is_causal=True)
        x = x + self.mix_out(mixed.transpose(1, 2).flatten(2))
        return x + self.wide_out(functional.gelu(self.wide(self.norms[1](x))))


class Gpt(nn.Module):
    def __init__(self, vocabulary: int, layers: int, heads: int, width: int, block: int) -> None:
        super().__init__()
        self.tokens = nn.Embedding(vocabulary, width)
        self.places = nn.Parameter(torch.empty(block, width))
        self.blocks = nn.Sequential(*(Block(heads, width) for _ in range(layers)))
        self.norm = nn.LayerNorm(width, bias=False)
        for name, weight in self.named_parameters():
            if weight.dim() == 2:
                nn.init.normal_(weight, std=0.02 / (2 * layers if "_out" in name else 1) ** 0.5)

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        return self.norm(self.blocks(self.tokens(ids) + self.places)) @ self.tokens.weight.T


def train(
    device: str, threads: str, file: str, preset: str, count: str, precision: str
) -> dict[str, Any]:
    torch.set_num_threads(int(threads))
    torch.manual_seed(0)
    layers, heads, width, block, batch = PRESETS[preset]
    alphabet, ids = torch.tensor(list(map(ord, Path(file).read_text()))).unique(return_inverse=True)
    model = Gpt(len(alphabet), layers, heads, width, block).to(device)
    groups = [
        {"params": [w for w in model.parameters() if w.dim() == rank], "weight_decay": decay}
        for rank, decay in ((2, 0.1), (1, 0.0))
    ]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)
    steps = int(count)
    warm_up = min(100, steps // 10)
    windows = ids.unfold(0, block + 1, 1)
    times, losses = [], []
    for step in range(steps):
        start = time.perf_counter()
        fallen = torch.tensor((step - warm_up) / (steps - warm_up) * torch.pi).cos().item()
        share = (step + 1) / (warm_up + 1) if step < warm_up else 0.55 + 0.45 * fallen
        for group in optimizer.param_groups:
            group["lr"] = 1e-3 * share
        rows = windows[torch.randint(len(windows), (batch,))].to(device)
        with torch.autocast(device, torch.bfloat16, enabled=precision == "bf16"):
            logits = model(rows[:, :-1])
            loss = functional.cross_entropy(logits.flatten(0, 1), rows[:, 1:].flatten())
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimizer.step()
        optimizer.zero_grad()
        losses.append(loss.item())
        times.append((time.perf_counter() - start) * 1e3)
    return {"step_ms": times[1:], "loss": statistics.mean(losses[-10:])}


def generate(device: str, threads: str, folder: str, count: str, *prompt: str) -> dict[str, Any]:
    from transformers import GPT2LMHeadModel

    torch.set_num_threads(int(threads))
    model = GPT2LMHeadModel.from_pretrained(folder).to(device)
    given = torch.tensor([list(map(int, prompt))], device=device)
    ids, times, cache = [], [], None
    with torch.inference_mode():
        for _ in range(int(count)):
            start = time.perf_counter()
            result = model(given, past_key_values=cache)
            given, cache = result.logits[:, -1:].argmax(-1), result.past_key_values
            ids.append(given.item())
            times.append((time.perf_counter() - start) * 1e3)
    return {"ids": ids, "token_ms": times[2:]}


if __name__ == "__main__":
    action, *words = sys.argv[1:]
    report = train(*words) if action == "train" else generate(*words)
    print(json.dumps(report | {"versions": {"torch": str(torch.__version__)}}))
