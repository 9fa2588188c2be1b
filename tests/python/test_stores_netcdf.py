"""Archives of netCDF files, as netCDF4 and xarray read them."""

import subprocess
import sys

import netCDF4
import numpy as np
import pytest
import scipy.io
import xarray as xr
from numpy.testing import assert_array_equal, assert_equal

from shoal import netcdf

T, Y, X = np.ogrid[:12, :40, :60]
WAVES = np.sin(T / 5 + X / 9) * np.cos(Y / 7) + np.random.default_rng(0).normal(
    0, 0.001, (12, 40, 60)
)
LAND = np.broadcast_to((X - 20) ** 2 + (Y - 20) ** 2 < 100, WAVES.shape)
GRID = ("time", "y", "x")


def add(group, name, kind, values, dimensions=GRID, fill=None, **attributes):
    variable = group.createVariable(name, kind, dimensions, fill_value=fill)
    variable.setncatts(attributes)
    variable.set_auto_maskandscale(False)
    variable[...] = values


def write_sample(path, form):
    with netCDF4.Dataset(path, "w", format=form) as file:
        file.setncatts({"title": "Mer Méditerranée", "levels": np.int16([1, 2]), "old": b"\xb0C"})
        for name, length in zip(GRID, (None, 40, 60), strict=True):
            file.createDimension(name, length)
        add(file, "time", "f8", np.arange(12) / 3, ["time"], units="days since 2000-01-01")
        add(file, "place", "f4", WAVES[0], GRID[1:])
        add(file, "crs", "i4", 7, [])
        add(file, "air", "f4", 280 + 9 * WAVES, units="K", coordinates="place")
        add(file, "sea", "f8", np.where(LAND, -999, WAVES), fill=-999)
        add(file, "gaps", "f4", np.where(LAND, np.nan, WAVES), fill=np.nan)
        add(file, "marked", "f4", np.where(LAND, -2, WAVES), missing_value=np.float32(-2))
        twice = np.where(LAND, -2 - X % 2, WAVES)
        add(file, "twice", "f4", twice, fill=-2, missing_value=np.float32(-3))
        add(file, "rain", "f4", WAVES.clip(0, 0.8), valid_range=np.float32([0, 0.8]))
        add(file, "stray", "f4", WAVES, valid_min=np.float32(-0.5))
        add(file, "count", "i4", (1000 * WAVES).astype(int))
        codes = np.where(LAND, -32767, (20000 * WAVES).clip(-15000, None)).astype("i2")
        add(file, "packed", "i2", codes, fill=-32767, scale_factor=5e-4, add_offset=280.0)
        factors = {"scale_factor": np.float32(-1e-4), "valid_min": np.int16(-15000)}
        add(file, "limited", "i2", codes, missing_value=np.int16(-32767), **factors)
        unsigned = (120 * WAVES + 125).astype("u1").view("i1")
        add(file, "bytes", "i1", unsigned, _Unsigned="true", scale_factor=np.float32(0.002))
        if form == "NETCDF4":
            group = file.createGroup("stations")
            group.createDimension("station", 2)
            add(group, "name", str, np.array(["Oban", "Ålesund"], object), ["station"])
            sky = group.createEnumType("u1", "sky", {"clear": 0, "cloudy": 1})
            add(group, "weather", sky, np.uint8([1, 0]), ["station"])
            add(group, "wind", "f4", 5 * WAVES)


