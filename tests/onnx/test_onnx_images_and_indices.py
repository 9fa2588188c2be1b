"""Operators on volumes, regions and indices against ONNX Runtime, in forms that ONNX's own tests
leave out."""

import itertools

import numpy as np
import pytest
from onnx_graphs import Infer, case, check_cases, f32, floats, graph, i64, model_of, node

IMAGE = floats(2, 4, 7, 10)
VOLUME = floats(2, 4, 5, 6, 7)
CUBE = floats(3, 4, 5)
REPEATS = np.round(CUBE).astype(np.int64)
PLACES = np.random.default_rng(0).integers(-3, 3, (2, 6, 1))
REGIONS = f32([[0, 0, 9, 6], [1.3, 2.2, 4.9, 3.1], [-3, -2, 14, 5], [5, 5, 5.2, 5.1], [2, 1, 8, 6]])
WINDOW = {"strides": [2, 1, 2], "pads": [1, 0, 1, 1, 1, 0]}


def boxes(count):
    corner = floats(2, count, 2)
    return np.concatenate([corner, corner + 1 + np.abs(floats(2, count, 3)[..., :2])], -1)


def grid_samples():
    for mode, padding, corners in itertools.product(
        ["linear", "nearest", "cubic"], ["zeros", "border", "reflection"], [0, 1]
    ):
        options = {"mode": mode, "padding_mode": padding, "align_corners": corners}
        yield case(20, "GridSample", IMAGE, floats(2, 3, 5, 2), **options)
        if mode != "cubic":
            yield case(20, "GridSample", VOLUME, floats(2, 3, 2, 4, 3), **options)


def regions():
    for opset, mode, ratio in itertools.product([10, 16], ["avg", "max"], [0, 2]):
        bins = {"output_height": 2, "output_width": 3, "spatial_scale": 0.9}
        images = i64([1, 0, 0, 1, 1])
        yield case(
            opset, "RoiAlign", IMAGE, REGIONS, images, mode=mode, sampling_ratio=ratio, **bins
        )


FAMILIES = {
    "volumes": [
        case(19, "Conv", VOLUME, floats(6, 2, 3, 2, 3), floats(6), group=2, **WINDOW),
        case(19, "Conv", VOLUME, floats(3, 4, 2, 2, 1), dilations=[3, 2, 1]),
        case(19, "ConvTranspose", VOLUME, floats(4, 3, 3, 2, 2), group=2, **WINDOW),
        case(
            19,
            "ConvTranspose",
            VOLUME,
            floats(4, 1, 2, 1, 1),
            strides=[3, 1, 1],
            dilations=[2, 1, 1],
            output_padding=[1, 0, 0],
        ),
        case(19, "AveragePool", VOLUME, kernel_shape=[3, 2, 2], ceil_mode=1, **WINDOW),
        case(19, "MaxPool", VOLUME, outputs=2, kernel_shape=[2, 2, 3], **WINDOW),
        case(19, "MaxPool", np.round(VOLUME), outputs=2, kernel_shape=[2, 3, 2], storage_order=1),
        case(
            19,
            "Col2Im",
            floats(2, 12, 12),
            i64([5, 6]),
            i64([2, 3]),
            strides=[2, 1],
            pads=[1, 0, 0, 0],
        ),
    ],
    "indices": [
        case(9, "TopK", CUBE, outputs=2, k=2, axis=1),
        case(9, "Scatter", CUBE, PLACES[:, :1] % 3, floats(2, 1, 1), axis=1),
        case(18, "TopK", REPEATS, i64([3]), outputs=2, largest=0),
        case(18, "GatherElements", CUBE, PLACES, axis=1),
        *(
            case(18, "ScatterElements", CUBE, PLACES, floats(2, 6, 1), axis=1, reduction=reduction)
            for reduction in ["none", "add", "mul", "max", "min"]
        ),
        case(
            18,
            "ScatterND",
            REPEATS,
            PLACES.reshape(6, 2),
            REPEATS[:, :2].reshape(6, 5),
            reduction="add",
        ),
        case(18, "Unique", REPEATS, outputs=4, sorted=0),
        case(18, "Unique", REPEATS[:, :1, :] // 3, outputs=4, axis=-1),
        case(18, "Compress", CUBE, np.array([True, False, True]), axis=-1),
    ],
    "products": [
        case(12, "Det", floats(2, 3, 5, 5)),
        case(12, "Det", f32([[0, 1, 2], [0, 3, 4], [0, 5, 6]])),
        case(12, "Einsum", CUBE, floats(5, 2), floats(4, 2), equation="ijk,kl,jl->li"),
        case(12, "Einsum", floats(2, 3, 3), floats(3, 4), equation="...ii, ij"),
    ],
    "sampling": [
        *grid_samples(),
        *regions(),
        case(20, "AffineGrid", floats(2, 3, 4), i64([2, 1, 3, 2, 4])),
        case(16, "MaxRoiPool", IMAGE, np.c_[f32([1, 0, 0, 1, 1]), REGIONS], pooled_shape=[2, 3]),
        case(
            16, "NonMaxSuppression", boxes(60), floats(2, 3, 60), i64([9]), f32([0.3]), f32([-0.5])
        ),
        case(
            16,
            "NonMaxSuppression",
            np.abs(boxes(40)),
            floats(2, 1, 40),
            i64([99]),
            f32([0.4]),
            center_point_box=1,
        ),
        case(
            22,
            "DeformConv",
            IMAGE,
            floats(6, 2, 2, 3),
            floats(2, 24, 4, 8),
            floats(6),
            floats(2, 12, 4, 8),
            group=2,
            offset_group=2,
            strides=[2, 1],
            pads=[1, 0, 0, 0],
        ),
    ],
}


@pytest.mark.parametrize("family", FAMILIES)
def test_operators_match_onnxruntime(shoal, tmp_path, device, family):
    # A software GPU takes long to compile so many samplers.
    stride = 7 if (device, family) == ("gpu", "sampling") else 1
    check_cases(Infer(shoal, tmp_path), FAMILIES[family][::stride], device)


def test_multinomial_follows_its_logits(shoal, tmp_path):
    chances = f32([[0.1, 0, 0.6, 0.3, 0], [0, 0.5, 0, 0, 0.5]])
    with np.errstate(divide="ignore"):
        inputs = {"x": np.log(chances) + 3}
    draws = 20_000
    model = model_of(graph([node("Multinomial", ["x"], ["y"], sample_size=draws)], inputs))
    drawn = Infer(shoal, tmp_path)(model, inputs)["y"]
    assert drawn.dtype == np.int32
    counts = np.array([np.bincount(row, minlength=5) for row in drawn])
    assert np.all(np.abs(counts - draws * chances) <= 4 * np.sqrt(draws * chances))


def test_an_ambiguous_unpooling_is_refused(shoal, tmp_path):
    inputs = {"x": floats(1, 1, 2), "i": i64([[[0, 3]]]), "shape": i64([1, 1, 5])}
    unpool = node("MaxUnpool", list(inputs), ["y"], kernel_shape=[2], strides=[2])
    model = model_of(graph([unpool], inputs))
    assert "output_shape" in Infer(shoal, tmp_path).refusal(model, inputs, status=3)
