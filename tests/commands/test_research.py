"""What a run gives those who study models: their workings, rivals, and the results that the papers show."""

import re

import numpy as np
import pandas as pd
import pytest
import xarray as xr


def rmse_by_lead(folder, model):
    return pd.read_csv(folder / "scores.csv").query("metric == 'rmse' and region == 'all' and model == @model").value


def test_modes_and_weights_rebuild_the_forecast(cli, tmp_path):
    steps = np.arange(200)[:, None]
    values = np.sin(0.3 * steps + np.arange(8)) + 0.3 * np.cos(0.11 * steps - 2 * np.arange(8)) + np.arange(8)
    np.save(tmp_path / "u.npy", values)
    model = {"kind": "mlp", "strategy": "recursive", "modes": 4, "widths": [6], "activation": "tanh", "members": 1}
    settings = cli.settings(model=model | {"epochs": 10}, forecast={"leads": 2}, hindcast={"train_until": 159})
    cli("run", tmp_path / "u.npy", "--out", tmp_path, *settings, "--set=forecast.bounds=[-inf, inf]")
    pod, weights = cli.open(tmp_path / "modes.nc").squeeze("fit"), cli.open(tmp_path / "weights.nc")
    trained = values[:160] - values[:160].mean(0)
    np.testing.assert_allclose(pod.singular_values, np.linalg.svd(trained, compute_uv=False)[:4], rtol=1e-4)
    np.testing.assert_allclose(pod["mean"] + pod.coefficients.dot(pod.modes).T, values.T, atol=1e-4)

    now = pod.coefficients.sel(time=170).values
    inputs = np.append((now - weights.input_scaling[0].values) / weights.input_scaling[1].values, 1)
    hidden = np.append(np.tanh(inputs @ weights.member_1_layer_1.values), 1)
    outputs = hidden @ weights.member_1_layer_2.values + weights.regression.values @ inputs
    later = outputs * weights.output_scaling[1].values + weights.output_scaling[0].values + weights.kept[0].values * now
    issued = cli.open(tmp_path / "hindcast.nc").value.sel(init=170, lead=1)
    np.testing.assert_allclose(pod["mean"] + later @ pod.modes.values, issued, atol=1e-4)
    curves = pd.read_csv(tmp_path / "training.csv")
    assert list(curves.spell) == ["training"] * 10 + ["rollouts"] * 5


def test_rivals_are_scored_on_our_own_cases(cli, data, sst, sst_run, tmp_path):
    ours = cli.open(sst_run / "hindcast.nc").sst
    ours.isel(lat=slice(None, None, -1), lead=[2, 0, 1]).drop_vars("valid_time").to_netcdf(tmp_path / "same.nc")
    truth = np.stack([sst.values[row + 1 : row + 4] for row in range(359, 477)])
    np.save(tmp_path / "warm.npy", truth + 0.5)
    command = ["run", data / "sst.toml", "--out", tmp_path / "out", "--set=hindcast.rivals=[same.nc, warm.npy]"]
    assert "warm (rival)" in cli(*command, cwd=tmp_path).stdout
    np.testing.assert_allclose(rmse_by_lead(tmp_path / "out", "warm (rival)"), 0.5, rtol=1e-4)
    np.testing.assert_allclose(*(rmse_by_lead(tmp_path / "out", name) for name in ("lim", "same (rival)")), rtol=1e-5)

    np.save(tmp_path / "warm.npy", truth[1:])
    cli(*command, cwd=tmp_path, status=3, says="expected the shape (118, 3, 5, 9)")
    truth[5, 1, 2, 2] = np.nan
    np.save(tmp_path / "warm.npy", truth)
    cli(*command, cwd=tmp_path, status=3, says="lacks a value at lead 2")
    ours.isel(init=slice(1, None)).to_netcdf(tmp_path / "same.nc")
    cli(*command, cwd=tmp_path, status=3, says="none from 2009-12-01")


def test_validation_scores_are_those_of_a_run_that_stops_earlier(cli, data, tmp_path):
    cli("run", data / "sst.toml", "--out", tmp_path / "both", "--set=hindcast.validation=24")
    earlier = cli.settings(target={"until": 2009}, hindcast={"train_until": 2007})
    cli("run", data / "sst.toml", "--out", tmp_path / "earlier", *earlier)
    table = pd.read_csv(tmp_path / "both/comparison_by_lead.csv").query("variant == 'Linear inverse model'")
    for period, folder in (("validation", "earlier"), ("test", "both")):
        np.testing.assert_allclose(table[table.period == period].rmse_mean, rmse_by_lead(tmp_path / folder, "lim"))


