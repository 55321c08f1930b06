"""The commands that start from a recipe or from data."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from eofcast import _core
from eofcast._model import Model, PathLike, load
from eofcast._request import Data, Input, Piece, Request, request
from eofcast._results import Outlooks, Run, read_outlooks, read_run


def paths_of_one_outlook(source: Data, call: Request) -> list[str]:
    paths = call.record_paths(source, "target")
    if len(names := _core.check(paths, call.overrides)) > 1:
        raise _core.RecipeError(f"expected one season and lead time, found {', '.join(names)}; call eofcast.outlooks")
    return paths


def run(
    source: Data,
    *,
    predictors: Sequence[Input] = (),
    guidance: Sequence[Input] = (),
    simulations: Sequence[Input] = (),
    rivals: Mapping[str, Piece] | None = None,
    out: PathLike | None = None,
    trust_values: bool = False,
    threads: int = 0,
    progress: bool = False,
    **tables: object,
) -> Run:
    """Fits, hindcasts, verifies, refits on the whole record and forecasts.

    `source` is a recipe, data files, xarray or pandas objects, or snapshots: a NumPy array whose first axis is time,
    or a list of one for each trajectory. Other keywords are the recipe's tables and top keys, as in
    `model={"kind": "lim"}, seed=3`. A predictor, an item of guidance or a simulation is data, or a dict of its keys
    with `data` among them. With `out`, the run's folder is kept there. `rivals` are other models' hindcasts by name,
    which are scored beside ours.
    """
    with request(tables, predictors, guidance, simulations) as call:
        call.add_rivals(rivals or {})
        paths, folder = paths_of_one_outlook(source, call), Path(out or call.folder / "run")
        _core.run(paths, call.overrides, str(folder), False, trust_values, threads, progress)
        return read_run(folder)


def outlooks(
    source: Data,
    *,
    predictors: Sequence[Input] = (),
    guidance: Sequence[Input] = (),
    simulations: Sequence[Input] = (),
    out: PathLike | None = None,
    trust_values: bool = False,
    threads: int = 0,
    progress: bool = False,
    **tables: object,
) -> Outlooks:
    """A `run` for each of a list of seasons, at each lead time that the predictors and the guidance list."""
    with request(tables, predictors, guidance, simulations) as call:
        paths, folder = call.record_paths(source, "target"), Path(out or call.folder / "run")
        names = _core.check(paths, call.overrides)
        _core.run(paths, call.overrides, str(folder), False, trust_values, threads, progress)
        return read_outlooks(folder, names)


def fit(
    source: Data,
    *,
    predictors: Sequence[Input] = (),
    guidance: Sequence[Input] = (),
    simulations: Sequence[Input] = (),
    trust_values: bool = False,
    threads: int = 0,
    progress: bool = False,
    **tables: object,
) -> Model:
    """The model that `run` gives, without its hindcast file and report."""
    with request(tables, predictors, guidance, simulations) as call:
        paths, folder = paths_of_one_outlook(source, call), call.folder / "run"
        _core.run(paths, call.overrides, str(folder), True, trust_values, threads, progress)
        return load(folder / "model.nc")


def demo(
    *,
    simulations: bool = False,
    out: PathLike | None = None,
    threads: int = 0,
    progress: bool = False,
    **tables: object,
) -> Run:
    """A `run` on a simulated ocean, which `out` keeps as simulated-ocean.nc. `simulations` adds runs of a model."""
    with request(tables) as call:
        folder = Path(out or call.folder / "run")
        _core.demo(call.overrides, str(folder), simulations, threads, progress)
        return read_run(folder)


def check(recipe: PathLike, **tables: object) -> None:
    """Raises RecipeError for any fault of a recipe that shows without its data."""
    with request(tables) as call:
        if not (path := call.path(recipe, "recipe")).lower().endswith(".toml"):
            raise _core.RecipeError(f"{path}: expected a recipe, whose name ends in .toml")
        _core.check([path], call.overrides)


def inspect(data: Data, *, threads: int = 0, progress: bool = False, **tables: object) -> list[dict[str, Any]]:
    """What the data hold of each variable, and what is wrong with it. `target` gives reading keys to try."""
    with request(tables) as call:
        text = _core.inspect(call.record_paths(data, "target"), call.overrides, threads, progress)
        return list(json.loads(text)["variables"])
