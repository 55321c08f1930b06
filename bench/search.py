"""Our genetic search beside its random control and Optuna's samplers, at equal work, with one trainer and ranges.

Usage: search.py BUILD_FOLDER RECIPE.toml --budget TFLOP [--seeds N] [--jobs N] [--methods NAME...]

Only the recipe's training period is read. Each search sees its first four fifths. Its winner is then fitted to
those, and scored by its forecasts of the last fifth. All start from the same networks and drop poor
candidates early.
"""

import argparse
import functools
import json
import math
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import optuna
import pandas as pd
import tomllib
from numpy.typing import NDArray

Genome = dict[str, Any]
SAMPLERS = {"optuna-tpe": optuna.samplers.TPESampler, "optuna-random": optuna.samplers.RandomSampler}
# One candidate in REDUCTION goes on to the next fold, as in our search.
FOLDS, REDUCTION = 3, 4
# The most of the budget that one candidate may take: as much as a finalist of ours may.
LARGEST_SHARE = 0.22


def training_period(recipe_path: Path) -> tuple[NDArray[np.float32], str, int]:
    recipe = tomllib.loads(recipe_path.read_text())
    path, until = recipe_path.parent / recipe["target"]["files"], recipe["hindcast"]["train_until"]
    if path.suffix == ".npy":
        values = np.load(path)[: until + 1]
        return values.reshape(len(values), -1).astype("f4"), "snapshots", recipe["forecast"]["leads"]
    table = pd.read_csv(path, index_col=0, parse_dates=True, comment="#")
    return table[:until].to_numpy("f4"), "weekly", recipe["forecast"]["leads"]


class Trainer:
    """bench_search, which answers a line with a line."""

    def __init__(self, process: "subprocess.Popen[str]") -> None:
        assert process.stdin
        assert process.stdout
        self.questions, self.answers = process.stdin, process.stdout
        self.space: dict[str, list[Any]] = json.loads(self.answers.readline())

    def ask(self, *words: object) -> list[str]:
        print(
            *(json.dumps(word) if isinstance(word, dict) else word for word in words), file=self.questions, flush=True
        )
        return self.answers.readline().split(maxsplit=1)


def suggest(trial: optuna.Trial, space: dict[str, list[Any]]) -> Genome:
    """The ranges of our search. Any two genomes that build the same network are made one by the trainer."""
    genome = dict(space["starts"][0])
    for name in ("kind", "strategy", "block_type", "activation", "initialiser", "optimiser"):
        genome[name] = trial.suggest_categorical(name, space[name])
    for name in ("anneal", "after_regression", *(["periodic"] if genome["periodic"] else [])):
        genome[name] = trial.suggest_categorical(name, [False, True])
    for name in ("window", "modes", "epochs", *(["rollout"] if genome["strategy"] == "recursive" else [])):
        genome[name] = trial.suggest_int(name, space[name][0], space[name][-1], log=True)
    genome["learning_rate"] = trial.suggest_float("learning_rate", *space["learning_rate"], log=True)
    for name in ("weight_decay", "dropout"):
        used = trial.suggest_categorical(f"has_{name}", [False, True])
        genome[name] = trial.suggest_float(name, 0.005, space[name][-1], log=True) if used else 0
    depth = "layers" if genome["block_type"] == 0 else "blocks"
    layers = trial.suggest_int(depth, *space[depth]) + (0 if depth == "layers" else 2)
    genome["widths"] = [trial.suggest_int(f"width_{i}", *space["units"], log=True) for i in range(layers)]
    return genome


def parameters_of(start: Genome) -> Genome:
    widths = {f"width_{i}": width for i, width in enumerate(start["widths"])}
    switches = {f"has_{name}": start[name] > 0 for name in ("weight_decay", "dropout")}
    return start | widths | switches | {"layers": len(widths)}


