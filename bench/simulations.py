"""Runs the board's task with simulations: for its skill, for how its cost grows with the runs, and with noise for runs.

Usage: simulations.py BUILD_FOLDER [--runs 10 30 103]
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import xarray as xr

from board import BOARD
from measure import measured_run

RECIPE = BOARD / "sst-pretrained.toml"
NOISY_RUNS = 10


def write_runs(folder: Path, count: int) -> None:
    subprocess.run([sys.executable, "-B", BOARD.parent / "data/simulation/expand.py", folder, str(count)], check=True)


def turn_to_noise(folder: Path) -> None:
    random = np.random.default_rng(1)
    for path in sorted(folder.glob("*.nc")):
        run = xr.load_dataset(path)
        run["tos"] = run.tos.where(run.tos.isnull(), random.normal(size=run.tos.shape))
        run.to_netcdf(path)


def print_row(label: str, build: Path, runs: Path, out: Path) -> None:
    cost = measured_run([build / "eofcast", "run", RECIPE, "--set", f"simulation.1.files={runs}/*.nc", "--out", out])
    score = json.loads(subprocess.check_output([sys.executable, "-B", BOARD / "score.py", RECIPE, out]))
    correlations = ", ".join(f"{score['nino34_correlation'][lead - 1]:.3f}" for lead in (6, 9, 12))
    print(
        f"| {label} | {score['rmse']:.4f} | {score['coverage_80']:.2f} | {correlations} "
        f"| {cost.seconds:.0f} | {cost.processor_seconds:.0f} | {cost.megabytes:.0f} |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--runs", type=int, nargs="+", default=[10, 30, 103])
    arguments = parser.parse_args()
    if not BOARD.is_dir():
        sys.exit(f"the board is not at {BOARD}")
    print("| Runs | RMSE | 80% coverage | Niño 3.4 correlation at 6, 9, 12 | Seconds | Processor seconds | Peak MB |")
    print("|" + "---|" * 7)
    with tempfile.TemporaryDirectory() as scratch:
        noise, runs, out = (Path(scratch) / name for name in ("noise", "runs", "out"))
        write_runs(noise, NOISY_RUNS)
        turn_to_noise(noise)
        print_row(f"{NOISY_RUNS} of noise", arguments.build, noise, out)
        for count in sorted(arguments.runs):
            write_runs(runs, count)
            print_row(str(count), arguments.build, runs, out)
        print(subprocess.check_output([sys.executable, "-B", BOARD / "plume.py", out], text=True))


if __name__ == "__main__":
    main()
