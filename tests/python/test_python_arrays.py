"""The Python package's arrays, against NumPy: exchange, operators, indexing and errors."""

import contextlib
import copy
import operator
import pickle

import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import shoal

TYPES = """bool int8 uint8 int16 uint16 int32 uint32 int64 uint64 float16 float32 float64 complex64
complex128""".split()
BLOCK = np.arange(120, dtype=np.float32).reshape(2, 3, 4, 5)


def assert_same(found, expected):
    assert isinstance(found, shoal.Array)
    assert_array_equal(np.asarray(found), expected, strict=True)


@pytest.mark.parametrize("dtype", TYPES)
def test_any_layout_comes_back(dtype):
    block = BLOCK.astype(dtype)
    swapped = block.astype(block.dtype.newbyteorder())
    for values in (block, block.T, block[:, ::-1, ::2], block[:0], block[1, 1, 1, 1, ...], swapped):
        x = shoal.asarray(values)
        assert (x.shape, x.dtype, x.ndim, x.size) == (values.shape, dtype, values.ndim, values.size)
        assert_same(x, values.astype(dtype))
        assert_same(pickle.loads(pickle.dumps(x)), values.astype(dtype))


def test_types_of_python_numbers():
    assert_same(shoal.asarray(2**63), np.array(2**63, np.uint64))
    assert_same(shoal.asarray([[0.1, 2]]), np.array([[0.1, 2]], np.float32))
    assert_same(shoal.asarray([0.1], np.float64), np.array([0.1]))
    assert_same(shoal.asarray([np.float64(0.1)]), np.array([0.1]))
    assert_same(shoal.asarray(1j), np.array(1j, np.complex64))
    assert_same(shoal.asarray(BLOCK, "int8") + 1, BLOCK.astype(np.int8) + 1)
    doubles = BLOCK.astype(np.float64)
    assert_same(shoal.asarray(doubles) * 0.1, doubles * 0.1)
    assert_same(0.1j * shoal.asarray(doubles), 0.1j * doubles)


def test_an_array_is_unchanged_by_its_source_and_its_views():
    source = np.ones(4, np.float32)
    x = shoal.asarray(source)
    pending = x + source
    source[:] = 7
    np.array(x)[:] = 8
    with pytest.raises(ValueError):
        np.asarray(x).setflags(write=True)
    assert (x.tolist(), pending.tolist()) == ([1] * 4, [2] * 4)


class OnlyDLPack:
    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


def test_dlpack_shares_memory_both_ways(device):
    source = BLOCK.copy()
    x = shoal.from_dlpack(type("Tensor", (), vars(OnlyDLPack(source)))())
    assert np.shares_memory(np.from_dlpack(x), source)
    assert not np.from_dlpack(x).flags.writeable
    assert not np.shares_memory(np.from_dlpack(x, copy=True), source)
    assert "dltensor" in repr(x.__dlpack__())  # for a consumer from before DLPack 1
    del source
    with shoal.device(device):
        assert_array_equal(np.from_dlpack(x.T * 2), BLOCK.T * 2)


@pytest.mark.parametrize(
    "name", "add sub mul truediv floordiv mod pow matmul eq ne lt le gt ge".split()
)
def test_operators_take_arrays_and_numbers_on_either_side(name):
    apply = getattr(operator, name)
    a = np.array([[1.5, 2], [3, 0.25]], np.float32)
    b = np.array([[2, 2], [0.5, 4]], np.float32)
    x, y = shoal.asarray(a), shoal.asarray(b)
    cases = [(x, y, a, b), (x, b, a, b), (a, y, a, b), (x, b.tolist(), a, b)]
    if name != "matmul":
        cases += [(x, 2, a, 2), (2.5, y, 2.5, b), (np.float32(3), y, 3, b)]
    for left, right, *same_in_numpy in cases:
        found = apply(left, right)
        assert isinstance(found, shoal.Array)
        assert_allclose(np.asarray(found), apply(*same_in_numpy), rtol=1e-6, strict=True)


@pytest.mark.parametrize("name", "and_ or_ xor lshift rshift".split())
def test_bitwise_operators(name):
    apply, a = getattr(operator, name), np.array([1, 5, 12], np.int32)
    assert_same(apply(~shoal.asarray(a), 3), apply(~a, 3))
    assert_same(apply(3, shoal.asarray(a)), apply(3, a))


