"""What `forecast` writes besides NetCDF, the districts, and runs of several outlooks."""

import html
import json
import re

import numpy as np
import pandas as pd
import pytest
import rasterio
import rasterio.warp
import shapefile
import xarray as xr

FORMULA, TAG = '=HYPERLINK("x")', "<img src=x onerror=alert(1)>"


def ring(west, south, east, north):
    return [[west, south], [west, north], [east, north], [east, south], [west, south]]


def write_geojson(path, shapes):
    features = [
        {
            "type": "Feature",
            "properties": {"country": "X", "code": f"X{number}", "NAME_1": name},
            "geometry": {"type": "MultiPolygon", "coordinates": polygons},
        }
        for number, (name, polygons) in enumerate(shapes.items())
    ]
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    return path


def table_rows(page):
    rows = re.findall(r"<tr>(.*?)</tr>", page.read_text())
    return [[html.unescape(cell) for cell in re.findall(r"<t[dh][^>]*>(.*?)</t[dh]>", row)] for row in rows]


def test_every_format_has_the_same_values_in_the_same_places(cli, sst_run, tmp_path):
    names = [f"--out={tmp_path}/f.{suffix}" for suffix in ("nc", "csv", "tsv", "tif")]
    cli("forecast", sst_run / "model.nc", *names, says="is for Jan 2020 to Mar 2020")
    forecast = cli.open(tmp_path / "f.nc").isel(init=0)
    table = pd.read_csv(tmp_path / "f.csv").set_index(["lead", "latitude", "longitude"]).to_xarray()
    above = forecast.tercile_probability.sel(category="above")
    for name, wanted in {"sst": forecast.sst, "sst_anomaly": forecast.sst_anomaly, "probability_above": above}.items():
        np.testing.assert_allclose(table[name], wanted, rtol=1e-6)
    with rasterio.open(tmp_path / "f.tif") as raster:
        assert (raster.crs.to_epsg(), tuple(raster.bounds), raster.units[0]) == (4326, (165, -10, 255, 10), "degC")
        assert raster.descriptions[1:4] == ("sst 2020-02-01", "sst 2020-03-01", "sst_lower 2020-01-01")
        assert np.isnan(raster.nodata)
        np.testing.assert_array_equal(raster.read([1, 2, 3]), forecast.sst[:, ::-1])
    lines = (tmp_path / "f.tsv").read_text().splitlines()
    assert "cpt:T=2020-01," in lines[3]
    np.testing.assert_allclose([float(word) for word in lines[5].split()], [8, *forecast.sst[0, -1]], rtol=1e-6)
    assert "cpt:ncats=3" in (tmp_path / "f-terciles.tsv").read_text()


@pytest.mark.parametrize(("longitudes", "west"), [(np.arange(0.0, 360, 40), -180), (np.arange(270.0, 351, 10), -95)])
def test_a_geotiff_has_longitudes_as_a_gis_does(cli, sst, tmp_path, longitudes, west):
    sst.assign_coords(lon=("lon", longitudes, sst.lon.attrs)).to_netcdf(tmp_path / "sst.nc")
    cli("run", tmp_path / "sst.nc", "-o", tmp_path, "--set=model.kind=persistence", "--set=forecast.leads=1")
    cli("forecast", tmp_path / "model.nc", "-o", tmp_path / "f.tif")
    with rasterio.open(tmp_path / "f.tif") as raster:
        assert raster.bounds.left == west
        found = [values[0] for values in raster.sample([((east + 180) % 360 - 180, 4) for east in longitudes])]
    np.testing.assert_array_equal(found, cli.open(tmp_path / "forecast.nc").sst.sel(lat=4).squeeze())


def test_outputs_that_cannot_be_made_leave_all_as_they_were(cli, sst_run, rain_run, tmp_path):
    (tmp_path / "f.csv").write_text("yesterday")
    for model, words, says in [
        (sst_run, ["-o", "f.tif", "--from=2019-06"], "holds one forecast"),
        (rain_run, ["-o", "f.tif"], "has stations"),
        (rain_run, ["--report", "f.pdf"], "prints it to PDF"),
        (rain_run, ["--areas", "a.csv"], "needs bulletin.districts"),
        (sst_run, ["--areas", "./f.csv"], "written twice"),
        (sst_run, ["--year", 2019], "of a season"),
        (sst_run, ["--set=bulletin.issuer=Us"], "no effect"),
    ]:
        cli("forecast", model / "model.nc", "-o", "f.csv", *words, cwd=tmp_path, status=2, says=says)
    assert cli.contents(tmp_path) == {"f.csv": b"yesterday"}


