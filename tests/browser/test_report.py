"""The report of a run."""

import re
import struct
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from playwright.sync_api import expect

from .pages import MARKUP, MONTHS, STEPS, figure, overflow_on_a_phone, seasonal, waves, write_grid, write_table


def whole_globe(folder):
    return write_grid(folder / "sst.nc", np.arange(-60.0, 61, 10), np.arange(-180.0, 180, 15)) + STEPS


def date_line(folder):
    return write_grid(folder / "sst.nc", np.arange(-48.0, -32, 2), np.arange(166.0, 190, 2)) + STEPS


def curvilinear(folder):
    row, column = np.mgrid[:8, :10]
    lat, lon = 30 + 2 * row + 0.4 * column, (350.0 + 2 * column - 0.5 * row + 180) % 360 - 180
    coords = {
        "time": MONTHS,
        "lat": (("y", "x"), lat, {"units": "degrees_north"}),
        "lon": (("y", "x"), lon, {"units": "degrees_east"}),
    }
    xr.DataArray(waves(0.3 * (row + column)), coords, ("time", "y", "x"), "sst").to_netcdf(folder / "sst.nc")
    return 'files = "sst.nc"\n' + STEPS


def stations(folder):
    return write_table(folder / "gauges.csv", [MARKUP, "__proto__", "Ōita " * 20]) + STEPS


def closed_station(folder):
    table = pd.DataFrame(waves(np.arange(2)), MONTHS.rename("date"), ["closed", "open"])
    table.loc["2004-07":, "closed"] = np.nan
    table.to_csv(folder / "gauges.csv")
    return 'files = "gauges.csv"\n' + STEPS


def single(folder):
    return write_table(folder / "index.csv", ["index"]) + STEPS


def hindcast_only(folder):
    return seasonal(folder, predictor_months=-6)


def arctic(folder):
    """A polar stereographic grid like the NSIDC's, whose columns run along 45°W."""
    y, x = np.mgrid[-9.5:10, -7.5:8] * 0.03
    lat, lon = 90 - 2 * np.degrees(np.arctan(np.hypot(x, y))), np.degrees(np.arctan2(x, -y)) - 45
    coords = {
        "time": MONTHS,
        "lat": (("y", "x"), lat, {"units": "degrees_north"}),
        "lon": (("y", "x"), lon, {"units": "degrees_east"}),
    }
    values = waves(3 * x) + (40 * x + 100 * y).astype("f4")
    xr.DataArray(values, coords, ("time", "y", "x"), "sst").to_netcdf(folder / "sst.nc")
    return 'files = "sst.nc"\n' + STEPS


def antarctic(folder):
    return write_grid(folder / "sst.nc", np.arange(-75.0, -54, 5), np.arange(0.0, 360, 15)) + STEPS


def snapshots(folder):
    np.save(folder / "u.npy", waves(np.arange(30).reshape(5, 6) / 5))
    return 'files = "u.npy"\n[hindcast]\nshow = 300\n' + STEPS


def line_of_points(folder):
    np.save(folder / "u.npy", waves(np.arange(12) / 2))
    model = '[model]\nkind = "ridge"\nstrategy = "recursive"\nfree_run = true\n'
    return f'files = "u.npy"\n[forecast]\nleads = 2\n[hindcast]\nshow = 300\n[verify]\ntolerance = 0.1\n{model}'


def many_points(folder):
    np.save(folder / "u.npy", waves(np.add.outer(np.arange(100), np.arange(111)) / 20)[:100])
    return 'files = "u.npy"\n[forecast]\nleads = 12\n[hindcast]\nevery = 4\n[model]\nkind = "persistence"\n'


GRIDS = [whole_globe, date_line, curvilinear]
CASES = [*GRIDS, stations, single, seasonal, hindcast_only, snapshots, line_of_points]


@pytest.mark.parametrize("case", CASES)
def test_every_figure_is_drawn(open_report, case):
    page = open_report(case)
    expect(page.locator("#verdict")).to_contain_text("climatology")
    assert page.locator("#evidence figure").count() >= 5
    drawn = page.locator("figure svg").evaluate_all(
        "all => all.map(svg => [svg.textContent, svg.querySelectorAll('.tick').length])"
    )
    for text, ticks in drawn:
        assert ticks >= 3, text
        assert not any(word in text for word in ("NaN", "undefined", "null", "e+")), text


