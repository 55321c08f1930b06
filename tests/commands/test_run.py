"""`eofcast run`: its folder, its failures and its comparisons."""

import hashlib
import json
import os
import pty
import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr


def summary(folder):
    return json.loads((folder / "summary.json").read_text())


def test_forecast_files_have_climpreds_layout(cli, sst, data, sst_run):
    forecast, hindcast = cli.open(sst_run / "forecast.nc"), cli.open(sst_run / "hindcast.nc")
    assert forecast.attrs["forecast_variable"] == "sst"
    assert hashlib.sha256((data / "sst.nc").read_bytes()).hexdigest() in forecast.attrs["input_checksums"]
    assert hindcast.sst.dims == ("init", "lead", "lat", "lon")
    assert hindcast.indexes["init"].equals(pd.date_range("2009-12", "2019-09", freq="MS"))
    assert list(forecast.valid_time[0]) == list(pd.date_range("2020-01", periods=3, freq="MS"))
    assert (hindcast.sst.isnull() == sst[0].isnull()).all()
    sea = hindcast.isel(lat=slice(1, None))
    assert ((sea.sst_quantile[:, :, 0] < sea.sst_lower) & (sea.sst_lower < sea.sst) & (sea.sst < sea.sst_upper)).all()
    np.testing.assert_allclose(sea.tercile_probability.sum("category"), 1, atol=1e-5)
    assert list(sea.category) == ["below", "normal", "above"]
    assert sea.sst_members.sizes["member"] == 4
    assert {"exceedance_probability", "percentile_exceedance_probability", "sst_index_upper"} <= set(sea)
    assert list(sea.region) == ["Niño 3.4"]


def test_scores_are_those_of_the_hindcast_file(cli, sst, sst_run):
    hindcast = cli.open(sst_run / "hindcast.nc")
    squares = (hindcast.sst - sst.sel(time=hindcast.valid_time)) ** 2
    expected = np.sqrt(squares.weighted(np.cos(np.deg2rad(sst.lat))).mean(["init", "lat", "lon"]))
    scores = pd.read_csv(sst_run / "scores.csv")
    assert list(scores) == ["model", "region", "lead", "metric", "value"]
    assert set(scores.model) == {"lim", "climatology", "persistence"}
    assert set(scores.lead) == {1, 2, 3}
    np.testing.assert_allclose(
        scores.query("model == 'lim' & region == 'all' & metric == 'rmse'").value, expected, 1e-5
    )
    assert summary(sst_run)["scores"]["all"]["lim"]["rmse"] == pytest.approx(np.sqrt((expected.values**2).mean()), 1e-5)
    assert set(pd.read_csv(sst_run / "scores_by_month.csv").start_month) == set(range(1, 13))


