"""`eofcast verify` on hindcasts of the whole record, and on the layouts of other systems."""

import json
import resource

import numpy as np
import pandas as pd
import pytest
import xarray as xr


def hindcast(sst, rows=slice(400, 440)):
    """Its error at each lead is a tenth of the lead."""
    leads = pd.Index([1, 2, 3], name="lead")
    return xr.concat([sst.shift(time=-lead)[rows] + lead / 10 for lead in leads], leads).rename(time="init")


def from_zero(forecast):
    return forecast.assign_coords(init=forecast.indexes["init"] + pd.DateOffset(months=1), lead=forecast.lead - 1)


def with_valid_time(forecast, day=1):
    times = [forecast.indexes["init"] + pd.DateOffset(months=int(lead), days=day - 1) for lead in forecast.lead]
    return forecast.assign_coords(valid_time=(("lead", "init"), np.array(times)))


@pytest.fixture
def rmse(cli, data, tmp_path):
    def verify(forecast, *words, **expected):
        forecast.to_netcdf(tmp_path / "other.nc")
        cli("verify", tmp_path / "other.nc", data / "sst.nc", "--out", tmp_path, *words, **expected)
        scores = pd.read_csv(tmp_path / "scores.csv").query("metric == 'rmse' and region == 'all'")
        return scores.pivot(index="lead", columns="model", values="value")

    return verify


@pytest.mark.parametrize(
    ("lay_out", "leads"),
    [
        (from_zero, [1, 2, 3]),
        (lambda f: with_valid_time(from_zero(f)), [1, 2, 3]),
        (lambda f: with_valid_time(from_zero(f), day=17), [1, 2, 3]),
        (lambda f: from_zero(f).assign_coords(lead=("lead", [0.5, 1.5, 2.5], {"units": "months"})), [1, 2, 3]),
        (lambda f: f.isel(lead=[2, 0, 1], init=slice(None, None, -1)), [1, 2, 3]),
        (lambda f: with_valid_time(f).isel(lead=[2, 0]), [1, 3]),
        (lambda f: xr.concat([f - 1, f + 1], "number"), [1, 2, 3]),
        (lambda f: f.isel(init=0), [1, 2, 3]),
        (lambda f: with_valid_time(f).isel(init=0), [1, 2, 3]),
        (lambda f: f.isel(lead=1), [2]),
    ],
)
def test_each_lead_meets_its_own_observation(sst, rmse, tmp_path, lay_out, leads):
    scores = rmse(lay_out(hindcast(sst)))
    assert list(scores.index) == leads
    np.testing.assert_allclose(scores.forecast, np.array(leads) / 10, atol=1e-4)
    assert "had no forecast" not in json.dumps(json.loads((tmp_path / "summary.json").read_text()))


def test_a_hindcast_of_the_whole_record_says_where_its_climatology_is_from(sst, rmse):
    scores = rmse(hindcast(sst, slice(0, 470)), says="from 1980-01-01 to 2019-12-01. That includes")
    np.testing.assert_allclose(scores.forecast, [0.1, 0.2, 0.3], atol=1e-4)


def test_persistence_has_nothing_to_carry_into_the_first_step(sst, rmse):
    scores = rmse(sst[:1].rename(time="init").expand_dims(lead=[0]), says="lead 0, is scored as lead 1")
    assert scores.persistence[1] == scores.climatology[1] > 0


def test_the_climatology_period_can_be_named(cli, data, sst, rmse, tmp_path):
    scores = rmse(hindcast(sst), "--climatology", "1985/2009", says="from 1985-01-01 to 2009-12-01.\n")
    normal = sst.sel(time=slice("1985", "2009")).groupby("time.month").mean()
    errors = (sst[401:441].groupby("time.month") - normal) ** 2
    expected = errors.weighted(np.cos(np.radians(sst.lat))).mean().item() ** 0.5
    assert scores.climatology[1] == pytest.approx(expected, 1e-4)
    words = "verify", tmp_path / "other.nc", data / "sst.nc", "--climatology"
    cli(*words, "2009/1985", status=2, says="two dates in order")
    cli(*words, "1950/1960", status=3, says="at least 3 steps")


def test_inspect_names_a_forecasts_regions_and_members_plainly(cli, sst_run):
    text = cli("inspect", sst_run / "forecast.nc").stdout
    assert "member: 1, 2, 3, 4\n" in text
    assert "00 Niño" not in text


def test_any_number_of_forecast_files_score_as_one(cli, data, sst, tmp_path):
    def few_open_files():
        resource.setrlimit(resource.RLIMIT_NOFILE, (20, 20))

    forecasts, observed = hindcast(sst), data / "sst.nc"
    forecasts.to_netcdf(tmp_path / "all.nc")
    files = [tmp_path / f"night-{issue:02}.nc" for issue in range(forecasts.sizes["init"])]
    for issue, file in enumerate(files):
        forecasts.isel(init=[issue]).to_netcdf(file)
    whole = cli("verify", tmp_path / "all.nc", observed).stdout
    assert cli("verify", tmp_path / "night-*.nc", observed, preexec_fn=few_open_files).stdout == whole
    assert cli("verify", *files[20:], observed, *files[:20]).stdout == whole
    assert cli("verify", tmp_path / "all.nc", files[3], observed, says="1 forecast that a later file").stdout == whole
    cli("verify", *files[:2], status=2, says="needs the observations")
    for other, says in [
        (forecasts.assign_attrs(units="K"), "expected forecasts of"),
        (forecasts.isel(lon=slice(1, None)), "expected the places"),
        (forecasts.isel(lead=[0]), "with other leads"),
    ]:
        other.to_netcdf(tmp_path / "other.nc")
        cli("verify", files[0], tmp_path / "other.nc", observed, status=3, says=says)


@pytest.mark.parametrize(
    ("recipe", "observed", "settings"),
    [
        ("rain.toml", "rain.csv", {"hindcast": {"refit_every": 1}}),
        ("rain.toml", "rain.csv", {"hindcast": {"leave_out": 3, "train_until": ""}}),
        ("sst.toml", "sst.nc", {"hindcast": {"refit_every": 48}, "forecast": {"terciles": "true"}}),
    ],
)
def test_our_own_file_is_judged_against_the_references_that_were_issued(
    cli, data, tmp_path, recipe, observed, settings
):
    def scores(folder):
        summary = json.loads((folder / "summary.json").read_text())
        own = summary["scores"]["all"][summary["model"]]
        return [own[metric] for metric in ("rmse", "acc", "rps", "rpss", "skill_climatology", "skill_persistence")]

    cli("run", data / recipe, "--out", tmp_path, *cli.settings(**settings))
    words = "verify", tmp_path / "hindcast.nc", data / observed, "--out", tmp_path / "v"
    cli(*words, says="those that were issued")
    np.testing.assert_allclose(scores(tmp_path / "v"), scores(tmp_path), atol=1e-5)
    cli(*words, "--climatology=1980/1989", says="fitted to the observations from 1980")
    assert scores(tmp_path / "v")[4] != pytest.approx(scores(tmp_path)[4], abs=1e-3)
