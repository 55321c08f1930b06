"""Arrays without a calendar, through every command."""

import gzip
import json

import numpy as np
import pandas as pd
import pytest
import xarray as xr

LINEAR = ["--set=model.kind=lim", "--set=forecast.leads=3"]


def wave(steps, shape=(6,), phase=0.0):
    """Two modes that turn into each other, so that a linear model can forecast them exactly."""
    return np.sin(phase + 2 * np.pi / 20 * np.arange(steps)[:, None] + np.arange(np.prod(shape))).reshape(steps, *shape)


def saved(path, values):
    np.save(path, values)
    return path


def summary_of(cli, path, *more):
    return json.loads(cli("inspect", path, "--json", *more).stdout)["variables"][0]


@pytest.mark.parametrize(("shape", "dims"), [((6,), ("point",)), ((2, 3, 2), ("point_1", "point_2", "point_3"))])
def test_steps_are_numbers_in_every_command(cli, tmp_path, shape, dims):
    truth = wave(260, shape)
    path, out = saved(tmp_path / "u.npy", truth[:240]), tmp_path / "out"
    cli("run", path, "--out", out, *LINEAR, "--set=hindcast.train_until=199", "--set=target.from=40")
    hindcast = cli.open(out / "hindcast.nc").value
    assert hindcast.dims == ("init", "lead", *dims)
    assert list(hindcast.init) == list(range(199, 237))
    np.testing.assert_allclose(hindcast.sel(init=205), truth[206:209], atol=0.01)

    longer = saved(tmp_path / "longer.npy", truth)
    cli("update", out / "model.nc", longer, "--out", tmp_path / "model.nc")
    cli("forecast", tmp_path / "model.nc", longer, "--from", 250, "--out", tmp_path / "f.nc")
    np.testing.assert_allclose(cli.open(tmp_path / "f.nc").value.sel(init=250), truth[251:254], atol=0.01)
    cli("verify", out / "hindcast.nc", path, "--out", tmp_path / "again")
    own, again = (pd.read_csv(folder / "scores.csv").query("metric == 'rmse'") for folder in (out, tmp_path / "again"))
    np.testing.assert_allclose(own.value, again.value, rtol=1e-4, atol=1e-6)
    other = saved(tmp_path / "other.npy", wave(240, (3, 4)))
    cli("forecast", out / "model.nc", other, "--out", tmp_path / "f.nc", status=3, says="shape (3, 4)")


def test_every_way_to_store_an_array_gives_the_same_forecast(cli, tmp_path):
    values = np.round(100 * wave(100, (2, 3)))
    saved(tmp_path / "plain.npy", values)
    saved(tmp_path / "fortran.npy", np.asfortranarray(values.astype(">f4")))
    with gzip.open(tmp_path / "packed.npy.gz", "wb") as file:
        np.lib.format.write_array(file, values.astype("i2"), version=(3, 0))
    np.savez_compressed(tmp_path / "zipped.npz", u=values.astype("i1"))
    found = []
    for path in sorted(tmp_path.iterdir()):
        cli("run", path, "--out", tmp_path / "out", *LINEAR)
        found.append(cli.open(tmp_path / "out/forecast.nc").value.values.tobytes())
    assert len(found) == 4
    assert len(set(found)) == 1


@pytest.mark.parametrize("kind", ["lim", "ridge"])
def test_no_case_spans_two_trajectories_and_the_last_given_is_tested(cli, tmp_path, kind):
    # Each starts in another phase, and so a case across two would spoil an exact fit.
    runs = [saved(tmp_path / f"train-{n}.npy", wave(20, phase=n**2)) for n in range(8)]
    test = wave(60, phase=0.5)
    settings = cli.settings(model={"kind": kind}, forecast={"leads": 3}, hindcast={"train_until": 19})
    cli("run", *runs, saved(tmp_path / "a-test.npy", test), "--out", tmp_path / "out", *settings)
    hindcast = cli.open(tmp_path / "out/hindcast.nc").value
    assert list(hindcast.init) == list(range(19, 57))
    np.testing.assert_allclose(hindcast.sel(init=30), test[31:34], atol=0.02)


