"""The Llama family in double-precision NumPy, and its files as other libraries write them."""

import json

import gguf
import ml_dtypes
import numpy as np
from gpt_reference import letters_tokenizer
from safetensors.numpy import save_file
from scipy.special import expit, softmax

Type = gguf.GGMLQuantizationType
LLAMA3_ROPE = {
    "rope_type": "llama3",
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 64,
}
YARN_ROPE = {"rope_type": "yarn", "factor": 4.0, "original_max_position_embeddings": 100}


def config(model_type="llama", **changes):
    return {
        "model_type": model_type,
        "num_hidden_layers": 2,
        "hidden_size": 48,
        "intermediate_size": 96,
        "num_attention_heads": 6,
        "num_key_value_heads": 2,
        "head_dim": 8,
        "max_position_embeddings": 400,
        "vocab_size": 26,
        "rms_norm_eps": 1e-5,
        "rope_theta": 5000.0,
        "tie_word_embeddings": False,
    } | changes


FAMILIES = {
    "llama3": config(rope_scaling=LLAMA3_ROPE, tie_word_embeddings=True),
    "biases": config(
        attention_bias=True, mlp_bias=True, rope_scaling={"rope_type": "linear", "factor": 2.0}
    ),
    "mistral": config("mistral", sliding_window=140, num_key_value_heads=1),
    "qwen2": config("qwen2", rope_scaling=YARN_ROPE),
    "qwen3": config("qwen3", head_dim=20, num_key_value_heads=3),
}


def random_weights(sizes, seed=0):
    """Large enough that every part of the network matters."""
    width, wide, size = sizes["hidden_size"], sizes["intermediate_size"], sizes["head_dim"]
    queries, keys = size * sizes["num_attention_heads"], size * sizes["num_key_value_heads"]
    layer = {
        "input_layernorm": (width,),
        "post_attention_layernorm": (width,),
        "self_attn.q_proj": (queries, width),
        "self_attn.k_proj": (keys, width),
        "self_attn.v_proj": (keys, width),
        "self_attn.o_proj": (width, queries),
        "mlp.gate_proj": (wide, width),
        "mlp.up_proj": (wide, width),
        "mlp.down_proj": (width, wide),
    }
    if sizes["model_type"] == "qwen3":
        layer |= {"self_attn.q_norm": (size,), "self_attn.k_norm": (size,)}
    biased = "qkv" if sizes["model_type"] == "qwen2" else "qkvo" * sizes.get("attention_bias", 0)
    table = (sizes["vocab_size"], width)
    shapes = {"model.embed_tokens.weight": table, "model.norm.weight": (width,)}
    if not sizes["tie_word_embeddings"]:
        shapes["lm_head.weight"] = table
    for index in range(sizes["num_hidden_layers"]):
        for name, shape in layer.items():
            shapes[f"model.layers.{index}.{name}.weight"] = shape
            if name in [f"self_attn.{x}_proj" for x in biased] or (
                name.startswith("mlp") and sizes.get("mlp_bias")
            ):
                shapes[f"model.layers.{index}.{name}.bias"] = shape[:1]
    rng = np.random.default_rng(seed)
    return {
        name: rng.normal("norm" in name, 1.5 / np.sqrt(shape[-1]), shape).astype(np.float32)
        for name, shape in shapes.items()
    }


