"""Runs the default forecast on each task of the board, and prints the table that the docs quote.

Usage: board.py BUILD_FOLDER [TASK...] [--set table.key=value ...]
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import measured_run

BOARD = Path(__file__).resolve().parents[2] / "shared" / "board"
SPELLS = Path(__file__).with_name("spells.py")
TASKS = [
    "rain-guangxi",
    "rain-tropics",
    "sealevel-gauges",
    "sealevel-grid",
    "sst-daily",
    "sst-monthly",
    "sst-weekly",
    "mjo-guided",
    "rain-india",
    "sealevel-hourly",
    "chaos",
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("tasks", nargs="*")
    parser.add_argument("--set", action="append", default=[], dest="settings")
    parser.add_argument("--keep", type=Path, help="keep the run folders here")
    arguments = parser.parse_args()
    if not BOARD.is_dir():
        sys.exit(f"the board is not at {BOARD}")
    recipes = [BOARD / f"{task}.toml" for task in arguments.tasks or TASKS]
    settings = [word for setting in arguments.settings for word in ("--set", setting)]

    print("| Task | RMSE | Best reference | Ratio | CRPS | 80% coverage | Calm, lively | Seconds | Peak MB |")
    print("|" + "---|" * 9)
    ratios, remarks = [], []
    for recipe in recipes:
        with tempfile.TemporaryDirectory() as scratch:
            out = (arguments.keep or Path(scratch)) / recipe.stem
            cost = measured_run([arguments.build / "eofcast", "run", recipe, "--out", out, *settings])
            score = json.loads(subprocess.check_output([sys.executable, "-B", BOARD / "score.py", recipe, out]))
            spells = subprocess.check_output([sys.executable, "-B", SPELLS, recipe, out], text=True).split()
            summary = json.loads((out / "summary.json").read_text())
        ratios.append(score["ratio"])
        print(
            f"| {recipe.stem} | {score['rmse']:.4g} | {score['best_reference']} | {score['ratio']:.3f} "
            f"| {summary['scores']['all'][summary['model']]['crps']:.4g} | {score['coverage_80']:.2f} "
            f"| {', '.join(spells)} | {cost.seconds:.0f} | {cost.megabytes:.0f} |",
            flush=True,
        )
        if "nino34_correlation" in score:
            remarks.append(f"Niño 3.4 correlation on {recipe.stem} at lead 6: {score['nino34_correlation'][5]:.3f}")
    print(f"\nGeometric mean of the ratios: {statistics.geometric_mean(ratios):.3f}", *remarks, sep="\n")


if __name__ == "__main__":
    main()
