"""The network's logits, loss and gradients, against NumPy in double precision."""

import json

import gpt_reference as reference
import numpy as np
import pytest
from gpt_reference import architecture, probe, random_weights, write_model
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer

FORMS = {
    "gpt2": architecture(),
    "openai": architecture(biases=True, gelu_tanh=True),
    "modern": architecture("modern"),
}


def check_step(shoal, tmp_path, sizes, device):
    weights = random_weights(sizes)
    rng = np.random.default_rng(1)
    inputs, targets = rng.integers(0, sizes["vocabulary"], (2, 3, 7), dtype=np.int32)
    mask = (rng.random(inputs.shape) < 0.7).astype(np.float32)

    def loss_of(weights):
        return np.average(reference.losses(sizes, weights, inputs, targets), weights=mask)

    folder = write_model(tmp_path / "model", sizes, weights)
    got = probe(shoal, folder, tmp_path, device, inputs=inputs, targets=targets, mask=mask)
    assert got.pop("loss") == pytest.approx(loss_of(weights), abs=1e-5)
    assert got.keys() == weights.keys()
    for name, expected in reference.gradients(loss_of, weights).items():
        assert np.abs(got[name] - expected).max() <= 1e-4 * np.abs(expected).max(), name


@pytest.mark.parametrize("form", FORMS)
def test_loss_and_gradients(shoal, tmp_path, form):
    check_step(shoal, tmp_path, FORMS[form], "cpu")


def test_loss_and_gradients_on_the_gpu(shoal, tmp_path):
    check_step(shoal, tmp_path, architecture(layers=1), "gpu")


@pytest.mark.parametrize("form", FORMS)
def test_logits_with_and_without_a_cache_that_grows(shoal, tmp_path, form):
    sizes = FORMS[form] | {"context": 300}
    weights = random_weights(sizes)
    tokens = np.random.default_rng(2).integers(0, sizes["vocabulary"], 300)
    got = probe(shoal, write_model(tmp_path / "model", sizes, weights), tmp_path, tokens=tokens)
    expected = reference.logits(sizes, weights, [tokens])[0]
    np.testing.assert_allclose(got["logits"], expected, atol=1e-4, rtol=0)
    np.testing.assert_allclose(
        got["stepped"], expected[(len(tokens) - 1) // 2 :], atol=1e-4, rtol=0
    )


@pytest.mark.parametrize(("name", "layers"), [("gpt2", 12), ("distilgpt2", 6)])
def test_logits_of_the_hubs_models(shoal, tmp_path, request, name, layers):
    folder = request.getfixturevalue(name)
    text = "A shoal of 1,000 herring turns as one — naïve? 魚 🐟"
    tokens = np.array(Tokenizer.from_file(str(folder / "tokenizer.json")).encode(text).ids)
    stored = load_file(folder / "model.safetensors")
    weights = {name.removeprefix("transformer."): weight for name, weight in stored.items()}
    sizes = architecture(layers=layers, heads=12, gelu_tanh=True)
    expected = reference.logits(sizes, weights, [tokens])[0]
    got = probe(shoal, folder, tmp_path, tokens=tokens)
    np.testing.assert_allclose(got["logits"], expected, atol=1e-3, rtol=0)
    np.testing.assert_allclose(
        got["stepped"], expected[(len(tokens) - 1) // 2 :], atol=1e-3, rtol=0
    )


def write_pretrained(folder, weights, **changes):
    folder.mkdir()
    config = {"model_type": "gpt2", "n_layer": 2, "n_head": 2, "n_embd": 8, "n_positions": 12}
    (folder / "config.json").write_text(json.dumps(config | {"vocab_size": 11} | changes))
    (folder / "tokenizer.json").write_bytes(reference.letters_tokenizer(11))
    save_file(weights, folder / "model.safetensors")
    return folder


def test_half_precision_weights_in_hugging_faces_layout(shoal, tmp_path):
    sizes = FORMS["openai"]
    weights = {name: weight.astype(np.float16) for name, weight in random_weights(sizes).items()}
    folder = write_pretrained(tmp_path / "m", weights | {"lm_head.weight": weights["wte.weight"]})
    got = probe(shoal, folder, tmp_path, tokens=np.arange(11))["logits"]
    np.testing.assert_allclose(got, reference.logits(sizes, weights, [range(11)])[0], atol=1e-4)


@pytest.mark.parametrize(
    ("changes", "status", "cause"),
    [
        ({"model_type": "mamba"}, 3, "mamba"),
        ({"activation_function": "relu"}, 3, "relu"),
        ({"tie_word_embeddings": False}, 3, "tie_word_embeddings"),
        ({"n_layer": 3}, 1, "lacks h.2."),
        ({"n_layer": 1}, 1, "no part of the model"),
        ({"n_positions": 13}, 1, "[13, 8]"),
        ({"n_head": 0}, 1, "number of heads"),
        ({"n_embd": "wide"}, 1, "config.json is damaged"),
    ],
)
def test_a_config_that_does_not_fit(shoal, tmp_path, changes, status, cause):
    folder = write_pretrained(tmp_path / "m", random_weights(FORMS["openai"]), **changes)
    assert cause in shoal("generate", folder, "--device", "cpu", status=status).stderr
