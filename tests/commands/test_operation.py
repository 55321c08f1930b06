"""`eofcast forecast`, `update` and `verify`."""

import json
import shutil

import netCDF4
import numpy as np
import pandas as pd
import pytest
import xarray as xr


@pytest.fixture
def forecast_from(cli, sst_run, tmp_path):
    def forecast(record, *words, **expected):
        record.to_netcdf(tmp_path / "new.nc")
        cli("forecast", sst_run / "model.nc", tmp_path / "new.nc", "--out", tmp_path / "f.nc", *words, **expected)
        return cli.open(tmp_path / "f.nc") if (tmp_path / "f.nc").exists() else None

    return forecast


def rmse(folder, model):
    scores = pd.read_csv(folder / "scores.csv")
    return scores[(scores.model == model) & (scores.metric == "rmse")].set_index(["region", "lead"]).value


def test_the_same_data_reproduce_the_forecast(cli, sst, sst_run, forecast_from):
    xr.testing.assert_equal(forecast_from(sst), cli.open(sst_run / "forecast.nc"))


@pytest.mark.parametrize("names", [[], ["sst.nc"], ["sst.nc", "rain.csv"]])
def test_each_file_finds_its_input(cli, data, rain_run, tmp_path, names):
    files = [shutil.copy(data / name, tmp_path / f"new-{name}") for name in names]
    cli("forecast", rain_run / "model.nc", *files, "--out", tmp_path / "f.nc")
    forecast = cli.open(tmp_path / "f.nc")
    xr.testing.assert_equal(forecast, cli.open(rain_run / "forecast.nc"))
    assert forecast.attrs["input_checksums"].count("/new-") == len(names)


def test_kelvin_and_other_axis_orders_are_converted(cli, sst, sst_run, forecast_from):
    other = (sst + 273.15).assign_attrs(units="K").assign_coords(lon=(sst.lon + 180) % 360 - 180).sortby("lon")
    forecast = forecast_from(other.isel(lat=slice(None, None, -1)), says="from K to degC")
    xr.testing.assert_allclose(forecast.sst, cli.open(sst_run / "forecast.nc").sst, atol=1e-3)


@pytest.mark.parametrize(
    ("spoil", "says"),
    [
        (lambda sst: sst.assign_coords(lon=sst.lon + 1), "same grid"),
        (lambda sst: sst[:, :, 2:], "same grid"),
        (lambda sst: sst[::3], "time step"),
        (lambda sst: sst.assign_attrs(units="m"), "cannot be converted"),
        (lambda sst: sst.copy(data=sst + 273.15), "plausible"),
        (lambda sst: sst.convert_calendar("noleap"), "calendar"),
        (lambda sst: sst.rename("salt"), "sst"),
    ],
)
def test_other_data_are_refused(sst, forecast_from, spoil, says):
    assert forecast_from(spoil(sst), status=3, says=says) is None


def test_a_silent_station_is_forecast_but_an_absent_one_is_refused(cli, data, tmp_path):
    def forecast(table, **expected):
        table.to_csv(tmp_path / "new.csv")
        cli("forecast", tmp_path / "model.nc", tmp_path / "new.csv", "--out", tmp_path / "f.nc", **expected)

    cli("run", data / "rain.csv", "--out", tmp_path, "--set=model.kind=ridge")
    rain = pd.read_csv(data / "rain.csv", index_col=0)
    forecast(rain.drop(columns="Nanning"), status=3, says='needs the station "Nanning"')
    forecast(rain.assign(Nanning=np.nan), says="Nanning has no value")
    assert cli.open(tmp_path / "f.nc").value.sel(station="Nanning").notnull().all()


def test_stale_data_can_be_refused(sst, forecast_from):
    assert forecast_from(sst, "--max-age", 45, status=3, says="stale") is None
    months = pd.date_range(end=pd.Timestamp.now() - pd.DateOffset(months=1), periods=480, freq="MS", normalize=True)
    assert forecast_from(sst.assign_coords(time=months), "--max-age", 45).init[0] == months[-1]


def test_data_from_the_future_are_not_fresh(sst, forecast_from):
    months = pd.date_range(end=pd.Timestamp.now() + pd.DateOffset(months=3), periods=480, freq="MS", normalize=True)
    assert forecast_from(sst.assign_coords(time=months), "--max-age", 45, status=3, says="in the future") is None


