"""What the commands give back, read from the folders that they write."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd
import xarray as xr

from eofcast._model import Model, load

Content = TypeVar("Content")


@dataclass(frozen=True)
class Verification:
    """The files of `eofcast verify`, each under its own name: tables as data frames, and pages as text.

    An attribute is None if there is no such file.
    """

    scores: pd.DataFrame = field(repr=False)
    summary: dict[str, Any] = field(repr=False)
    report: str = field(repr=False)
    verdict: str
    scores_by_month: pd.DataFrame | None = field(default=None, repr=False, kw_only=True)
    review: str | None = field(default=None, repr=False, kw_only=True)


@dataclass(frozen=True)
class Run(Verification):
    """The same for the files of `eofcast run`. `trials` is search.csv.

    `forecast` is None if its predictors have not arrived.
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
    bulletin: str | None = field(default=None, repr=False)
    comparison_by_lead: pd.DataFrame | None = field(default=None, repr=False)
    years: pd.DataFrame | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Outlooks:
    """`runs` go by the names of their folders, such as "Oct-Dec_from_Jul". `report` is outlooks.html."""

    runs: dict[str, Run]
    report: str | None = field(repr=False)


def read_forecast(path: Path) -> xr.Dataset:
    """The group of references goes along in `encoding`, which a selection keeps and arithmetic drops."""
    forecast = xr.load_dataset(path, decode_timedelta=False)
    with suppress(OSError):  # it has no such group
        reference = xr.load_dataset(path, group="reference", decode_timedelta=False)
        axes = {name: forecast[name].values for name in reference.dims if name in forecast.indexes}
        forecast.encoding["reference"] = reference.assign_coords(axes)
    return forecast


def read_table(path: Path) -> pd.DataFrame:
    """Names stay text, even "NA" or "007"."""
    names = dict.fromkeys(("model", "region", "variant", "method", "series"), str)
    return pd.read_csv(path, dtype=names, keep_default_na=False, na_values=[""])


def read_page(path: Path) -> str:
    return path.read_text(encoding="utf-8")


def if_any(read: Callable[[Path], Content], path: Path) -> Content | None:
    return read(path) if path.exists() else None


def read_verification(folder: Path) -> Verification:
    summary = json.loads((folder / "summary.json").read_bytes())
    return Verification(
        scores=read_table(folder / "scores.csv"),
        summary=summary,
        report=read_page(folder / "report.html"),
        verdict=summary["verdict"],
        scores_by_month=if_any(read_table, folder / "scores_by_month.csv"),
        review=read_page(folder / "review.html") if "review.html" in summary["files"] else None,
    )


def read_run(folder: Path) -> Run:
    return Run(
        **vars(read_verification(folder)),
        forecast=if_any(read_forecast, folder / "forecast.nc"),
        hindcast=read_forecast(folder / "hindcast.nc"),
        comparison=if_any(read_table, folder / "comparison.csv"),
        model=load(folder / "model.nc"),
        modes=if_any(lambda path: xr.load_dataset(path).squeeze("fit"), folder / "modes.nc"),
        weights=if_any(xr.load_dataset, folder / "weights.nc"),
        training=if_any(read_table, folder / "training.csv"),
        trials=if_any(read_table, folder / "search.csv"),
        free_run=if_any(read_forecast, folder / "free-run.nc"),
        bulletin=if_any(read_page, folder / "bulletin.html"),
        comparison_by_lead=if_any(read_table, folder / "comparison_by_lead.csv"),
        years=if_any(read_table, folder / "years.csv"),
    )


def read_outlooks(folder: Path, names: list[str]) -> Outlooks:
    """A single outlook has the folder to itself, and no page to set it beside others."""
    if len(names) == 1:
        return Outlooks({names[0]: read_run(folder)}, None)
    return Outlooks({name: read_run(folder / name) for name in names}, read_page(folder / "outlooks.html"))
