"""The Python package."""

import importlib.resources
import os
import signal
import subprocess
import sys
import threading

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import eofcast

CHEAP = {"model": {"kind": "lim"}, "forecast": {"leads": 3}, "hindcast": {"train_until": 2009}}


@pytest.fixture(scope="module")
def result(sst):
    return eofcast.run(sst, **CHEAP)


def test_an_array_and_a_recipe_give_the_programs_forecast(cli, data, sst_run, result, tmp_path):
    xr.testing.assert_equal(result.hindcast.sst, cli.open(sst_run / "hindcast.nc").sst)
    xr.testing.assert_equal(eofcast.run(data / "sst.toml", out=tmp_path).forecast, result.forecast)
    assert (tmp_path / "report.html").exists()
    assert result.summary["status"] == "ok"
    assert set(result.scores.model) == {"lim", "climatology", "persistence"}


def test_tables_stations_and_predictors(cli, data, sst, rain_run):
    rain = pd.read_csv(data / "rain.csv", index_col=0, parse_dates=True)
    tables = {
        "target": {"season": "Mar-May", "statistic": "sum"},
        "model": {"kind": "pcr"},
        "hindcast": {"train_until": 2007},
    }
    expected = cli.open(rain_run / "forecast.nc")
    for record in (rain, xr.DataArray(rain, dims=("time", "station"), name="rain")):
        model = eofcast.fit(record, predictors=[{"data": sst, "season": "Nov"}], **tables)
        forecast = eofcast.forecast(model, record, predictors=[sst])
        np.testing.assert_allclose(forecast.tercile_probability, expected.tercile_probability, atol=0.05)


def test_a_model_is_saved_loaded_and_updated(sst, result, tmp_path):
    eofcast.save(eofcast.fit(sst, **CHEAP), tmp_path / "model.nc")
    xr.testing.assert_equal(eofcast.forecast(eofcast.load(tmp_path / "model.nc"), sst), result.forecast)
    updated = eofcast.update(eofcast.fit(sst[:-24], **CHEAP), sst)
    assert eofcast.forecast(updated, sst).attrs["trained_until"] == "2019-12-01"


def test_dates_may_be_objects(sst, result):
    issues = eofcast.forecast(result.model, sst, first=2018, last=pd.Timestamp("2018-03-01")).indexes["init"]
    assert issues.equals(pd.date_range("2018-01", "2018-03", freq="MS"))
    assert eofcast.forecast(result.model, sst, first=np.datetime64("2019-11")).sizes["init"] == 2
    by_years, by_text = (eofcast.verify(result.hindcast, sst, climatology=c) for c in [(1981, 2000), "1981/2000"])
    pd.testing.assert_frame_equal(by_years.scores, by_text.scores)


@pytest.mark.parametrize("frequency", ["Q-DEC", "Q-NOV", "Q-MAR", "Y-JUN", "M", "W"])
def test_periods_keep_their_months(frequency):
    periods = pd.period_range(end="2019-11-20", periods=80, freq=frequency)
    series = pd.Series(np.random.default_rng(1).normal(size=80), periods)
    forecast = eofcast.run(series, model={"kind": "climatology"}, forecast={"leads": 1}).forecast
    assert forecast.indexes["init"].to_period(frequency)[0] == periods[-1]


def test_long_and_nested_tables_name_their_stations(data):
    rain = pd.read_csv(data / "rain.csv", index_col=0, parse_dates=True)
    wide = eofcast.run(rain, **CHEAP).forecast
    long = eofcast.run(rain.stack(), **CHEAP).forecast.sel(station=wide.station)
    np.testing.assert_allclose(long[long.forecast_variable], wide[wide.forecast_variable], 1e-5)
    nested = eofcast.run(pd.concat({"rain": rain}, axis=1), **CHEAP).forecast
    assert list(nested.station) == [f"rain {name}" for name in rain]


def test_verify_takes_datasets(sst, result):
    scores = eofcast.verify(result.hindcast, sst).summary["scores"]["all"]
    assert scores["forecast"]["rmse"] == pytest.approx(result.summary["scores"]["all"]["lim"]["rmse"])


