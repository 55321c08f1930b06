"""Each command, option and output of the program."""

import json

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import eofcast

SPRING = {"target": {"season": "Mar-May"}, "model": {"kind": "pcr"}, "hindcast": {"train_until": 2007}}
STEPS = {"model": {"kind": "lim"}, "forecast": {"leads": 3}, "hindcast": {"train_until": 2009}}


def box(west):
    return {"type": "Polygon", "coordinates": [[[west, -9], [west, 9], [west + 25, 9], [west + 25, -9], [west, -9]]]}


class Shape:
    def __init__(self, geojson):
        self.__geo_interface__ = geojson


DISTRICTS = {
    "type": "FeatureCollection",
    "features": [
        {"type": "Feature", "properties": {"name": name}, "geometry": box(west)}
        for name, west in [("West", 175), ("East", 215)]
    ],
}


@pytest.fixture(scope="module")
def spring(sst):
    return eofcast.run(sst, predictors=[{"data": sst, "season": "Nov"}], bulletin={"districts": DISTRICTS}, **SPRING)


def test_a_forecast_writes_the_programs_products(cli, data, sst, spring, tmp_path):
    names = ["f.csv", "f.tsv", "f.tif"]
    (theirs := tmp_path / "theirs").mkdir()
    eofcast.save(spring.model, tmp_path / "model.nc")
    (tmp_path / "d.geojson").write_text(json.dumps(DISTRICTS))
    options = ["--year=2015", "--areas=areas.csv", "--set=bulletin.districts=../d.geojson"]
    options += [f"--set={table}.files={data / 'sst.nc'}" for table in ("target", "predictor")]
    cli("forecast", "../model.nc", *options, *(f"--out={name}" for name in names), cwd=theirs)

    for n, shapes in enumerate([DISTRICTS, Shape(DISTRICTS), {"West": Shape(box(175)), "East": box(np.int64(215))}]):
        (ours := tmp_path / str(n)).mkdir()
        files = {"out": [ours / name for name in names], "areas": ours / "areas.csv", "report": tmp_path / "b.html"}
        bulletin = {"districts": shapes, "borders": [box(180)], "issuer": "Our service"}
        issued = eofcast.forecast(spring.model, sst, predictors=[sst], year=np.int64(2015), bulletin=bulletin, **files)
        for name in ("f.csv", "f.tsv", "f-terciles.tsv", "areas.csv"):
            assert (ours / name).read_text() == (theirs / name).read_text()
        assert (ours / "f.tif").read_bytes() == (theirs / "f.tif").read_bytes()
    assert issued.valid_time.dt.year == 2015
    assert "Our service" in (tmp_path / "b.html").read_text()


def test_a_seasonal_run_has_its_bulletin_and_review(sst, spring, tmp_path):
    assert "West" in spring.bulletin
    assert "Review of the outlook" in eofcast.verify(spring.hindcast, sst, out=tmp_path).review
    assert (tmp_path / "review.html").exists()
    with pytest.raises(eofcast.DataError, match="bulletin-districts was an object"):
        eofcast.forecast(spring.model, sst, predictors=[sst], report=tmp_path / "b.html")


def test_lists_of_seasons(cli, data, rain_run):
    tables = {"predictors": [{"season": ["Nov", "Oct"]}]}
    made = eofcast.outlooks(data / "rain.toml", **tables)
    assert list(made.runs) == ["Mar-May_from_Nov", "Mar-May_from_Oct"]
    xr.testing.assert_equal(made.runs["Mar-May_from_Nov"].hindcast, cli.open(rain_run / "hindcast.nc"))
    assert "Mar-May_from_Oct" in made.report
    assert list(eofcast.outlooks(data / "rain.toml").runs) == ["Mar-May"]
    with pytest.raises(eofcast.RecipeError, match="call eofcast.outlooks"):
        eofcast.run(data / "rain.toml", **tables)


def test_inspect_and_check(cli, data, sst):
    assert eofcast.inspect(sst) == json.loads(cli("inspect", data / "sst.nc", "--json").stdout)["variables"]
    assert eofcast.inspect(sst, target={"until": sst.time[11]})[0]["steps"] == 12
    eofcast.check(data / "sst.toml", model={"modes": [2, 3]})
    with pytest.raises(eofcast.RecipeError, match="model.modes"):
        eofcast.check(data / "sst.toml", model={"modes": -1})
    with pytest.raises(eofcast.RecipeError, match="expected a recipe"):
        eofcast.check(data / "sst.nc")


