"""Reviews, CPT's files and scores, and a grid verified at stations."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats


def scores(folder, model=None):
    table = pd.read_csv(folder / "scores.csv").query("region == 'all' and lead == 1")
    return table[table.model == (model or table.model.iloc[0])].set_index("metric").value


def page_data(path):
    return json.loads(re.search(r'id="report-data"[^>]*>(.*?)</script>', path.read_text())[1])


@pytest.fixture(scope="module")
def springs(data):
    rain = pd.read_csv(data / "rain.csv", index_col=0, parse_dates=True)
    return rain[rain.index.month.isin([3, 4, 5])].resample("YS").sum()


def test_pearson_and_spearman_are_those_of_each_place(cli, rain_run, springs):
    hindcast = cli.open(rain_run / "hindcast.nc")
    pairs = list(zip(hindcast[hindcast.forecast_variable].values[:, 0].T, springs["2008":].to_numpy().T, strict=True))
    for name, correlate in {"pearson": stats.pearsonr, "spearman": stats.spearmanr}.items():
        assert scores(rain_run)[name] == pytest.approx(np.mean([correlate(*pair)[0] for pair in pairs]), abs=1e-5)
    assert {"pearson", "spearman"} <= {
        layer["key"] for layer in page_data(rain_run / "report.html")["scoreAtlas"]["layers"]
    }


def test_cca_shows_its_loadings_and_series(cli, data, springs, tmp_path):
    cli("run", data / "rain.toml", "-o", tmp_path, "--set=model.kind=cca")
    exhibits = {exhibit["title"]: exhibit for exhibit in page_data(tmp_path / "report.html")["exhibits"]}
    assert {"CCA loadings of predictor 1 (sst)", "CCA loadings of the target"} <= set(exhibits)
    given, wanted = exhibits["Canonical series"]["charts"][0]["curves"]
    assert np.std(given["y"]) == pytest.approx(1, abs=1e-3)
    assert f"r = {np.corrcoef(given['y'], wanted['y'])[0, 1]:.2f}" in exhibits["Canonical series"]["names"][0]
    # Both stations follow one signal, so the first series is nearly their mean.
    assert abs(np.corrcoef(wanted["y"], springs[str(int(wanted["x"][0])) :].mean(axis=1))[0, 1]) > 0.98


def test_a_review_sets_the_last_season_beside_its_outlook(cli, data, rain_run, springs, tmp_path):
    cli("forecast", rain_run / "model.nc", "--year=2019", "-o", tmp_path / "f.nc")
    cli("verify", tmp_path / "f.nc", data / "rain.csv", "-o", tmp_path / "review")
    page = (tmp_path / "review/review.html").read_text()
    assert "Review of the outlook for Mar-May 2019" in page
    header, row, _ = (re.findall(r"<t[dh][^>]*>(.*?)</t[dh]>", row) for row in re.findall(r"<tr>(.*?)</tr>", page))
    row, observed, normal = dict(zip(header, row, strict=True)), springs.Nanning.iloc[-1], springs.Nanning["1990":]
    category = np.searchsorted(normal.quantile([1 / 3, 2 / 3]), observed)
    assert row["Outcome"] == ["Below normal", "Near normal", "Above normal"][category]
    assert float(row["Observed"]) == pytest.approx(observed, abs=0.5)
    assert row["Of normal"] == f"{observed / normal.mean():.0%}"


def test_cpt_files_score_as_the_forecasts_that_they_hold(cli, sst, tmp_path):
    sst.to_netcdf(path := tmp_path / "sst.nc")
    keys = cli.settings(target={"season": "DJF"}, predictor={"files": path, "season": "Oct"}, model={"kind": "pcr"})
    cli("run", path, "-o", tmp_path / "run", *keys, "--set=hindcast.train_until=2005")
    for name in ("hindcast-cpt", "hindcast-terciles-cpt"):
        cli("verify", tmp_path / f"run/{name}.tsv", path, "-o", tmp_path / name)
    run, values, chances = (scores(tmp_path / name) for name in ("run", "hindcast-cpt", "hindcast-terciles-cpt"))
    assert values[["rmse", "spearman"]].to_numpy() == pytest.approx(run[["rmse", "spearman"]].to_numpy(), rel=1e-5)
    assert chances["rpss"] == pytest.approx(run["rpss"], abs=1e-4)
    assert "rmse" not in chances
    assert (tmp_path / "hindcast-terciles-cpt/review.html").exists()
    cli("forecast", tmp_path / "run/model.nc", "--year=2019", "-o", tmp_path / "f.nc")
    cli("verify", tmp_path / "f.nc", path, "-o", tmp_path / "later")
    assert '<td class="name">Niño 3.4</td>' in (tmp_path / "later/review.html").read_text()


def test_a_grid_is_verified_at_the_cells_of_its_stations(cli, sst, sst_run, tmp_path):
    # The second lies on the island, and nearest to the cell north of it.
    cells = {"buoy": sst.sel(lat=4, lon=220), "gauge": sst.sel(lat=-4, lon=170), "far": sst.sel(lat=0, lon=200)}
    pd.DataFrame({name: cell.to_series() + 0.1 for name, cell in cells.items()}).to_csv(tmp_path / "buoys.csv")
    words = ("verify", sst_run / "hindcast.nc", tmp_path / "buoys.csv", "-o", tmp_path / "out")
    cli(*words, status=3, says="--position NAME=LAT,LON")
    positions = ["--position=buoy=4.5,-141", "--position=gauge=-7,170", "--position=far=40,200"]
    cli(*words, *positions, says="off the grid or have no position: far")
    hindcast = cli.open(sst_run / "hindcast.nc").sst.isel(lead=0)
    errors = [
        hindcast.sel(lat=cell.lat, lon=cell.lon).values - cell.sel(time=hindcast.valid_time).values - 0.1
        for cell in (cells["buoy"], cells["gauge"])
    ]
    assert scores(tmp_path / "out")["rmse"] == pytest.approx(np.sqrt(np.mean(np.square(errors))), rel=1e-4)
    assert abs(scores(tmp_path / "out", "climatology")["bias"]) < 0.5
