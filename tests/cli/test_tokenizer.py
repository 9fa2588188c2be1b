"""Token ids and learnt merges, against Hugging Face's tokenizers, which transformers uses."""

import json
import random
import unicodedata
from collections import Counter
from itertools import pairwise

import pytest
from gpt_reference import END, TINY, architecture, random_weights, report, story, write_model
from tokenizer_kinds import KINDS, MARKUP, MIXED, tokenizer_json
from tokenizers import Tokenizer


def jumble():
    """Of characters that were assigned by Unicode 3.2, on whose classes all versions agree."""
    rng = random.Random(0)
    old = [chr(code) for code in range(14, 0x30000)]
    old = [c for c in old if unicodedata.ucd_3_2_0.category(c) not in ("Cn", "Cs")]
    common = [*"  \n\t'stremvld019.,", "'re", "'ll", " the"]
    return "x" + "".join(rng.choice(rng.choice([old, common, common])) for _ in range(100_000))


def ids_of(shoal, folder, text):
    options = ("--prompt-file", "-", "--tokens", 0, "--raw", "--device", "cpu")
    return report(shoal, "generate", folder, *options, input=text)["prompt_ids"]


def oracle(folder):
    return Tokenizer.from_file(str(folder / "tokenizer.json"))


@pytest.fixture(scope="module")
def gpt2_tokenizer(gpt2, tmp_path_factory):
    """On a network that loads at once."""
    sizes = architecture(vocabulary=50257)
    tokenizer = (gpt2 / "tokenizer.json").read_bytes()
    return write_model(tmp_path_factory.mktemp("gpt2"), sizes, random_weights(sizes), tokenizer)


@pytest.mark.parametrize(
    "text",
    [MIXED, jumble(), " ", "\n\nx", "a" * 200_001, " " * 100_000 + "x", "魚" * 50_000, END],
    ids=range(8),
)
def test_gpt2s_ids(shoal, gpt2_tokenizer, text):
    assert ids_of(shoal, gpt2_tokenizer, text) == oracle(gpt2_tokenizer).encode(text).ids


@pytest.mark.parametrize("kind", KINDS)
def test_each_familys_ids(shoal, tmp_path, kind):
    sizes = architecture(vocabulary=1024)
    write_model(tmp_path, sizes, random_weights(sizes), tokenizer_json(kind).encode())
    long = MIXED + story(3) + jumble()[:20_000].replace("\r", "") + " newcomer" + " " * 50_000 + "x"
    for text in (long, MARKUP.replace("\r", "").replace("\0", ""), " a", "<s>a"):
        expected = oracle(tmp_path).encode(text, add_special_tokens=False).ids
        assert ids_of(shoal, tmp_path, text)[-len(expected) :] == expected


def learn(shoal, tmp_path, text, *options):
    (tmp_path / "text.txt").write_text(text)
    shoal("train", tmp_path / "text.txt", "-o", tmp_path / "run", "--steps", 1, *TINY, *options)
    return tmp_path / "run"


def test_each_merge_is_of_a_commonest_pair(shoal, tmp_path):
    text = story(40) + MIXED * 2 + " aaaaaaa aaaa abababab"
    folder = learn(shoal, tmp_path, text, "--tokenizer", "bpe", "--vocabulary", 400)
    tokenizer = oracle(folder)
    assert tokenizer.get_vocab_size() == 400
    split = tokenizer.pre_tokenizer.pre_tokenize_str
    words = [list(word) for part in text.split(END) for word, _ in split(part)]
    for merge in json.loads((folder / "tokenizer.json").read_text())["model"]["merges"]:
        left, right = merge.split(" ")
        counts = Counter(pair for word in words for pair in pairwise(word))
        assert counts[left, right] == max(counts.values())
        for word in words:
            for i in range(len(word)):
                if word[i : i + 2] == [left, right]:
                    word[i : i + 2] = [left + right]

    unseen = jumble()[:2000] + MIXED
    ids = ids_of(shoal, folder, unseen)
    assert ids == tokenizer.encode(unseen).ids
    assert tokenizer.decode(ids, skip_special_tokens=False) == unseen


def test_merging_stops_when_no_pair_repeats(shoal, tmp_path):
    folder = learn(shoal, tmp_path, "ab\n" * 100 + "xyz", "--tokenizer", "bpe")
    assert oracle(folder).get_vocab_size() == 256 + len(["ab", END])


def test_characters_are_numbered_in_order(shoal, tmp_path):
    text = story(10) + "é魚🐟"
    folder = learn(shoal, tmp_path, text)
    expected = [sorted(set(text)).index(character) for character in text]
    assert ids_of(shoal, folder, text) == expected == oracle(folder).encode(text).ids
    message = shoal("generate", folder, "--prompt", "The ñ", "--device", "cpu", status=1).stderr
    assert '"ñ" (U+00F1)' in message


@pytest.mark.parametrize(
    ("changes", "status", "cause"),
    [
        ({"normalizer": {"type": "Lowercase"}}, 3, "normalizer Lowercase"),
        ({"pre_tokenizer": {"type": "Whitespace"}}, 3, "pre-tokenizer Whitespace"),
        ({"post_processor": {"type": "BertProcessing"}}, 3, "BertProcessing"),
        ({"decoder": {"type": "WordPiece"}}, 3, "decoder WordPiece"),
        ({"model": {"type": "Unigram"}}, 3, "Unigram"),
        ({"model": {"vocab": {"a": 10**9}, "merges": []}}, 1, "out of range"),
        ({"added_tokens": [{"id": 0, "content": ""}]}, 1, "empty"),
        ({"model": 3}, 1, "damaged"),
    ],
)
def test_a_tokenizer_of_another_kind(shoal, tmp_path, changes, status, cause):
    plain = {"added_tokens": [], "model": {"vocab": {"a": 0}, "merges": []}}
    sizes = architecture()
    write_model(tmp_path, sizes, random_weights(sizes), json.dumps(plain | changes).encode())
    assert cause in shoal("generate", tmp_path, "--device", "cpu", status=status).stderr