@pytest.mark.parametrize("case", [stations, seasonal])
def test_every_choice_can_be_drawn(open_report, case):
    broken = open_report(case).evaluate("""() => [...document.querySelectorAll("select")].flatMap(select => {
        const choose = (value) => {
            select.value = value;
            select.dispatchEvent(new Event("input"));
            return select.closest("figure, .card").textContent;
        };
        const first = select.value, texts = [...select.options].map(option => choose(option.value));
        choose(first);
        return texts.filter(text => /NaN|undefined/.test(text));
    })""")
    assert broken == []


@pytest.mark.parametrize("case", GRIDS)
def test_the_lead_control_steps_the_map(open_report, case):
    forecast = open_report(case).locator("#forecast figure").first
    expect(forecast.locator(".colour-bar")).to_contain_text("Forecast anomaly")
    assert len(forecast.locator(".coast").get_attribute("d")) > 1000
    first = forecast.locator("image").evaluate("image => image.href.baseVal")
    forecast.locator("input[name=lead]").fill("2")
    expect(forecast.locator("svg")).to_contain_text("Mar 2011 (lead 3)")
    assert forecast.locator("image").evaluate("image => image.href.baseVal") != first


@pytest.mark.parametrize(
    ("case", "across", "down", "lat", "lon"),
    [(whole_globe, 190 / 360, 25 / 130, 40, -150), (date_line, 19 / 24, 3 / 16, -36, 184)],
)
def test_a_value_is_drawn_at_its_place(open_report, case, across, down, lat, lon):
    page = open_report(case)
    issued = xr.open_dataset(Path(page.url.removeprefix("file://")).with_name("forecast.nc"), decode_timedelta=False)
    forecast = page.locator("#forecast figure").first
    forecast.locator("select[name=layer]").select_option(label="Forecast")
    forecast.locator("input[name=lead]").fill("1")
    box = forecast.locator("image").bounding_box()
    forecast.locator("image").hover(position={"x": across * box["width"], "y": down * box["height"]}, force=True)
    shown = float(forecast.locator(".readout").inner_text().split(": ")[1].split()[0])
    assert shown == pytest.approx(issued.sst.sel(lead=2, lat=lat, lon=lon).item(), abs=0.051)


@pytest.mark.parametrize(("case", "legend"), [(whole_globe, "(°C)"), (stations, "80% interval")])
def test_a_figure_is_saved_whole(open_report, case, legend):
    page = open_report(case)
    first = page.locator("#forecast figure").first
    files = {}
    for kind in ("SVG", "PNG"):
        with page.expect_download() as saved:
            first.get_by_role("button", name=f"Save {kind}").click()
        assert saved.value.suggested_filename.endswith("." + kind.lower())
        files[kind] = saved.value.path().read_bytes()
    svg = ElementTree.fromstring(files["SVG"])
    text = " ".join(svg.itertext())
    assert "forecast" in text.lower()
    assert legend in text
    assert files["PNG"].startswith(b"\x89PNG")
    assert struct.unpack(">II", files["PNG"][16:24]) == (2 * int(svg.get("width")), 2 * int(svg.get("height")))
    assert len(files["PNG"]) > 30_000  # A blank image of this size is far smaller.


def test_names_stay_text(open_report):
    page = open_report(stations)
    expect(page.locator("#forecast svg").first).to_contain_text(MARKUP)
    expect(page.locator("img")).to_have_count(0)


def test_a_closed_station_shows_its_last_observation_and_monthly_ticks(open_report):
    plume = open_report(closed_station).locator("#forecast figure").first
    expect(plume.locator("svg")).to_contain_text("last observed Jun 2004")
    ticks = plume.locator(".tick").all_text_contents()
    assert [tick for tick in ticks if re.search("[A-Z]", tick)] == ["Jan 2011", "Feb 2011", "Mar 2011"]
    plume.locator("select[name=series]").select_option(label="open")
    expect(plume.locator("svg")).to_contain_text("from data to Dec 2010")


@pytest.mark.parametrize(
    ("values", "texts"),
    [
        ([0.06, 0.13, 0.1], ["0.06", "0.13", "0.10"]),
        ([100, 2], ["100", "2"]),
        ([0.06, 0.123456, 100, 12000, 1.5e-7, 0], ["0.06", "0.1235", "100", "12000", "1.5e-7", "0"]),
    ],
)
def test_table_cells_have_no_idle_zeros(open_report, values, texts):
    assert open_report(single).evaluate("values => values.map(columnFormat(values))", values) == texts


