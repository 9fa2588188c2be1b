"""shoal compress, decompress and info."""

import json

import numpy as np
import pytest
import zstandard
from codec_fields import noise, waves, with_holes

SHAPE = (100, 70, 120)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def round_trip(shoal, folder):
    def run(field, *options):
        np.save("in.npy", field)
        shoal("compress", "in.npy", "-o", "x.shz", *options)
        shoal("decompress", "x.shz", "-o", "out.npy")
        decoded = np.load("out.npy")
        assert (decoded.shape, decoded.dtype) == (field.shape, field.dtype.newbyteorder("<"))
        return decoded, (folder / "x.shz").read_bytes()

    return run


@pytest.fixture(scope="module")
def bricks(shoal, tmp_path_factory):
    """A wavelet stream of several bricks, and its cells."""
    folder = tmp_path_factory.mktemp("bricks")
    np.save(folder / "in.npy", with_holes(waves(SHAPE)).astype(np.float32))
    shoal("compress", folder / "in.npy", "-o", folder / "x.shz", "--abs", 0.01)
    shoal("decompress", folder / "x.shz", "-o", folder / "out.npy")
    return folder / "x.shz", np.load(folder / "out.npy")


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("shape", [(5000,), (70, 90), (20, 30, 40), (5, 8, 20, 30), (0, 3)])
def test_absolute_bound(round_trip, shape, dtype):
    field = waves(shape).astype(dtype)
    decoded, stream = round_trip(field, "--abs", 1e-3)
    assert np.abs(decoded.astype(np.float64) - field).max(initial=0) <= 1e-3
    assert len(stream) < max(field.size, 64)


def test_the_range_leaves_out_missing_cells(round_trip):
    field = with_holes(waves((60, 80))).astype(np.float32)
    field[40:] = -9.9e30
    decoded, _ = round_trip(field, "--rel", 1e-3, "--fill", -9.9e30)
    valid = np.abs(field) < 1e30
    assert decoded[~valid].tobytes() == field[~valid].tobytes()
    cells = field[valid].astype(np.float64)
    assert 0.9e-3 < np.abs(decoded[valid] - cells).max() / np.ptp(cells) <= 1e-3


@pytest.mark.parametrize("target", [("--rel", 1e-3), ("--abs", 0.03), ("--psnr", 70)])
@pytest.mark.parametrize("marks", [[9.96921e36], [-9999], [1e20, -999, -9999], [99.9]])
@pytest.mark.parametrize("run", [1, 400])
def test_a_far_mark_needs_no_name(round_trip, target, marks, run):
    field = np.interp(waves((60, 80)), (-2, 2), (0, 30)).astype(np.float32)
    for place, mark in enumerate(marks):
        field.flat[1000 * place : 1000 * place + run] = mark
    decoded, _ = round_trip(field, *target)
    missing = np.isin(field, np.float32(marks))
    np.testing.assert_array_equal(decoded[missing], field[missing])
    errors = np.abs(decoded[~missing].astype(np.float64) - field[~missing])
    span = np.ptp(field[~missing].astype(np.float64))
    if target[0] == "--psnr":
        assert 70 <= 20 * np.log10(span / np.sqrt(np.mean(errors**2))) < 70.5
    else:
        assert 0.9 < errors.max() / (target[1] * (span if target[0] == "--rel" else 1)) <= 1


@pytest.mark.parametrize("sign", [1, -1])
def test_a_mark_within_the_bound_of_the_data_stays_apart(round_trip, sign):
    field = sign * np.maximum(waves((60, 80)) + 0.3, 0).astype(np.float32)
    decoded, _ = round_trip(field + np.float32(0.1), "--abs", 0.2)
    np.testing.assert_array_equal(decoded == np.float32(0.1), field == 0)


