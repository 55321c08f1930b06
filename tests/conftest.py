"""Small records, and the program, for the tests of the commands and the package."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = Path(os.environ.get("EOFCAST", ROOT / "build" / "eofcast"))


class Program:
    root, path = ROOT, PROGRAM

    def __call__(self, *words, status=0, says="", **options):
        result = subprocess.run([PROGRAM, *map(str, words)], capture_output=True, text=True, check=False, **options)
        assert result.returncode == status, result.stderr
        assert says in result.stderr
        return result

    def start(self, *words, **options):
        return subprocess.Popen([PROGRAM, *map(str, words)], **{"stderr": subprocess.PIPE, "text": True, **options})

    @staticmethod
    def settings(**tables):
        return [f"--set={table}.{key}={value}" for table, keys in tables.items() for key, value in keys.items()]

    @staticmethod
    def open(path):
        return xr.load_dataset(path, decode_timedelta=False)

    @staticmethod
    def contents(folder):
        return {path.name: path.is_file() and path.read_bytes() for path in Path(folder).iterdir()}


@pytest.fixture(scope="session")
def cli():
    return Program()


@pytest.fixture(scope="session")
def sst():
    """Forty years of a Pacific with seasons, a slow oscillation and an island."""
    random = np.random.default_rng(1)
    time = pd.date_range("1980-01", periods=480, freq="MS")
    lat, lon = np.arange(-8.0, 9, 4), np.arange(170.0, 251, 10)
    state = np.zeros(len(time), complex)
    for step in range(1, len(time)):
        state[step] = 0.95 * np.exp(0.15j) * state[step - 1] + 0.3 * random.normal()
    wave = (state[:, None] * np.exp(1j * np.linspace(0, 2, len(lon)))).real
    values = 26 + wave[:, None] + np.sin(time.month.values / 6 * np.pi)[:, None, None] * lat[:, None] / 8
    values += 0.2 * random.normal(size=values.shape)
    values[:, 0, 0] = np.nan
    coords = {
        "time": time,
        "lat": ("lat", lat, {"units": "degrees_north"}),
        "lon": ("lon", lon, {"units": "degrees_east"}),
    }
    attrs = {"units": "degC", "standard_name": "sea_surface_temperature"}
    return xr.DataArray(values.astype("f4"), coords, ("time", "lat", "lon"), "sst", attrs)


@pytest.fixture(scope="session")
def data(tmp_path_factory, sst):
    """A folder with sst.nc, rain.csv, which follows it three months later, and a recipe for each."""
    folder = tmp_path_factory.mktemp("data [1]")
    sst.to_netcdf(folder / "sst.nc")
    signal = np.roll(sst.sel(lon=210).mean("lat").values - 26, 3)
    noise = np.random.default_rng(2).normal(size=(len(signal), 2))
    rain = pd.DataFrame(
        80 * np.exp(0.3 * signal[:, None] + 0.1 * noise), sst.time.to_index(), ["Nanning", "=Guilin, 桂林"]
    )
    rain.round(1).to_csv(folder / "rain.csv")
    (folder / "sst.toml").write_text(
        'target.files = "sst*.nc"\nforecast.leads = 3\nhindcast.train_until = 2009\nmodel.kind = "lim"\n'
    )
    (folder / "rain.toml").write_text("""
        target = {files = "rain.csv", season = "Mar-May", statistic = "sum"}
        predictor = [{files = "sst.nc", season = "Nov"}]
        hindcast.train_until = 2007
        model.kind = "pcr"
    """)
    return folder


@pytest.fixture(scope="session")
def sst_run(cli, data, tmp_path_factory):
    """The folder of a run with every optional part. Tests leave it as it is."""
    folder = tmp_path_factory.mktemp("sst")
    extras = {"quantiles": [0.05, 0.95], "thresholds": 27, "percentiles": 90, "terciles": "true", "members": 4}
    cli("run", data / "sst.toml", "--out", folder, *cli.settings(forecast=extras))
    return folder


@pytest.fixture(scope="session")
def rain_run(cli, data, tmp_path_factory):
    cli("run", data / "rain.toml", "--out", folder := tmp_path_factory.mktemp("rain"))
    return folder


@pytest.fixture(scope="session")
def endless():
    """Settings with which a run lasts until it is stopped."""
    return {"kind": "lstm", "epochs": 100_000, "patience": 0, "units": 64}


@pytest.fixture(scope="session")
def faulty(tmp_path_factory):
    """Gives the environment in which the program meets the faults of commands/faults.c."""
    library = tmp_path_factory.mktemp("faults") / "faults.so"
    subprocess.run(["cc", "-shared", "-fPIC", ROOT / "tests/commands/faults.c", "-o", library], check=True)

    def environment(**faults):
        sanitizer = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
        own = {name: str(int(value)) for name, value in faults.items()}
        return {**os.environ, "LD_PRELOAD": str(library), "ASAN_OPTIONS": sanitizer, **own}

    return environment