def test_a_gap_is_no_history(sst, forecast_from):
    assert forecast_from(sst[[*range(360), 478, 479]], status=3, says="only 1.7% have data") is None


def test_a_record_goes_on_under_another_name(cli, sst, sst_run, tmp_path):
    sst[:-2].to_netcdf(tmp_path / "a.nc")
    sst[-2:].rename("analysed_sst").to_netcdf(tmp_path / "b.nc")
    sst[-3:].rename("air").to_netcdf(tmp_path / "c.nc")
    words = ["forecast", sst_run / "model.nc", tmp_path / "?.nc", "--quiet", "--out", tmp_path / "new.nc"]
    cli(*words, status=3, says='"sst|analysed_sst"')
    cli(*words, "--set=target.variable=sst|analysed_sst")
    xr.testing.assert_equal(cli.open(tmp_path / "new.nc"), cli.open(sst_run / "forecast.nc"))


def test_a_file_that_fits_several_inputs_is_offered_to_each(cli, data, tmp_path):
    rain = pd.read_csv(data / "rain.csv", index_col=0).Nanning.rename("value")
    for shift, name in enumerate(["rain", "dmi", "nino", "new"]):
        rain.shift(shift).to_csv(tmp_path / f"{name}.csv")
    inputs = [f"--set=predictor.{at}.files={tmp_path / name}.csv" for at, name in [(1, "dmi"), (2, "nino")]]
    cli("run", tmp_path / "rain.csv", *inputs, "--set=model.kind=lim", "--out", tmp_path / "run")
    says = "predictor.1.files=FILE in place of dmi.csv, or --set predictor.2.files=FILE in place of nino.csv"
    cli("forecast", tmp_path / "run/model.nc", tmp_path / "new.csv", "--out", tmp_path / "f.nc", status=2, says=says)


def test_a_backfill_is_the_forecast_of_each_date(sst, forecast_from):
    backfill = forecast_from(sst, "--from", "2018", "--until", "2018-04", says="has seen the outcome")
    assert backfill.indexes["init"].equals(pd.date_range("2018-01", "2018-04", freq="MS"))
    xr.testing.assert_equal(backfill.isel(init=[2]), forecast_from(sst.sel(time=slice("2018-03"))))


def test_bad_model_files_are_named(cli, data, sst_run, tmp_path):
    def refused(says):
        result = cli("forecast", model, data / "sst.nc", "--out", tmp_path / "f.nc", status=3, says=says)
        assert str(model) in result.stderr

    model = shutil.copy(sst_run / "model.nc", tmp_path)
    with netCDF4.Dataset(model, "a") as file:
        file["model/inputs/0/most"][...] = 1000
    refused("damaged")
    with netCDF4.Dataset(model, "a") as file:
        file.format_version += 1
    refused("newer")
    (tmp_path / "model.nc").write_bytes((sst_run / "model.nc").read_bytes()[:5000])
    refused("truncated")
    model = data / "sst.nc"
    refused("expected the model.nc")


def test_a_forecast_never_replaces_its_inputs(cli, data, sst_run, tmp_path):
    files = [shutil.copy(sst_run / "model.nc", tmp_path), shutil.copy(data / "sst.nc", tmp_path)]
    before = cli.contents(tmp_path)
    for out in files:
        cli("forecast", *files, "--out", out, status=2, says="is an input")
    assert cli.contents(tmp_path) == before


def test_an_update_trains_on_newer_data_in_place(cli, data, tmp_path):
    def forecast():
        cli("forecast", model, data / "sst.nc", "--out", tmp_path / "f.nc")
        return cli.open(tmp_path / "f.nc")

    settings = cli.settings(model={"kind": "lstm", "epochs": 3, "members": 1}, target={"until": 2014})
    cli("run", data / "sst.toml", "--out", tmp_path, *settings)
    model = tmp_path / "model.nc"
    before = forecast()
    cli("update", model, data / "sst.nc", "--out", model)
    after = forecast()
    assert (before.attrs["trained_until"], after.attrs["trained_until"]) == ("2014-12-01", "2019-12-01")
    assert 0 < abs(after.sst - before.sst).max() < 2