def test_the_tercile_map_is_beside_the_skill_map(open_report):
    page = open_report(seasonal)
    left, right = (figure(page, title).bounding_box() for title in ("Likeliest tercile", "Ranked probability skill"))
    assert left["y"] == right["y"]
    assert left["x"] < right["x"]


def test_a_page_without_a_forecast_says_so(open_report):
    section = open_report(hindcast_only).locator("#forecast")
    expect(section).to_contain_text("No forecast was issued")
    expect(section.locator("figure")).to_have_count(0)


def test_only_the_demo_is_labelled_as_simulated(open_report):
    demo = open_report("demo")
    expect(demo.locator(".simulated")).to_be_visible()
    assert all("SIMULATED" in text for text in demo.locator("figure svg").all_text_contents())
    expect(open_report(single).locator(".simulated")).to_have_count(0)


@pytest.mark.parametrize("case", [whole_globe, stations, seasonal])
def test_a_narrow_screen_needs_no_sideways_scrolling(open_report, case):
    assert overflow_on_a_phone(open_report(case)) <= 0


def readout_at(page, across, down):
    forecast = page.locator("#forecast figure").first
    forecast.locator("select[name=layer]").select_option(label="Forecast")
    box = forecast.locator("image").bounding_box()
    forecast.locator("image").hover(position={"x": across * box["width"], "y": down * box["height"]}, force=True)
    lat, north, lon, east, value = re.match(
        r"([\d.]+)°(\w?) ([\d.]+)°(\w?): (\S+)", forecast.locator(".readout").inner_text()
    ).groups()
    return (
        float(lat) * (-1 if north == "S" else 1),
        float(lon) * (-1 if east == "W" else 1),
        float(value.replace("−", "-")),
    )


@pytest.mark.parametrize(("case", "below", "right"), [(arctic, -45, 45), (antarctic, 180, 90)])
def test_a_polar_map_has_the_pole_in_its_middle_and_each_value_at_its_place(open_report, case, below, right):
    page = open_report(case)
    issued = xr.open_dataset(Path(page.url.removeprefix("file://")).with_name("forecast.nc"), decode_timedelta=False)
    field = issued.sst.isel(init=0, lead=0)
    lats, lons = (
        np.radians(issued.get(name, issued.get(name[:3])).broadcast_like(field)) for name in ("latitude", "longitude")
    )
    for across, down, meridian in [(0.5, 0.8, below), (0.8, 0.5, right)]:
        assert abs((readout_at(page, across, down)[1] - meridian + 180) % 360 - 180) < 3
    for across, down in [(0.27, 0.69), (0.77, 0.36)]:
        lat, lon, shown = readout_at(page, across, down)
        lat, lon = np.radians([lat, lon])
        nearness = np.sin(lat) * np.sin(lats) + np.cos(lat) * np.cos(lats) * np.cos(lons - lon)
        assert shown == pytest.approx(field.isel(nearness.argmax(...)).item(), abs=0.051)
    assert len(page.locator("#forecast .coast").first.get_attribute("d")) > 1000


def test_a_chosen_forecast_stands_beside_the_truth(open_report):
    maps = figure(open_report(snapshots), "Fields of the forecast from step 300").locator("g.map")
    true, forecast = (maps.nth(side).bounding_box() for side in (0, 1))
    assert true["y"] == forecast["y"]
    assert true["x"] + true["width"] <= forecast["x"]


@pytest.mark.parametrize("name", ["report.html", "forecast.html"])
def test_pages_of_snapshots_do_not_speak_of_the_climate(open_report, name):
    page = open_report(line_of_points, name)
    assert not re.findall(
        r"(?i)\b(?:normal|tercile|season|area|year|station|brier|too few)", page.locator("main").inner_text()
    )
    expect(figure(page, "Forecast, step 360")).to_contain_text("Point")
    expect(figure(page, "Point 0: forecast")).to_contain_text("Training mean")


def test_a_thinned_field_of_points_has_no_gaps(open_report):
    thinned, gaps = open_report(many_points).evaluate("""() => {
        const { thinned, space } = report.scoreAtlas;
        return [thinned, layOut(space, 600).pixels.filter(location => location < 0).length];
    }""")
    assert thinned
    assert gaps == 0


def test_a_line_across_the_date_line_takes_the_short_way(open_report):
    ring = [170e4, 0, -340e4, 0, 0, 10e4, 340e4, 0]
    assert open_report(single).evaluate("ring => ownLine(ring)", ring) == [[170, 0], [190, 0], [190, 10], [170, 10]]
