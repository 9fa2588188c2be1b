"""Attention, as ONNX and ONNX Runtime's optimisers write it, against ONNX Runtime."""

import numpy as np
import pytest
from onnx_graphs import f32, floats, i32, i64, integers, run_onnxruntime, single

BATCH, HEADS, SIZE = 2, 4, 16
WIDTH = HEADS * SIZE


def other(*shape):
    """Values that differ from those of `floats` for the same shape."""
    return floats(2, *shape)[1]


ANGLES = [np.cos(floats(40, SIZE // 2)), np.sin(floats(40, SIZE // 2))]
PADDING = i32([[1, 1, 1, 1, 1], [1, 1, 1, 0, 0]])


@pytest.mark.parametrize(
    ("more", "attributes"),
    [
        ([], {}),
        ([], {"unidirectional": 1, "scale": 0.3}),
        ([PADDING], {"mask_filter_value": -2.0}),
        ([PADDING[:, ::-1]], {"unidirectional": 1}),
        ([i32([5, 3])], {}),
        ([i32([5, 4, 1, 2])], {}),
        ([i32(floats(BATCH, 5, 5) > -1)], {}),
        ([None, None, floats(1, HEADS, 5, 5)], {}),
        ([], {"qkv_hidden_sizes": [32, 32, 128]}),
        ([i32(floats(BATCH, 8) > -1), floats(2, BATCH, HEADS, 3, SIZE)], {"unidirectional": 1}),
    ],
)
def test_attention_with_its_projection(infer, more, attributes):
    given = [floats(BATCH, 5, 24), floats(24, 3 * WIDTH) / 5, floats(3 * WIDTH), *more]
    outputs = 2 if len(more) == 2 else 1
    infer.check(*single("Attention", given, outputs, [1, 2], num_heads=HEADS, **attributes))


@pytest.mark.parametrize("scales", [f32(0.002), abs(floats(3 * WIDTH)) / 500])
def test_quantised_attention(infer, scales):
    given = [integers(np.uint8, BATCH, 5, 24), integers(np.uint8, 24, 3 * WIDTH), floats(3 * WIDTH)]
    given += [f32(0.01), scales, i32([5, 3]), np.uint8(120), np.full(scales.shape, 130, np.uint8)]
    infer.check(*single("QAttention", given, 1, [1, 2, 4, 7], num_heads=HEADS))


def test_multi_head_attention(infer):
    query, bias = floats(BATCH, 3, WIDTH), floats(3 * WIDTH)
    pair = [floats(BATCH, 5, WIDTH), other(BATCH, 5, WIDTH)]
    cached = [floats(BATCH, HEADS, 2, SIZE), other(BATCH, HEADS, 2, SIZE)]
    new = [other(BATCH, 3, WIDTH), -query]
    for given, outputs, attributes in [
        ([*pair], 1, {}),
        ([*pair, bias, PADDING, floats(BATCH, 1, 3, 5)], 1, {"scale": 0.5}),
        ([*pair, None, i32([2, 5])], 1, {}),
        ([*cached, bias], 1, {}),
        ([*new, bias, PADDING, None, *cached], 3, {"unidirectional": 1}),
    ]:
        options = {"num_heads": HEADS, **attributes}
        infer.check(*single("MultiHeadAttention", [query, *given], outputs, **options))


def group_query(added, room, lengths, packed=False, more=(), **attributes):
    """`lengths` include the `added` positions, and the past has `room` for so many."""
    batch = len(lengths)
    parts = [floats(batch, added, WIDTH), floats(batch, added, 2 * SIZE)]
    parts.append(other(batch, added, 2 * SIZE))
    given = [np.concatenate(parts, -1), None, None] if packed else parts
    given += [floats(batch, 2, room, SIZE), other(batch, 2, room, SIZE)]
    given += [i32(lengths) - 1, i32(max(lengths)), *more]
    options = {"num_heads": HEADS, "kv_num_heads": 2, **attributes}
    return single("GroupQueryAttention", given, 3, [6, 7, 8], **options)


STEPS = {
    "prompt": (5, 0, [5, 5]),
    "prompt into a fixed cache": (5, 9, [5, 5]),
    "token": (1, 6, [7, 7]),
    "token after padding": (1, 6, [7, 3]),
    "token into a fixed cache": (1, 9, [4, 6]),
    "second prompt": (3, 4, [7]),
}


@pytest.mark.parametrize("step", STEPS)
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"more": ANGLES, "do_rotary": 1, "packed": True},
        {"more": ANGLES, "do_rotary": 1, "rotary_interleaved": 1, "local_window_size": 3},
        {"softcap": 1.5, "smooth_softmax": 1, "scale": 0.4},
        {"more": [None] * 4 + [floats(HEADS)]},
    ],
)
def test_group_query_attention(infer, step, options):
    infer.check(*group_query(*STEPS[step], **options))