@pytest.mark.parametrize("decibels", [40, 80, 110])
def test_psnr_is_met_and_not_overshot(round_trip, decibels):
    field = waves((30, 50, 60)).astype(np.float32)
    errors = round_trip(field, "--psnr", decibels)[0].astype(np.float64) - field
    assert 0 <= 20 * np.log10(np.ptp(field) / np.sqrt(np.mean(errors**2))) - decibels < 0.5


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("change", [np.positive, lambda x: x.clip(0), lambda x: x.round(1)])
def test_lossless_beats_shuffle_and_zstd(round_trip, change, dtype):
    field = change(waves((30, 50, 60))).astype(dtype)
    decoded, stream = round_trip(field, "--lossless")
    assert decoded.tobytes() == field.tobytes()
    shuffled = field.reshape(-1, 1).view(np.uint8).T.tobytes()
    assert len(stream) <= len(zstandard.compress(shuffled))


def test_max_effort_is_smaller(round_trip):
    field = (waves((20, 80, 90), 0).clip(0) * (1 + noise((20, 80, 90)) ** 3)).astype(np.float32)
    decoded, stream = round_trip(field, "--abs", 1e-3, "--effort", "MAX")
    assert np.abs(decoded.astype(np.float64) - field).max() <= 1e-3
    assert len(stream) < 0.98 * len(round_trip(field, "--abs", 1e-3)[1])


def test_every_way_of_saving_gives_one_stream(shoal, round_trip, folder):
    field = waves((9, 1, 30, 40)).astype(np.float32)
    decoded, stream = round_trip(field, "--rel", 1e-3)
    assert round_trip(np.asfortranarray(field.astype(">f4")), "--rel", 1e-3)[1] == stream
    for values, options in [
        (field, ["--shape", "9,1,30,40", "--dtype", "f32"]),
        (field.astype(">f4"), ["--shape", "9X1x30x40", "--dtype", "Float32", "--big-endian"]),
    ]:
        values.tofile("in.raw")
        shoal("compress", "in.raw", "-o", "raw.shz", "--rel", "+1E-3", *options)
        assert (folder / "raw.shz").read_bytes() == stream
    saved = (folder / "in.npy").read_bytes()
    assert (
        shoal("compress", "-", "-o", "-", "--rel", 1e-3, input=saved, text=False).stdout == stream
    )
    raw = shoal("decompress", "-", "-o", "-", "--raw", input=stream, text=False).stdout
    assert raw == decoded.tobytes()


@pytest.mark.parametrize(
    "region, index",
    [
        ("40:60,3:4,50:", np.s_[40:60, 3:4, 50:]),
        (" :, -5: ", np.s_[:, -5:]),
        ("-1,7", np.s_[99:, 7:8]),
        ("5:5", np.s_[5:5]),
    ],
)
def test_region(shoal, folder, bricks, region, index):
    shoal("decompress", bricks[0], "-o", "part.npy", f"--region={region}")
    np.testing.assert_array_equal(np.load("part.npy"), bricks[1][index], strict=True)


def test_a_region_reads_only_its_bricks(shoal, folder, bricks):
    stream = bytearray(bricks[0].read_bytes())
    stream[100] ^= 1
    (folder / "x.shz").write_bytes(stream)
    shoal("decompress", "x.shz", "-o", "part.npy", "--region", "90:")
    np.testing.assert_array_equal(np.load("part.npy"), bricks[1][90:])
    for command in (["decompress", "x.shz", "-o", "part.npy"], ["info", "x.shz", "--verify"]):
        assert "x.shz: the stream is damaged: brick 0 fails" in shoal(*command, status=1).stderr
    assert np.load("part.npy").shape == (10, *SHAPE[1:])


@pytest.mark.parametrize("level", [1, 2, 9])
def test_preview_of_a_wavelet(shoal, round_trip, level):
    field = waves(SHAPE).astype(np.float32) + 50
    round_trip(field, "--abs", 0.01)
    shoal("decompress", "x.shz", "-o", "small.npy", "--level", level)
    small, expected = np.load("small.npy"), field[:: 2**level, :: 2**level, :: 2**level]
    assert small.shape == expected.shape
    # Smoothing moves a cell by far less than the field changes from one to the next.
    assert np.abs(small - expected).mean() < min(np.abs(np.diff(field)).mean() * 2**level / 4, 1)


