"""One bad step is refused, and a broken record is not."""

import numpy as np
import pandas as pd
import pytest


def with_step(record, values, at=-1):
    record = record.copy()
    record[at] = record[at] * 0 + values
    return record


@pytest.mark.parametrize("command", ["forecast", "update"])
@pytest.mark.parametrize(
    ("newest", "says"),
    [
        (lambda sst: 0, "2019-12-01 is not plausible"),
        (lambda sst: sst[-1] - sst[11::12].mean("time"), "2019-12-01 is not plausible"),
        (lambda sst: sst[-1].where(sst.lat < 8, 0), "2019-12-01 is not plausible"),
        (lambda sst: sst[-1].where(sst.lon < 190), "wait for the whole map"),
    ],
)
def test_a_bad_newest_map_is_refused_unless_trusted(cli, sst, sst_run, tmp_path, command, newest, says):
    with_step(sst, newest(sst)).to_netcdf(tmp_path / "new.nc")
    words = command, sst_run / "model.nc", tmp_path / "new.nc", "--out", tmp_path / "out.nc"
    cli(*words, status=3, says=says)
    assert not (tmp_path / "out.nc").exists()
    cli(*words, "--trust-values")


@pytest.mark.parametrize(
    ("newest", "says"),
    [
        (lambda sst: sst.max("time") + 3, "issued at 2019-12-01"),
        (lambda sst: sst[-1].where(sst.lon < 230), "has values at 29 cells, where 44 are usual"),
        (lambda sst: np.nan, "no value after 2019-11-01"),
    ],
)
def test_an_extreme_passes_and_a_gap_is_told(cli, sst, sst_run, tmp_path, newest, says):
    with_step(sst, newest(sst)).to_netcdf(tmp_path / "new.nc")
    cli("forecast", sst_run / "model.nc", tmp_path / "new.nc", "--out", tmp_path / "f.nc", says=says)


def test_a_zeroed_predictor_season_is_refused(cli, sst, rain_run, tmp_path):
    with_step(sst, 0, at=-2).to_netcdf(tmp_path / "sst.nc")
    words = "forecast", rain_run / "model.nc", tmp_path / "sst.nc", "--out", tmp_path / "f.nc"
    cli(*words, status=3, says="2019-11-01 is not plausible")


def test_a_torn_cell_is_refused_but_a_surge_a_deluge_and_a_drought_pass(cli, tmp_path):
    def forecast(level, rain, **expected):
        table.iloc[-1] = rain, level
        table.to_csv(tmp_path / "t.csv")
        cli("forecast", tmp_path / "model.nc", tmp_path / "t.csv", "--out", tmp_path / "f.nc", **expected)

    random, time = np.random.default_rng(3), pd.date_range("2000-01", periods=240, freq="MS")
    table = pd.DataFrame({"wet": random.gamma(3, 40, 240), "port": random.normal(2380, 60, 240)}, time).round(1)
    table.to_csv(tmp_path / "t.csv")
    cli("run", tmp_path / "t.csv", "--out", tmp_path, "--set=model.kind=ridge")
    forecast(238, 100, status=3, says="port has 238")
    forecast(3400, 3 * table.wet.max())
    forecast(1900, 0)


def test_a_long_stale_predictor_is_refused(cli, data, sst, tmp_path):
    months = pd.date_range(end=pd.Timestamp.now(), periods=480, freq="MS", normalize=True)
    sst.assign_coords(time=months).to_netcdf(tmp_path / "sst.nc")
    rain = pd.read_csv(data / "rain.csv", index_col=0).set_axis(months)
    rain[:-2].to_csv(tmp_path / "rain.csv")
    settings = cli.settings(model={"kind": "ridge"}, predictor={"files": tmp_path / "rain.csv"})
    cli("run", tmp_path / "sst.nc", "--out", tmp_path, *settings)
    words = "forecast", tmp_path / "model.nc", "--max-age", 10, "--out", tmp_path / "f.nc"
    cli(*words)
    rain[:-12].to_csv(tmp_path / "rain.csv")
    cli(*words, status=3, says="stale")


@pytest.mark.parametrize(
    "spoil",
    [
        lambda sst: (sst + 273.15).drop_attrs(deep=False),
        lambda sst: sst.copy(data=sst - sst.mean("time")),
        lambda sst: with_step(sst, 0, at=-20),
    ],
)
def test_verify_refuses_implausible_observations(cli, sst, sst_run, tmp_path, spoil):
    spoil(sst).to_netcdf(tmp_path / "new.nc")
    cli("verify", sst_run / "hindcast.nc", tmp_path / "new.nc", status=3, says="not plausible")
    cli("verify", sst_run / "hindcast.nc", tmp_path / "new.nc", "--trust-values")