def test_any_past_season_can_be_published_with_the_skill_of_the_run(cli, rain_run, tmp_path):
    cli("update", rain_run / "model.nc", "-o", tmp_path / "model.nc")
    outputs = ["-o", tmp_path / "f.csv", "-o", tmp_path / "f.tsv", "--report", tmp_path / "f.html"]
    cli("forecast", tmp_path / "model.nc", "--year=2015", *outputs, says="is for Mar-May 2015")
    table, page = pd.read_csv(tmp_path / "f.csv"), (tmp_path / "f.html").read_text()
    assert list(table.init) == ["2014-11-01"] * 2
    assert list(table.station) == ["Nanning", "'=Guilin, 桂林"]
    assert "\t=" not in (tmp_path / "f.tsv").read_text()
    assert json.loads((rain_run / "summary.json").read_text())["verdict"].replace("pcr is", "it is") in html.unescape(
        page
    )
    assert "trained on the outcome" in page
    header, first, second = table_rows(tmp_path / "f.html")
    row = dict(zip(header, first, strict=True))
    assert second[0] == "=Guilin, 桂林"
    assert float(row["Above"].strip("<>%")) == pytest.approx(100 * table.probability_above[0], abs=1.01)
    assert row["Of normal"] == f"{table.percent_of_normal[0]:.0f}%"
    cli("forecast", tmp_path / "model.nc", "--year=2030", *outputs, status=3)


def test_a_place_without_skill_gets_no_outlook_then_or_in_its_review(cli, data, tmp_path):
    rain = pd.read_csv(data / "rain.csv", index_col=0, parse_dates=True)
    # After the training years, the second station does the opposite of what it did.
    rain.loc["2008":, rain.columns[1]] = 6400 / rain.loc["2008":, rain.columns[1]]
    rain.to_csv(tmp_path / "rain.csv")
    cli("run", data / "rain.toml", "-o", tmp_path, f"--set=target.files={tmp_path}/rain.csv")
    assert [row[1] == "No skill" for row in table_rows(tmp_path / "bulletin.html")[1:]] == [False, True]
    cli("forecast", tmp_path / "model.nc", "--year=2019", "-o", tmp_path / "f.nc")
    cli("verify", tmp_path / "f.nc", tmp_path / "rain.csv", "-o", tmp_path / "later")
    assert [row[1] == "No skill" for row in table_rows(tmp_path / "later/review.html")[1:]] == [False, True]
    cli("forecast", tmp_path / "model.nc", "--report", tmp_path / "f.html", "--set=bulletin.mask=none")
    assert "No skill" not in [row[1] for row in table_rows(tmp_path / "f.html")]


def test_a_model_of_format_1_is_published_without_skill(cli, tmp_path):
    folder = cli.root / "tests/stored_models/format-1"
    data = [folder / name for name in ("seasonal-model.nc", "rain.csv", "sst.nc")]
    cli("forecast", *data, "--report", tmp_path / "f.html", "-o", tmp_path / "f.csv")
    assert "stored without the scores" in (tmp_path / "f.html").read_text()
    assert pd.read_csv(tmp_path / "f.csv").tercile_bound_upper.notna().all()


def area_table(cli, sst_run, districts, **options):
    outputs = ["--areas", districts.with_name("a.csv"), "--report", districts.with_name("f.html")]
    result = cli("forecast", sst_run / "model.nc", *outputs, f"--set=bulletin.districts={districts}", **options)
    return result.returncode or pd.read_csv(districts.with_name("a.csv")).query("lead == 1").set_index("area")


def test_a_district_weighs_each_cell_by_the_part_within_it(cli, sst_run, tmp_path):
    shapes = {
        FORMULA: [[ring(-175, -2, -160, 2)]],
        TAG: [[ring(-155, -2, -125, 2), ring(-145, -2, -135, 2)]],
        "Date line": [[ring(175, -2, 180, 2)], [ring(-180, -2, -165, 2)]],
        "Islet": [[ring(-120.001, 4, -120, 4.001)]],
        "Far away": [[ring(0, 50, 1, 51)]],
    }
    table = area_table(cli, sst_run, write_geojson(tmp_path / "d.geojson", shapes), says="attribute NAME_1")
    forecast = cli.open(sst_run / "forecast.nc").isel(init=0, lead=0)
    equator = forecast.sst.sel(lat=0).to_series()
    wanted = {
        "'" + FORMULA: (2 * equator[190] + equator[200]) / 3,
        TAG: (equator[210] + equator[230]) / 2,
        "Date line": (equator[180] + equator[190]) / 2,
        "Islet": forecast.sst.sel(lat=4, lon=240),
        "Far away": np.nan,
        "Niño 3.4": forecast.sst_index[0],
    }
    np.testing.assert_allclose(table.sst[list(wanted)], list(wanted.values()), atol=1e-4)
    assert {FORMULA, TAG} <= {row[0] for row in table_rows(tmp_path / "f.html")}
    assert "<img" not in (tmp_path / "f.html").read_text()