def test_verify_repeats_the_runs_scores(cli, data, sst_run, rain_run, tmp_path):
    assert "persistence" in cli("verify", sst_run / "hindcast.nc", data / "sst.nc", "--out", tmp_path).stdout
    for ours, theirs in [("forecast", "lim"), ("climatology",) * 2, ("persistence",) * 2]:
        pd.testing.assert_series_equal(rmse(tmp_path, ours), rmse(sst_run, theirs), rtol=1e-5)
    cli("verify", rain_run / "hindcast.nc", data / "rain.csv", "--out", tmp_path)
    pd.testing.assert_series_equal(rmse(tmp_path, "forecast"), rmse(rain_run, "pcr"), rtol=1e-5)
    assert json.loads((tmp_path / "summary.json").read_text())["scores"]["all"]["forecast"]["rpss"] > 0


def test_verify_scores_another_systems_ensemble(cli, data, sst, tmp_path):
    """It is in kelvin, packed, transposed, on other longitudes, has no valid_time, and is one degree too warm."""
    truth = xr.concat([sst.shift(time=-lead)[400:440] for lead in (1, 3)], pd.Index([1, 3], name="lead"))
    members = xr.concat([truth + 273.65, truth + 274.65], "member").rename(time="init").rename("tos")
    members.attrs = {"units": "K"}
    members = members.assign_coords(lon=members.lon - 360).isel(lat=slice(None, 0, -1))
    packing = {"dtype": "i2", "scale_factor": 0.001, "add_offset": 300, "_FillValue": -32768}
    members.transpose("lon", "member", "init", "lat", "lead").to_netcdf(
        tmp_path / "other.nc", encoding={"tos": packing}
    )
    cli("verify", tmp_path / "other.nc", data / "sst.nc", "--out", tmp_path)
    scores = rmse(tmp_path, "forecast")["all"]
    assert list(scores.index) == [1, 3]
    np.testing.assert_allclose(scores, 1, atol=1e-3)


def test_verify_says_when_nothing_can_be_scored(cli, data, sst_run):
    cli("verify", sst_run / "forecast.nc", data / "sst.nc", status=3, says="do not cover")
    cli("verify", data / "sst.nc", sst_run / "hindcast.nc", status=3, says="init and lead")


@pytest.mark.parametrize("setting", ["target.season=Jun-Aug", "target.statistic=mean", "predictor.1.season=Oct"])
def test_a_stored_model_cannot_be_relabelled(cli, data, rain_run, tmp_path, setting):
    for command in ("forecast", "update"):
        cli(command, rain_run / "model.nc", "--out", tmp_path / "f.nc", "--set", setting, status=2, says="--set")
    cli("verify", rain_run / "hindcast.nc", data / "rain.csv", "--set", setting, status=2, says="--set")
    cli("forecast", rain_run / "model.nc", "--out", tmp_path / "f.nc", "--set=target.season=MAM")


def test_a_season_that_is_over_is_not_issued_again(cli, data, sst, tmp_path):
    def forecast(sst_until, *words, **expected):
        sst.sel(time=slice(sst_until)).to_netcdf(tmp_path / "sst.nc")
        cli("forecast", tmp_path / "model.nc", "--out", tmp_path / "f.nc", *words, **expected)

    shutil.copy(data / "rain.toml", tmp_path)
    pd.read_csv(data / "rain.csv", index_col=0)[:"2018-12-01"].to_csv(tmp_path / "rain.csv")
    sst.sel(time=slice("2018-12")).to_netcdf(tmp_path / "sst.nc")
    assert "is past" not in cli("run", tmp_path / "rain.toml", "--out", tmp_path).stderr
    forecast("2019-04")
    forecast("2019-10", status=3, says="from 2019-03-01, is past")
    forecast("2019-10", "--from=2018-11")
    cli("run", tmp_path / "rain.toml", "--out", tmp_path, says="is past")
    forecast("2019-10", says="is past")
    assert "is past" in cli.open(tmp_path / "f.nc").notes


def test_no_output_is_named_for_another_format(cli, data, sst_run, tmp_path):
    for name in ("today.html", "today.PNG", "today.zarr", "today.nc.gz"):
        cli("forecast", sst_run / "model.nc", "--out", tmp_path / name, status=2, says="end the name in .nc")
    cli("update", sst_run / "model.nc", "--out", tmp_path / "model.pkl", status=2, says="end the name in .nc")
    cli("run", data / "sst.toml", "--out", tmp_path / "run.nc", status=2, says="a folder")
    cli("verify", sst_run / "hindcast.nc", data / "sst.nc", "--out", tmp_path / "s.csv", status=2, says="a folder")
    assert not cli.contents(tmp_path)
    cli("forecast", sst_run / "model.nc", "--out", tmp_path / "forecast.20240101")