def test_preview_of_exact_cells(shoal, round_trip):
    field = with_holes(waves((50, 61)))
    round_trip(field, "--lossless")
    shoal("decompress", "x.shz", "-o", "small.npy", "--level", 2, "--region", "3:,:40")
    np.testing.assert_array_equal(np.load("small.npy"), field[3::4, :40:4], strict=True)


def test_a_large_file_streams_through(shoal, folder):
    shape = (70, 1100, 1300)
    field = np.lib.format.open_memmap("in.npy", "w+", np.float32, shape)
    field[:, ::100, 7] = noise((70, 11))
    field.flush()
    for command in (
        ["compress", "in.npy", "-o", "x.shz", "--abs", 1e-3],
        ["decompress", "x.shz", "-o", "out.npy"],
    ):
        report = json.loads(shoal(*command, "--json", "--device", "cpu", "--threads", 2).stdout)
        assert report["peak_memory_bytes"] < field.nbytes / 2
    for given, decoded in zip(field, np.load("out.npy", mmap_mode="r"), strict=True):
        assert np.abs(given.astype(np.float64) - decoded).max() <= 1e-3
    for name in ("in.npy", "out.npy"):
        (folder / name).unlink()


def test_info(shoal, folder, bricks):
    report = json.loads(shoal("info", bricks[0], "--json", "--verify").stdout)
    expected = {"dtype": "f32", "shape": list(SHAPE), "target": "abs", "bound": 0.01, "version": 2}
    assert report.items() >= (expected | {"bytes": bricks[0].stat().st_size}).items()
    assert report["bricks"] == np.prod(np.ceil(np.divide(SHAPE, report["brick"]))) > 1
    np.save("in.npy", np.zeros((2, 3)))
    assert shoal("info", "in.npy").stdout.split()[:6] == "format npy dtype f64 shape [2,3]".split()


@pytest.mark.parametrize(
    "command, status, message",
    [
        ("compress in.npy", 2, "exactly one of"),
        ("compress in.npy --abs 1 --lossless", 2, "exactly one of"),
        ("compress in.npy --abs -1", 2, "not negative"),
        ("compress in.npy --rel 0,001", 2, '"0,001" is not a number'),
        ("compress in.npy --abs 1 --effort high", 2, "default or max"),
        ("compress in.npy --abs 1 --shape 4", 2, "both --shape and --dtype"),
        ("compress in.npy --abs 1 --shape 4,5 --dtype f32", 1, "has 208 bytes"),
        ("compress x.shz --abs 1", 1, "give --shape and --dtype"),
        ("compress integers.npy --abs 1", 3, "f32 and f64"),
        ("compress cut.npy --abs 1", 1, "cut off"),
        ("compress none.npy --abs 1", 1, "cannot read none.npy"),
        ("decompress in.npy", 1, "in.npy: not a .shz stream"),
        ("decompress cut.shz", 1, "cut off"),
        ("decompress later.shz", 3, "version 3"),
        ("decompress x.shz --region 0:9", 1, "0:9 does not lie within axis 0"),
        ("decompress x.shz --region :,:,:", 1, "3 ranges"),
        ("decompress x.shz --region 0:4:2", 2, "not a list of ranges"),
    ],
)
def test_mistakes_are_named_and_lose_nothing(shoal, folder, round_trip, command, status, message):
    stream = round_trip(waves((4, 5)).astype(np.float32), "--lossless")[1]
    np.save("integers.npy", np.arange(4))
    (folder / "cut.npy").write_bytes((folder / "in.npy").read_bytes()[:-1])
    (folder / "cut.shz").write_bytes(stream[:-1])
    (folder / "later.shz").write_bytes(stream[:4] + b"\3" + stream[5:])
    (folder / "earlier").write_text("kept")
    assert message in shoal(*command.split(), "-o", "earlier", status=status).stderr
    assert (folder / "earlier").read_text() == "kept"
