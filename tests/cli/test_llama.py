"""The Llama family from Hugging Face's folders, against NumPy in double precision."""

import json

import gguf
import gpt_reference
import llama_reference as reference
import numpy as np
import pytest
from gpt_reference import probe, report
from llama_reference import FAMILIES, config, random_weights, rounded, write_folder
from safetensors.numpy import load_file
from scipy.special import log_softmax


def assert_logits(got, expected, tolerance):
    np.testing.assert_allclose(got["logits"], expected, atol=tolerance, rtol=0)
    later = expected[(len(expected) - 1) // 2 :]
    np.testing.assert_allclose(got["stepped"], later, atol=tolerance, rtol=0)


def some_tokens(count, vocabulary=26):
    return np.random.default_rng(2).integers(0, vocabulary, count)


@pytest.mark.parametrize("family", FAMILIES)
def test_logits_with_and_without_the_cache(shoal, tmp_path, family, device):
    sizes = FAMILIES[family]
    if device == "gpu":
        sizes = sizes | {"num_hidden_layers": 1}
    weights, tokens = random_weights(sizes), some_tokens(300)
    folder = write_folder(tmp_path / "m", sizes, weights)
    got = probe(shoal, folder, tmp_path, device, tokens=tokens)
    assert_logits(got, reference.logits(sizes, weights, tokens), 2e-4)


def test_heads_wider_than_a_workgroup(shoal, tmp_path, device):
    sizes = config("qwen3", head_dim=540, num_attention_heads=2, num_hidden_layers=1)
    weights, tokens = random_weights(sizes), some_tokens(20)
    got = probe(
        shoal, write_folder(tmp_path / "m", sizes, weights), tmp_path, device, tokens=tokens
    )
    assert_logits(got, reference.logits(sizes, weights, tokens), 1e-4)


@pytest.mark.parametrize("dtype", ["bfloat16", "float16"])
def test_shards_of_16_bit_weights_lose_nothing(shoal, tmp_path, dtype):
    sizes = config(intermediate_size=160)
    weights, tokens = random_weights(sizes), some_tokens(40)
    if dtype == "bfloat16":  # on both sides of f16's range
        weights["model.layers.0.mlp.up_proj.weight"] *= 1e-7
        weights["model.layers.0.mlp.down_proj.weight"] *= 1e7
    weights = rounded(weights, dtype)
    got = probe(shoal, write_folder(tmp_path / "m", sizes, weights, 3), tmp_path, tokens=tokens)
    assert_logits(got, reference.logits(sizes, weights, tokens), 1e-4)


@pytest.mark.parametrize(("precision", "kind"), [("f16", "F16"), ("q8", "Q8_0"), ("q4", "Q4_0")])
def test_a_precision_rounds_the_matrices_as_llama_cpp_does(
    shoal, tmp_path, precision, kind, device
):
    sizes = config(hidden_size=64, num_attention_heads=8, num_hidden_layers=1)
    weights, tokens = random_weights(sizes), some_tokens(40)
    folder = write_folder(tmp_path / "m", sizes, weights)
    got = probe(shoal, folder, tmp_path, device, precision, tokens=tokens)
    for name in [name for name in weights if "proj" in name or "lm_head" in name]:
        stored = reference.Type["Q8_0" if "lm_head" in name and precision == "q4" else kind]
        weights[name] = gguf.dequantize(gguf.quantize(weights[name], stored), stored)
    # What is left comes from rounding activations: to f16, or on a CPU to 8 bits.
    limit = 0.03 if device == "cpu" and precision != "f16" else 0.002
    assert reference.relative_error(got, reference.logits(sizes, weights, tokens)) < limit


def greedy_ids(sizes, weights, prompt, count):
    tokens = list(prompt)
    for _ in range(count):
        tokens.append(int(reference.logits(sizes, weights, tokens)[-1].argmax()))
    return tokens[len(prompt) :]


def test_values_too_large_for_a_cache_of_halves(shoal, tmp_path):
    sizes = config()
    weights = rounded(random_weights(sizes))
    weights["model.layers.1.self_attn.v_proj.weight"] *= 2**20
    weights["model.layers.1.self_attn.o_proj.weight"] /= 2**20
    options = ("--prompt", "abc", "--temperature", 0, "--tokens", 20, "--precision", "f16")
    folder = write_folder(tmp_path / "m", sizes, weights)
    result = shoal("generate", folder, *options, "--device", "cpu", "--json")
    assert json.loads(result.stdout)["ids"] == greedy_ids(sizes, weights, [0, 1, 2], 20)
    assert "too large for f16" in result.stderr


@pytest.mark.parametrize(
    ("changes", "status", "cause"),
    [
        ({"model_type": "gemma2"}, 3, "gemma2"),
        ({"hidden_act": "gelu"}, 3, "gelu"),
        ({"rope_scaling": {"type": "su", "factor": 2}}, 3, '"su"'),
        ({"partial_rotary_factor": 0.5}, 3, "partial_rotary_factor"),
        ({"use_sliding_window": True}, 3, "use_sliding_window"),
        ({"layer_types": ["full_attention", "linear_attention"]}, 3, "linear_attention"),
        ({"quantization_config": {"quant_method": "awq"}}, 3, "awq"),
        ({"architectures": ["LlamaForSequenceClassification"]}, 3, "SequenceClassification"),
        ({"num_key_value_heads": 4}, 1, "not a multiple"),
        ({"num_hidden_layers": 2**32 + 2}, 1, "num_hidden_layers"),
        ({"rope_theta": 0}, 1, "RoPE"),
        ({"intermediate_size": 97}, 1, "[97, 48]"),
        ({"attention_bias": True}, 1, "lacks model.layers.0.self_attn.q_proj.bias"),
    ],
)
def test_a_config_that_does_not_fit(shoal, tmp_path, changes, status, cause):
    folder = write_folder(tmp_path / "m", config(**changes), random_weights(config()))
    assert cause in shoal("generate", folder, "--device", "cpu", status=status).stderr


@pytest.mark.parametrize("family", ["qwen3", "biases", "mistral"])
def test_gradients_along_a_random_direction(shoal, tmp_path, family):
    sizes = FAMILIES[family] | ({"sliding_window": 5} if family == "mistral" else {})
    weights, tokens = random_weights(sizes), some_tokens(13).astype(np.int32)
    folder = write_folder(tmp_path / "m", sizes, weights)
    got = probe(shoal, folder, tmp_path, inputs=tokens[None, :-1], targets=tokens[None, 1:])

    # Loading a direction as if it were a model gives it in the gradients' names and layouts.
    direction = random_weights(sizes, seed=2)
    loaded = probe(shoal, write_folder(tmp_path / "d", sizes, direction), tmp_path)
    slope = sum(np.vdot(got[name], step.astype(np.float64)) for name, step in loaded.items())

    def loss(distance):
        moved = {name: weights[name] + np.float64(distance) * direction[name] for name in weights}
        return -log_softmax(reference.logits(sizes, moved, tokens[:-1]), -1)[
            range(12), tokens[1:]
        ].mean()

    assert got["loss"] == pytest.approx(loss(0), abs=1e-5)
    expected = (loss(1e-6) - loss(-1e-6)) / 2e-6
    assert abs(expected) > 1, "across the gradient, the slope is mostly rounding"
    assert slope == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("lora", [0, 4])
def test_a_run_resumes_and_merges_into_a_folder_of_its_family(shoal, tmp_path, lora):
    sizes = FAMILIES["qwen3"]
    base = write_folder(tmp_path / "base", sizes, rounded(random_weights(sizes)))
    (tmp_path / "text").write_text("thequickbrownfoxjumpsoverthelazydog" * 20)
    run, merged = tmp_path / "run", tmp_path / "merged"
    options = ("train", tmp_path / "text", "-o", run, "--device", "cpu")
    recipe = ("--from", base, "--lora", lora, "--block", 16, "--learning-rate", 0.01)
    early = report(shoal, *options, *recipe, "--steps", 2)
    for file in base.iterdir():
        file.unlink()  # a run holds all that it needs
    late = report(shoal, *options, "--resume", "--steps", 40)
    assert late["val_loss"] < early["val_loss"] / 2
    assert gpt_reference.read_index(run)["version"] == 2

    shoal("merge", run, "-o", merged)
    tokens = some_tokens(30)
    saved = json.loads((merged / "config.json").read_text())
    expected = reference.logits(saved, load_file(merged / "model.safetensors"), tokens)
    for model in (run, merged):
        assert_logits(probe(shoal, model, tmp_path, tokens=tokens), expected, 1e-4)


def test_smollm2_against_numpy(shoal, tmp_path, smollm2):
    sizes = json.loads((smollm2 / "config.json").read_text()) | {"head_dim": 64}
    tokens = some_tokens(12, sizes["vocab_size"])
    expected = reference.logits(sizes, load_file(smollm2 / "model.safetensors"), tokens)
    assert_logits(probe(shoal, smollm2, tmp_path, tokens=tokens), expected, 1e-3)