def rope_of(sizes):
    """Each pair's angle for a position, and the length of the turn."""
    size, base = sizes["head_dim"], sizes["rope_theta"]
    rates = base ** (-np.arange(0, size, 2) / size)
    scaling = sizes.get("rope_scaling") or {"rope_type": "linear", "factor": 1}
    slow = rates / scaling["factor"]
    if scaling["rope_type"] == "linear":
        return slow, 1
    trained = scaling["original_max_position_embeddings"]
    if scaling["rope_type"] == "llama3":
        ends = [scaling["low_freq_factor"], scaling["high_freq_factor"]]
        kept = np.interp(trained * rates / (2 * np.pi), ends, [0, 1])
        return kept * rates + (1 - kept) * slow, 1
    first, last = size * np.log(trained / (2 * np.pi * np.array([32, 1]))) / (2 * np.log(base))
    kept = np.interp(np.arange(size // 2), [max(np.floor(first), 0), np.ceil(last)], [1, 0])
    return kept * rates + (1 - kept) * slow, 1 + 0.1 * np.log(scaling["factor"])


def logits(sizes, weights, tokens):
    """[position, token]"""
    weights = {name: weight.astype(np.float64) for name, weight in weights.items()}
    size, length = sizes["head_dim"], len(tokens)
    rates, amplitude = rope_of(sizes)
    turns = amplitude * np.exp(1j * np.outer(np.arange(length), rates))
    back = np.subtract.outer(np.arange(length), np.arange(length))
    visible = (back >= 0) & (back < (sizes.get("sliding_window") or length))

    def norm(name, x):
        scaled = x / np.sqrt((x * x).mean(-1, keepdims=True) + sizes["rms_norm_eps"])
        return scaled * weights[f"{name}.weight"]

    def linear(name, x):
        return x @ weights[f"{name}.weight"].T + weights.get(f"{name}.bias", 0)

    def heads(name, x):
        x = linear(f"{name}_proj", x).reshape(length, -1, size).swapaxes(0, 1)
        if f"{name}_norm.weight" in weights:
            x = norm(f"{name}_norm", x)
        if not name.endswith("v"):
            pairs = (x[..., : size // 2] + 1j * x[..., size // 2 :]) * turns
            x = np.concatenate([pairs.real, pairs.imag], -1)
        return np.repeat(x, sizes["num_attention_heads"] // len(x), 0)

    x = weights["model.embed_tokens.weight"][np.asarray(tokens)]
    for index in range(sizes["num_hidden_layers"]):
        layer = f"model.layers.{index}"
        normed = norm(f"{layer}.input_layernorm", x)
        q, k, v = (heads(f"{layer}.self_attn.{name}", normed) for name in "qkv")
        mixed = softmax(np.where(visible, q @ k.swapaxes(1, 2) / np.sqrt(size), -np.inf), -1) @ v
        x = x + linear(f"{layer}.self_attn.o_proj", mixed.swapaxes(0, 1).reshape(length, -1))
        normed = norm(f"{layer}.post_attention_layernorm", x)
        gate, up = (linear(f"{layer}.mlp.{name}_proj", normed) for name in ("gate", "up"))
        x = x + linear(f"{layer}.mlp.down_proj", gate * expit(gate) * up)
    head = weights.get("lm_head.weight", weights["model.embed_tokens.weight"])
    return norm("model.norm", x) @ head.T


def relative_error(got, expected):
    """Of the probe's logits, with and without the cache."""
    both = np.concatenate([got["logits"], got["stepped"]])
    exact = np.concatenate([expected, expected[(len(expected) - 1) // 2 :]])
    return np.linalg.norm(both - exact) / np.linalg.norm(exact)


def rounded(weights, dtype=ml_dtypes.bfloat16):
    return {name: weight.astype(dtype) for name, weight in weights.items()}


def write_folder(folder, sizes, weights, shards=1):
    folder.mkdir()
    (folder / "config.json").write_text(json.dumps(sizes))
    (folder / "tokenizer.json").write_bytes(letters_tokenizer(min(sizes["vocab_size"], 26)))
    if shards == 1:
        save_file(weights, folder / "model.safetensors")
        return folder
    files = {
        name: f"model-{1 + at % shards:05}-of-{shards:05}.safetensors"
        for at, name in enumerate(weights)
    }
    for file in set(files.values()):
        save_file({name: weights[name] for name in files if files[name] == file}, folder / file)
    (folder / "model.safetensors.index.json").write_text(json.dumps({"weight_map": files}))
    return folder


def encoded(weight, kind, rng):
    """The gguf package cannot make super-blocks, so those are random, with scales of like size."""
    if not kind.name.endswith("_K"):
        return gguf.quantize(weight, kind)
    codes, size = gguf.GGML_QUANT_SIZES[kind]
    blocks = rng.integers(0, 256, (len(weight), weight.shape[1] // codes, size), np.uint8)
    scales = {Type.Q4_K: [4e-4, 3e-3], Type.Q5_K: [2e-4, 3e-3]}.get(kind, [6e-5])
    figures = (rng.uniform(0.5, 1, (*blocks.shape[:2], 1)) * scales).astype(np.float16)
    blocks[..., slice(4) if len(scales) == 2 else slice(-2, None)] = figures.view(np.uint8)
    return blocks.reshape(len(weight), -1)


def write_gguf(path, sizes, weights, type_of=lambda name: Type.F32, extra=None, **options):
    """As llama.cpp's converter does. It returns the weights as the gguf package decodes them."""
    family = sizes["model_type"]
    writer = gguf.GGUFWriter(path, family, **options)
    writer.add_block_count(sizes["num_hidden_layers"])
    writer.add_context_length(sizes["max_position_embeddings"])
    writer.add_embedding_length(sizes["hidden_size"])
    writer.add_feed_forward_length(sizes["intermediate_size"])
    writer.add_head_count(sizes["num_attention_heads"])
    writer.add_head_count_kv(sizes["num_key_value_heads"])
    writer.add_key_length(sizes["head_dim"])
    writer.add_layer_norm_rms_eps(sizes["rms_norm_eps"])
    writer.add_rope_freq_base(sizes["rope_theta"])
    writer.add_tokenizer_model("no_vocab")
    if extra:
        extra(writer)
    scaling = sizes.get("rope_scaling") or {}
    if scaling.get("rope_type") == "llama3":
        factors = rope_of(sizes | {"rope_scaling": None})[0] / rope_of(sizes)[0]
        writer.add_tensor("rope_freqs.weight", factors.astype(np.float32))
    elif scaling:
        writer.add_rope_scaling_type(gguf.RopeScalingType(scaling["rope_type"]))
        writer.add_rope_scaling_factor(scaling["factor"])
        writer.add_rope_scaling_orig_ctx_len(scaling.get("original_max_position_embeddings", 1))

    architecture = gguf.MODEL_ARCH["QWEN3" if family == "qwen3" else "LLAMA"]
    names = gguf.get_tensor_name_map(architecture, sizes["num_hidden_layers"])
    rng = np.random.default_rng(0)
    decoded = {}
    for name, weight in weights.items():
        kind = type_of(name) if weight.ndim == 2 else Type.F32
        stored = encoded(weight, kind, rng)
        decoded[name] = gguf.dequantize(stored, kind)
        if family == "llama" and ("q_proj" in name or "k_proj" in name):
            order = np.arange(len(weight)).reshape(-1, 2, sizes["head_dim"] // 2).swapaxes(1, 2)
            stored = stored[order.ravel()]
        writer.add_tensor(names.get_name(name, (".weight", ".bias")), stored, raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return decoded
