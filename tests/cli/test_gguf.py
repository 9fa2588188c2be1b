"""GGUF files, as the gguf package writes and decodes them."""

import struct

import gguf
import llama_reference as reference
import numpy as np
import pytest
from gpt_reference import probe, report
from llama_reference import FAMILIES, Type, config, random_weights, relative_error, write_gguf

TYPES = ["F16", "BF16", "Q8_0", "Q4_0", "Q4_1", "Q5_0", "Q5_1", "Q4_K", "Q5_K", "Q6_K"]
WIDE = config(
    num_hidden_layers=1,
    hidden_size=256,
    intermediate_size=512,
    num_attention_heads=4,
    head_dim=64,
    vocab_size=70,
)
TOKENS = np.random.default_rng(2).integers(0, 26, 22)


@pytest.mark.parametrize("kind", TYPES)
def test_each_type_decodes_and_multiplies_exactly(shoal, tmp_path, kind):
    file = tmp_path / "m.gguf"
    weights = write_gguf(file, WIDE, random_weights(WIDE), lambda name: Type[kind])
    decoded = probe(shoal, file, tmp_path)
    np.testing.assert_array_equal(decoded["wte.weight"], weights["model.embed_tokens.weight"])
    down = weights["model.layers.0.mlp.down_proj.weight"]
    np.testing.assert_array_equal(decoded["h.0.mlp.c_proj.weight"], down.T)
    expected = reference.logits(WIDE, weights, TOKENS)
    assert (
        relative_error(probe(shoal, file, tmp_path, "cpu", "f32", tokens=TOKENS), expected) < 1e-5
    )


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """A file with another type for each matrix, and its logits."""
    kinds = {"q_": "Q4_K", "k_": "Q4_K", "v_": "Q6_K", "o_": "Q5_K", "gate": "Q5_0"}
    kinds |= {"up_": "Q5_1", "down": "Q4_0", "embed": "Q4_1", "lm_head": "Q8_0"}

    def type_of(name):
        return next(
            Type[kind] for start, kind in kinds.items() if name.split(".")[-2].startswith(start)
        )

    file = tmp_path_factory.mktemp("mixed") / "m.gguf"
    return file, reference.logits(
        WIDE, write_gguf(file, WIDE, random_weights(WIDE), type_of), TOKENS
    )


@pytest.mark.parametrize("target", ["avx2", "sse4", "scalar", None])
def test_mixed_types_on_each_instruction_set(shoal, tmp_path, monkeypatch, mixed, target):
    file, expected = mixed
    if target:
        monkeypatch.setenv("SHOAL_CPU_TARGET", target)
    assert (
        relative_error(probe(shoal, file, tmp_path, "cpu", "f32", tokens=TOKENS), expected) < 1e-5
    )
    # By default, the rows are rounded to 8 bits.
    assert 1e-4 < relative_error(probe(shoal, file, tmp_path, tokens=TOKENS), expected) < 0.03


def test_mixed_types_on_the_gpu(shoal, tmp_path, mixed):
    file, expected = mixed
    assert (
        relative_error(probe(shoal, file, tmp_path, "gpu", "f32", tokens=TOKENS), expected) < 1e-5
    )


@pytest.mark.parametrize("family", ["llama3", "biases", "qwen2", "qwen3"])
def test_each_family(shoal, tmp_path, family):
    sizes, file = FAMILIES[family], tmp_path / "M.GGUF"
    expected = reference.logits(sizes, write_gguf(file, sizes, random_weights(sizes)), TOKENS)
    assert relative_error(probe(shoal, file, tmp_path, tokens=TOKENS), expected) < 1e-5


def test_a_file_in_parts(shoal, tmp_path):
    sizes = config()
    weights = write_gguf(tmp_path / "m.gguf", sizes, random_weights(sizes), split_max_tensors=8)
    first, second, last = sorted(tmp_path.glob("m-*.gguf"))
    got = probe(shoal, first, tmp_path, tokens=TOKENS)
    assert relative_error(got, reference.logits(sizes, weights, TOKENS)) < 1e-5
    assert "name the first" in shoal("generate", second, status=1).stderr
    last.unlink()
    assert last.name in shoal("generate", first, status=1).stderr


def refusal(shoal, file, status):
    return shoal("generate", file, "--tokens", 1, "--device", "cpu", status=status).stderr


def test_what_is_refused_by_name(shoal, tmp_path):
    file, weights = tmp_path / "m.gguf", random_weights(WIDE)
    write_gguf(file, WIDE, weights, lambda name: Type.Q3_K)
    assert "Q3_K" in refusal(shoal, file, 3)
    write_gguf(file, WIDE | {"model_type": "gemma3"}, weights)
    assert "gemma3" in refusal(shoal, file, 3)
    write_gguf(file, WIDE, weights, extra=lambda writer: writer.add_expert_count(8))
    assert "mixture of experts" in refusal(shoal, file, 3)
    write_gguf(file, WIDE, weights, endianess=gguf.GGUFEndian.BIG)
    assert "big-endian" in refusal(shoal, file, 3)
    assert "name a GGUF file itself" in refusal(shoal, tmp_path, 1)


def test_a_cut_or_altered_file(shoal, tmp_path):
    file = tmp_path / "m.gguf"
    write_gguf(file, config(), random_weights(config()))
    assert report(shoal, "generate", file, "--tokens", 3, "--device", "cpu")["tokens"] == 3
    whole = file.read_bytes()
    name = whole.index(b"blk.0.ffn_up.weight")
    axes = name + len(b"blk.0.ffn_up.weight")

    def with_number(at, number, form="<Q"):
        return whole[:at] + struct.pack(form, number) + whole[at + struct.calcsize(form) :]

    for altered, cause in [
        (b"", "ends within its header"),
        (whole[:name], "ends within its header"),
        (whole[:-40], "cut short"),
        (whole + bytes(64), "after its last tensor"),
        (b"<!DOCTYPE html>", 'does not start with "GGUF"'),
        (with_number(8, 2**60), "tensors, past the limit"),
        (with_number(16, 2**60), "keys, past the limit"),
        (with_number(24, 2**63), "ends within its header"),
        (with_number(axes, 9, "<I"), "9 axes"),
        (with_number(axes + 4, 2**62), "an axis of"),
        (with_number(axes + 4, 40), "does not start where"),
        (with_number(axes + 20, 2, "<I"), "not whole blocks"),
        (with_number(axes + 24, 2**64 - 32), "does not start where"),
        (whole.replace(b"blk.0.ffn_up", b"blk.1.ffn_up"), "twice"),
        (whole.replace(b"blk.0.ffn_up", b"blk.0.ffn_\xff\xfe"), "not ASCII"),
        (whole.replace(b"llama.block_count", b"llama.block_xount"), "lacks llama.block_count"),
        (whole[:-400] + b"\xff" * 400, "not finite"),
    ]:
        file.write_bytes(altered)
        assert cause in refusal(shoal, file, 1)
