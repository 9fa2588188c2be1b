"""The corners of the functions that are composed from others, against NumPy and SciPy."""

import numpy as np
import pytest
from scipy import ndimage

import shoal
from shoal import vision

SCIPY_BORDERS = {
    "constant": "grid-constant",
    "edge": "nearest",
    "reflect": "mirror",
    "symmetric": "reflect",
    "wrap": "grid-wrap",
}


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture
def on_each_device(device):
    with shoal.device(device):
        yield


def random_equation(random):
    lengths = dict(zip("abcD", random.integers(1, 4, 4), strict=True))
    terms, operands = [], []
    for _ in range(random.integers(1, 5)):
        labels = "".join(random.choice(list(lengths), random.integers(0, 4)))
        batch = [(), (), (2,), (3, 1), (1, 2)][random.integers(5)]
        terms.append(("..." if batch else "") + labels)
        operands.append(random.standard_normal((*batch, *map(lengths.get, labels))))
    equation = ",".join(terms)
    if random.integers(2):
        used = random.permutation([label for label in lengths if label in equation])
        equation += "->" + "".join(used[: random.integers(4)]) + "..."
    return equation, operands


def test_einsum_of_random_equations(random):
    for _ in range(300):
        equation, operands = random_equation(random)
        actual = np.asarray(shoal.einsum(equation, *operands))
        expected = np.einsum(equation, *operands)
        np.testing.assert_allclose(actual, expected, 1e-10, 1e-12, err_msg=equation, strict=True)


@pytest.mark.parametrize(
    "equation", ["ij", "i,j", "ij,ik->jj", "ij,jk", "ij,k1", "ij,ij->k", "...,..->"]
)
def test_einsum_refuses_a_wrong_equation(equation):
    with pytest.raises(ValueError, match="einsum"):
        shoal.einsum(equation, np.ones((2, 3)), np.ones((2, 3)))


@pytest.mark.parametrize("side", ["left", "right"])
def test_searchsorted_of_rows_with_ties_and_nan(on_each_device, random, side):
    choices = np.float32([-np.inf, -1, 0, 0.5, 2, np.inf, np.nan])
    for length in (0, 1, 2, 7, 8, 100):
        rows = np.sort(random.choice(choices, (3, length)))
        expected = [np.searchsorted(row, choices, side) for row in rows]
        actual = shoal.searchsorted(rows, np.tile(choices, (3, 1)), side=side)
        np.testing.assert_array_equal(actual, expected)


def test_counts_and_segments_leave_out_other_ids(on_each_device, random):
    ids = random.integers(-2, 7, (3, 500))
    weights = random.standard_normal((3, 500), np.float32)
    hot = ids[..., None] == np.arange(5)
    np.testing.assert_array_equal(shoal.bincount(ids, length=5), hot.sum(1), strict=True)
    sums = (hot * weights[..., None]).sum(1)
    np.testing.assert_allclose(shoal.bincount(ids, weights, length=5), sums, atol=1e-4)
    np.testing.assert_allclose(shoal.segment_sum(weights, ids, 5), sums.sum(0), atol=1e-4)
    np.testing.assert_array_equal(shoal.segment_mean(np.int32([3, 4]), [2, 2], 3), [0, 0, 3.5])
    with pytest.raises(ValueError, match="-2 is negative"):
        shoal.bincount(ids)


def test_a_long_running_product(on_each_device, random):
    factors = random.choice(np.int32([-1, 1, 3]), (2, 9001))
    np.testing.assert_array_equal(shoal.cumprod(factors, 1), factors.cumprod(1))


@pytest.mark.parametrize("border", SCIPY_BORDERS)
@pytest.mark.parametrize(("filter_name", "order"), [("nearest", 0), ("linear", 1)])
def test_sampling_past_the_border(random, border, filter_name, order):
    for shape in [(5,), (4, 1), (3, 4, 2)]:
        image = random.standard_normal(shape)
        points = random.uniform(-12, 12, (len(shape), 200))
        options = {"filter": filter_name, "border": border, "fill": 3}
        actual = vision.map_coordinates(image[None, None], list(points[:, None]), **options)
        expected = ndimage.map_coordinates(
            image, points, order=order, mode=SCIPY_BORDERS[border], cval=3
        )
        np.testing.assert_allclose(np.asarray(actual)[0, 0], expected, atol=1e-12)


def test_rotating_bytes_rounds_them(on_each_device, random):
    image = random.integers(0, 256, (9, 12), np.uint8)
    actual = np.asarray(vision.rotate(image[None, None], 0.4, border="edge"))[0, 0]
    exact = ndimage.rotate(image * 1.0, np.degrees(0.4), reshape=False, order=1, mode="nearest")
    assert actual.dtype == np.uint8
    np.testing.assert_allclose(actual, exact, rtol=0, atol=0.501)


def soft_suppression(boxes, scores, overlap, least, sigma):
    """Bodla and others' algorithm, with every score lowered after each choice."""
    scores, chosen = scores.copy(), {}
    areas = (boxes[:, 2:] - boxes[:, :2]).prod(1)
    while scores.max() > least:
        best = scores.argmax()
        chosen[best] = scores[best]
        sides = np.minimum(boxes[:, 2:], boxes[best, 2:]) - np.maximum(
            boxes[:, :2], boxes[best, :2]
        )
        shared = sides.clip(0).prod(1)
        ratios = shared / (areas + areas[best] - shared)
        scores *= np.exp(-(ratios**2) / (2 * sigma)) * (ratios <= overlap)
    return chosen


def test_soft_suppression(random):
    corners = random.uniform(0, 3, (80, 2))
    boxes = np.hstack([corners, corners + random.uniform(1, 2, (80, 2))])
    scores = random.random(80)
    kept, lowered = vision.non_max_suppression(
        boxes, scores, overlap=0.7, least_score=0.1, sigma=0.3
    )
    expected = soft_suppression(boxes, scores, 0.7, 0.1, 0.3)
    np.testing.assert_array_equal(kept, list(expected))
    np.testing.assert_allclose(lowered, list(expected.values()))


def test_empty_arrays_keep_their_shapes():
    none, no_ids = np.zeros((0, 3), np.float32), np.zeros(0, np.int64)
    image = np.zeros((1, 2, 3, 3), np.float32)
    for result, shape in [
        (shoal.sort(none, 0), (0, 3)),
        (shoal.einsum("ij,ik->jk", none, none), (3, 3)),
        (shoal.scatter(image, no_ids, 1, 2), image.shape),
        (shoal.segment_sum(none, no_ids, 2), (2, 3)),
        (shoal.bincount(no_ids), (0,)),
        (shoal.tile(none, (2, 0)), (0, 0)),
        (shoal.gather_nd(image, no_ids.reshape(0, 2)), (0, 3, 3)),
        (vision.crop_and_resize(image, np.zeros((0, 4), np.float32), no_ids, (2, 2)), (0, 2, 2, 2)),
        (vision.non_max_suppression(np.zeros((0, 4)), np.zeros(0))[0], (0,)),
        (shoal.conv(np.zeros((0, 1, 2, 2, 2)), np.zeros((3, 1, 2, 2, 2))), (0, 3, 1, 1, 1)),
    ]:
        np.testing.assert_array_equal(result, np.zeros(shape))
        assert result.shape == shape