@pytest.fixture(scope="module", params=["NETCDF4", "NETCDF3_64BIT_OFFSET"])
def source(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("netcdf") / "source.nc"
    write_sample(path, request.param)
    return path


def errors_of(original, copy):
    """Checks all else, and gives each variable's largest error and its range."""
    assert_equal(copy.__dict__, original.__dict__)
    assert repr(copy.dimensions) == repr(original.dimensions)
    errors = {}
    for name, variable in original.variables.items():
        before, after = variable[...], copy[name][...]
        assert_array_equal(np.ma.getmaskarray(after), np.ma.getmaskarray(before), name)
        if "scale_factor" not in variable.ncattrs():
            assert_equal(
                {key: copy[name].getncattr(key) for key in variable.ncattrs()}, vars(variable)
            )
        if variable.dtype is str:
            assert_array_equal(after, before)
        else:
            errors[name] = abs(after.astype("d") - before).max(), np.ptp(before.compressed())
    for name, group in original.groups.items():
        errors |= errors_of(group, copy[name])
    return errors


def archived(source, target, **settings):
    netcdf.archive(source, target, **settings)
    with netCDF4.Dataset(source) as original, netCDF4.Dataset(target) as copy:
        assert copy.getncattr("old", "latin-1") == "°C"
        return errors_of(original, copy)


@pytest.mark.parametrize("settings", [{"abs": 0.01}, {"rel": 0.01}, {"lossless": True}])
def test_an_archive_keeps_its_bound_masks_and_attributes(source, settings, tmp_path):
    errors = archived(source, tmp_path / "a.nc", **settings)
    for name, (error, extent) in errors.items():
        assert error <= settings.get("abs", 0) + settings.get("rel", 0) * float(extent), name
    changed = {name for name, (error, _) in errors.items() if error > 0}
    data = {"air", "sea", "gaps", "marked", "rain", "packed", "limited", "bytes", "wind"}
    assert changed == (set() if "lossless" in settings else data & errors.keys())
    share = (tmp_path / "a.nc").stat().st_size / source.stat().st_size
    assert share < (0.8 if "lossless" in settings else 0.35)


@pytest.mark.filterwarnings("ignore:variable .* has multiple fill values")
def test_bounds_by_name_as_xarray_reads_them(source, tmp_path):
    errors = archived(
        source, tmp_path / "a.nc", abs={"packed": 0.1, "limited": 1e-5}, rel={"sea": 0.01}
    )
    assert {name for name, (error, _) in errors.items() if error > 0} == {"packed", "sea"}
    with xr.open_dataset(source) as original, xr.open_dataset(tmp_path / "a.nc") as copy:
        xr.testing.assert_allclose(copy, original, rtol=0, atol=0.1)
        assert copy.limited.encoding["dtype"] == np.int16


@pytest.mark.filterwarnings("ignore:.*(_FillValue|invalid value)")
@pytest.mark.parametrize("settings", [{"abs": 1}, {"lossless": True}])
def test_a_mark_that_no_cell_can_bear_hides_none(settings, tmp_path):
    codes = np.arange(-300, 300, dtype="i2")
    with scipy.io.netcdf_file(tmp_path / "source.nc", "w") as file:
        file.createDimension("x", len(codes))
        wind = file.createVariable("wind", "i2", ["x"])
        wind[:], wind.scale_factor, wind._FillValue = codes, 0.5, np.float64("nan")
    netcdf.archive(tmp_path / "source.nc", tmp_path / "a.nc", **settings)
    with xr.open_dataset(tmp_path / "a.nc") as copy:
        assert abs(copy.wind.values - codes / 2).max() <= settings.get("abs", 0)


@pytest.mark.parametrize("order", ["shoal.hdf5, netCDF4", "netCDF4, shoal.hdf5"])
def test_the_import_serves_xarray_in_any_order_and_child_processes(order, tmp_path, monkeypatch):
    xr.Dataset({"air": (GRID, WAVES)}).to_netcdf(tmp_path / "source.nc")
    netcdf.archive(tmp_path / "source.nc", tmp_path / "a.nc", abs=0.01)
    monkeypatch.delenv("HDF5_PLUGIN_PATH")
    read = "import xarray; print(xarray.open_dataset('a.nc').air.values.max())"
    script = (
        f"import {order}, subprocess, sys; {read}; subprocess.run([sys.executable, '-c', {read!r}])"
    )
    lines = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path).split()
    assert [float(line) for line in lines] == pytest.approx([WAVES.max()] * 2, abs=0.01)


def test_mistakes_leave_the_files_as_they_were(source, tmp_path):
    target = tmp_path / "a.nc"
    target.write_text("older")
    for paths, settings, error, message in [
        ((source, target), {}, TypeError, "exactly one"),
        ((source, target), {"abs": 1, "rel": {"air": 1}}, TypeError, "exactly one"),
        ((source, target), {"abs": {"ari": 1}}, ValueError, "no variable 'ari'"),
        ((source, target), {"abs": -1}, ValueError, "not negative"),
        ((source, source), {"abs": 1}, ValueError, "replace its source"),
        ((target, tmp_path / "b.nc"), {"abs": 1}, OSError, "Unknown file format"),
    ]:
        with pytest.raises(error, match=message):
            netcdf.archive(*paths, **settings)
    assert list(tmp_path.iterdir()) == [target]
    assert target.read_text() == "older"