@pytest.mark.parametrize(("time", "says"), [("1990-01", "at which hindcasts are issued"), ("2031", "expected times")])
def test_a_time_that_cannot_be_shown_is_refused(cli, data, tmp_path, time, says):
    cli("run", data / "sst.toml", "--out", tmp_path, f"--set=hindcast.show={time}", status=2, says=says)


def gridded(name, units, time, lat, lon, values):
    coords = {
        "time": time,
        "lat": ("lat", lat, {"units": "degrees_north"}),
        "lon": ("lon", lon, {"units": "degrees_east"}),
    }
    return xr.DataArray(values.astype("f4"), coords, ("time", "lat", "lon"), name, {"units": units})


def test_the_sea_level_example_runs_in_small(cli, tmp_path):
    days = pd.date_range("1993-01-01", "2011-12-31")
    values = 0.05 * np.sin(np.arange(len(days))[:, None, None] / 9 + np.arange(4).reshape(2, 2))
    sla = gridded("sla", "m", days, [10.0, 10.25], [115.0, 115.25], values)
    sla.to_netcdf(tmp_path / "south-china-sea.nc")
    text = (cli.root / "examples/sea-level-stacked-lstm.toml").read_text()
    (tmp_path / "r.toml").write_text(text[: text.index("[[compare]]\nmodel.window = 30")])
    small = cli.settings(model={"epochs": 1, "epoch_cases": 256, "members": 1, "units": 2}, hindcast={"every": 4})
    cli("run", tmp_path / "r.toml", "--out", tmp_path, "--set=seeds=2", *small, says="6617 steps")

    table = pd.read_csv(tmp_path / "comparison_by_lead.csv").query("variant.str.startswith('LSTM')")
    assert len(table) == 2 * 2 * 5
    assert set(table.variant) == {"LSTM", "LSTM, window 7"}
    assert (table.rmse_std > 0).all()
    error = abs(cli.open(tmp_path / "hindcast.nc").sla.sel(init="2010-06-01", lead=5) - sla.sel(time="2010-06-06"))
    share = 100 * float((error <= 0.01).weighted(np.cos(np.deg2rad(sla.lat))).mean())
    for shown in (f"Lead 5, {share:.2f}% of the area within 0.01", '"RMSE, validation","RMSE, test"'):
        assert shown in (tmp_path / "report.html").read_text()


def test_the_rainfall_example_runs_in_small(cli, tmp_path):
    months, random = pd.date_range("1980-01", "2018-12", freq="MS"), np.random.default_rng(1)
    sea = random.normal(size=(len(months), 1, 1)) + 0.3 * random.normal(size=(len(months), 3, 4))
    rain = 4 + 0.5 * np.roll(sea[:, :, :1], 3, 0)
    gridded("precip", "mm/day", months, [21.25, 23.75, 26.25], [108.75], rain).to_netcdf(
        tmp_path / "precip.mon.mean.2.5x2.5.nc"
    )
    field = gridded("sst", "degC", months, [10.0, 12, 14], [150.0, 152, 154, 156], 25 + sea)
    field.to_netcdf(tmp_path / "sst.mnmean.nc")
    height = gridded("hgt", "m", months, field.lat.values, field.lon.values, 5800 + random.normal(size=sea.shape))
    height.expand_dims(level=[500.0], axis=1).to_netcdf(tmp_path / "hgt.mon.mean.nc")
    text = re.sub(r'https://[^"]*/', "", (cli.root / "examples/rainfall-evolved-network.toml").read_text())
    assert "://" not in text
    (tmp_path / "r.toml").write_text(text)
    cli(
        "run",
        tmp_path / "r.toml",
        "--out",
        tmp_path,
        *cli.settings(seasonal={"population": 4, "generations": 2, "folds": 3}),
    )

    years = pd.read_csv(tmp_path / "years.csv")
    assert years.method.nunique() == 12
    assert {"All Guangxi", "North", "Centre", "South"} <= set(years.series)
    whole = years.query("series == 'All Guangxi' and method == 'Stepwise regression, 8 predictors'")
    np.testing.assert_allclose(whole.observed, 30 * rain[months.month == 4][-5:].mean((1, 2)), rtol=1e-3)
    np.testing.assert_allclose(whole.error, whole.forecast - whole.observed, atol=1e-3)
    assert "Year by year: All Guangxi (mm)" in (tmp_path / "report.html").read_text()
    assert re.search(
        r"Stepwise equation for [^\"]*\(Stepwise regression, 8 predictors\)", (tmp_path / "report.html").read_text()
    )
