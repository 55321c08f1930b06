"""A search as users run it: stopped and resumed, shared among processes, and the published example in small."""

import json
import os
import pwd
import re
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr

RECIPE = """
target.files = "sst.nc"
forecast.leads = 3
hindcast.train_until = 2009
model = {kind = "lstm", modes = 4, units = 8, epochs = 32, patience = 0, members = 1}
search = {method = "genetic", population = 8, generations = 6, units = [4, 16]}
"""


def trials(out):
    """The journal's whole lines."""
    journal = out / "search.jsonl"
    return journal.read_text().split("\n")[:-1] if journal.exists() else []


def assert_same_results(cli, one, other):
    for name in ("forecast.nc", "hindcast.nc"):
        assert cli.open(one / name).sst.values.tobytes() == cli.open(other / name).sst.values.tobytes()


@pytest.fixture(scope="module")
def recipe(sst):
    """In a folder that any user can reach, which pytest's own is not."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        sst.to_netcdf(folder / "sst.nc")
        (folder / "search.toml").write_text(RECIPE)
        yield folder / "search.toml"


@pytest.fixture(scope="module")
def whole(cli, recipe, tmp_path_factory):
    cli("run", recipe, "--out", out := tmp_path_factory.mktemp("whole"), "--threads", 2, says="expected time")
    return out


def test_the_journal_and_the_report_tell_of_the_search(whole):
    lines = [json.loads(line) for line in trials(whole)]
    assert len({json.dumps([line["genome"], line["fold"], line["repeat"]]) for line in lines}) == len(lines) > 48
    assert json.loads((whole / "summary.json").read_text())["training_steps"] > sum(line["steps"] for line in lines)
    assert "The winner is the lstm" in (whole / "summary.json").read_text()


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_run_resumes_to_the_same_bits(cli, recipe, whole, tmp_path, stop):
    command = ["run", recipe, "--out", tmp_path, "--threads", 1]
    with cli.start(*command) as process:
        while len(trials(tmp_path)) < 4 and process.poll() is None:
            time.sleep(0.002)
        process.send_signal(stop)
        process.communicate(timeout=60)
    finished = trials(tmp_path)
    assert 4 <= len(finished) < len(trials(whole))
    (tmp_path / "search.jsonl").write_text("\n".join(finished)[:-30])

    cli(*command, says="Resuming the search")
    assert sorted(trials(tmp_path)) == sorted(trials(whole))
    assert_same_results(cli, whole, tmp_path)


def test_the_saved_recipe_repeats_the_run_from_the_journal(cli, whole, tmp_path):
    shutil.copy(whole / "search.jsonl", tmp_path)
    cli("run", whole / "recipe.toml", "--out", tmp_path)
    assert trials(tmp_path) == trials(whole)
    assert_same_results(cli, whole, tmp_path)


@pytest.mark.parametrize("changed", ["recipe", "data"])
def test_a_change_uses_no_old_trial(cli, recipe, whole, sst, tmp_path, changed):
    other = sst.copy()
    other[100, 2, 2] += 0.01
    other.to_netcdf(tmp_path / "sst.nc")
    change = ["--set", "model.batch=16" if changed == "recipe" else f"target.files={tmp_path / 'sst.nc'}"]
    fresh, used = tmp_path / "fresh", shutil.copytree(whole, tmp_path / "used")
    for out in (fresh, used):
        cli("run", recipe, "--out", out, "--set", "search.generations=1", *change)
    assert sorted(trials(used)[len(trials(whole)) :]) == sorted(trials(fresh))
    assert_same_results(cli, fresh, used)


def test_search_keys_without_a_method_are_refused(cli, data, tmp_path):
    cli("run", data / "sst.toml", "--out", tmp_path, "--set", "search.population=5", status=2, says="search.method")


def test_two_ranks_of_an_ordinary_user_give_the_same_bits(cli, recipe, whole):
    if b"MPI_Init_thread" not in cli.path.read_bytes():
        pytest.skip("built without MPI")
    folder = recipe.parent
    program = shutil.copy(cli.path, folder)
    account = {}
    if os.geteuid() == 0:
        nobody = pwd.getpwnam("nobody")
        account = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        for path in (folder, *folder.iterdir()):
            os.chown(path, nobody.pw_uid, nobody.pw_gid)
    local = {"HOME": str(folder), "TMPDIR": str(folder), "OMPI_MCA_rmaps_base_oversubscribe": "1"}
    result = subprocess.run(
        ["mpirun", "-n", "2", program, "run", recipe, "--out", folder / "out", "--threads", "1"],
        cwd=folder,
        env=os.environ | local | {"OMPI_MCA_btl": "self,vader"},
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
        **account,
    )
    assert result.returncode == 0, result.stderr
    assert "on 2 threads" in result.stderr
    assert sorted(trials(folder / "out")) == sorted(trials(whole))
    assert_same_results(cli, whole, folder / "out")


def write_small_oisst(folder):
    """Simulated files with the names, the weeks and the layout of NOAA's, on a coarse grid. Returns the mask."""
    lat, lon = np.arange(67.5, -90, -45), np.arange(30.0, 360, 60)
    grid = {"lat": ("lat", lat, {"units": "degrees_north"}), "lon": ("lon", lon, {"units": "degrees_east"})}
    random = np.random.default_rng(1)
    # The weeks start on Thursdays until 1989, and on Sundays from then on.
    for name, first, count in (("1981-1989", "1981-10-29", 427), ("1990-present", "1989-12-31", 1600)):
        weeks = pd.date_range(first, periods=count, freq="7D")
        season = np.sin(2 * np.pi * weeks.day_of_year.values / 365.25)[:, None, None] * lat[:, None] / 20
        values = 18 + season + 0.2 * random.normal(size=(count, len(lat), len(lon)))
        sst = xr.DataArray(values, {"time": weeks, **grid}, ("time", "lat", "lon"), "sst", {"units": "degC"})
        packing = {"dtype": "i2", "scale_factor": 0.01, "_FillValue": 32767}
        sst.to_netcdf(folder / f"sst.wkmean.{name}.nc", encoding={"sst": packing})
    sea = (random.uniform(size=(1, len(lat), len(lon))) < 0.7).astype("i2")
    xr.DataArray(sea, {"time": weeks[:1], **grid}, ("time", "lat", "lon"), "mask").to_netcdf(folder / "lsmask.nc")
    return sea


