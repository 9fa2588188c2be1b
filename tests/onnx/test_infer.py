"""The options of `shoal infer`, and the NumPy files that it reads and writes."""

import io
import json

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper
from onnx_graphs import floats, graph, model_of, node


@pytest.fixture
def infer(shoal, tmp_path):
    """Runs a model that returns `ports`, given as name=(type, shape), unchanged."""

    def run(ports, *options, status=0):
        nodes = [node("Identity", [name], [f"{name}_out"]) for name in ports]
        body = graph(nodes, outputs=[f"{name}_out" for name in ports])
        body.input.extend(helper.make_tensor_value_info(n, *port) for n, port in ports.items())
        onnx.save(model_of(body), tmp_path / "model.onnx")
        return shoal("infer", "model.onnx", "--device=cpu", *options, status=status, cwd=tmp_path)

    return run


def npy_bytes(array, version=None):
    stream = io.BytesIO()
    np.lib.format.write_array(stream, array, version)
    return stream.getvalue()


ANY_FLOATS = {"x": (TensorProto.FLOAT, None)}
NAMED = {"ids": (TensorProto.INT64, ["batch", "length"]), "x": (TensorProto.FLOAT, ["batch", 500])}


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_every_type_order_and_shape(infer, tmp_path, save):
    arrays, expected = {}, {}
    for code in "b1 i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8".split():
        values = (np.arange(24).reshape(2, 3, 4) * 1021 - 3063).astype(code)
        forms = {
            "plain": values,
            "fortran": np.asfortranarray(values),
            "big": values.astype(f">{code}"),
            "scalar": values[1, 1, 1, ...],
            "vector": values[0, 0],
            "empty": values[:, :0],
        }
        for form, array in forms.items():
            arrays[f"{code} {form} é"] = array
            expected[f"{code} {form} é"] = array.astype(code)
    save(tmp_path / "in.npz", **arrays)
    ports = {n: (helper.np_dtype_to_tensor_dtype(a.dtype), None) for n, a in expected.items()}
    assert infer(ports, "-i", "in.npz", "-o", "out.npz").stdout == ""
    result = np.load(tmp_path / "out.npz")
    for name, array in expected.items():
        np.testing.assert_array_equal(result[f"{name}_out"], array, strict=True)


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_npy_versions(infer, tmp_path, version):
    (tmp_path / "a=b.npy").write_bytes(npy_bytes(floats(3, 2), version))
    infer(ANY_FLOATS, "-i", "x=a=b.npy", "-o", "out.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "out.npy"), floats(3, 2), strict=True)


GOOD = npy_bytes(floats(3, 2))
BAD_FILES = {
    "not a .npy file": (b"1,2,3\n", 1),
    "cut off in its header": (GOOD[:40], 1),
    "needs 24 bytes, and there are 23": (GOOD[:-1], 1),
    "needs 3999999999996 bytes": (GOOD.replace(b"3, 2), }         ", b"999999999999,), }"), 1),
    "header is damaged": (GOOD.replace(b"shape", b"shade"), 1),
    "version 4": (GOOD.replace(b"NUMPY\1", b"NUMPY\4"), 3),
    "complex long double": (npy_bytes(np.zeros(2, np.clongdouble)), 3),
    "string": (npy_bytes(np.array(["a"])), 3),
    "object": (npy_bytes(np.array([None])), 3),
    "structured": (npy_bytes(np.zeros(2, [("a", "f4")])), 3),
}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_a_bad_npy_is_named_and_nothing_is_lost(infer, tmp_path, cause):
    contents, status = BAD_FILES[cause]
    (tmp_path / "in.npy").write_bytes(contents)
    (tmp_path / "out.npz").write_text("earlier")
    message = infer(ANY_FLOATS, "-i", "x=in.npy", "-o", "out.npz", status=status).stderr
    assert "in.npy" in message and cause in message
    assert (tmp_path / "out.npz").read_text() == "earlier"


def test_a_bad_npz(infer, tmp_path):
    np.savez(tmp_path / "in.npz", x=floats(3, 2))
    whole = (tmp_path / "in.npz").read_bytes()
    changed = whole.replace(floats(3, 2).tobytes(), bytes(24))
    for contents, cause in [(whole[:-30], "cut off"), (changed, "damaged"), (b"", "empty")]:
        (tmp_path / "in.npz").write_bytes(contents)
        assert cause in infer(ANY_FLOATS, "-i", "in.npz", status=1).stderr


def test_without_an_output_file_the_shapes_are_listed(infer):
    listed = infer(NAMED, "--random", "--dim", "batch=2", "--dim", "length=7").stdout
    assert listed == "ids_out: i64 [2, 7]\nx_out: f32 [2, 500]\n"


def test_random_inputs_follow_the_seed(infer, tmp_path):
    def made(seed):
        infer(NAMED, "--random", "--shape", "ids=3,40", "--seed", seed, "-o", "out.npz")
        return dict(np.load(tmp_path / "out.npz"))

    first = made(1)
    assert set(first["ids_out"].flat) == {0, 1}
    assert first["x_out"].shape == (3, 500)
    assert -1 <= first["x_out"].min() < -0.9 and 0.9 < first["x_out"].max() < 1
    assert np.array_equal(first["x_out"], made(1)["x_out"])
    assert not np.array_equal(first["x_out"], made(2)["x_out"])


def test_a_given_input_sets_the_axes_of_random_ones(infer, tmp_path):
    np.save(tmp_path / "ids.npy", np.zeros((5, 2), np.int64))
    report = json.loads(
        infer(NAMED, "--random", "-i", "ids=ids.npy", "--repeat=3", "--json").stdout
    )
    assert report["outputs"][1] == {"name": "x_out", "dtype": "f32", "shape": [5, 500]}
    assert report["median_ms"] > 0
    assert report["warm"]["runs"] == 3


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        ("", 1, "--random"),
        ("--random --dim batch=1", 2, "--dim length=N"),
        ("--random --dim bach=1", 1, "no axis 'bach'; it names [batch, length]"),
        ("--random --shape id=1,2", 1, "no input 'id'"),
        ("--random --shape ids=1x2", 2, "--shape INPUT=N,N"),
        ("--random --dim batch=-1", 2, "--dim NAME=N"),
        ("--dim batch=1", 2, "need --random"),
        ("-i ids.npy", 2, "NAME=FILE.npy"),
        ("-i ids=absent.npy", 1, "absent.npy"),
        ("--random -o out.npy", 1, "2 outputs"),
        ("--random -o absent/out.npz", 1, "absent/out.npz"),
    ],
)
def test_mistakes(infer, options, status, cause):
    assert cause in infer(NAMED, *options.split(), status=status).stderr
