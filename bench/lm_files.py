"""GGUF files for the language models: SmolLM2 by llama.cpp's own tools, and seeded shapes."""

import functools
import sys
from pathlib import Path

import numpy as np
from harness import Array, CaseError, Settings, output_of
from model_files import from_hub

# The layers, the width and the MLP's width of Llama 3.2 1B and Llama 3.1 8B.
SHAPES = {"1b": (16, 2048, 8192), "8b": (32, 4096, 14336)}
HEADS, KV_HEADS, VOCABULARY = 32, 8, 128256
# Drawing billions of weights takes minutes, so they repeat. A prime keeps the rows different.
PERIOD = 500_009


def llama_program(settings: Settings, name: str) -> Path:
    if settings.llama is None:
        raise CaseError("this case needs --llama")
    return settings.llama / "build" / "bin" / name


def write_seeded(file: Path, shape: str, kind: str) -> None:
    """Every matrix has the one type, and the token table also scores."""
    import gguf

    layers, width, wide = SHAPES[shape]
    writer = gguf.GGUFWriter(file, "llama")
    writer.add_block_count(layers)
    writer.add_embedding_length(width)
    writer.add_feed_forward_length(wide)
    writer.add_head_count(HEADS)
    writer.add_head_count_kv(KV_HEADS)
    writer.add_vocab_size(VOCABULARY)
    writer.add_context_length(8192)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_tokenizer_model("no_vocab")
    stored = gguf.GGMLQuantizationType[kind]
    codes, size = gguf.GGML_QUANT_SIZES[stored]
    scales = {"Q8_0": [3e-4], "Q4_0": [4e-3], "Q4_K": [1e-4, 8e-4]}
    random = np.random.default_rng(0)

    @functools.cache
    def drawn(rows: int, columns: int) -> Array:
        if kind == "F16":
            values = (random.standard_normal(PERIOD) * 0.02).astype(np.float16)
            return np.resize(values, (rows, columns))
        blocks = random.integers(0, 256, (PERIOD, size), np.uint8)
        header = np.array(scales[kind], np.float16).view(np.uint8)
        blocks[:, : len(header)] = header
        # With scales of either sign the weights have no mean, which would grow from layer to layer.
        blocks[:, 1 : len(header) : 2] |= random.choice(np.array([0, 128], np.uint8), (PERIOD, 1))
        return np.resize(blocks, (rows, columns // codes * size))

    def add_matrix(name: str, rows: int, columns: int) -> None:
        writer.add_tensor(f"{name}.weight", drawn(rows, columns), raw_dtype=stored)

    add_matrix("token_embd", VOCABULARY, width)
    writer.add_tensor("output_norm.weight", np.ones(width, np.float32))
    keys = width // HEADS * KV_HEADS
    outputs = {"attn_q": width, "attn_k": keys, "attn_v": keys, "attn_output": width}
    for layer in range(layers):
        for name, rows in (outputs | {"ffn_gate": wide, "ffn_up": wide}).items():
            add_matrix(f"blk.{layer}.{name}", rows, width)
        add_matrix(f"blk.{layer}.ffn_down", width, wide)
        for name in ("attn_norm", "ffn_norm"):
            writer.add_tensor(f"blk.{layer}.{name}.weight", np.ones(width, np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def gguf_file(settings: Settings, model: str, kind: str) -> Path:
    file = settings.models / f"{model}-{kind}.gguf"
    if file.exists():
        return file
    draft = file.with_suffix(".part")
    if model in SHAPES:
        write_seeded(draft, model, kind)
        return draft.rename(file)
    quantizer = llama_program(settings, "llama-quantize")
    if kind in ("F16", "BF16"):
        converter = [sys.executable, quantizer.parents[2] / "convert_hf_to_gguf.py"]
        folder = from_hub(settings, model).parent
        output_of(*converter, folder, "--outtype", kind.lower(), "--outfile", draft)
    else:
        output_of(quantizer, gguf_file(settings, model, "F16"), draft, kind)
    return draft.rename(file)
