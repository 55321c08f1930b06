"""Times the default run on two tasks of the board, in turns with release 0.1, and profiles ours.

Usage: whole_run.py BUILD_FOLDER [--rounds N] [--released PROGRAM]
"""

import argparse
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from board import BOARD
from measure import measured_run

ROOT = Path(__file__).resolve().parents[1]
RELEASE = "bfda4a5"
TASKS = ("sst-monthly", "sst-daily")
# OpenBLAS's kernels, the networks' own, and the regressions' predictions.
PRODUCTS = re.compile(r"[sd](gemm|syrk|trsm)_|multiply_rows|add_prediction|add_rows|eofcast::dot")


def build_release(folder: Path) -> Path:
    program = folder / "build" / "eofcast"
    if not program.exists():
        folder.mkdir(exist_ok=True)
        sources = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", folder], input=sources, check=True)
        subprocess.run(["make", "-C", folder, "program"], check=True)
    return program


def share_in_products(command: list[str | Path], scratch: Path) -> str:
    """By perf, which many containers do not allow."""
    record = scratch / "perf.data"
    if subprocess.run(["perf", "record", "-F", "199", "-o", record, *command], capture_output=True).returncode != 0:
        return "not measured"
    report = subprocess.check_output(["perf", "report", "-i", record, "--stdio", "--sort", "symbol"], text=True)
    lines = [line for line in report.splitlines() if PRODUCTS.search(line)]
    return f"{sum(float(line.split('%')[0]) for line in lines):.0f}%"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--released", type=Path, help="a build of release 0.1, in place of making one")
    arguments = parser.parse_args()
    if not BOARD.is_dir():
        print(f"The whole run is not timed, since the board is not at {BOARD}.", file=sys.stderr)
        return
    programs = [arguments.build / "eofcast", arguments.released or build_release(arguments.build / "release-0.1")]

    print("| Task | Processor seconds | 0.1's | Ratio (range) | Peak MB | 0.1's | In products |\n|" + "---|" * 7)
    for task in TASKS:
        with tempfile.TemporaryDirectory() as scratch:
            words: list[str | Path] = ["run", BOARD / f"{task}.toml", "--out", Path(scratch) / "out"]
            rounds = [[measured_run([program, *words]) for program in programs] for _ in range(arguments.rounds)]
            share = share_in_products([programs[0], *words], Path(scratch))
        ratios = [ours.processor_seconds / theirs.processor_seconds for ours, theirs in rounds]
        sides = list(zip(*rounds, strict=True))
        seconds = [f"{statistics.median(cost.processor_seconds for cost in side):.1f}" for side in sides]
        megabytes = [f"{max(cost.megabytes for cost in side):.0f}" for side in sides]
        ratio = f"{statistics.median(ratios):.2f} ({min(ratios):.2f}-{max(ratios):.2f})"
        print("|", " | ".join([task, *seconds, ratio, *megabytes, share]), "|", flush=True)


if __name__ == "__main__":
    main()
