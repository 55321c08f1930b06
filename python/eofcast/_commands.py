"""The commands of the program, with objects in place of files."""

import json
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeAlias

import pandas as pd
import xarray as xr
from numpy.typing import NDArray

from eofcast import _core
from eofcast._request import Data, PathLike, Predictor, Request, When, date_text, request

Forecasts: TypeAlias = PathLike | xr.Dataset | xr.DataArray


@dataclass(frozen=True)
class Model:
    """A fitted pipeline: the contents of a model.nc."""

    recipe: str = field(repr=False)
    contents: bytes = field(repr=False)


@dataclass(frozen=True)
class Verification:
    """`scores` is scores.csv, `summary` is summary.json, and `report` is the text of report.html."""

    scores: pd.DataFrame = field(repr=False)
    summary: dict[str, Any] = field(repr=False)
    report: str = field(repr=False)
    verdict: str


@dataclass(frozen=True)
class Run(Verification):
    """`forecast` is None if its predictors have not arrived, and `comparison` if the recipe compares nothing.

    `modes`, `weights`, `training`, `trials` and `free_run` are modes.nc, weights.nc, training.csv, search.csv and
    free-run.nc, or None if the run has no such file.
    """

    forecast: xr.Dataset | None = field(repr=False)
    hindcast: xr.Dataset = field(repr=False)
    comparison: pd.DataFrame | None = field(repr=False)
    model: Model = field(repr=False)
    modes: xr.Dataset | None = field(default=None, repr=False)
    weights: xr.Dataset | None = field(default=None, repr=False)
    training: pd.DataFrame | None = field(default=None, repr=False)
    trials: pd.DataFrame | None = field(default=None, repr=False)
    free_run: xr.Dataset | None = field(default=None, repr=False)


def read_forecast(path: Path) -> xr.Dataset:
    """The group of references goes along in `encoding`, which a selection keeps and arithmetic drops."""
    forecast = xr.load_dataset(path, decode_timedelta=False)
    with suppress(OSError):  # it has no such group
        reference = xr.load_dataset(path, group="reference", decode_timedelta=False)
        axes = {name: forecast[name].values for name in reference.dims if name in forecast.indexes}
        forecast.encoding["reference"] = reference.assign_coords(axes)
    return forecast


def forecast_paths(forecasts: Forecasts, name: str, call: Request) -> list[str]:
    paths = call.paths(forecasts, name)
    if isinstance(forecasts, xr.Dataset) and (reference := forecasts.encoding.get("reference")) is not None:
        places = reference.maps.dims[1:]
        variable = forecasts.get(forecasts.attrs.get("forecast_variable", ""))
        with suppress(KeyError):  # other issues or places have been joined on
            if variable is not None and variable.dims == ("init", "lead", *places):
                selected = reference.sel({axis: forecasts[axis].values for axis in reference.indexes})
                selected.drop_vars(selected.coords).drop_encoding().to_netcdf(paths[0], mode="a", group="reference")
    return paths


def read_table(path: Path) -> pd.DataFrame:
    """Names stay text, even "NA" or "007"."""
    return pd.read_csv(path, dtype={"model": str, "region": str}, keep_default_na=False, na_values=[""])


def read_verification(folder: Path) -> dict[str, Any]:
    summary = json.loads((folder / "summary.json").read_bytes())
    report = (folder / "report.html").read_text(encoding="utf-8")
    return {
        "scores": read_table(folder / "scores.csv"),
        "summary": summary,
        "report": report,
        "verdict": summary["verdict"],
    }


def model_path(model: Model | PathLike, call: Request) -> str:
    if not isinstance(model, Model):
        return os.fspath(model)
    (path := call.folder / "model.nc").write_bytes(model.contents)
    return str(path)


