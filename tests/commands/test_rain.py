"""Rain as its producers give it: by dekads and pentads, and in many units."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr

DAYS = pd.date_range("1981", "2010-12-31")
MONTHS = DAYS[DAYS.day == 1]
SUM = ["--set=target.season=Feb", "--set=target.statistic=sum", "--set=model.kind=climatology"]


def field(time, values, name, **attrs):
    maps = np.broadcast_to(np.reshape(values, (-1, 1, 1)), (len(time), 1, 2))
    return xr.DataArray(maps, {"time": time, "lat": [0.0], "lon": [10.0, 20.0]}, name=name, attrs=attrs)


@pytest.fixture
def forecast_of(cli, tmp_path):
    def forecast(record, *words):
        record.to_netcdf(tmp_path / "rain.nc")
        cli("run", tmp_path / "rain.nc", "--out", tmp_path / "out", *words)
        return cli.open(tmp_path / "out/forecast.nc")

    return forecast


@pytest.mark.parametrize(
    "is_stamp",
    [
        lambda days: days.day.isin([1, 11, 21]),
        lambda days: days.day.isin([6, 16, 26]),
        lambda days: days.day.isin([10, 20]) | days.is_month_end,
        lambda days: days.day.isin([1, 6, 11, 16, 21, 26]),
        lambda days: days.day.isin([5, 10, 15, 20, 25]) | days.is_month_end,
    ],
)
def test_dekads_and_pentads_keep_to_their_months(cli, forecast_of, tmp_path, is_stamp):
    rain = field(time := DAYS[is_stamp(DAYS)], np.full(len(time), 10.0), "precip", units="mm")
    np.testing.assert_allclose(forecast_of(rain, *SUM).precip, 10 * len(time) / 360, 1e-5)

    forecast = forecast_of(rain, "--set=model.kind=climatology", "--set=forecast.leads=14")
    later = pd.date_range("2011", "2011-12-31")
    assert list(forecast.valid_time.values[0]) == list(later[is_stamp(later)][:14].values)
    cli("forecast", tmp_path / "out/model.nc", tmp_path / "rain.nc", "--out", tmp_path / "f.nc")
    xr.testing.assert_equal(cli.open(tmp_path / "f.nc"), forecast)
    cli("verify", tmp_path / "out/hindcast.nc", tmp_path / "rain.nc")


def test_steps_of_ten_days_are_not_dekads(forecast_of):
    rain = field(time := DAYS[::10], np.ones(len(time)), "precip")
    forecast = forecast_of(rain, "--set=model.kind=climatology", "--set=forecast.leads=9")
    assert (forecast.valid_time.diff("lead") == np.timedelta64(10, "D")).all()


@pytest.mark.parametrize(
    ("values", "attrs", "units"),
    [
        (2.0 * MONTHS.days_in_month, {"units": "mm/month"}, "mm/day"),
        (2.0, {"units": "mm/day"}, "mm/month"),
        (2.0 / 86400, {"units": "kg m-2 s-1"}, "mm/day"),
        (0.002, {"units": "m", "GRIB_stepType": "avgad", "GRIB_units": "m"}, "mm"),
        (0.002, {"units": "m", "GRIB_stepType": "avgad", "GRIB_units": "m"}, "mm/month"),
        (2.0 * MONTHS.days_in_month, {"units": "mm", "GRIB_stepType": "avgad", "GRIB_units": "m"}, "mm"),
    ],
)
def test_two_millimetres_a_day_make_the_same_february_in_any_units(forecast_of, values, attrs, units):
    rain = field(MONTHS, np.ones(len(MONTHS)) * np.asarray(values), "tp", **attrs)
    total = forecast_of(rain, *SUM, f"--set=target.units={units}").tp
    assert total.units == "mm"
    np.testing.assert_allclose(total, 2 * MONTHS.days_in_month[MONTHS.month == 2].values.mean(), 1e-4)


def test_the_monthly_rain_of_older_era5_files_is_per_day(forecast_of):
    rain = field(MONTHS, np.full(len(MONTHS), 0.002), "tp", units="m").to_dataset()
    rain.attrs["history"] = "2020-01-01 00:00:00 GMT by grib_to_netcdf-2.16.0"
    np.testing.assert_allclose(forecast_of(rain, *SUM).tp, 0.0565, 1e-3)