@shoal.device("cpu")  # a GPU's means need not round as NumPy's do
def test_methods_and_conversions():
    x = shoal.asarray(BLOCK)
    for use in (
        lambda a: abs(-(+a)).T,
        lambda a: a.reshape(6, -1).transpose(1, 0).reshape((4, 30)).transpose().flatten(),
        lambda a: a[:1, :, :1].squeeze().astype(np.int32),
        lambda a: a.sum(axis=(0, 2), keepdims=True) + a.max() - a.min(1).mean() * a[0, 0, 0].prod(),
        lambda a: a.argmax() + a.argmin(axis=2, keepdims=True),
        lambda a: ((a > 5) & ~(a > 90)).any(axis=3) | (a > 0).all(),
        lambda a: np.sum(a, axis=1, dtype=np.float64) + np.max(a) + np.mean(a) * np.any(a),
        lambda a: (a * 1j).conj().imag + a.real,
    ):
        assert_same(use(x), use(BLOCK))
    three = x[0, 0, 0, 3]
    assert (float(three), int(three), complex(three), bool(three), three.item()) == (3, 3, 3, 1, 3)
    assert "abcd"[three.astype(np.int32)] == "d"
    assert [len(part) for part in x] == [3, 3]
    assert 119 in x and 120 not in x
    assert (f"{three:.2f}", str(three)) == ("3.00", "3.0")
    assert repr(x[0, 0, 0, :2]) == "Array([0., 1.], dtype=float32)"
    assert_same(copy.deepcopy(x), BLOCK)
    assert (x == "text") is False


def random_index(rng):
    def item():
        ends = [None, *range(-6, 7), 10**30]
        return [
            lambda: int(rng.integers(-3, 3)),
            lambda: np.int32(rng.integers(-2, 2)),
            lambda: slice(rng.choice(ends), rng.choice(ends), rng.choice([None, 1, 2, -1, -3])),
            lambda: slice(None),
            lambda: None,
            lambda: ...,
            lambda: rng.integers(-3, 3, [(2,), (1,), (3, 1), (0,), ()][rng.integers(5)]),
            lambda: rng.integers(0, 2, 2).tolist(),
            lambda: np.asarray(rng.random([(2,), (3,), (4,), (3, 4), ()][rng.integers(5)]) < 0.6),
        ][rng.integers(9)]()

    return tuple(item() for _ in range(rng.integers(6)))


@pytest.mark.parametrize("wrap", [lambda item: item, shoal.asarray], ids=["numpy", "shoal"])
def test_indexing_agrees_with_numpy(wrap):
    rng = np.random.default_rng(0)
    x = shoal.asarray(BLOCK)
    agreed = 0
    for _ in range(3000):
        key = random_index(rng)
        ours = tuple(wrap(item) if isinstance(item, np.ndarray) else item for item in key)
        try:
            expected = BLOCK[key]
        except IndexError:
            # A bad position in a Shoal array shows when cells are picked by it.
            with contextlib.suppress(IndexError):
                assert np.asarray(x[ours]).size == 0 and wrap is shoal.asarray, key
            continue
        if expected.ndim <= 8 and sum(item is None or np.ndim(item) > 1 for item in key) < 4:
            assert_array_equal(np.asarray(x[ours]), expected, err_msg=repr(key), strict=True)
            agreed += 1
    assert agreed > 1500


def test_indexing_on_each_device(device):
    with shoal.device(device) as chosen:
        assert shoal.current_device().id == chosen.id
        assert chosen.id.startswith(device)
        x = shoal.asarray(BLOCK)
        assert_same(x[x > 100], BLOCK[BLOCK > 100])
        assert_same(x[1, :, shoal.arange(2), ::-2], BLOCK[1, :, np.arange(2), ::-2])


def test_a_device_block_ends():
    before = shoal.current_device().id
    with pytest.raises(KeyError), shoal.device("gpu"):
        raise KeyError
    assert shoal.current_device().id == before
    assert [info.id for info in shoal.list_devices()][:2] == ["cpu", "gpu:0"]