def run(
    source: Data,
    *,
    predictors: Sequence[Predictor] = (),
    guidance: Sequence[Predictor] = (),
    simulations: Sequence[Predictor] = (),
    rivals: Mapping[str, Forecasts | NDArray[Any]] | None = None,
    out: PathLike | None = None,
    trust_values: bool = False,
    threads: int = 0,
    progress: bool = False,
    **tables: object,
) -> Run:
    """Fits, hindcasts, verifies, refits on the whole record and forecasts.

    `source` is a recipe, data files, an xarray or pandas object, or snapshots: a NumPy array whose first axis is time,
    or a list of one for each trajectory. Other keywords are the recipe's tables and top keys, as in
    `model={"kind": "lim"}, seed=3`. A predictor, an item of guidance or a simulation is data, or a dict of its keys
    with `data` among them. With `out`, the run's folder is kept there. `rivals` are other models' hindcasts by name,
    which are scored beside ours.
    """
    with request(predictors, guidance, tables) as call:
        call.add_rivals(rivals or {})
        call.add_tables("simulation", "simulations", simulations)
        folder = call.folder / "run" if out is None else Path(out)
        _core.run(call.paths(source, "target"), call.overrides, str(folder), False, trust_values, threads, progress)
        return Run(
            **read_verification(folder),
            forecast=read_forecast(path) if (path := folder / "forecast.nc").exists() else None,
            hindcast=read_forecast(folder / "hindcast.nc"),
            comparison=read_table(path) if (path := folder / "comparison.csv").exists() else None,
            model=load(folder / "model.nc"),
            modes=xr.load_dataset(path).squeeze("fit") if (path := folder / "modes.nc").exists() else None,
            weights=xr.load_dataset(path) if (path := folder / "weights.nc").exists() else None,
            training=read_table(path) if (path := folder / "training.csv").exists() else None,
            trials=read_table(path) if (path := folder / "search.csv").exists() else None,
            free_run=read_forecast(path) if (path := folder / "free-run.nc").exists() else None,
        )


def fit(
    source: Data,
    *,
    predictors: Sequence[Predictor] = (),
    guidance: Sequence[Predictor] = (),
    simulations: Sequence[Predictor] = (),
    trust_values: bool = False,
    threads: int = 0,
    progress: bool = False,
    **tables: object,
) -> Model:
    """The model that `run` gives, without its hindcast file and report."""
    with request(predictors, guidance, tables) as call:
        call.add_tables("simulation", "simulations", simulations)
        _core.run(
            call.paths(source, "target"),
            call.overrides,
            str(call.folder / "run"),
            True,
            trust_values,
            threads,
            progress,
        )
        return load(call.folder / "run" / "model.nc")


def forecast(
    model: Model | PathLike,
    data: Data,
    *,
    predictors: Sequence[Predictor] = (),
    guidance: Sequence[Predictor] = (),
    first: When = "",
    last: When = "",
    max_age: float | None = None,
    trust_values: bool = False,
    threads: int = 0,
    progress: bool = False,
    **tables: object,
) -> xr.Dataset:
    """Forecasts from the newest data or, with `first`, from each issue date from then to `last`.

    Data that ended more than `max_age` days ago are refused.
    """
    with request(predictors, guidance, tables) as call:
        out = call.folder / "forecast.nc"
        paths = call.paths(data, "target")
        _core.forecast(
            model_path(model, call),
            paths,
            call.overrides,
            str(out),
            date_text(first),
            date_text(last),
            max_age,
            trust_values,
            threads,
            progress,
        )
        return read_forecast(out)


def update(
    model: Model | PathLike,
    data: Data,
    *,
    predictors: Sequence[Predictor] = (),
    guidance: Sequence[Predictor] = (),
    trust_values: bool = False,
    threads: int = 0,
    progress: bool = False,
    **tables: object,
) -> Model:
    """A new model, trained on from the stored weights with a longer record."""
    with request(predictors, guidance, tables) as call:
        out = call.folder / "updated.nc"
        paths = call.paths(data, "target")
        _core.update(model_path(model, call), paths, call.overrides, str(out), trust_values, threads, progress)
        return load(out)


def verify(
    forecasts: Forecasts | Sequence[Forecasts],
    observations: Data,
    *,
    variable: str = "",
    climatology: When | tuple[When, When] = "",
    trust_values: bool = False,
    threads: int = 0,
    progress: bool = False,
    **tables: object,
) -> Verification:
    """Scores forecasts with the dimensions `init` and `lead`, or a list of them, beside climatology and persistence."""
    with request((), (), tables) as call:
        items = [forecasts] if isinstance(forecasts, str) or not isinstance(forecasts, Sequence) else forecasts
        file, *others = (path for n, item in enumerate(items) for path in forecast_paths(item, f"forecast-{n}", call))
        observed, out = others + call.paths(observations, "observed"), call.folder / "scores"
        period = "/".join(map(date_text, climatology if isinstance(climatology, tuple | list) else [climatology]))
        _core.verify(file, observed, call.overrides, str(out), variable, period, trust_values, threads, progress)
        return Verification(**read_verification(out))


def load(path: PathLike) -> Model:
    """Reads a model.nc. Raises DataError if it is damaged or too new."""
    return Model(_core.stored_recipe(os.fspath(path)), Path(path).read_bytes())


def save(model: Model, path: PathLike) -> None:
    """Writes a model.nc, whole or not at all."""
    with TemporaryDirectory(prefix=".eofcast-", dir=Path(path).parent) as folder:
        with (draft := Path(folder) / "model.nc").open("wb") as file:
            file.write(model.contents)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