def test_outputs_pass_the_cf_checker(sst_run, rain_run):
    files = [folder / name for folder in (sst_run, rain_run) for name in ("forecast.nc", "hindcast.nc", "model.nc")]
    checker = [Path(sys.executable).parent / "compliance-checker", "--test=cf:1.8"]
    result = subprocess.run([*checker, *files], capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout


def test_the_saved_recipe_repeats_the_run_byte_for_byte(cli, sst_run, tmp_path):
    cli("run", sst_run / "recipe.toml", "--out", tmp_path, "--threads", 1)
    first, second = cli.contents(sst_run), cli.contents(tmp_path)
    assert [name for name in first if first[name] != second[name]] == ["summary.json"]


def test_data_alone_get_choices_that_are_printed_and_saved(cli, data, tmp_path):
    result = cli("run", data / "rain.csv", "--set", "model.kind=ridge", cwd=tmp_path, says="480 steps of 1 month")
    assert "training until" in result.stderr
    assert "persistence" in result.stdout
    recipe = (tmp_path / "out/rain/recipe.toml").read_text()
    assert "leads = " in recipe
    assert "train_until = " in recipe
    assert list(cli.open(tmp_path / "out/rain/forecast.nc").station) == ["Nanning", "=Guilin, 桂林"]


def test_a_users_own_files_outlive_the_results(cli, data, sst_run, tmp_path):
    names = ["comparison.csv", "scores.csv", "summary.json"]
    for name in [*names, "kept-scores.csv"]:
        (tmp_path / name).write_text(f"my {name}")
    cli("verify", sst_run / "hindcast.nc", data / "sst.nc", "--out", tmp_path, says="kept as kept-2-scores.csv")
    for _ in range(2):
        cli("run", data / "sst.toml", "--out", tmp_path)
    kept = sorted(path.read_text() for path in tmp_path.glob("kept-*"))
    assert kept == sorted(f"my {name}" for name in [*names, "kept-scores.csv"])
    assert summary(tmp_path)["status"] == "ok"


def test_a_seasonal_run_without_its_predictors_leaves_no_stale_forecast(cli, data, rain_run, tmp_path):
    assert cli.open(rain_run / "hindcast.nc").tercile_probability.shape == (12, 1, 3, 2)
    assert "2020-03/05" in (rain_run / "forecast-cpt.tsv").read_text()
    shutil.copytree(rain_run, out := tmp_path / "run")
    cli("run", data / "rain.toml", "--out", out, "--set", "predictor.until=2019-06", says="no forecast yet")
    assert summary(out)["status"] == "hindcast-only"
    assert not list(out.glob("forecast*"))
    assert (out / "hindcast-terciles-cpt.tsv").exists()


@pytest.mark.parametrize(
    ("setting", "status", "says"),
    [
        ("target.files=absent.nc", 3, "absent.nc"),
        ("target.variable=salinity", 3, "salinity"),
        ("target.latitude=[50, 60]", 3, "latitude"),
        ("target.from=2009-11", 3, "train"),
        ("model.windw=3", 2, "Did you mean model.window?"),
        ("model.kind=[lim,stepwise]", 2, "stepwise"),
        ("seed=-1", 2, "seed"),
    ],
)
def test_a_failed_run_leaves_earlier_results(cli, data, sst_run, tmp_path, setting, status, says):
    shutil.copytree(sst_run, out := tmp_path / "run")
    assert cli("run", data / "sst.toml", "--out", out, "--set", setting, status=status, says=says).stdout == ""
    assert cli.contents(out) == cli.contents(sst_run)


def test_bad_commands_exit_with_2(cli, tmp_path):
    cli(status=2, says="forecast")
    cli("forcast", status=2, says="Did you mean forecast?")
    cli("run", status=2)
    cli("run", "absent.toml", status=2, says="absent.toml", cwd=tmp_path)
    cli("demo", "--threads", "many", status=2, cwd=tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_write_that_fails_is_named_and_loses_nothing(cli, data, sst_run, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    shutil.copytree(sst_run, out := tmp_path / "run")
    result = cli("run", data / "sst.toml", "--out", out, status=1, says="hindcast.nc: cannot", preexec_fn=limit)
    assert "too large" in result.stderr
    assert cli.contents(out) == cli.contents(sst_run)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_leaves_earlier_results_and_frees_the_folder(cli, data, sst_run, tmp_path, endless, stop):
    shutil.copytree(sst_run, out := tmp_path / "run")
    with cli.start("run", data / "sst.toml", "--out", out, "--threads=1", *cli.settings(model=endless)) as process:
        try:
            next(line for line in process.stderr if "training until" in line)
            cli("run", data / "sst.toml", "--out", out, status=1, says="another run")
            process.send_signal(stop)
            assert process.wait(30) == (1 if stop == signal.SIGINT else -stop)
        finally:
            process.kill()
    assert cli.contents(sst_run).items() <= cli.contents(out).items()
    cli("run", data / "sst.toml", "--out", out)
    assert not list(out.glob(".*"))


def test_inputs_in_the_output_folder_are_kept(cli, data, tmp_path):
    shutil.copy(data / "sst.nc", tmp_path)
    shutil.copy(data / "sst.toml", tmp_path / "recipe.toml")
    inputs = cli.contents(tmp_path)
    cli("run", "recipe.toml", "--out", ".", cwd=tmp_path, says="recipe-used.toml")
    assert inputs.items() <= cli.contents(tmp_path).items()
    shutil.copy(data / "sst.nc", tmp_path / "hindcast.nc")
    before = cli.contents(tmp_path)
    cli("run", "hindcast.nc", "--out", tmp_path, cwd=tmp_path, status=2, says="is an input")
    assert cli.contents(tmp_path) == before


def test_a_comparison_gives_the_mean_and_deviation_of_separate_runs(cli, data, tmp_path):
    def run(name, *more):
        network = cli.settings(model={"kind": "mlp", "epochs": 2, "members": 1}, hindcast={"every": 12})
        return cli("run", data / "sst.toml", "--out", tmp_path / name, *network, *more).stdout

    assert "±" in run("all", "--set=seeds=2", "--set=model.window=[2, 4]", "--set=compare.model.kind=lim")
    table = pd.read_csv(tmp_path / "all/comparison.csv", index_col="variant")
    variants = ["MLP, window 2", "MLP, window 4", "Linear inverse model"]
    assert list(table.index) == [*variants, "climatology", "persistence"]
    assert set(variants) < set(pd.read_csv(tmp_path / "all/scores.csv").model)
    for seed in "12":
        run(seed, "--set=model.window=4", "--seed", seed)
    alone = [summary(tmp_path / seed)["scores"]["all"]["mlp"]["rmse"] for seed in "12"]
    assert table.rmse_mean.iloc[1] == pytest.approx(np.mean(alone))
    assert table.rmse_std.iloc[1] == pytest.approx(np.std(alone, ddof=1))
    assert summary(tmp_path / "all")["training_steps"] > summary(tmp_path / "1")["training_steps"] > 0
    cli("run", tmp_path / "all/recipe.toml", "--out", tmp_path / "again")
    assert (tmp_path / "again/scores.csv").read_text() == (tmp_path / "all/scores.csv").read_text()


def test_a_free_run_covers_the_record(cli, data, tmp_path):
    network = {"kind": "lstm", "strategy": "recursive", "window": 4, "epochs": 1, "members": 1, "free_run": "true"}
    cli("run", data / "sst.toml", "--out", tmp_path, *cli.settings(model=network))
    free = cli.open(tmp_path / "free-run.nc")
    assert free.valid_time[0, -1] == pd.Timestamp("2019-12")
    assert free.sst_rmse.notnull().all()


def test_a_model_calendar_and_an_awkward_name_are_carried(cli, sst, tmp_path):
    sst.convert_calendar("360_day", align_on="date").rename("lead").to_netcdf(tmp_path / "odd.nc")
    cli("run", tmp_path / "odd.nc", "--out", tmp_path, "--set=model.kind=persistence")
    forecast = cli.open(tmp_path / "forecast.nc")
    assert forecast.init.dt.calendar == "360_day"
    assert forecast[forecast.attrs["forecast_variable"]].ndim == 4


def test_a_terminal_gets_a_bar(cli, data, tmp_path):
    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "xterm"}
    with cli.start("run", data / "sst.toml", "--out", tmp_path, stderr=theirs, env=environment) as process:
        os.close(theirs)
        shown = b""
        while b"Results are in" not in shown:
            shown += os.read(ours, 4096)
    os.close(ours)
    assert process.returncode == 0
    assert b"\r[" in shown


def test_the_model_file_keeps_format_version_2(cli, sst, rain_run):
    with xr.open_datatree(rain_run / "model.nc") as tree:
        assert tree.attrs["format_version"] == 2
        assert set(tree["model"]) == {"recipe", "inputs", "indices", "pipeline", "skill"}
        np.testing.assert_array_equal(tree["model/inputs/1/space/x/values"], sst.lon)