def test_a_shapefile_in_its_own_projection_and_encoding_gives_the_same(cli, sst_run, tmp_path):
    corners = ring(-155, -2, -140, 6)
    wanted = area_table(cli, sst_run, write_geojson(tmp_path / "d.json", {"São Tomé": [[corners]]}))
    with shapefile.Writer(tmp_path / "d", encoding="cp1252") as file:
        file.field("name")
        projected = rasterio.warp.transform("EPSG:4326", "EPSG:3395", *zip(*corners, strict=True))
        file.poly([list(zip(*projected, strict=True))])
        file.record("São Tomé")
    area_table(cli, sst_run, tmp_path / "d.shp", status=3, says=".cpg")
    (tmp_path / "d.cpg").write_text("1252")
    area_table(cli, sst_run, tmp_path / "d.shp", status=3, says=".prj")
    (tmp_path / "d.prj").write_text(rasterio.CRS.from_epsg(3395).to_wkt(version="WKT1_ESRI"))
    pd.testing.assert_frame_equal(area_table(cli, sst_run, tmp_path / "d.shp"), wanted, atol=1e-4)


def test_the_states_of_a_country_come_from_the_chart_of_the_world(cli, sst_run, tmp_path):
    def packed(values, least):
        attributes = {"min": least, "scale": 1000.0}
        return "point", np.array([65535, *(1000 * (np.array(values) - least))], "u2"), attributes

    east, north = zip(*ring(205, -2, 215, 2), strict=True)
    xr.Dataset({"XXAB_lon": packed(east, 200.0), "XXAB_lat": packed(north, -5.0)}).to_netcdf(tmp_path / "dcw-gmt.nc")
    (tmp_path / "dcw-states.txt").write_text("# comment\nXX AB Two Words\nYY CD Other\n")
    keys = cli.settings(bulletin={"districts": tmp_path / "dcw-gmt.nc", "country": "xx"})
    cli("forecast", sst_run / "model.nc", "--areas", tmp_path / "a.csv", "--report", tmp_path / "f.html", *keys)
    found = pd.read_csv(tmp_path / "a.csv").query("area == 'Two Words'").sst
    np.testing.assert_allclose(found, cli.open(sst_run / "forecast.nc").sst.sel(lat=0, lon=210)[0], rtol=1e-6)
    assert "Digital Chart of the World" in (tmp_path / "f.html").read_text()


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ('{"type": "Polygon", "coordinates": [[[0, 0], [1', "not whole GeoJSON"),
        ('{"type": "LineString", "coordinates": [[200, 0], [210, 1]]}', "expected polygons"),
        ('{"type": "polygon", "coordinates": []}', "such as Polygon"),
        (json.dumps({"type": "Polygon", "coordinates": [ring(5e5, 0, 6e5, 1e5)]}), "WGS 84"),
        (json.dumps({"type": "Polygon", "coordinates": [ring(0, 50, 1, 51)]}), "none of its districts"),
    ],
)
def test_shapes_that_cannot_be_districts_are_refused(cli, sst_run, tmp_path, text, says):
    (tmp_path / "d.geojson").write_text(text)
    area_table(cli, sst_run, tmp_path / "d.geojson", status=3, says=says)


def test_one_run_gives_each_season_at_each_lead_time(cli, data, rain_run, tmp_path):
    lists = ['--set=target.season=["MAM", "AMJ"]', '--set=predictor.season=["Nov", "Dec"]']
    assert "4 outlooks" in cli("check", data / "rain.toml", *lists).stdout
    cli("run", data / "rain.toml", "-o", tmp_path, *lists)
    links = re.findall(r'<a href="([^"]+)/bulletin.html"', (tmp_path / "outlooks.html").read_text())
    assert links == [f"{season}_from_{month}" for season in ("Mar-May", "Apr-Jun") for month in ("Nov", "Dec")]
    xr.testing.assert_equal(cli.open(tmp_path / links[0] / "forecast.nc"), cli.open(rain_run / "forecast.nc"))
    last = cli.open(tmp_path / links[3] / "forecast.nc")
    assert (last.season, last.init.dt.month.item()) == ("Apr-Jun", 12)
    cli("check", data / "rain.toml", '--set=target.season=["MAM", "Mar-May"]', status=2, says="listed twice")
