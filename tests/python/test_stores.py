"""The codec in Zarr, numcodecs, Dask and HDF5. Chunks never divide the shape, so each array has
edge chunks, and its cells lie far from the value that pads them."""

import json
import os
import pickle
import subprocess
import sys

import h5py
import numcodecs
import numpy as np
import pytest
import xarray as xr
import zarr
from codec_fields import waves
from distributed import Client, LocalCluster
from numpy.testing import assert_array_equal

import shoal.hdf5
import shoal.numcodecs
import shoal.zarr

FIELD = 300 + waves((21, 50, 45))
CHUNKS = (8, 32, 32)
TARGETS = [{"abs": 0.01}, {"rel": 1e-3}, {"lossless": True}]


def assert_within(target, restored, cells):
    bound = target.get("abs", 0) + target.get("rel", 0) * np.ptp(cells.astype(np.float64))
    assert restored.shape == cells.shape
    error = np.abs(restored.astype(np.float64) - cells).max()
    assert bound / 4 <= error <= bound


def in_new_process(script, *arguments, **variables):
    command = [sys.executable, "-c", "import sys, numpy\n" + script, *map(str, arguments)]
    subprocess.run(command, check=True, env=os.environ | variables)


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(
    "layout",
    [
        {"dtype": "f4"},
        {"dtype": ">f8", "fill_value": -999},
        {"dtype": "f4", "shards": (16, 64, 64)},
    ],
)
def test_zarr_3(target, layout):
    serializer = shoal.zarr.Shoal(**target)
    array = zarr.create_array(
        {}, shape=FIELD.shape, chunks=CHUNKS, serializer=serializer, compressors=None, **layout
    )
    array[:] = cells = FIELD.astype(layout["dtype"])
    assert_within(target, zarr.open_array(array.store)[:], cells)
    assert array.nbytes_stored() < cells.nbytes / (1 if "lossless" in target else 4)


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("order", "CF")
def test_zarr_2(target, order):
    compressor = numcodecs.get_codec({"id": "shoal", "fill": 0, **target})
    options = {"chunks": CHUNKS, "compressors": compressor, "order": order, "zarr_format": 2}
    array = zarr.create_array({}, data=FIELD, fill_value=0, **options)
    assert_within(target, zarr.open_array(array.store)[:], FIELD)


def test_numcodecs_fills_a_given_buffer():
    codec = shoal.numcodecs.Shoal(lossless=True)
    out = np.empty_like(FIELD.T)
    codec.decode(codec.encode(FIELD.T), out)
    assert_array_equal(out, FIELD.T)


@pytest.mark.parametrize(
    ("settings", "stored"),
    [
        ({"abs": np.float32(0.5)}, {"abs": 0.5}),
        ({"lossless": True, "effort": "max"}, {"lossless": True, "effort": "max"}),
        ({"rel": 1e-3, "fill": np.nan}, {"rel": 1e-3, "fill": "NaN"}),
        ({"abs": 0, "fill": -999}, {"abs": 0, "fill": -999}),
        ({"abs": 0.1, "write_once": True}, {"abs": 0.1, "write_once": True}),
    ],
)
def test_what_zarr_stores_is_fixed_and_opens_with_no_import(settings, stored, tmp_path):
    cells = FIELD[0]
    for name, options in {
        "3": {"serializer": pickle.loads(pickle.dumps(shoal.zarr.Shoal(**settings)))},
        "2": {"zarr_format": 2, "compressors": shoal.numcodecs.Shoal(**settings)},
    }.items():
        zarr.create_array(tmp_path / name, data=cells, **({"compressors": None} | options))
    version_3 = json.loads((tmp_path / "3" / "zarr.json").read_text())
    assert version_3["codecs"] == [{"name": "shoal", "configuration": stored}]
    version_2 = json.loads((tmp_path / "2" / ".zarray").read_text())
    assert version_2["compressor"] == {"id": "shoal", **stored}
    expected = shoal.codec.decompress((tmp_path / "3" / "c" / "0" / "0").read_bytes())
    assert np.abs(expected - cells).max() <= 0.5

    script = "import zarr; numpy.save(sys.argv[1], [zarr.open(p)[:] for p in sys.argv[2:]])"
    in_new_process(script, tmp_path / "read.npy", tmp_path / "3", tmp_path / "2")
    assert_array_equal(np.load(tmp_path / "read.npy"), [expected, expected])


def test_zarr_mistakes():
    def create(dtype, **settings):
        zarr.create_array({}, shape=(4,), dtype=dtype, serializer=shoal.zarr.Shoal(**settings))

    for error, words, mistake in [
        (TypeError, "exactly one", lambda: create("f4")),
        (TypeError, "int32", lambda: create("i4", abs=1)),
        (ValueError, "negative", lambda: create("f4", abs=-1)),
        (ValueError, "edge chunks", lambda: create("f4", rel=0.1, fill=-999)),
        (TypeError, "edge", lambda: shoal.numcodecs.Shoal(rel=0.1)),
        (TypeError, "byte order", lambda: shoal.numcodecs.Shoal(abs=1).encode(np.ones(4, ">f4"))),
        (TypeError, "uint8", lambda: shoal.numcodecs.Shoal(abs=1).encode(b"1234")),
        (ValueError, "later version", lambda: numcodecs.get_codec({"id": "shoal", "psnr": 9})),
    ]:
        with pytest.raises(error, match=words):
            mistake()


