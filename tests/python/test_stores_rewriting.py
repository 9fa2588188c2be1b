"""Stores whose chunks are written more than once, or have a mark that nobody named."""

import h5py
import numpy as np
import pytest
import xarray as xr
import zarr
from codec_fields import waves
from numpy.testing import assert_array_equal

import shoal.hdf5
import shoal.numcodecs
import shoal.zarr

pytestmark = pytest.mark.filterwarnings("ignore:Consolidated metadata")

# The range grows with each step, and so does a relative bound.
FIELD = (waves((20, 40, 45)) * np.geomspace(0.1, 15, 20)[:, None, None]).astype(np.float32)
TARGETS = [{"abs": 0.01}, {"rel": 1e-3}]


def assert_within(target, restored, cells):
    cells = cells.astype(np.float64)
    bound = target.get("abs", 0) + target.get("rel", 0) * np.ptp(cells)
    assert bound / 9 < np.abs(restored - cells).max() <= bound


@pytest.fixture(params=["zarr 3", "zarr 2", "hdf5"])
def create(request):
    """Makes an empty array with the field's shape."""

    def create(chunks, **settings):
        layout = {"shape": FIELD.shape, "dtype": "f4", "chunks": chunks}
        if request.param == "hdf5":
            return file.create_dataset(f"{len(file)}", **layout, **shoal.hdf5.options(**settings))
        if request.param == "zarr 2":
            compressor = shoal.numcodecs.Shoal(fill=0, **settings)
            return zarr.create_array({}, **layout, compressors=compressor, zarr_format=2)
        serializer = shoal.zarr.Shoal(**settings)
        return zarr.create_array({}, **layout, serializer=serializer, compressors=None)

    # With no chunk cache, each write runs the filter.
    with h5py.File.in_memory(rdcc_nbytes=0) as file:
        yield create


@pytest.mark.parametrize("target", TARGETS)
def test_appending_editing_and_rechunking_keep_the_bound(create, target):
    array = create((16, 32, 32), **target)
    for step, cells in enumerate(FIELD):
        array[step] = cells
    assert_within(target, array[:], FIELD)

    written = FIELD.copy()
    for step in range(0, 20, 4):
        array[step, 5:30, step] = written[step, 5:30, step] = FIELD[19 - step, 5:30, 0]
    assert_within(target, array[:], written)

    for chunks in [(3, 40, 45), (20, 9, 45), (16, 32, 32)]:
        cells = array[:]
        array = create(chunks, **target)
        array[:] = cells
    assert_within(target, array[:], written)


@pytest.mark.parametrize("target", TARGETS)
def test_write_once_is_smaller(create, target):
    sizes = []
    for write_once in (True, False):
        array = create(FIELD.shape, write_once=write_once, **target)
        array[:] = FIELD
        assert_within(target, array[:], FIELD)
        is_hdf5 = isinstance(array, h5py.Dataset)
        sizes.append(array.id.get_storage_size() if is_hdf5 else array.nbytes_stored())
    assert sizes[0] < sizes[1]


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("write_once", [False, True])
def test_marks_come_back_in_every_store(create, target, write_once):
    missing = waves(FIELD.shape) > 0.8
    array = create((16, 32, 32), write_once=write_once, **target)
    array[:] = np.where(missing, np.float32(9.96921e36), FIELD)
    assert_array_equal(array[:] == np.float32(9.96921e36), missing)
    assert_within(target, array[:][~missing], FIELD[~missing])


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("mark", [1e20, -9999])
def test_xarray_appends_and_copies_with_its_own_mark(target, mark, tmp_path):
    cells = np.where(waves(FIELD.shape) > 0.8, np.nan, FIELD)
    data = xr.Dataset({"air": (("time", "y", "x"), cells)})
    encoding = {"serializer": shoal.zarr.Shoal(**target), "compressors": None}
    encoding |= {"_FillValue": mark, "chunks": (16, 32, 32)}
    data.isel(time=slice(5)).to_zarr(tmp_path / "0", encoding={"air": encoding})
    for start in range(5, 20, 5):
        data.isel(time=slice(start, start + 5)).to_zarr(tmp_path / "0", append_dim="time")
    for copy in range(3):
        xr.open_zarr(tmp_path / f"{copy}").load().to_zarr(tmp_path / f"{copy + 1}")
    assert zarr.open(tmp_path / "3")["air"].serializer == encoding["serializer"]
    restored = xr.open_zarr(tmp_path / "3").air.values
    assert_array_equal(np.isnan(restored), np.isnan(cells))
    assert_within(target, restored[~np.isnan(cells)], cells[~np.isnan(cells)])
