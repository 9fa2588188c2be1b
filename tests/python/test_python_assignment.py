"""Assignment and the in-place operators, against NumPy's."""

import copy
import operator
import threading

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import shoal


def random_item(rng, length):
    def end():
        return None if rng.random() < 0.3 else int(rng.integers(-length - 2, length + 2))

    kind = rng.integers(6)
    if kind == 0:
        return int(rng.integers(-length, length))
    if kind == 1:
        return rng.integers(-length, length, [(3,), (2, 1), (1,)][rng.integers(3)])
    return slice(None) if kind == 2 else slice(end(), end(), [None, 2, -1, -3][rng.integers(4)])


def random_key(rng, shape):
    if rng.random() < 0.15:
        first = rng.integers(len(shape))
        return (*[slice(None)] * first, rng.random(shape[first : first + rng.integers(1, 3)]) < 0.3)
    items = [random_item(rng, length) for length in shape]
    items.insert(rng.integers(len(items) + 1), None)
    first = rng.integers(len(items) + 1)
    items[first : first + rng.integers(3)] = [...]
    return tuple(items)


# The large arrays are overwritten in parts, and the small ones are rebuilt.
@pytest.mark.parametrize("shape", [(4, 5, 3), (50, 41, 33)])
@pytest.mark.parametrize("dtype", ["int16", "float32", "uint64", "complex64"])
def test_random_keys_assign_as_in_numpy(device, shape, dtype):
    rng = np.random.default_rng(len(dtype))
    expected = rng.integers(0, 1000, shape).astype(dtype)
    with shoal.device(device):
        x = shoal.asarray(expected)
        for _ in range(150 if device == "cpu" else 6):
            key = random_key(rng, shape)
            picked = expected[key].shape
            values = rng.integers(0, 1000, picked[rng.integers(len(picked) + 1) :])
            expected[key] = values
            if rng.random() < 0.5:
                key = tuple(shoal.asarray(k) if isinstance(k, np.ndarray) else k for k in key)
            x[key] = values
            if rng.random() < 0.7:
                assert_array_equal(np.asarray(x), expected, str(key), strict=True)
        assert_array_equal(np.asarray(x), expected, strict=True)


def test_values_take_the_type_of_the_array():
    whole, double = shoal.zeros(3, "uint64"), shoal.zeros(3, "float64")
    whole[0], whole[1:] = 2**64 - 1, [2.7, 3.9]
    double[0], double[1:] = 0.1, [[0.2, 0.3]]
    assert (whole.tolist(), double.tolist()) == ([2**64 - 1, 2, 3], [0.1, 0.2, 0.3])


@pytest.mark.parametrize("length", [4, 1 << 17])
def test_only_the_array_itself_changes(device, length):
    source = np.arange(length, dtype=np.float32)
    makers = [np.asarray, memoryview, copy.copy, copy.deepcopy, operator.pos, shoal.ravel]
    makers += [lambda x: x[:], lambda x: x[:3], lambda x: x * 1, lambda x: x.astype("f4")]
    with shoal.device(device):
        for make in makers:
            x = shoal.asarray(source, copy=False) + 0
            shoal.eval(x)
            alias, other = shoal.asarray(x), make(x)
            x[1] = -1
            x[2:4] += 1
            assert alias[:4].tolist() == [0, -1, 3, 4]
            assert np.asarray(other)[:3].tolist() == [0, 1, 2]
        shared = shoal.asarray(source, copy=False)
        shared[0] = 9
        assert (shared[0].item(), source[0]) == (9, 0)


@pytest.mark.parametrize("dtype", ["float32", "complex128"])
def test_a_computed_array_is_updated_in_its_own_memory(dtype):
    with shoal.device("cpu"):
        x = shoal.asarray(np.ones((400, 300), dtype)) * 2
        address = np.asarray(x).ctypes.data
        for row in range(1, 5):
            x[row] = x[row - 1] * 2
            x[row, 5:9] += 1
            x[[7, 8, 7], row] = [1, 2, 3]
            assert np.asarray(x).ctypes.data == address
        assert x[[4, 4, 7], [0, 5, 4]].tolist() == [32, 47, 3]


@pytest.mark.parametrize("name", "add sub mul floordiv mod pow and or xor lshift rshift".split())
def test_an_in_place_operator_keeps_the_array_and_its_type(name):
    expected, other = np.array([[9, -4], [5, 100]], np.int8), np.array([3, 2])
    x = shoal.asarray(expected)
    assert getattr(operator, f"i{name}")(x, other) is x
    assert_array_equal(np.asarray(x), getattr(operator, f"i{name}")(expected, other), strict=True)


