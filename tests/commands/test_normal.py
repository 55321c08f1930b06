"""The stated normal, and the products that rest on it, against xarray and SciPy."""

import re

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy import ndimage, stats

THIRDS = [1 / 3, 2 / 3]


@pytest.fixture(scope="module")
def warming(sst, tmp_path_factory):
    record = (sst + xr.DataArray(np.linspace(0, 3, sst.time.size), dims="time")).astype("f4")
    record = record.rename("sst").assign_attrs(sst.attrs)
    record.to_netcdf(path := tmp_path_factory.mktemp("warming") / "sst.nc")
    return record, path


def run(cli, path, out, **tables):
    cli("run", path, "--out", out, *cli.settings(**{"model": {"kind": "damped-persistence"}, **tables}))
    return cli.open(out / "forecast.nc").isel(init=0)


@pytest.mark.parametrize(("stated", "period"), [({"normal": "1991/2010"}, "1991/2010"), ({}, "1990/2019")])
def test_the_normal_and_terciles_of_months_are_the_samples(cli, warming, tmp_path, stated, period):
    record, path = warming
    forecast = run(cli, path, tmp_path, forecast={"leads": 2, "terciles": "true", **stated})
    assert forecast.normal_period == period
    years = record.sel(time=slice(*period.split("/")))
    months = years.groupby("time.month")
    np.testing.assert_allclose(forecast.sst_normal, months.mean()[:2], atol=1e-4)
    np.testing.assert_allclose(forecast.sst_anomaly, forecast.sst - forecast.sst_normal, atol=1e-5)
    bounds = months.quantile(THIRDS, skipna=False).transpose("month", "quantile", ...)[:2]
    np.testing.assert_allclose(forecast.tercile_bound, bounds, atol=1e-4)
    box = years.sel(lat=slice(-5, 5), lon=slice(190, 240))
    index = box.weighted(np.cos(np.radians(box.lat))).mean(("lat", "lon")).groupby("time.month")
    np.testing.assert_allclose(forecast.index_tercile_bound[..., 0], index.quantile(THIRDS)[:2], atol=1e-4)
    np.testing.assert_allclose(forecast.index_tercile_probability.sum("category"), 1, atol=1e-5)


def test_a_normal_changes_chances_but_no_value_or_reference(cli, warming, tmp_path):
    above, scores = {}, {}
    for years in ("1980/1994", "2005/2019"):
        forecast = run(cli, warming[1], tmp_path, forecast={"leads": 1, "terciles": "true", "normal": years})
        above[years] = forecast.tercile_probability.sel(category="above").mean()
        scores[years] = pd.read_csv(tmp_path / "scores.csv").query("metric == 'rmse'").reset_index(drop=True)
    assert above["1980/1994"] > above["2005/2019"] + 0.1
    pd.testing.assert_frame_equal(*scores.values())


def test_climatology_gives_a_third_each_whichever_years_are_normal(cli, warming, tmp_path):
    keys = {"leads": 1, "terciles": "true", "normal": "2005/2019"}
    forecast = run(cli, warming[1], tmp_path, forecast=keys, model={"kind": "climatology"})
    np.testing.assert_allclose(forecast.tercile_probability.mean(("lat", "lon")), 1 / 3, atol=0.03)


def test_a_hindcast_takes_as_many_years_as_are_stated_from_before_its_end(cli, warming, tmp_path):
    record, path = warming
    tables = {"target": {"season": "DJF"}, "forecast": {"normal": "2001/2015"}, "hindcast": {"train_until": 2005}}
    forecast = run(cli, path, tmp_path, **tables)
    winters = record.rolling(time=3).mean().sel(time=record.time.dt.month == 2)
    np.testing.assert_allclose(forecast.sst_normal[0], winters.sel(time=slice("2001", "2015")).mean("time"), atol=1e-4)
    assert cli.open(tmp_path / "hindcast.nc").normal_period == "1991/2005"
    with xr.open_dataset(tmp_path / "hindcast.nc", group="reference") as reference:
        wanted = winters.sel(time=slice("1991", "2005")).quantile(2 / 3, "time", skipna=False)
        np.testing.assert_allclose(reference.maps[int(reference.upper_tercile[0, 0])], wanted, atol=1e-4)