@pytest.mark.parametrize(
    ("error", "words", "mistake"),
    [
        (ValueError, "do not broadcast", lambda x: x + shoal.ones(7)),
        (ValueError, "inner sizes", lambda x: x @ x),
        (ValueError, "ambiguous", lambda x: bool(x)),
        (ValueError, "unknown device", lambda x: shoal.set_default_device("tpu")),
        (np.exceptions.AxisError, "axis 9", lambda x: x.sum(9)),
        (IndexError, "index 2", lambda x: x[2]),
        (IndexError, "too many", lambda x: x[0, 0, 0, 0, 0]),
        (IndexError, "float", lambda x: x[0.5]),
        (IndexError, "index 9", lambda x: shoal.take(x, [0, 9], 0).tolist()),
        (TypeError, "no arrays of", lambda x: shoal.asarray(["text"])),
        (TypeError, "masked", lambda x: shoal.asarray(np.ma.masked_equal([1, 2], 1))),
        (TypeError, "unsupported operand", lambda x: x - None),
        (TypeError, "unhashable", hash),
        (OverflowError, "does not fit in i64", lambda x: x.astype("i8") + 2**63),
        (NotImplementedError, "8 dimensions", lambda x: shoal.zeros([1] * 9)),
        (MemoryError, "memory.*in all", lambda x: np.asarray(shoal.zeros(2**40, np.float64))),
    ],
)
def test_mistakes_raise_the_matching_exception(error, words, mistake):
    with shoal.device("cpu"), pytest.raises(error, match=words):
        mistake(shoal.asarray(BLOCK))


@pytest.mark.parametrize(
    ("call", "sentence"),
    [
        ("sum(x, axes=0)", "sum: there is no keyword 'axes'; did you mean 'axis'?"),
        ("sin(x, out=x)", "sin: there is no keyword 'out'; it has x"),
        ("x.std(dim=0)", "std: there is no keyword 'dim'"),
        ("x.reshape(2.5)", "reshape: 'shape' must be an integer or a list, each item an integer"),
        ("sin('text')", "sin: 'x' must be an array of numbers, not 'text'"),
        ("add(x, None)", "add: 'b' must be an array of numbers, not None"),
        ("add(x, 'one')", "add: 'b' must be an array of numbers, not 'one'"),
        ("zeros(3, 'float99')", "zeros: 'dtype' must be a type that Shoal has or None, not 'f"),
        ("zeros(3, object)", "zeros: 'dtype' must be a type that Shoal has or None, not object"),
        ("max(x, keepdims='yes')", "max: 'keepdims' must be True or False, not 'yes'"),
        ("max(x, 0, True)", "max: at most 2 arguments go by position, not 3; give keepdims by"),
        ("roll(x)", "roll: the argument 'shift' is missing"),
        ("flip(x, 0, axis=1)", "flip: 'axis' is given twice"),
        ("stack([x, None])", "stack: 'arrays' must be a list, each item an array of numbers"),
        ("vision.resize(x, 2, filter='best')", "resize: 'filter' must be 'nearest', "),
        ("meshgrid(x, indexing='yx')", "meshgrid: 'indexing' must be 'xy' or 'ij', not 'yx'"),
        ("codec.compress(x, rel='a')", "CodecOptions: 'value' must be a number, not 'a'"),
        ("fft.rfft(x, axis=0.5)", "rfft: 'axis' must be an integer, not 0.5"),
        ("fft.fftfreq('a')", "fftfreq: argument 1 must be an integer, not 'a'"),
        ("random.seed(-1)", "seed: one of these has a value that it cannot take: value=-1"),
    ],
)
def test_a_wrong_argument_is_named(call, sentence):
    with pytest.raises(TypeError) as refusal:
        eval(call, vars(shoal) | {"x": shoal.asarray(BLOCK)})
    assert str(refusal.value).startswith(sentence) and "\n" not in str(refusal.value)


def test_bfloat16_rounds_as_ml_dtypes_does(device):
    values = np.float32([1 + 2**-8, 1 + 3 * 2**-8, 3e38, -3.4e38, 1e-30, np.nan, -0.0])
    with np.errstate(over="ignore"):
        expected = values.astype(ml_dtypes.bfloat16)
    with shoal.device(device):
        x = shoal.asarray(values).astype("bfloat16")
        assert x.dtype == expected.dtype
        np.testing.assert_array_equal(np.asarray(x).astype("f4"), expected.astype("f4"))
        square = shoal.asarray(expected[:2]) * shoal.asarray(expected[:2])
        assert square.dtype == x.dtype and square.tolist() == (expected[:2] ** 2).tolist()
        assert (x + x.astype(np.float16)).dtype == np.float32
