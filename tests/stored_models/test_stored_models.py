"""A model stored by any release opens in this one, and gives the forecast that it gave. See make_models.py."""

from pathlib import Path

import pytest
import xarray as xr


@pytest.mark.parametrize("version", [1])
@pytest.mark.parametrize(
    ("name", "files"),
    [("steps", ["sst.nc", "wind.csv"]), ("network", ["sst.nc"]), ("seasonal", ["rain.csv", "sst.nc"])],
)
def test_a_stored_model_gives_its_recorded_forecast(cli, tmp_path, version, name, files):
    folder = Path(__file__).parent / f"format-{version}"
    model, data = folder / f"{name}-model.nc", [folder / file for file in files]
    cli("forecast", model, *data, "--out", tmp_path / "f.nc")
    recorded = cli.open(folder / f"{name}-forecast.nc")
    xr.testing.assert_allclose(cli.open(tmp_path / "f.nc")[list(recorded)], recorded, rtol=1e-5, atol=1e-4)
    cli("update", model, *data, "--out", tmp_path / "model.nc")
