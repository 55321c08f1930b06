"""An array from Python is read as its file would be."""

import json

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from eofcast._datasets import as_dataset

EDGES = pd.date_range("2000-01", periods=25, freq="MS")


@pytest.fixture
def summary(cli, tmp_path):
    def inspect(data, *words):
        as_dataset(data).to_netcdf(path := tmp_path / "given.nc")
        return json.loads(cli("inspect", path, "--json", *words).stdout)["variables"][0]

    return inspect


def periods_of(data, folder):
    as_dataset(data).to_netcdf(folder / "given.nc")
    given = xr.load_dataset(folder / "given.nc")
    return [tuple(str(edge)[:10] for edge in pair) for pair in given[given.time.attrs["bounds"]].values]


def write_months_stamped_at_their_ends(path, calendar, first=0, end=24):
    days = (EDGES - EDGES[0]).days.values[first : end + 1].astype(float)
    if calendar == "noleap":
        days -= days > 31
    labels = {"units": "days since 2000-01-01", "calendar": calendar, "bounds": "time_bnds"}
    variables = {"ts": ("time", np.arange(first, end)), "time_bnds": (("time", "nv"), np.c_[days[:-1], days[1:]])}
    xr.Dataset(variables, {"time": ("time", days[1:], labels)}).to_netcdf(path)


@pytest.mark.parametrize("calendar", ["standard", "noleap"])
@pytest.mark.parametrize("options", [{}, {"decode_coords": "all"}])
def test_an_array_keeps_the_bounds_of_its_file(tmp_path, calendar, options):
    write_months_stamped_at_their_ends(tmp_path / "model.nc", calendar)
    array = xr.load_dataset(tmp_path / "model.nc", **options).ts.isel(time=slice(1, 3)) - 273.15
    assert periods_of(array, tmp_path) == [("2000-02-01", "2000-03-01"), ("2000-03-01", "2000-04-01")]


def test_means_of_an_array_do_not_take_the_bounds_of_its_months(tmp_path):
    write_months_stamped_at_their_ends(tmp_path / "model.nc", "standard")
    years = xr.load_dataset(tmp_path / "model.nc").ts.isel(time=slice(11, None)).resample(time="YS").mean()
    assert list(as_dataset(years).data_vars) == ["ts"]


def test_bounds_that_cannot_be_recovered_are_asked_for(tmp_path):
    write_months_stamped_at_their_ends(tmp_path / "a.nc", "standard", 0, 12)
    write_months_stamped_at_their_ends(tmp_path / "b.nc", "standard", 12, 24)
    joined = xr.concat([xr.load_dataset(tmp_path / name) for name in ("a.nc", "b.nc")], "time")
    assert periods_of(joined, tmp_path)[-1] == ("2001-12-01", "2002-01-01")
    with pytest.raises(ValueError, match="give a Dataset"):
        as_dataset(joined.ts)


def test_an_axis_of_periods_keeps_them(tmp_path):
    quarters = pd.period_range("2000Q1", periods=2, freq="Q-NOV")
    expected = [("1999-12-01", "2000-03-01"), ("2000-03-01", "2000-06-01")]
    assert periods_of(xr.DataArray([1, 2], {"time": quarters}), tmp_path) == expected
    intervals = pd.IntervalIndex.from_breaks(pd.to_datetime(["1999-12", "2000-03", "2000-06"]))
    assert periods_of(xr.DataArray([1, 2], {"time": intervals}), tmp_path) == expected


def test_flags_that_xarray_unpacked_are_not_values(summary, tmp_path):
    labels = {"scale_factor": 0.01, "flag_values": np.uint8([251, 254])}
    stored = xr.DataArray(np.uint8([50, 251, 70, 254, 90]), {"time": EDGES[:5]}, name="ice", attrs=labels)
    stored.to_netcdf(tmp_path / "ice.nc")
    array = xr.load_dataarray(tmp_path / "ice.nc")
    assert summary(array)["mean"] == pytest.approx(0.7)
    assert "flag_values" in array.attrs
