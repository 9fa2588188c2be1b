"""`shoal generate`."""

import codecs
import json
import socket

import gpt_reference as reference
import numpy as np
import pytest
from gpt_reference import END, architecture, random_weights, report, write_model
from scipy.special import softmax
from scipy.stats import chisquare
from tokenizers import Tokenizer, decoders, models, pre_tokenizers


def generate(shoal, model, *options, **more):
    return report(shoal, "generate", model, "--device", "cpu", *options, **more)


def steady_model(folder, scores, tokenizer=None):
    """Its logits are `scores`, whatever it reads."""
    sizes = architecture(layers=1, vocabulary=len(scores), biases=True, context=64)
    weights = random_weights(sizes)
    weights["ln_f.weight"][:] = 0
    weights["ln_f.bias"][:] = np.eye(sizes["width"])[0]
    weights["wte.weight"][:, 0] = scores
    return write_model(folder, sizes, weights, tokenizer)


def byte_tokenizer():
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    tokenizer = Tokenizer(models.BPE({c: i for i, c in enumerate(alphabet)}, []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.add_special_tokens([END])
    return tokenizer


@pytest.mark.parametrize("form", ["gpt2", "modern"])
@pytest.mark.parametrize("prompt", ["abc", "abcdefghijka", "kjihgfedcbaabcdefg"])
def test_greedy_text_goes_past_the_context(shoal, tmp_path, form, prompt):
    sizes = architecture(form)
    weights = random_weights(sizes, seed=3)
    weights["wte.weight"] *= 0.2  # or a token would mostly predict itself
    seen = [ord(letter) - ord("a") for letter in prompt][-12:]
    expected = ""
    for _ in range(40):
        token = reference.logits(sizes, weights, [seen])[0, -1].argmax()
        expected += chr(ord("a") + token)
        seen = [*seen, token] if len(seen) < 12 else [*seen, token][-6:]
    assert len(set(expected)) > 2

    options = ("--prompt", prompt, "--tokens", 40, "--temperature", 0, "--device", "cpu")
    result = shoal("generate", write_model(tmp_path, sizes, weights), *options)
    assert result.stdout == prompt + expected + "\n"
    assert ("sees only the last 12" in result.stderr) == (len(prompt) > 12)


@pytest.mark.parametrize(
    ("temperature", "top_k", "top_p"),
    [(1, 0, 1), (0.5, 200, 1), (2, 3, 1), (1, 0, 0.7), (1.5, 6, 0.8)],
)
def test_tokens_follow_their_distribution(shoal, tmp_path, temperature, top_k, top_p):
    scores = np.random.default_rng(0).permutation(np.linspace(0, 2, 20))
    order = np.argsort(-scores)[: top_k or None]
    shares = softmax(scores[order] / temperature)
    shares = shares[np.cumsum(shares) - shares < top_p]

    options = ("--temperature", temperature, "--top-k", top_k, "--top-p", top_p, "--tokens", 5000)
    ids = generate(shoal, steady_model(tmp_path, scores), *options)["ids"]
    counts = np.bincount(ids, minlength=20)[order[: len(shares)]]
    assert counts.sum() == 5000
    assert chisquare(counts, 5000 * shares / shares.sum()).pvalue > 1e-3


def test_the_seed_picks_the_text(shoal, tmp_path):
    model = steady_model(tmp_path, np.zeros(20))
    first, again, other = (generate(shoal, model, "--seed", seed)["text"] for seed in (1, 1, 2))
    assert first == again != other


def test_the_end_of_text_token_stops_it_unless_ignored(shoal, tmp_path):
    model = steady_model(tmp_path, [0] * 256 + [3], byte_tokenizer().to_str().encode())
    whole = generate(shoal, model, "--ignore-end")
    assert (whole["tokens"], whole["stopped_by"]) == (200, "tokens")
    assert whole["tokens_per_second"] > 0
    stopped = generate(shoal, model)
    assert stopped["ids"] == whole["ids"][: whole["ids"].index(256)]
    assert stopped["stopped_by"] == "end-of-text"


def test_no_write_splits_a_character(shoal, tmp_path):
    tokenizer = byte_tokenizer()
    scores = np.full(257, -100.0)
    scores[tokenizer.encode("aé€🐟").ids] = 0
    model = steady_model(tmp_path, scores, tokenizer.to_str().encode())
    ids = generate(shoal, model, "--tokens", 150)["ids"]

    # Unlike a pipe, this keeps each write apart.
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with ours:
        with theirs:
            options = ("--tokens", 150, "--device", "cpu")
            shoal("generate", model, *options, capture_output=False, stdout=theirs)
        writes = [codecs.decode(data) for data in iter(lambda: ours.recv(4096), b"")]
    assert "".join(writes) == tokenizer.decode(ids) + "\n"
    assert len(writes) > 50
    assert any(character not in "a\n\ufffd" for character in "".join(writes))


@pytest.mark.parametrize(
    ("fixture", "repository", "expected"),
    [
        ("gpt2", "openai-community/gpt2", " in the water and the fish swam in the water and"),
        (
            "distilgpt2",
            "distilbert/distilgpt2",
            " in the water, and the fish were not able to swim",
        ),
    ],
    ids=["gpt2", "distilgpt2"],
)
def test_the_hubs_models_write_what_transformers_does(
    shoal, request, fixture, repository, expected
):
    cache = request.getfixturevalue(fixture).parent.parent
    options = ("--prompt", "The fish swam", "--tokens", 12, "--temperature", 0)
    env = {"HF_HUB_CACHE": str(cache), "HF_HUB_OFFLINE": "1"}
    assert generate(shoal, repository, *options, env=env)["text"] == expected


def test_what_is_not_a_model(shoal, tmp_path):
    assert "holds no model" in shoal("generate", tmp_path, "--device", "cpu", status=1).stderr
    model = steady_model(tmp_path, [0, np.nan, 0])
    assert "not finite" in shoal("generate", model, "--device", "cpu", status=1).stderr
    index = reference.read_index(model)
    (model / "checkpoint.json").write_text(json.dumps(index | {"version": 3}))
    assert "version 3" in shoal("generate", model, "--device", "cpu", status=3).stderr


@pytest.mark.parametrize(
    "options",
    [("--top-p", 1.5), ("--temperature", -1), ("--tokens", -1), ("--system", "Be brief.")],
)
def test_wrong_usage(shoal, tmp_path, options):
    result = shoal(
        "generate", steady_model(tmp_path, [0, 0]), "--device", "cpu", *options, status=2
    )
    assert options[0] in result.stderr