def test_verify_takes_a_list_and_keeps_the_references_of_a_selection(sst):
    def scores(verification, model="forecast"):
        return [verification.summary["scores"]["all"][model][name] for name in ("rmse", "skill_climatology")]

    run = eofcast.run(sst, **{**CHEAP, "hindcast": {"train_until": 1999, "refit_every": 60}})
    parts = [run.hindcast.isel(init=slice(100, None)), run.hindcast.isel(init=slice(100), lat=slice(None))]
    assert scores(eofcast.verify(parts, sst)) == pytest.approx(scores(run, "lim"))
    assert scores(eofcast.verify(run.hindcast.sst, sst)) != pytest.approx(scores(run, "lim"))
    west = eofcast.verify(run.hindcast.sel(lon=slice(200)), sst.sel(lon=slice(200)))
    assert any("those that were issued" in note for note in west.summary["notes"])


def test_a_run_trusts_wild_values_only_if_told(sst):
    wild = sst.copy()
    wild[-1, 2, 2] = 555
    with pytest.raises(eofcast.DataError, match="not plausible"):
        eofcast.fit(wild, **CHEAP)
    assert eofcast.run(wild, trust_values=True, **CHEAP).forecast is not None


@pytest.mark.filterwarnings("ignore")
def test_climpred_accepts_the_hindcasts(sst, result, monkeypatch):
    # climpred would download the table of CF standard names, of which the CF checker has a copy.
    table = importlib.resources.files("compliance_checker") / "data/cf-standard-name-table.xml"
    monkeypatch.setattr("pooch.retrieve", lambda *_, **__: str(table))
    import climpred

    ensemble = climpred.HindcastEnsemble(result.hindcast[["sst"]]).add_observations(sst.to_dataset())
    squares = ensemble.verify(metric="mse", comparison="e2o", dim="init", alignment="same_inits").sst
    ours = result.scores.query("model == 'lim' & region == 'all' & metric == 'rmse'").value
    np.testing.assert_allclose(np.sqrt(squares.weighted(np.cos(np.deg2rad(sst.lat))).mean(["lat", "lon"])), ours, 1e-5)


def test_pod_is_the_weighted_singular_value_decomposition(sst):
    pod = eofcast.pod(sst, 44)
    weighted = ((sst - sst.mean("time")) * np.sqrt(np.cos(np.deg2rad(sst.lat)))).fillna(0).values.reshape(480, -1)
    squares = np.linalg.svd(weighted, compute_uv=False) ** 2
    np.testing.assert_allclose(pod.ric[:5], squares.cumsum()[:5] / squares.sum(), 1e-4)
    rebuilt = pod.mean + (pod.coefficients * pod.modes).sum("mode")
    xr.testing.assert_allclose(rebuilt.transpose(*sst.dims), sst, atol=1e-2)
    assert eofcast.pod(sst.values, ric=0.5).modes.shape == (1, 5, 9)


def test_failures_are_exceptions(sst, data):
    with pytest.raises(eofcast.RecipeError, match="model.window"):
        eofcast.run(sst, model={"windw": 3})
    with pytest.raises(eofcast.DataError, match="absent.nc"):
        eofcast.run("absent.nc")
    with pytest.raises(ValueError, match="model.nc of a run"):
        eofcast.load(data / "sst.nc")
    with pytest.raises(TypeError, match="found list"):
        eofcast.run(sst.values.tolist())


def test_other_threads_run_and_ctrl_c_stops_a_run(data, endless, tmp_path):
    def interrupt():
        while not (tmp_path / ".eofcast-drafts").exists() and not finished.wait(0.02):
            pass
        if not finished.is_set():
            os.kill(os.getpid(), signal.SIGINT)

    finished, handler = threading.Event(), signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt).start()
    try:
        with pytest.raises(KeyboardInterrupt):
            eofcast.run(data / "sst.toml", model=endless, out=tmp_path)
    finally:
        finished.set()
        signal.signal(signal.SIGINT, handler)
    assert not list(tmp_path.iterdir())


