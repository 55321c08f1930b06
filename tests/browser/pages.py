"""Small records for the pages, and ways to look at one. A case writes its files and gives the rest of its recipe."""

import numpy as np
import pandas as pd
import xarray as xr
from playwright.sync_api import expect

MARKUP = "</script><img src=x onerror=alert(1)> & <!--"
MONTHS = pd.date_range("1981-01", "2010-12", freq="MS")
STEPS = '[forecast]\nleads = 3\n[model]\nkind = "lim"\n'
SEASONS = '[hindcast]\ntrain_until = "1999"\n[model]\nkind = "pcr"\n'


def waves(phase):
    """Time x place: a slow travelling wave, which is predictable, under noise."""
    angle = np.add.outer(0.17 * np.arange(len(MONTHS)), phase)
    return (20 + np.sin(angle) + np.random.default_rng(1).normal(0, 0.2, angle.shape)).astype("float32")


def write_grid(path, lat, lon, name="sst", units="degC", months=None):
    values = waves(np.radians(np.add.outer(3 * lat, 2 * lon)))
    values[:, :2, :2] = np.nan
    coords = {
        "time": MONTHS,
        "lat": ("lat", lat, {"units": "degrees_north"}),
        "lon": ("lon", lon, {"units": "degrees_east"}),
    }
    grid = xr.DataArray(values, coords, ("time", "lat", "lon"), name, {"units": units})
    grid.isel(time=slice(months)).to_netcdf(path)
    return f'files = "{path.name}"\n'


def write_table(path, names):
    pd.DataFrame(waves(np.arange(len(names))), MONTHS.rename("date"), names).to_csv(path)
    return f'files = "{path.name}"\n'


def seasonal(folder, predictor_months=-1):
    lat, lon = np.arange(-10.0, 11, 5), np.arange(100.0, 140, 5)
    target = write_grid(folder / "rain.nc", lat, lon, "precip", "mm/day", months=-4)
    predictor = write_grid(folder / "sst.nc", lat, lon + 60, months=predictor_months)
    return f'{target}season = "Oct-Dec"\n[[predictor]]\n{predictor}season = "Aug"\n{SEASONS}'


def figure(page, title):
    return page.locator(f'figure:has(svg[aria-label*="{title}"])').first


def overflow_on_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 700})
    width = str(page.locator("figure > div:has(svg)").first.evaluate("holder => holder.clientWidth"))
    expect(page.locator(f'figure svg:not([width="{width}"])')).to_have_count(0, timeout=60_000)
    overflow = page.evaluate("document.documentElement.scrollWidth - innerWidth")
    page.set_viewport_size({"width": 1200, "height": 900})
    return overflow
