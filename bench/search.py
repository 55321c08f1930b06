"""Validation error against work for the published search, our default and random search, on weekly SST coefficients.

Usage: search.py BUILD_FOLDER [--recipe RECIPE.toml] [--seeds N]

Only the recipe's training period is read. Each search sees its first four fifths. Its winner is then fitted to
those, and scored by its forecasts of the last fifth.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
import tomllib

SEARCHES = ("published", "genetic", "random")
RECIPE = Path(__file__).resolve().parent.parent / ".." / "shared" / "board" / "sst-weekly.toml"

Point = tuple[float, float]  # work, RMSE


def training_period(recipe_path: Path) -> tuple[pd.DataFrame, int]:
    recipe = tomllib.loads(recipe_path.read_text())
    table = pd.read_csv(recipe_path.parent / recipe["target"]["files"], index_col=0, parse_dates=True, comment="#")
    return table[: recipe["hindcast"]["train_until"]], recipe["forecast"]["leads"]


def run(command: list[object]) -> list[Point]:
    """The model without a search, and then the winner at each size of the search."""
    lines = subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    points = [(float(work), float(rmse)) for work, rmse in map(str.split, lines)]
    print(*command[-2:], *(f"{work / 1e12:.2f} TFLOP: {rmse:.3f};" for work, rmse in points), file=sys.stderr)
    return points


def mean_and_error(values: list[float]) -> str:
    return f"{statistics.mean(values):.3f} ± {statistics.stdev(values) / len(values) ** 0.5:.3f}"


def print_row(name: str, points: list[Point], published: list[Point], control: list[Point]) -> None:
    def excess(others: list[Point]) -> str:
        differences = [ours[1] - theirs[1] for ours, theirs in zip(points, others, strict=True)]
        return mean_and_error(differences) if any(differences) else ""

    work = statistics.mean(work for work, _ in points) / 1e12
    rmse = mean_and_error([rmse for _, rmse in points])
    print(f"| {name} | {work:.2f} | {rmse} | {excess(published)} | {excess(control)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--recipe", type=Path, default=RECIPE)
    parser.add_argument("--seeds", type=int, default=5, choices=range(2, 101), metavar="N")
    arguments = parser.parse_args()
    table, leads = training_period(arguments.recipe)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "table.f32"
        file.write_bytes(table.to_numpy("f4").tobytes())
        program = [arguments.build / "bench" / "bench_search", file, table.shape[1], leads]
        runs = [{name: run([*program, seed, name]) for name in SEARCHES} for seed in range(1, arguments.seeds + 1)]

    def over_seeds(name: str, size: int) -> list[Point]:
        return [one[name][size] for one in runs]

    print(f"Mean ± standard error over {len(runs)} seeds; differences are paired by seed.\n")
    print("| Search | Work, TFLOP | RMSE | Less the published | Less random at that budget |")
    print("|---|---|---|---|---|")
    rows = [("none", "genetic", 0)] + [(name, name, size) for name in SEARCHES for size in range(1, len(runs[0][name]))]
    for label, name, size in rows:
        control = "random" if name == "genetic" else name
        print_row(label, over_seeds(name, size), over_seeds("published", -1), over_seeds(control, size))


if __name__ == "__main__":
    main()