@pytest.mark.parametrize("step", ["prompt", "token", "second prompt"])
def test_group_query_attention_with_positions_and_a_bias(infer, step):
    added, _, lengths = STEPS[step]
    places = i64(integers(np.uint8, len(lengths), added) % 40)
    more = [*ANGLES, places, floats(1, HEADS, added, lengths[0])]
    infer.check(*group_query(*STEPS[step], more=more, do_rotary=1))


def test_norms_of_queries_and_keys(infer):
    """ONNX Runtime's CPU provider lacks them, so it is given normalised inputs."""
    step, weights = STEPS["second prompt"], floats(2, SIZE)
    plain, inputs = group_query(*step, more=ANGLES, do_rotary=1)
    for name, weight, epsilon in zip(["x0", "x1"], weights, [0.5, 0.25], strict=True):
        x = inputs[name].reshape(1, 3, -1, SIZE)
        x = x / np.sqrt(np.mean(x * x, -1, keepdims=True) + epsilon) * weight
        inputs[name] = x.reshape(1, 3, -1)
    more = [*ANGLES, *[None] * 5, *weights]
    options = {"do_rotary": 1, "qk_norm_epsilon": 0.5, "k_norm_epsilon": 0.25}
    found = infer(*group_query(*step, more=more, **options))
    for name, expected in run_onnxruntime(plain, inputs).items():
        np.testing.assert_allclose(found[name], expected, atol=1e-5, strict=True)


def test_a_padded_prompt(infer):
    """What the padding itself gives is not defined."""
    model, inputs = group_query(5, 0, [5, 3], more=ANGLES, do_rotary=1)
    found, expected = infer(model, inputs), run_onnxruntime(model, inputs)
    np.testing.assert_allclose(found["y0"][:, :3], expected["y0"][:, :3], atol=1e-5)
    np.testing.assert_allclose(found["y1"][:, :, :3], expected["y1"][:, :, :3], atol=1e-5)


def test_decoding_appends_to_the_cache_and_attends_in_one_kernel(infer, device):
    model, inputs = group_query(*STEPS["token"])
    infer.check(model, inputs, device)
    work = [name for name in infer.kernels(model, inputs) if name != "copy"]
    assert sorted(work) == ["attention", "concatenate", "concatenate"]


def test_lengths_that_do_not_fit_the_cache(infer):
    assert "more than the past" in infer.refusal(*group_query(1, 3, [9]))
    assert "'seqlens_k' cannot be -1" in infer.refusal(*group_query(1, 3, [4, 0]))


@pytest.mark.parametrize("interleaved", [0, 1])
def test_rotary_embedding(infer, interleaved):
    places = i64([[3, 9, 1], [0, 39, 2]])
    half = [angles[:, :4] for angles in ANGLES]
    for given, attributes in [
        ([floats(BATCH, 3, WIDTH), places, *ANGLES], {}),
        ([floats(BATCH, HEADS, 3, SIZE), i64([7]), *ANGLES], {}),
        ([floats(BATCH, 3, WIDTH), places, *half], {"num_heads": HEADS, "rotary_embedding_dim": 8}),
    ]:
        infer.check(*single("RotaryEmbedding", given, interleaved=interleaved, **attributes))


def test_a_mask_that_hides_whole_blocks_and_whole_rows(infer, device):
    mask = np.tile(np.arange(300) >= 280, (3, 1))
    mask[1] = False
    query, key, value = floats(1, 2, 3, SIZE), floats(1, 2, 300, SIZE), other(1, 2, 300, SIZE)
    weights = np.exp(query @ key.swapaxes(2, 3) / 4) * mask
    expected = weights @ value / np.maximum(weights.sum(-1, keepdims=True), 1e-30)
    found = infer(*single("Attention", [query, key, value, mask], domain=""), device=device)
    np.testing.assert_allclose(found["y0"], expected, atol=1e-5)