def test_the_package_has_the_command(cli, data):
    def command(*words):
        return subprocess.run(
            [sys.executable, "-m", "eofcast", *words],
            capture_output=True,
            text=True,
            cwd=cli.root / "build/python",
            check=False,
        )

    assert "valid" in command("check", data / "sst.toml").stdout
    assert command("inspect", "absent.nc").returncode == 3


def test_guidance_is_given_as_objects(sst):
    leads = ("lead", [0.5, 1.5, 2.5], {"units": "months"})
    runs = xr.concat([sst.shift(time=-lead) for lead in range(3)], "lead").rename(time="init").assign_coords(lead=leads)
    runs += np.random.default_rng(0).normal(0, 0.2, runs.shape)
    past = sst[:-3]
    result = eofcast.run(past, guidance=[{"data": runs, "name": "dynamo"}], **CHEAP)
    assert 'name = "dynamo"' in result.model.recipe
    tonight = eofcast.forecast(result.model, past, guidance=[runs.isel(init=-3)])
    np.testing.assert_array_equal(tonight.sst, result.forecast.sst)
    assert "guidance-1.nc" in tonight.attrs["input_checksums"]

    sources = [
        {"data": runs[:, :, ::-1, ::-1].assign_coords(runs.coords), "name": 'the "other"'},
        {"data": runs, "name": "dynamo"},
    ]
    both = eofcast.run(past, guidance=sources, **CHEAP)
    np.testing.assert_array_equal(eofcast.forecast(both.model, past, guidance=sources[::-1]).sst, both.forecast.sst)
    alone = eofcast.forecast(both.model, past, guidance=sources[1:]).sst
    np.testing.assert_array_equal(eofcast.forecast(both.model, past, guidance=[None, runs]).sst, alone)
    assert not alone.equals(both.forecast.sst)
    for forgetful in ([], [runs]):
        with pytest.raises(eofcast.DataError, match="give it again, or None"):
            eofcast.forecast(both.model, past, guidance=forgetful)
    with pytest.raises(eofcast.RecipeError, match="found 'dinamo'"):
        eofcast.forecast(both.model, past, guidance=[{"data": runs, "name": "dinamo"}])


def test_a_message_names_keywords_and_not_options(sst):
    with pytest.raises(eofcast.RecipeError, match="^last= needs first="):
        eofcast.forecast(eofcast.fit(sst, **CHEAP), sst, last="2000")


def test_arrays_are_snapshots_and_the_workings_come_back():
    runs = [np.sin(phase + 0.3 * np.arange(60)[:, None] + np.arange(4)).reshape(60, 2, 2) for phase in (0, 2)]
    truth = np.stack([runs[1][row + 1 : row + 3] for row in range(39, 58)])
    run = eofcast.run(
        runs,
        rivals={"mine": truth + 1},
        model={"kind": "mlp", "strategy": "recursive", "units": 4, "epochs": 2, "members": 1, "free_run": True},
        forecast={"leads": 2},
        hindcast={"train_until": 39},
    )
    assert run.hindcast.value.shape == truth.shape
    assert run.comparison.set_index("variant").rmse_mean["mine (rival)"] == pytest.approx(1)
    assert run.modes.modes.dims == ("mode", "point_1", "point_2")
    assert list(run.modes.time[[0, -1]]) == [-60, 59]
    assert run.weights.member_1_layer_1.shape == (3, 4)
    assert len(run.training) == 3
    assert run.free_run.sizes["lead"] == 59


def test_simulations_may_be_arrays(sst):
    runs = [sst.copy(data=np.roll(sst.values, 12 * years, axis=0)) for years in (7, 19)]
    tables = {"model": {"kind": "ridge", "modes": 3, "window": 2}, "forecast": {"leads": 2}}
    run = eofcast.run(sst, simulations=runs, **tables)
    assert any("2 runs, 80 years in all" in note for note in run.summary["notes"])
    model = eofcast.fit(sst, simulations=runs, **tables)
    xr.testing.assert_equal(eofcast.forecast(model, sst).sst, run.forecast.sst)
