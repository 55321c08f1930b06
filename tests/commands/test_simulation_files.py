"""Model runs, in the layouts that they come in."""

import re
import shutil

import numpy as np
import pandas as pd
import pytest
import xarray as xr

LAT, LON = np.arange(-8.0, 9, 4), np.arange(160.0, 221, 10)
RECIPE = """
    target.files = "observed.nc"
    simulation = [{files = "runs/*.nc"}]
    forecast.leads = 3
    hindcast.train_until = 1989
    model.kind = "ridge"
"""


def swing(seed, months):
    random = np.random.default_rng(seed)
    state = np.zeros(months, complex)
    for step in range(1, months):
        state[step] = 0.95 * np.exp(0.25j) * state[step - 1] + 0.3 * (random.normal() + 1j * random.normal())
    return state


def field(seed, months, lat, lon):
    """A wave that travels east, with seasons and weather, at any positions."""
    wave = (swing(seed, months)[:, None, None] * np.exp(-1j * (lon % 360) / 20)).real
    seasons = np.sin(np.arange(months) / 6 * np.pi)[:, None, None] * lat / 8
    return (26 + wave + seasons + 0.3 * np.random.default_rng([seed, 2]).normal(size=wave.shape)).astype("f4")


def months_from(year, count, calendar="noleap"):
    return xr.date_range(f"{year:04}-01-01", periods=count, freq="MS", calendar=calendar, use_cftime=True)


def run_of(seed, year=1850, months=600):
    values = field(seed, months, *np.meshgrid(LAT, LON, indexing="ij"))
    return xr.Dataset(
        {"tos": (("time", "lat", "lon"), values, {"units": "degC"})},
        {"time": months_from(year, months), "lat": LAT, "lon": LON},
    )


def rain_of(seed, months):
    """It follows the wave of two months before."""
    return 100 + 25 * np.roll(swing(seed, months).real, 2) + 15 * np.random.default_rng([seed, 1]).normal(size=months)


RUNS = [run_of(seed) for seed in range(1, 6)]
OBSERVED = run_of(0, months=480).rename(tos="sst").assign_coords(time=pd.date_range("1980", periods=480, freq="MS"))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("simulations")
    OBSERVED.to_netcdf(folder / "observed.nc")
    save(folder / "runs", {f"tos_run{number}.nc": run for number, run in enumerate(RUNS)})
    (folder / "r.toml").write_text(RECIPE)
    (folder / "alone.toml").write_text(RECIPE.replace('simulation = [{files = "runs/*.nc"}]', ""))
    return folder


