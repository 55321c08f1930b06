"""What forecast files state of themselves, and who can read them."""

import importlib.resources

import netCDF4
import numpy as np
import pandas as pd
import pytest
import xarray as xr


def test_files_are_compressed_with_the_standard_filters(sst_run):
    with netCDF4.Dataset(sst_run / "hindcast.nc") as file:
        for name in ("sst", "sst_members"):
            assert {key for key, used in file[name].filters().items() if used} == {"zlib", "shuffle", "complevel"}
        raw = sum(4 * variable.size for variable in file.variables.values())
    assert (sst_run / "hindcast.nc").stat().st_size < raw


def test_files_state_their_periods(cli, sst_run, rain_run):
    monthly, seasonal = cli.open(sst_run / "forecast.nc"), cli.open(rain_run / "forecast.nc")
    months = pd.date_range("2020-01", periods=4, freq="MS")
    np.testing.assert_array_equal(monthly[monthly.init.bounds][0], pd.to_datetime(["2019-12", "2020-01"]))
    np.testing.assert_array_equal(monthly.valid_time_bounds[0].T, [months[:-1], months[1:]])
    assert monthly.sst.cell_methods == monthly.sst_upper.cell_methods == "valid_time: mean"
    np.testing.assert_array_equal(seasonal.valid_time_bounds[0, 0], pd.to_datetime(["2020-03", "2020-06"]))
    assert seasonal.value.cell_methods == "valid_time: sum"


@pytest.mark.parametrize(
    ("declared", "stated"),
    [
        ("area: mean time: maximum", "valid_time: maximum"),
        ("time: minimum within days time: mean", "valid_time: mean"),
        ("", None),
    ],
)
def test_daily_values_are_what_their_file_declares(cli, sst, tmp_path, declared, stated):
    daily = sst.assign_coords(time=pd.date_range("2000", periods=480)).assign_attrs(cell_methods=declared)
    daily.to_netcdf(tmp_path / "daily.nc")
    cli("run", tmp_path / "daily.nc", "--out", tmp_path, "--set=model.kind=persistence")
    assert cli.open(tmp_path / "forecast.nc").sst.attrs.get("cell_methods") == stated


def test_cpt_files_keep_the_names_of_stations(cli, tmp_path):
    values = np.random.default_rng(1).gamma(9, 10, (30, 3)).round(1)
    lines = [
        "xmlns:cpt=http://iri.columbia.edu/CPT/v10/",
        "cpt:field=prcp, cpt:nrow=30, cpt:ncol=3, cpt:row=T, cpt:col=station, cpt:units=mm, cpt:missing=-999",
        "\t101\t102\t103",
        "cpt:X\t30\t31\t32",
        "cpt:Y\t-5\t-6\t-7",
        "cpt:Name\tNORTH FORK\t\t=Mill",
        *("\t".join([f"{1990 + year}-06", *map(str, row)]) for year, row in enumerate(values)),
    ]
    (tmp_path / "june.tsv").write_text("\n".join(lines) + "\n")
    cli("run", tmp_path / "june.tsv", "--out", tmp_path, "--set=target.season=Jun", "--set=model.kind=climatology")
    for name in ("forecast-cpt.tsv", "hindcast-terciles-cpt.tsv"):
        assert "\ncpt:Name\tNORTH FORK\t102\t_Mill\n" in (tmp_path / name).read_text()
    cli("inspect", tmp_path / "hindcast-cpt.tsv")


def test_notes_go_into_the_forecast_files(cli, sst, tmp_path):
    sst.drop_isel(time=100).to_netcdf(tmp_path / "gap.nc")
    cli("run", tmp_path / "gap.nc", "--out", tmp_path, "--set=model.kind=persistence")
    notes = pd.read_json(tmp_path / "summary.json", typ="series").notes
    assert any("1988-05" in note for note in notes)
    for name in ("forecast.nc", "hindcast.nc"):
        assert cli.open(tmp_path / name).notes.splitlines() == notes
    (sst + 273.15).assign_attrs(units="K").to_netcdf(tmp_path / "kelvin.nc")
    cli("forecast", tmp_path / "model.nc", tmp_path / "kelvin.nc", "--quiet", "--out", tmp_path / "f.nc")
    assert "Converted from K to degC" in cli.open(tmp_path / "f.nc").notes


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("step", "day"),
    [("YS", 1), ("QS", 1), ("QS", 15), ("MS", 15), ("MS", 28), ("ME", 1), ("7D", 1), ("5D", 1), ("h", 1)],
)
def test_climpred_gets_the_runs_scores_at_each_time_step(cli, tmp_path, monkeypatch, step, day):
    # climpred would download the table of CF standard names, of which the CF checker has a copy.
    table = importlib.resources.files("compliance_checker") / "data/cf-standard-name-table.xml"
    monkeypatch.setattr("pooch.retrieve", lambda *_, **__: str(table))
    import climpred

    time = pd.date_range("1900-01-01", periods=100, freq=step)
    record = pd.Series(np.random.default_rng(1).normal(size=100).cumsum().round(2), time, name="level")
    record.shift(day - 1, freq="D").to_csv(tmp_path / "level.csv", index_label="date")
    cli("run", tmp_path / "level.csv", "--out", tmp_path, "--set=model.kind=persistence", "--set=forecast.leads=2")
    hindcast = cli.open(tmp_path / "hindcast.nc")
    name = hindcast.attrs["forecast_variable"]
    observed = xr.Dataset({name: ("time", record.values)}, {"time": time})
    ensemble = climpred.HindcastEnsemble(hindcast[[name]]).add_observations(observed)
    theirs = ensemble.verify(metric="rmse", comparison="e2o", dim="init", alignment="maximize")[name]
    cli("verify", tmp_path / "hindcast.nc", tmp_path / "level.csv", "--out", tmp_path / "again")
    for folder, model in ((tmp_path, "persistence"), (tmp_path / "again", "forecast")):
        ours = pd.read_csv(folder / "scores.csv").query(f"model == '{model}' & metric == 'rmse'").value
        np.testing.assert_allclose(theirs.squeeze(), ours, 1e-4)