@pytest.mark.parametrize(
    ("error", "words", "statement"),
    [
        (TypeError, "cannot store f32 in an array of i8", "x /= 2"),
        (ValueError, "cannot change the shape", "x += shoal.ones((3, 2, 2), 'int8')"),
        (ValueError, "300 does not fit", "x[0] = 300"),
        (ValueError, "do not broadcast", "x[0] = [1, 2, 3]"),
        (IndexError, "index 2", "x[2] = 1"),
        (IndexError, "index 5", "x[shoal.asarray([0, 5])] = 1"),
        (TypeError, "would be lost", "x[0][1] = 5"),
        (TypeError, "would be lost", "x.T[0] += 5"),
    ],
)
def test_a_refused_assignment_leaves_the_array(error, words, statement):
    x = shoal.ones((2, 2), "int8")
    with pytest.raises(error, match=words):
        exec(statement, {"x": x, "shoal": shoal})
    assert x.tolist() == [[1, 1], [1, 1]]


@pytest.mark.filterwarnings("error")
def test_an_update_that_is_meant_for_the_whole_warns():
    def lost(x):
        for row in x:
            row /= row.sum()

    def used(x):
        top, rows = x[0], list(x)
        for row in rows:
            row *= 2
            top += row
        x[1:] += 1
        return rows[1].tolist() + x[1].tolist()

    with pytest.warns(RuntimeWarning, match="`row` is never read"):
        lost(shoal.ones((2, 2)))
    assert used(shoal.ones((2, 1))) == [2, 2]


def relax(u, m):
    u[1:-1, 1:-1] = (u[2:, 1:-1] + u[:-2, 1:-1]) * m.sin(u[1:-1, 2:])
    u[0, ::2] *= u[-1, ::-2]
    u[[1, 2, 1], 3] = u[0, :3] ** 2
    u[u > 0.8] = 0.5
    u /= 3
    return (u * u).sum()


@pytest.mark.parametrize("side", [5, 80])
def test_gradients_pass_through_assignments(side):
    start, direction = np.random.default_rng(1).random((2, side, side))
    x = shoal.asarray(start)
    gradient = shoal.grad(relax)(x, shoal)
    up, down = (relax(start + step * direction, np) for step in (1e-7, -1e-7))
    assert_allclose(float((gradient * direction).sum()), (up - down) / 2e-7, rtol=1e-6)
    assert_array_equal(x, start)


@pytest.mark.parametrize("side", [5, 80])
def test_a_compiled_function_assigns_to_its_arguments_on_every_call(device, side):
    traces = []
    step = shoal.compile(lambda u: traces.append(0) or relax(u, shoal))
    expected = np.random.default_rng(2).random((side, side), np.float32)
    with shoal.device(device):
        x = shoal.asarray(expected)
        for _ in range(3):
            assert_allclose(step(x).item(), relax(expected, np), rtol=1e-5)
            assert_allclose(np.asarray(x), expected, rtol=1e-5)
    assert len(traces) == 1


@pytest.mark.parametrize("length", [6, 1 << 17])
def test_each_mapped_example_has_its_own_assignments(length):
    def marked(row, places, value, shared):
        row, shared = row.copy(), shared.copy()
        row[places] = value * row[:3]
        shared[2:5] = value
        return row + shared

    rows = np.random.default_rng(3).random((2, length), np.float32)
    places, values = np.array([[0, -1, 0], [3, 4, 5]]), np.float32([2, 3])
    found = shoal.vmap(marked, (0, 0, 0, None))(rows, places, values, shoal.asarray(rows[0]))
    expected = [marked(*each, rows[0]) for each in zip(rows, places, values, strict=True)]
    assert_allclose(np.asarray(found), expected, rtol=1e-6)


def test_a_compiled_function_follows_the_arrays_that_it_captures():
    weights, total = shoal.ones(2), shoal.zeros(2)
    scaled = shoal.compile(lambda x: x * weights)
    x = shoal.asarray([1.0, 2.0])
    assert scaled(x).tolist() == scaled(x).tolist() == [1, 2]
    weights[0] = 5
    assert scaled(x).tolist() == [5, 2]

    @shoal.compile
    def tally(x):
        total[:] += x
        return x

    for _ in range(3):
        tally(x)
    assert total.tolist() == [3, 6]


def test_threads_lose_none_of_their_assignments():
    x = shoal.zeros((4, 1 << 15)) + shoal.asarray(0.0)

    def fill(row):
        for column in range(100):
            x[row, column] = column
            assert x[row, column].item() == column

    threads = [threading.Thread(target=fill, args=(row,)) for row in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert_array_equal(x[:, :100], np.tile(np.arange(100), (4, 1)))