def save(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        data.to_netcdf(folder / name)


def rmse(out):
    scores = pd.read_csv(out / "scores.csv").query("metric == 'rmse' and region == 'all'")
    return scores[scores.model == scores.model.iloc[0]].value.mean()


@pytest.fixture(scope="module")
def plain(cli, folder):
    cli("run", folder / "r.toml", "--out", folder / "plain", says="5 runs, 250 years in all")
    return folder / "plain"


@pytest.fixture(scope="module")
def alone(cli, folder):
    cli("run", folder / "alone.toml", "--out", folder / "alone")
    return rmse(folder / "alone")


def halves(number, run):
    return {
        f"tos_run{number}_185001-186912.nc": run.isel(time=slice(240)),
        f"tos_run{number}_187001-189912.nc": run.isel(time=slice(240, None)),
    }


def labelled_halves(number, run):
    run = run.assign_attrs(source_id=f"M{number}", variant_label="r1i1p1f1")
    return {f"z{number}.nc": run.isel(time=slice(240)), f"a{9 - number}.nc": run.isel(time=slice(240, None))}


LAYOUTS = {
    "two files for a run": halves,
    "files that only their attributes join": labelled_halves,
    "a folder for each run": lambda n, run: {f"{n}/{name}": part for name, part in halves("", run).items()},
    "other years and another calendar": lambda n, run: {
        f"r{n}.nc": run.assign_coords(time=months_from(1 + 70 * n, 600, "360_day"))
    },
    "kelvin": lambda n, run: {f"r{n}.nc": (run.tos + 273.15).assign_attrs(units="K").to_dataset()},
    "anomalies": lambda n, run: {
        f"r{n}.nc": (run.groupby("time.month") - run.groupby("time.month").mean()).drop_vars("month")
    },
    "western longitudes, north first": lambda n, run: {
        f"r{n}.nc": run.assign_coords(lon=run.lon - 360).isel(lat=slice(None, None, -1))
    },
    "members of one file": lambda n, _: {} if n else {"all.nc": xr.concat(RUNS, "member")},
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_same_runs_in_any_layout_give_the_same_forecast(cli, folder, plain, tmp_path, layout):
    for number, run in enumerate(RUNS):
        save(tmp_path / "runs", LAYOUTS[layout](number, run))
    files = tmp_path / ("runs/*/*.nc" if "folder" in layout else "runs/*.nc")
    result = cli("run", folder / "r.toml", f"--set=simulation.files={files}", "--out", tmp_path, says="250 years")
    assert "Reading 5 simulated runs" in result.stderr
    xr.testing.assert_allclose(cli.open(tmp_path / "forecast.nc").sst, cli.open(plain / "forecast.nc").sst, atol=0.01)


def test_files_that_overlap_or_leave_a_gap_are_runs_of_their_own(cli, folder, tmp_path):
    labels = {"source_id": "M", "variant_label": "r1i1p1f1"}
    starts = {"historical": 1850, "ssp126": 1900, "ssp585": 1900, "later": 2100}
    save(tmp_path, {f"{name}.nc": run_of(year, year).assign_attrs(labels) for name, year in starts.items()})
    arguments = (f"--set=simulation.files={tmp_path}/*.nc", "--out", tmp_path / "out")
    cli("run", folder / "r.toml", *arguments, says="3 runs of 1 model, 200 years in all")


def test_a_curvilinear_ocean_grid_teaches_as_a_plain_one_does(cli, folder, plain, alone, tmp_path):
    rows, columns = np.meshgrid(np.arange(-12.0, 13, 3), np.arange(150.0, 231, 4), indexing="ij")
    lat, lon = rows + np.sin(columns / 15), (columns + rows / 3 + 180) % 360 - 180
    places = {
        "latitude": (("j", "i"), lat, {"units": "degrees_north"}),
        "longitude": (("j", "i"), lon, {"units": "degrees_east"}),
    }
    for seed in range(1, 6):
        values = field(seed, 600, lat, lon)
        values[:, :2, :3] = np.nan
        run = xr.Dataset({"tos": (("time", "j", "i"), values)}, {"time": months_from(1850, 600), **places})
        run.to_netcdf(tmp_path / f"r{seed}.nc")
    cli("run", folder / "r.toml", f"--set=simulation.files={tmp_path}/*.nc", "--out", tmp_path / "out")
    assert rmse(tmp_path / "out") == pytest.approx(rmse(plain), rel=0.01)
    assert rmse(tmp_path / "out") < 0.99 * alone


def test_tables_serve_stations_by_name(cli, tmp_path):
    def table(seed, year, months):
        state = swing(seed, months) + 0.3 * np.random.default_rng([seed, 3]).normal(size=months)
        return pd.DataFrame({"A": state.real, "B": state.imag}, pd.date_range(year, periods=months, freq="MS"))

    table(0, "1980", 480).to_csv(tmp_path / "observed.csv")
    for seed in range(1, 6):
        (1000 * table(seed, "1850", 900)[["B", "A"]]).to_csv(tmp_path / f"run{seed}.csv")
    settings = cli.settings(forecast={"leads": 6}, hindcast={"train_until": 1985}, model={"kind": "ridge"})
    cli("run", "observed.csv", *settings, "--out=alone", cwd=tmp_path)
    cli("run", "observed.csv", *settings, "--set=simulation.files=run*.csv", "--out=taught", cwd=tmp_path)
    assert rmse(tmp_path / "taught") < 0.95 * rmse(tmp_path / "alone")


@pytest.mark.parametrize(
    "tables",
    [
        '{files = "*_M*.nc"}',
        '{files = "*_M*.nc", variable = ["pr", "tos"]}',
        '{files = "tos_*.nc", variable = "tos"}, {files = "pr_*.nc", variable = "pr"}',
    ],
)
def test_a_season_learns_from_runs_that_have_its_target_and_its_predictor(cli, folder, tmp_path, tables):
    def rain(seed, time, name, scale):
        values = np.broadcast_to(scale * rain_of(seed, len(time))[:, None, None], (len(time), 2, 2))
        return xr.Dataset(
            {name: (("time", "lat", "lon"), values)}, {"time": time, "lat": [20.0, 22], "lon": [80.0, 82]}
        )

    rain(0, OBSERVED.time.values, "precip", 1).to_netcdf(tmp_path / "rain.nc")
    for seed, run in enumerate(RUNS, start=1):
        save(tmp_path, {f"tos_M{seed}.nc": run, f"pr_M{seed}.nc": rain(seed, run.time.values, "pr", 1e-6)})
    recipe = f"""
        target = {{files = "rain.nc", season = "Jul"}}
        predictor = [{{files = "{folder}/observed.nc", season = "May"}}]
        hindcast.train_until = 1990
        model.kind = "ridge"
    """
    (tmp_path / "taught.toml").write_text(f"{recipe}simulation = [{tables}]")
    cli("run", "taught.toml", "--out=taught", cwd=tmp_path, says="tos stands for predictor 1 (sst)")
    # The wave explains 0.72 of the runs' rain, but only if each run's months are rightly paired.
    explained = re.search(r"The other runs, by regression\D*([\d.]+)", (tmp_path / "taught/report.html").read_text())
    assert float(explained[1]) > 60
    hindcast = cli.open(tmp_path / "taught/hindcast.nc").precip[:, 0, 0, 0]
    assert np.corrcoef(hindcast, swing(0, 480).real[4::12][11:])[0, 1] > 0.95


def test_a_stored_model_needs_no_simulation_and_serves_another_run(cli, folder, tmp_path):
    shutil.copytree(folder / "runs", tmp_path / "runs")
    cli("run", folder / "r.toml", f"--set=simulation.files={tmp_path}/runs/*.nc", "--out=first", cwd=tmp_path)
    shutil.rmtree(tmp_path / "runs")
    cli("update", "first/model.nc", folder / "observed.nc", "--out=updated.nc", cwd=tmp_path)
    cli("run", folder / "alone.toml", "--set=model.start_from=updated.nc", "--out=second", cwd=tmp_path)
    cli("run", "second/recipe.toml", "--out=third", cwd=tmp_path)
    first = cli.open(tmp_path / "first/forecast.nc").sst
    (tmp_path / "updated.nc").unlink()
    for name in ("first", "second", "third"):
        cli("forecast", f"{name}/model.nc", folder / "observed.nc", "--out", f"{name}.nc", cwd=tmp_path)
        xr.testing.assert_equal(cli.open(tmp_path / f"{name}.nc").sst, first)
    xr.testing.assert_equal(*(cli.open(tmp_path / name / "hindcast.nc").sst for name in ("first", "second")))


@pytest.mark.parametrize(
    ("recipe", "setting", "status", "says"),
    [
        ("r", "simulation.files=observed.nc", 3, "follows the observations"),
        ("r", "simulation.variable=zos", 3, "no file has the variable 'zos'"),
        ("r", "simulation.until=1700", 3, "no step within"),
        ("r", "simulation.until=1850", 3, "too short"),
        ("r", "simulation.season=DJF", 2, "takes the season"),
        ("r", "model.kind=persistence", 2, "no effect on model.kind 'persistence'"),
        ("r", "model.free_run=true", 2, "record alone"),
        ("r", "model.start_from=plain/model.nc", 2, "one or the other"),
        ("alone", "model.start_from=alone/model.nc", 3, "observations alone"),
    ],
)
@pytest.mark.usefixtures("plain", "alone")
def test_what_cannot_serve_is_refused(cli, folder, tmp_path, recipe, setting, status, says):  # noqa: PLR0913
    cli("run", f"{recipe}.toml", "--set", setting, "--out", tmp_path / "out", cwd=folder, status=status, says=says)
    assert not (tmp_path / "out/model.nc").exists()


def test_runs_elsewhere_in_longer_steps_or_of_another_quantity_are_refused(cli, folder, tmp_path):
    far, yearly = run_of(1, 1980).assign_coords(lat=LAT + 60), RUNS[0].isel(time=slice(0, None, 12))
    save(tmp_path, {"far.nc": far, "yearly.nc": yearly, "zos.nc": RUNS[0].rename(tos="zos")})
    refusals = {
        "far": "no values at the target's places",
        "yearly": "expected the step",
        "zos": "stands for the target",
    }
    for name, says in refusals.items():
        cli("run", folder / "r.toml", f"--set=simulation.files={name}.nc", cwd=tmp_path, status=3, says=says)


def test_a_series_without_a_position_takes_the_mean_of_a_box(cli, folder, tmp_path):
    OBSERVED.sst.sel(lon=190).mean("lat").to_pandas().to_csv(tmp_path / "index.csv")
    arguments = ("run", folder / "r.toml", "--set=target.files=index.csv", "--out=out")
    cli(*arguments, cwd=tmp_path, status=3, says="a box to average")
    cli(*arguments, "--set=simulation.longitude=[185, 195]", cwd=tmp_path, says="250 years")


def test_a_model_of_another_quantity_is_no_start(cli, folder, plain, tmp_path):
    OBSERVED.sst.rename("precip").assign_attrs(units="mm").to_netcdf(tmp_path / "rain.nc")
    words = ["run", folder / "alone.toml", "--set=target.files=rain.nc", f"--set=model.start_from={plain}/model.nc"]
    cli(*words, cwd=tmp_path, status=3, says="with sea surface temperature as the target, but this recipe has rain")


def test_the_model_to_start_from_is_never_written_over(cli, folder, plain):
    before = cli.contents(plain)
    cli("run", folder / "alone.toml", f"--set=model.start_from={plain}/model.nc", "--out", plain, status=2)
    assert cli.contents(plain) == before