def test_the_published_example_runs_in_small(cli, tmp_path):
    sea = write_small_oisst(tmp_path)
    text = re.sub(r'https://[^"]*/', "", (cli.root / "examples/sst-pod-lstm-genetic.toml").read_text())
    assert "://" not in text
    (tmp_path / "small.toml").write_text(text)
    search = {"population": 5, "generations": 2, "epochs": 3, "blocks": 2, "units": [6, 10]}
    cli("run", tmp_path / "small.toml", "--out", tmp_path / "out", *cli.settings(search=search, model={"epochs": 20}))

    free = cli.open(tmp_path / "out/free-run.nc")
    assert free.sizes["lead"] == 1914 - 8
    assert np.isfinite(free.sst_rmse).all()
    assert np.isfinite(free.sst.isel(init=0, lead=-1)).sum() == sea.sum()
    hindcast = cli.open(tmp_path / "out/hindcast.nc")
    assert hindcast.sizes["init"] == 1914 - 1500
    assert free.train_until == "2010-07-18"
    report = (tmp_path / "out/report.html").read_text()
    for shown in ("2000-01-02, in training | True", "End of training", "Stability of the free run", "period of 52."):
        assert shown in report
    # The winner's 20 epochs, in batches of 64, are over 70% of the windows of the whole record or of the 1,500 weeks.
    steps = sum(json.loads(line)["steps"] for line in trials(tmp_path / "out"))
    fits = sum(20 * -(-int(0.7 * (weeks - 8)) // 64) for weeks in (1050, 1500, 1914))
    assert json.loads((tmp_path / "out/summary.json").read_text())["training_steps"] == steps + fits