def tune(trainer: Trainer, budget: float, sampler: optuna.samplers.BaseSampler) -> tuple[float, Genome]:
    study = optuna.create_study(
        sampler=sampler,
        pruner=optuna.pruners.SuccessiveHalvingPruner(min_resource=1, reduction_factor=REDUCTION),
    )
    for start in trainer.space["starts"]:
        study.enqueue_trial(parameters_of(start), skip_if_exists=True)
    spent, refused = 0.0, 0
    while refused < 30:
        trial = study.ask()
        genome = suggest(trial, trainer.space)
        plans = [float(trainer.ask("plan", fold, genome)[0]) for fold in range(FOLDS)]
        affordable = trial.number == 0 or sum(plans) <= min(LARGEST_SHARE * budget, budget - spent)
        refused = 0 if affordable else refused + 1
        logs: list[float] = []
        while affordable and len(logs) < FOLDS and not (logs and trial.should_prune()):
            work, error = map(float, trainer.ask("trial", len(logs), genome))
            spent += work
            logs.append(math.log(error))
            # As in our search, a later fold counts for more.
            value = float(np.average(logs, weights=range(1, len(logs) + 1)))
            if len(logs) < FOLDS:
                trial.report(value, REDUCTION ** (len(logs) - 1))
        trial.set_user_attr("genome", genome)
        if len(logs) == FOLDS:
            study.tell(trial, value)
        else:
            study.tell(trial, state=optuna.trial.TrialState.PRUNED)
    return spent, study.best_trial.user_attrs["genome"]


def compete(command: list[object], budget: float, seed: int, methods: list[str]) -> dict[str, tuple[float, float]]:
    """The work of each search, and the RMSE of its winner."""
    with subprocess.Popen(list(map(str, command)), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        trainer = Trainer(process)
        winners = {"none": (0.0, trainer.space["starts"][0])}
        for method in methods:
            if method in SAMPLERS:
                winners[method] = tune(trainer, budget * 1e12, SAMPLERS[method](seed=seed))
            else:
                work, genome = trainer.ask("search", method)
                winners[method] = float(work), json.loads(genome)
        score = functools.cache(lambda text: float(trainer.ask("score", text)[0]))
        results = {name: (work, score(json.dumps(genome))) for name, (work, genome) in winners.items()}
    for name, (work, rmse) in results.items():
        print(f"seed {seed}, {name}: {work / 1e12:.2f} TFLOP, {rmse:.4g}, {winners[name][1]}", file=sys.stderr)
    return results


def mean_and_error(values: list[float]) -> str:
    error = statistics.stdev(values) / len(values) ** 0.5 if len(values) > 1 else math.nan
    return f"{statistics.mean(values):.4g} ± {error:.2g}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("recipe", type=Path)
    parser.add_argument("--budget", type=float, required=True)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--methods", nargs="+", default=["genetic", "random", *SAMPLERS])
    arguments = parser.parse_args()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    values, sort, leads = training_period(arguments.recipe)
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder) / "table.f32").write_bytes(values.tobytes())
        program = [arguments.build / "bench" / "bench_search", file, values.shape[1], sort, leads]
        with ThreadPoolExecutor(arguments.jobs) as pool:
            runs = list(
                pool.map(
                    lambda seed: compete([*program, seed, arguments.budget], arguments.budget, seed, arguments.methods),
                    range(1, arguments.seeds + 1),
                )
            )

    print(f"Mean ± standard error over {len(runs)} seeds; differences are paired by seed.\n")
    first = arguments.methods[0]
    print(f"| Search | Work, TFLOP | RMSE | Less that of {first} |\n|---|---|---|---|")
    for name in runs[0]:
        work = statistics.mean(run[name][0] for run in runs) / 1e12
        excess = "" if name == first else mean_and_error([run[name][1] - run[first][1] for run in runs])
        print(f"| {name} | {work:.2f} | {mean_and_error([run[name][1] for run in runs])} | {excess} |")


if __name__ == "__main__":
    main()
