"""Writes simulated data, the models fitted to them and their forecasts into a new folder of this one.

Usage: make_models.py PROGRAM FOLDER

Run it once for each new format version, as in `make_models.py build/eofcast tests/stored_models/format-2`. Never
make an existing folder again: its models stand for those that users keep.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

RECIPES = {
    "steps": """
        target.files = "sst.nc"
        predictor = [{files = "wind.csv"}]
        forecast = {leads = 3, quantiles = [0.1, 0.9], percentiles = [90], terciles = true}
        model = {kind = "auto", units = 4, members = 1}
    """,
    "network": """
        target.files = "sst.nc"
        forecast.leads = 2
        model = {kind = "lstm", units = 4, members = 1, epochs = 3}
    """,
    "seasonal": """
        target = {files = "rain.csv", season = "Mar-May", statistic = "sum"}
        predictor = [{files = "sst.nc", season = "Nov"}]
        model.kind = "auto"
    """,
    "guided": """
        target.files = "sst.nc"
        guidance = [{name = "dynamo", files = "dynamo.nc"}]
        forecast.leads = 2
        model.kind = "lim"
    """,
    "pretrained": """
        target.files = "sst.nc"
        simulation = [{files = "run.nc"}]
        forecast.leads = 2
        model = {kind = "mlp", modes = 3, window = 4, units = 4, members = 1, epochs = 2}
    """,
}


def simulate(folder: Path) -> None:
    """A wind drives an oscillation of the sea, which rain follows."""
    random = np.random.default_rng(1)
    time = pd.date_range("1980-01", periods=480, freq="MS", name="time")
    wind, state = random.normal(size=len(time)), np.zeros(len(time), complex)
    for step in range(1, len(time)):
        state[step] = 0.95 * np.exp(0.15j) * state[step - 1] + 0.3 * wind[step - 1]
    wave = (state[:, None, None] * np.exp(0.5j * np.arange(4))).real
    cycle = np.sin(time.month.values / 6 * np.pi)[:, None, None]
    sst = 26 + wave + cycle + 0.2 * random.normal(size=(len(time), 3, 4))
    coords = {"time": time, "lat": [-4.0, 0, 4], "lon": [180.0, 190, 200, 210]}
    xr.DataArray(sst.astype("f4"), coords, name="sst", attrs={"units": "degC"}).to_netcdf(folder / "sst.nc")
    ahead = np.stack([np.roll(sst, -lead, axis=0) for lead in (1, 2)], axis=1)[-240:]
    axes = {"init": time[-240:].values, "lead": [1, 2], "lat": coords["lat"], "lon": coords["lon"]}
    dynamo = xr.DataArray((ahead + random.normal(1, 0.3, ahead.shape)).astype("f4"), axes, name="sst")
    dynamo.assign_attrs(units="degC").to_netcdf(folder / "dynamo.nc")
    pd.DataFrame({"wind": wind}, time).round(2).to_csv(folder / "wind.csv")
    rain = 80 * np.exp(0.3 * np.roll(state.real, 4)[:, None] + 0.1 * random.normal(size=(len(time), 2)))
    pd.DataFrame(rain, time, ["north", "south"]).round(1).to_csv(folder / "rain.csv")


def main() -> None:
    program, folder = sys.argv[1], Path(sys.argv[2])
    folder.mkdir()
    simulate(folder)
    with tempfile.TemporaryDirectory() as scratch:
        work = shutil.copytree(folder, Path(scratch) / "data")
        # The record with its values in reverse order serves as a run.
        sst = xr.load_dataarray(work / "sst.nc")
        sst.copy(data=sst.values[::-1]).to_netcdf(work / "run.nc")
        for name, recipe in RECIPES.items():
            (work / "recipe.toml").write_text("simulated = true\n" + recipe)
            subprocess.run([program, "run", work / "recipe.toml", "--out", work / name], check=True)
            for part in ("model", "forecast"):
                shutil.copy(work / name / f"{part}.nc", folder / f"{name}-{part}.nc")


if __name__ == "__main__":
    main()
