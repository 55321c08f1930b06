"""The bulletin, and the page that sets several outlooks side by side."""

import json
import re

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from playwright.sync_api import expect

from .pages import MARKUP, STEPS, figure, overflow_on_a_phone, seasonal


def districts(folder):
    def district(name, west):
        ring = [[west, -8], [west, 8], [west + 12, 8], [west + 12, -8], [west, -8]]
        return {"type": "Feature", "properties": {"name": name}, "geometry": {"type": "Polygon", "coordinates": [ring]}}

    shapes = {"type": "FeatureCollection", "features": [district(MARKUP, 106), district("East", 118)]}
    (folder / "d.geojson").write_text(json.dumps(shapes))
    return seasonal(folder) + f"[bulletin]\ndistricts = 'd.geojson'\nborders = 'd.geojson'\nissuer = '{MARKUP}'\n"


def heatwave(folder):
    days = pd.date_range("2000", "2010-12-31")
    values = (
        18
        + np.sin(np.arange(len(days)) / 9)[:, None, None]
        + np.random.default_rng(1).normal(0, 0.1, (len(days), 3, 3))
    )
    coords = {"time": days, "lat": [-42.0, -41, -40], "lon": [149.0, 150, 151]}
    xr.DataArray(values, coords, name="sst", attrs={"units": "degC"}).to_netcdf(folder / "sst.nc")
    return f'files = "sst.nc"\n{STEPS}[hindcast]\nevery = 30\n[[index]]\nname = "Box"\nlatitude = [-42, -41]\n'


def outlooks(folder):
    return seasonal(folder).replace('"Aug"', '["Jul", "Aug"]')


@pytest.mark.parametrize(
    ("case", "titles"),
    [
        (districts, ["Likeliest category, Oct-Dec 2010", "Percent of normal", "Skill of past", "East: chance of more"]),
        (heatwave, ["Observed on 31 Dec 2010", "Forecast for 3 Jan 2011", "Share of the area", "Box"]),
        (outlooks, ["issued from Jul", "issued from Aug"]),
    ],
)
def test_a_bulletin_has_its_figures_and_prints_on_a_few_pages(open_report, case, titles):
    page = open_report(case, "outlooks.html" if case is outlooks else "bulletin.html")
    for title in titles:
        expect(figure(page, title)).to_be_visible()
    assert not re.search("NaN|undefined|null|nan", page.locator("main").text_content())
    assert 1 <= len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) <= 5


def test_a_service_can_replace_the_borders_and_its_names_stay_text(open_report):
    assert len(open_report(seasonal, "bulletin.html").locator(".border").first.get_attribute("d")) > 500
    page = open_report(districts, "bulletin.html")
    assert page.locator(".border").first.get_attribute("d").count("M") == 2
    assert page.locator("#borders").text_content() == "[]"
    expect(page.locator(".issuer")).to_have_text(MARKUP)
    expect(page.locator("td", has_text=MARKUP)).to_have_count(1)
    expect(page.locator("img")).to_have_count(0)


@pytest.mark.parametrize("case", [districts, heatwave])
def test_a_narrow_screen_needs_no_sideways_scrolling(open_report, case):
    assert overflow_on_a_phone(open_report(case, "bulletin.html")) <= 0