def test_the_demo(tmp_path):
    quick = {"model": {"kind": "persistence"}, "forecast": {"leads": 1}, "target": {"coarsen": 4}}
    assert eofcast.demo(out=tmp_path, **quick).summary["simulated"]
    assert (tmp_path / "simulated-ocean.nc").exists()


def test_a_grid_is_verified_at_stations(cli, sst, sst_run):
    hindcast, buoy = cli.open(sst_run / "hindcast.nc"), sst.sel(lat=0, lon=200).to_series().rename("Maria")
    issued = hindcast.sst.sel(lat=0, lon=200, lead=1)
    expected = np.sqrt(np.mean((issued.values - buoy[issued.valid_time.values].values) ** 2))
    for positions in ({"Maria": (0.5, -160)}, (np.float32(0.5), 200)):
        scores = eofcast.verify(hindcast, buoy, positions=positions).scores
        assert scores.query("model == 'forecast' & metric == 'rmse' & lead == 1").value.item() == pytest.approx(
            expected
        )


def test_comparisons_come_back_as_tables(cli, data, sst, tmp_path):
    cli("run", data / "sst.toml", "--out", tmp_path, "--set=model.modes=[2, 3]", "--set=compare.model.modes=4")
    tables = STEPS | {"model": {"kind": "lim", "modes": np.arange(2, 4)}}
    run = eofcast.run(sst, compare=[{"model": {"modes": 4}}], **tables)
    for name in ("comparison_by_lead", "scores_by_month"):
        pd.testing.assert_frame_equal(getattr(run, name), pd.read_csv(tmp_path / f"{name}.csv"), check_dtype=False)
    assert run.years is None
    assert eofcast.run(data / "rain.toml", model={"kind": ["pcr", "ridge"]}).years.method.nunique() == 2


def test_a_search_resumes_in_its_folder(sst, tmp_path):
    search = {"method": "genetic", "preset": "published", "population": 4, "generations": 2, "tournament": 2}
    search |= {"epochs": 1, "folds": 2, "blocks": 2, "units": [2, 4]}
    tables = {"model": {"kind": "lstm", "epochs": 1, "window": 2, "members": 1}, "forecast": {"leads": 1}}
    first = eofcast.run(sst[-120:], search=search, out=tmp_path, **tables)
    journal = (tmp_path / "search.jsonl").read_text()
    again = eofcast.run(sst[-120:], search=search, out=tmp_path, **tables)
    assert (tmp_path / "search.jsonl").read_text() == journal
    assert again.summary["training_steps"] < first.summary["training_steps"]
    pd.testing.assert_frame_equal(again.trials, first.trials)
    xr.testing.assert_equal(again.forecast, first.forecast)


@pytest.mark.parametrize(
    ("name", "units", "keys", "shown"),
    [
        (
            "sst",
            "degC",
            {"forecast": {"leads": 2, "normal": "2001/2012"}, "hindcast": {"every": 50}},
            "heatwave_probability",
        ),
        ("rain", "mm", {"target": {"season": "Jun", "statistic": "dry-spell"}}, "tercile_probability"),
    ],
)
def test_heatwaves_normals_and_spells_of_a_daily_series(cli, tmp_path, name, units, keys, shown):
    days = pd.date_range("1995", "2012-12-31")
    values = np.random.default_rng(1).gamma(0.5, 4, len(days)) + (15 if name == "sst" else 0)
    record = xr.DataArray(values.astype("f4"), {"time": days}, name=name, attrs={"units": units})
    record.to_netcdf(tmp_path / "daily.nc")
    tables = keys | {"model": {"kind": "damped-persistence"}}
    cli("run", tmp_path / "daily.nc", "--out", tmp_path, *cli.settings(**tables))
    run = eofcast.run(record, **tables)
    xr.testing.assert_equal(run.forecast, cli.open(tmp_path / "forecast.nc"))
    assert shown in run.forecast
    assert run.bulletin