def test_a_glob_and_an_archive_count_their_numbers(cli, tmp_path):
    saved(tmp_path / "run-9.npy", wave(30))
    saved(tmp_path / "run-10.npy", wave(20))
    assert summary_of(cli, tmp_path / "run-*.npy")["last"] == "step 19"
    np.savez(tmp_path / "runs.npz", *(wave(10 + n) for n in range(12)))
    assert summary_of(cli, tmp_path / "runs.npz")["last"] == "step 20"


def test_a_forecast_from_a_new_start_is_a_plain_table_and_a_fair_test(cli, tmp_path):
    cli("run", saved(tmp_path / "u.npy", wave(100)), "--out", tmp_path, *LINEAR)
    start = saved(tmp_path / "start.npy", wave(5, phase=1))
    assert "has seen" not in cli("forecast", tmp_path / "model.nc", start, "--out", tmp_path / "f.csv").stderr
    table = pd.read_csv(tmp_path / "f.csv").query("point == 2")
    assert list(table.init) == [4, 4, 4]
    assert list(table.valid_time) == [5, 6, 7]


@pytest.mark.parametrize("verdict", ["keeps its amplitude", "comes to rest"])
def test_a_free_run_that_stands_still_far_from_the_mean_is_not_called_stable(cli, tmp_path, verdict):
    settling = np.exp(-np.arange(400)[:, None] / 30) * np.arange(1, 7)
    noise = np.random.default_rng(1).normal(0, 0.01, settling.shape)
    path = saved(tmp_path / "u.npy", noise + (settling if "rest" in verdict else wave(400)))
    settings = cli.settings(model={"kind": "ridge", "strategy": "recursive", "free_run": "true"}, forecast={"leads": 1})
    cli("run", path, "--out", tmp_path, *settings)
    assert f"The run {verdict}" in (tmp_path / "report.html").read_text()


def test_forecasts_made_elsewhere_are_scored_by_their_step_numbers(cli, tmp_path):
    truth = wave(100)
    theirs = np.stack([truth[init + 1 : init + 3] + 0.25 for init in range(70, 90)])
    coords = {"init": np.arange(70, 90), "lead": [1, 2]}
    xr.DataArray(theirs, coords, ("init", "lead", "x"), "u").to_netcdf(tmp_path / "theirs.nc")
    cli("verify", tmp_path / "theirs.nc", saved(tmp_path / "u.npy", truth), "--out", tmp_path / "out")
    scores = pd.read_csv(tmp_path / "out/scores.csv").query("model == 'forecast' and metric == 'rmse'")
    np.testing.assert_allclose(scores.value, 0.25, rtol=1e-4)


@pytest.mark.parametrize(
    ("setting", "says"),
    [
        ("hindcast.train_until=1999-12", "expected a step number"),
        ("target.average=month", "no effect on snapshots"),
        ("bulletin.issuer=Us", "no effect on snapshots"),
        ("target.season=Apr", "needs a calendar"),
        ("target.until=2001-05", "expected a step number"),
    ],
)
def test_what_needs_a_calendar_is_refused(cli, tmp_path, setting, says):
    cli("run", saved(tmp_path / "u.npy", wave(100)), "--out", tmp_path / "out", "--set", setting, status=2, says=says)


def test_damaged_and_unsuitable_files_are_refused(cli, tmp_path):
    path = saved(tmp_path / "u.npy", wave(50))
    whole = path.read_bytes()
    for damaged in (whole[:7], whole[:40], whole[:-1], whole + whole, whole.replace(b"(50, 6)", b"(-5, 6)")):
        path.write_bytes(damaged)
        cli("inspect", path, status=3, says="damaged")
    cli("inspect", saved(path, wave(50).astype(complex)), status=3, says="complex numbers")
    cli("inspect", saved(path, 101325 + 1e-3 * wave(50)), status=3, says="subtract their mean")
    cli("inspect", saved(path, np.zeros((0, 3))), status=3, says="shape (0, 3)")
    cli("run", saved(path, wave(50)), saved(tmp_path / "v.npy", wave(50, (5,))), status=3, says="(5)", cwd=tmp_path)
