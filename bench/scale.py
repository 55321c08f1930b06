"""Shows how time and memory grow when a simulated field gets ten times the cells.

Usage: scale.py BUILD_FOLDER [modes] [cells]
The larger `modes` field needs 5 GB of disk and 5 GB of memory.
"""

import json
import multiprocessing
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import netCDF4
import numpy as np

from measure import measured_run


class Workload(NamedTuple):
    steps: int
    step_days: int
    rows: int
    columns: int
    ocean_share: float
    test_steps: int
    settings: tuple[str, ...]
    spare_megabytes: int
    field_copies: int


WORKLOADS = {
    # The size of weekly OISST.
    "modes": Workload(
        1914, 7, 180, 360, 0.68, 414,
        ("model.kind=lim", "forecast.leads=4", "hindcast.every=26"),
        300, 2,
    ),
    # The size of the sea level paper's grid. An epoch draws one case in a hundred, so it grows with the data.
    "cells": Workload(
        6617, 1, 51, 67, 1.0, 660,
        ("model.kind=lstm", "model.space=cells", "model.layers=1", "model.units=8", "model.window=15", "model.epochs=1",
         "model.patience=0", "forecast.leads=5", "hindcast.every=30"),
        200, 3,
    ),
}  # fmt: skip


def write_field(path: Path, load: Workload, columns: int) -> None:
    """Seasons, a few slow waves and noise. The western columns are land."""
    random = np.random.default_rng(0)
    latitude, longitude = np.linspace(-80, 80, load.rows), np.linspace(0, 360, columns, endpoint=False)
    waves = np.stack([np.outer(np.cos(k * latitude / 50), np.sin(k * np.deg2rad(longitude))) / k for k in range(1, 9)])
    waves, state = waves.astype("f4"), np.zeros(8, "f4")
    with netCDF4.Dataset(path, "w") as file:
        axes = {
            "time": ("days since 1981-01-01", np.arange(load.steps) * load.step_days),
            "lat": ("degrees_north", latitude),
            "lon": ("degrees_east", longitude),
        }
        for name, (units, values) in axes.items():
            file.createDimension(name, len(values))
            file.createVariable(name, "f8", (name,))[:] = values
            file[name].units = units
        field = file.createVariable("level", "f4", tuple(axes), fill_value=False)
        for step in range(load.steps):
            state = 0.97 * state + 0.25 * random.standard_normal(8, "f4")
            values = np.tensordot(state, waves, 1) + random.random(waves.shape[1:], "f4")
            values += np.sin(2 * np.pi * step * load.step_days / 365.25)
            values[:, round(load.ocean_share * columns) :] = np.nan
            field[step] = values


def main() -> None:
    program = Path(sys.argv[1]) / "eofcast"
    print("| Workload | Ocean cells | Seconds | Processor seconds | Training seconds | Peak MB | Limit MB |")
    print("|---|---|---|---|---|---|---|")
    for name in sys.argv[2:] or WORKLOADS:
        load = WORKLOADS[name]
        for columns in (load.columns, 10 * load.columns):
            cells = load.rows * round(load.ocean_share * columns)
            last = np.datetime64("1981-01-01") + (load.steps - load.test_steps - 1) * load.step_days
            settings = [*load.settings, f"hindcast.train_until={last}"]
            if name == "cells":
                settings.append(f"model.epoch_cases={cells * load.steps // 100}")
            with tempfile.TemporaryDirectory() as scratch:
                data, out = Path(scratch) / "field.nc", Path(scratch) / "run"
                # In a process of its own, since a child starts with its parent's peak memory.
                writer = multiprocessing.Process(target=write_field, args=(data, load, columns))
                writer.start()
                writer.join()
                cost = measured_run([program, "run", data, "--out", out, *(f"--set={setting}" for setting in settings)])
                training = json.loads((out / "summary.json").read_text())["training_seconds"]
            limit = load.spare_megabytes + load.field_copies * cells * load.steps * 4 / 1e6
            print(
                f"| {name} | {cells:,} | {cost.seconds:.1f} | {cost.processor_seconds:.1f} | {training:.2f} "
                f"| {cost.megabytes:.0f} | {limit:.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