def test_a_year_that_is_left_out_has_no_part_in_its_own_normal(cli, sst, tmp_path):
    def chances(change):
        record = sst.isel(time=slice(240), lat=[1, 2], lon=[1, 2]).copy()
        record.loc["1990-04-01"] += change
        record.to_netcdf(tmp_path / "sst.nc")
        tables = {"target": {"season": "Apr"}, "forecast": {"normal": "1985/1995"}, "hindcast": {"leave_out": 3}}
        run(cli, tmp_path / "sst.nc", tmp_path / "out", model={"kind": "climatology"}, **tables)
        return cli.open(tmp_path / "out/hindcast.nc").tercile_probability.sel(init="1989-04-01")

    xr.testing.assert_identical(chances(0), chances(2))


def test_years_that_the_record_lacks_are_named_or_refused(cli, data, tmp_path):
    words = ("run", data / "rain.toml", "--out", tmp_path)
    cli(*words, "--set=forecast.normal=1961/1990", status=3, says="found 11 of the 30")
    cli("check", data / "rain.toml", "--set=forecast.normal=2020/1991", status=2, says="first and the last year")
    result = cli(*words, "--set=forecast.normal=1991-2020", says="as much of 1991/2020")
    assert "The forecast is for Mar-May 2020, against the normal of 1991/2019." in result.stderr


def test_the_spi_is_that_of_a_gamma_fitted_to_the_normal(cli, data, tmp_path):
    keys = cli.settings(forecast={"normal": "1981/2010", "spi": "true", "quantiles": 0.5})
    cli("run", data / "rain.toml", "--out", tmp_path, *keys)
    forecast = cli.open(tmp_path / "forecast.nc").squeeze().sel(station="Nanning")
    rain = pd.read_csv(data / "rain.csv", index_col=0, parse_dates=True).Nanning["1981":"2010"]
    spring = rain[rain.index.month.isin([3, 4, 5])].resample("YS").sum()
    gamma = stats.gamma(*stats.gamma.fit(spring, floc=0))
    for index, value in {"spi": "_quantile", "spi_lower": "_lower", "spi_upper": "_upper"}.items():
        wanted = stats.norm.ppf(gamma.cdf(forecast[forecast.forecast_variable + value]))
        assert float(forecast[index]) == pytest.approx(wanted, abs=1e-3)
    cli("run", data / "sst.toml", "--out", tmp_path, "--set=forecast.spi=true", status=2, says="amounts of rain")


def in_heatwave(warm):
    runs, _ = ndimage.label(warm)
    spells = warm & (np.bincount(runs)[runs] >= 5)
    breaks, _ = ndimage.label(~spells)
    return spells | ((np.bincount(breaks)[breaks] <= 2) & (breaks != breaks[0]) & (breaks != breaks[-1]))


@pytest.fixture(scope="module")
def buoys(cli, tmp_path_factory):
    """The record ends with 12 hot days at the first buoy, but for a break of 2, and with 3 at the second."""
    folder = tmp_path_factory.mktemp("buoys")
    days = pd.date_range("2000", "2013-06-30")
    shocks = np.random.default_rng(3).normal(0, 0.25, (len(days), 8))
    for day in range(1, len(days)):
        shocks[day] += 0.93 * shocks[day - 1]
    shocks[-20:, :2] = -0.5
    shocks[-12:, 0], shocks[-7:-5, 0], shocks[-3:, 1] = 2.1, 0, 2.1
    table = pd.DataFrame(15 + 3 * np.sin(days.day_of_year.values / 58.1)[:, None] + shocks, days).add_prefix("buoy ")
    table.to_csv(folder / "buoys.csv")
    keys = {"leads": 6, "heatwaves": "true", "normal": "2000/2010"}
    tables = {"forecast": keys, "hindcast": {"train_until": 2009, "every": 30}, "target": {"until": 2010}}
    run(cli, folder / "buoys.csv", folder, **tables)
    cli("forecast", folder / "model.nc", "--from=2011", "-o", folder / "later.nc", "--report", folder / "today.html")
    return table, cli.open(folder / "later.nc"), (folder / "today.html").read_text()


