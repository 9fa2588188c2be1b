"""A GPT in double-precision NumPy, and model folders that are written without Shoal."""

import json
import random
import subprocess
import zlib

import numpy as np
from safetensors.numpy import load_file, save, save_file
from scipy.special import erf, log_softmax, softmax

END = "<|endoftext|>"
TINY = ("--layers", 1, "--heads", 2, "--width", 16, "--block", 16, "--batch", 4, "--device", "cpu")


def logits(sizes, weights, tokens):
    """[sequence, position, token]. `sizes` is a checkpoint's "architecture"."""
    modern, heads, epsilon = sizes["form"] == "modern", sizes["heads"], sizes["epsilon"]
    tokens = np.asarray(tokens)
    length = tokens.shape[1]

    def scaled(x):
        return x / np.sqrt((x * x).mean(-1, keepdims=True) + epsilon)

    def norm(name, x):
        centred = x if modern else x - x.mean(-1, keepdims=True)
        return scaled(centred) * weights[f"{name}.weight"] + weights.get(f"{name}.bias", 0)

    def linear(name, x):
        return x @ weights[f"{name}.weight"] + weights.get(f"{name}.bias", 0)

    def rotated(x):
        half = x.shape[-1] // 2
        turn = np.exp(1j * np.outer(np.arange(length), 10000.0 ** (-np.arange(half) / half)))
        pairs = (x[..., :half] + 1j * x[..., half:]) * turn
        return np.concatenate([pairs.real, pairs.imag], -1)

    def activation(x):
        if modern:
            return np.maximum(x, 0) ** 2
        if sizes["gelu_tanh"]:
            return x / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3)))
        return x / 2 * (1 + erf(x / np.sqrt(2)))

    x = weights["wte.weight"][tokens].astype(np.float64)
    if not modern:
        x = x + weights["wpe.weight"][:length]
    for layer in range(sizes["layers"]):
        h = f"h.{layer}"
        projected = linear(f"{h}.attn.c_attn", norm(f"{h}.ln_1", x))
        q, k, v = projected.reshape(*tokens.shape, 3, heads, -1).transpose(2, 0, 3, 1, 4)
        if modern:
            q, k = rotated(scaled(q)), rotated(scaled(k))
        scores = q @ k.swapaxes(-1, -2) / np.sqrt(q.shape[-1])
        mixed = softmax(np.where(np.tri(length, dtype=bool), scores, -np.inf), -1) @ v
        x = x + linear(f"{h}.attn.c_proj", mixed.swapaxes(1, 2).reshape(x.shape))
        hidden = activation(linear(f"{h}.mlp.c_fc", norm(f"{h}.ln_2", x)))
        x = x + linear(f"{h}.mlp.c_proj", hidden)
    return norm("ln_f", x) @ weights["wte.weight"].T


def losses(sizes, weights, inputs, targets):
    scores = log_softmax(logits(sizes, weights, inputs), -1)
    return -np.take_along_axis(scores, np.asarray(targets)[..., None], -1)[..., 0]


def gradients(loss_of, weights):
    """Every element's, by central differences."""
    weights = {name: weight.astype(np.float64) for name, weight in weights.items()}
    result = {name: np.zeros_like(weight) for name, weight in weights.items()}
    step = 1e-6
    for name, weight in weights.items():
        for place, value in np.ndenumerate(weight):
            for sign in (1, -1):
                weight[place] = value + sign * step
                result[name][place] += sign * loss_of(weights) / (2 * step)
            weight[place] = value
    return result


def architecture(form="gpt2", **changes):
    sizes = {"form": form, "layers": 2, "heads": 2, "width": 8, "context": 12, "vocabulary": 11}
    return sizes | {"biases": False, "gelu_tanh": False, "epsilon": 1e-5} | changes


def random_weights(sizes, seed=0):
    """Large enough that every part of the network matters."""
    width = sizes["width"]
    shapes = {"ln_f": (width,)}
    for layer in range(sizes["layers"]):
        shapes |= {
            f"h.{layer}.ln_1": (width,),
            f"h.{layer}.attn.c_attn": (width, 3 * width),
            f"h.{layer}.attn.c_proj": (width, width),
            f"h.{layer}.ln_2": (width,),
            f"h.{layer}.mlp.c_fc": (width, 4 * width),
            f"h.{layer}.mlp.c_proj": (4 * width, width),
        }
    named = {f"{name}.weight": shape for name, shape in shapes.items()}
    if sizes["biases"]:
        named |= {f"{name}.bias": shape[-1:] for name, shape in shapes.items()}
    named["wte.weight"] = (sizes["vocabulary"], width)
    if sizes["form"] == "gpt2":
        named["wpe.weight"] = (sizes["context"], width)
    rng = np.random.default_rng(seed)
    return {
        name: rng.normal("ln_" in name and "weight" in name, 0.3, shape).astype(np.float32)
        for name, shape in named.items()
    }


def letters_tokenizer(count):
    """The bytes of a tokenizer.json in which "a" is 0, "b" is 1 and so on."""
    vocabulary = {chr(ord("a") + i): i for i in range(count)}
    model = {"type": "BPE", "vocab": vocabulary, "merges": []}
    return json.dumps({"added_tokens": [], "model": model}).encode()


def store(folder, name, contents):
    """Writes a file, and returns its entry for checkpoint.json."""
    (folder / name).write_bytes(contents)
    return {"name": name, "bytes": len(contents), "crc32": zlib.crc32(contents)}


def write_model(folder, sizes, weights, tokenizer=None, **more):
    """Format version 1, as docs/training.md has it. Models in this form must stay readable."""
    folder.mkdir(exist_ok=True)
    tokenizer = tokenizer or letters_tokenizer(sizes["vocabulary"])
    index = {
        "format": "shoal-gpt",
        "version": 1,
        "architecture": sizes,
        "chat": False,
        "tokenizer": store(folder, "tokenizer.json", tokenizer),
        "weights": store(folder, "model.safetensors", save(weights)),
        "base": None,
        "training": None,
    }
    (folder / "checkpoint.json").write_text(json.dumps(index | more))
    return folder


def read_index(folder):
    return json.loads((folder / "checkpoint.json").read_text())


def read_model(folder):
    """The sizes, and the weights that generation uses."""
    index = read_index(folder)
    return index["architecture"], load_file(folder / index["weights"]["name"])


def probe(shoal, folder, scratch, device="cpu", precision="auto", **arrays):
    """See bench/gpt_probe.cpp."""
    save_file({name: np.ascontiguousarray(x) for name, x in arrays.items()}, scratch / "in")
    program = shoal.path.with_name("shoal_gpt_probe")
    subprocess.run(
        [program, device, folder, scratch / "in", scratch / "out", precision], check=True
    )
    return load_file(scratch / "out")


def report(shoal, *arguments, **options):
    return json.loads(shoal(*arguments, "--json", **options).stdout)


def story(lines=300, seed=0):
    """Text with a grammar to learn."""
    rng = random.Random(seed)
    animals = ["cat", "dog", "heron", "otter", "newt"]
    verbs = ["sees", "follows", "greets", "can't find"]
    pick = rng.choice
    return "".join(
        f"The {pick(animals)} {pick(verbs)} the {pick(animals)}.\n" for _ in range(lines)
    )