@pytest.mark.filterwarnings("ignore:Consolidated metadata")
def test_xarray_on_a_cluster_of_processes(tmp_path):
    cells = FIELD.astype(np.float32)
    cells[3, 10:20] = np.nan
    data = xr.Dataset({"air": (("time", "y", "x"), cells)}).chunk(time=8, y=32, x=32)
    serializer = shoal.zarr.Shoal(abs=0.01, fill=-999.1)
    encoding = {"air": {"serializer": serializer, "compressors": None, "_FillValue": -999.1}}

    def worker_of(block):
        return np.full((1, 1, 1), os.getpid() if block.size else 0)

    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "local_directory": tmp_path}
    with (
        LocalCluster(n_workers=3, threads_per_worker=1, **options) as cluster,
        Client(cluster) as c,
    ):
        data.to_zarr(tmp_path / "air.zarr", encoding=encoding)
        stored = xr.open_zarr(tmp_path / "air.zarr").air
        restored = stored.values
        readers = set(stored.data.map_blocks(worker_of, chunks=(1, 1, 1), dtype=int).compute().flat)
        assert len(readers) > 1
        assert readers <= set(c.run(os.getpid).values())
    assert_array_equal(np.isnan(restored), np.isnan(cells))
    assert_within({"abs": 0.01}, np.nan_to_num(restored), np.nan_to_num(cells))
    assert zarr.open(tmp_path / "air.zarr")["air"].nbytes_stored() < cells.nbytes / 4


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(
    "layout",
    [
        {"dtype": "<f4"},
        {"dtype": "<f8", "fillvalue": np.nan, "fletcher32": True},
        {"dtype": ">f4", "fillvalue": -999.1},
        {"dtype": ">f8", "fillvalue": 1e35},
        {"dtype": "<f4", "fillvalue": np.nan, "fill_time": "never"},
    ],
)
def test_hdf5(target, layout, tmp_path):
    cells = FIELD.astype(layout["dtype"])
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset(
            "a", data=cells, chunks=CHUNKS, **layout, **shoal.hdf5.options(**target)
        )
    with h5py.File(tmp_path / "a.h5") as file:
        stored = file["a"]
        assert_within(target, stored[:], cells)
        # HDF5 would store a chunk as it is if the filter failed.
        assert {stored.id.get_chunk_info(n).filter_mask for n in range(12)} == {0}
        assert stored.id.get_storage_size() < cells.nbytes / (1 if "lossless" in target else 4)


@pytest.mark.parametrize("shape", [(1,), (1000,), (3, 2, 1, 4, 5, 30)])
def test_any_rank(shape, tmp_path):
    cells = np.resize(FIELD, shape)
    array = zarr.create_array({}, data=cells, serializer=shoal.zarr.Shoal(abs=0.01))
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("a", data=cells, chunks=shape, **shoal.hdf5.options(abs=0.01))
    with h5py.File(tmp_path / "a.h5") as file:
        assert file["a"].id.get_chunk_info(0).filter_mask == 0
        assert max(np.abs(restored[:] - cells).max() for restored in (file["a"], array)) <= 0.01


def test_what_hdf5_stores_is_fixed_and_opens_with_no_import(tmp_path):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        options = {"chunks": (32, 16), "fillvalue": -2, **shoal.hdf5.options(abs=0.1, effort="max")}
        stored = file.create_dataset("a", (60, 45), ">f4", **options)
        stored[:50] = FIELD[0]
        filter_id, _, parameters, name = stored.id.get_create_plist().get_filter(0)
        assert (filter_id, name) == (483, b"shoal")
        assert parameters == (1, 1, 0x3FB99999, 0x9999999A, 4, 1, 0xC0000000, 0, 2, 32, 16)
        file.create_dataset("copy", data=stored, dtype="f8", dcpl=stored.id.get_create_plist())
        file.flush()
        first_chunk = shoal.codec.decompress(stored.id.read_direct_chunk((0, 0))[1])

    script = "import h5py; numpy.savez(sys.argv[1], **h5py.File(sys.argv[2]))"
    arguments = (tmp_path / "read.npz", tmp_path / "a.h5")
    in_new_process(script, *arguments, HDF5_PLUGIN_PATH=shoal.hdf5.PLUGIN_PATH)
    read = np.load(tmp_path / "read.npz")
    assert_array_equal(read["a"][:32, :16], first_chunk)
    assert_within({"abs": 0.1}, read["a"][:50], FIELD[0].astype("f4"))
    assert (read["a"][50:] == -2).all()
    assert np.abs(read["copy"][:50] - FIELD[0].astype("f4")).max() <= 0.1


@pytest.mark.parametrize(
    ("words", "options"),
    [
        ("floats", {"dtype": "i4"}),
        ("floats", {"dtype": "f2"}),
        ("shuffle", {"shuffle": True}),
        ("parameters", {"compression_opts": (7, 0, 0, 0)}),
        ("edge chunks", {"fillvalue": -999, "fill_time": "never"}),
    ],
)
def test_hdf5_refuses_what_would_break_the_bound(words, options, tmp_path):
    with h5py.File(tmp_path / "a.h5", "w") as file, pytest.raises(ValueError, match=words):
        file.create_dataset("a", (9, 9), **{"dtype": "f4"} | shoal.hdf5.options(rel=0.1) | options)


def test_hdf5_refuses_a_damaged_or_foreign_chunk(tmp_path):
    stream = shoal.codec.compress(FIELD[0], abs=0.01)
    for chunk in (stream[:-5], stream):
        with h5py.File(tmp_path / "a.h5", "w") as file:
            stored = file.create_dataset("a", (9, 9), "f8", **shoal.hdf5.options(abs=0.01))
            stored.id.write_direct_chunk((0, 0), chunk)
        with h5py.File(tmp_path / "a.h5") as file, pytest.raises(OSError, match="filter"):
            file["a"][:]