def test_the_heatwave_threshold_is_hobdays(buoys):
    table, forecasts, _ = buoys
    years = table["buoy 0"]["2000":"2010"]
    years = years[(years.index.month != 2) | (years.index.day != 29)].to_numpy().reshape(-1, 365)
    pooled = np.concatenate([np.roll(years, shift, 1) for shift in range(-5, 6)])
    wanted = ndimage.uniform_filter1d(np.quantile(pooled, 0.9, 0), 31, mode="wrap")
    np.testing.assert_allclose(forecasts.heatwave_threshold[:365, 0, 0], np.roll(wanted, -1), atol=0.01)


def test_the_chances_of_a_heatwave_come_true(buoys):
    table, forecasts, _ = buoys
    threshold = forecasts.heatwave_threshold.values[:-1, 0]
    inside = np.apply_along_axis(in_heatwave, 0, table["2011-01-02":].to_numpy() > threshold)
    chances = forecasts.heatwave_probability.values
    assert (np.diff(chances, axis=2) <= 0).all()
    for lead, least_skill in [(0, 0.5), (5, 0.1)]:
        chance, outcome = chances[10:-30, lead, 0], inside[10 + lead : lead - 29]
        assert chance.mean() == pytest.approx(outcome.mean(), rel=0.25)
        assert 1 - np.mean((chance - outcome) ** 2) / outcome.var() > least_skill


def test_a_heatwave_lasts_five_days_and_survives_a_break_of_two(buoys):
    table, forecasts, page = buoys
    rows = re.findall(r"<tr>(.*?)</tr>", page)
    assert "Marine heatwave outlook for 1 Jul 2013 to 6 Jul 2013" in page
    assert sum("buoy 7" in row for row in rows) == 6
    now = np.apply_along_axis(in_heatwave, 0, table[-30:].to_numpy() > forecasts.heatwave_threshold.values[-31:-1, 0])[
        -1
    ]
    assert list(now[:2]) == [True, False]
    assert f"On 30 Jun 2013 there was a marine heatwave at {now.mean():.0%} of the stations" in page
    # Three warm days make one likely tomorrow at the second buoy, where none was in sight before them.
    assert (forecasts.heatwave_probability[-1, 0, 0, :2] > 0.9).all()
    assert forecasts.heatwave_probability[-4, 0, 0, 1] < 0.01
    # In the break, the day is in a heatwave only if a new spell follows.
    assert forecasts.heatwave_probability[-7, 0, 0, 0] < 0.2


def test_missing_days_do_not_end_a_heatwave(cli, buoys, tmp_path):
    table = buoys[0].iloc[:, :4].copy()
    table[-30:] += 9
    table.iloc[-6:-3, 0] = table.iloc[-2:, 1] = table.iloc[-15:-3, 2] = np.nan
    table.to_csv(tmp_path / "buoys.csv")
    tables = {"forecast": {"leads": 2, "heatwaves": "true"}, "hindcast": {"every": 90}, "target": {"until": 2012}}
    run(cli, tmp_path / "buoys.csv", tmp_path, **tables)
    cli("forecast", tmp_path / "model.nc", "--trust-values", "--report", tmp_path / "f.html", "-o", tmp_path / "f.nc")
    page = (tmp_path / "f.html").read_text()
    assert re.search(r"buoy 0 has been in a heatwave for 3\d days", page)
    assert "buoy 1 lacks the readings to tell whether it is in a heatwave; on 28 Jun 2013 it had been for" in page
    assert "buoy 2 lacks the readings" in page
    assert (cli.open(tmp_path / "f.nc").heatwave_probability[0, 0, 0] > 0.95).all()
