"""The commands that start from a stored model or from its forecasts."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

import xarray as xr

from eofcast import _core
from eofcast._model import Model, PathLike, load
from eofcast._request import Data, Forecasts, Input, pieces, request
from eofcast._results import Verification, read_forecast, read_verification
from eofcast._stored_guidance import in_stored_order
from eofcast._values import When, date_text

Position: TypeAlias = tuple[float, float]


def forecast(
    model: Model | PathLike,
    data: Data = (),
    *,
    predictors: Sequence[Input] = (),
    guidance: Sequence["Input | None"] = (),
    first: When = "",
    last: When = "",
    year: int | None = None,
    max_age: float | None = None,
    out: PathLike | Sequence[PathLike] | None = None,
    report: PathLike | None = None,
    areas: PathLike | None = None,
    trust_values: bool = False,
    threads: int = 0,
    progress: bool = False,
    **tables: object,
) -> xr.Dataset:
    """Forecasts from the newest data, from each issue date from `first` to `last`, or for the season ending in `year`.

    Data that ended more than `max_age` days ago are refused. `out` names files to write too, as .nc, .csv, .tsv (CPT)
    or .tif; `report` the bulletin; and `areas` a table of the districts and index boxes.
    """
    with request(tables, predictors, in_stored_order(model, guidance)) as call:
        own = call.folder / "forecast.nc"
        _core.forecast(
            model=call.path(model, "model"),
            data=call.record_paths(data, "target"),
            overrides=call.overrides,
            files=[os.fspath(path) for path in (own, *pieces(out or ()))],
            report=os.fspath(report or ""),
            areas=os.fspath(areas or ""),
            first=date_text(first),
            last=date_text(last),
            year=None if year is None else int(year),
            max_age=max_age,
            trust_values=trust_values,
            threads=threads,
            progress=progress,
        )
        return read_forecast(own)


def update(
    model: Model | PathLike,
    data: Data = (),
    *,
    predictors: Sequence[Input] = (),
    guidance: Sequence["Input | None"] = (),
    trust_values: bool = False,
    threads: int = 0,
    progress: bool = False,
    **tables: object,
) -> Model:
    """A new model, trained on from the stored weights with a longer record."""
    with request(tables, predictors, in_stored_order(model, guidance)) as call:
        paths, out = call.record_paths(data, "target"), call.folder / "updated.nc"
        _core.update(call.path(model, "model"), paths, call.overrides, str(out), trust_values, threads, progress)
        return load(out)


def position_texts(positions: Mapping[str, Position] | Position) -> list[str]:
    if not isinstance(positions, Mapping):
        return [",".join(map(str, positions))]
    return [f"{name}={text}" for name, position in positions.items() for text in position_texts(position)]


def verify(
    forecasts: Forecasts | Sequence[Forecasts],
    observations: Data,
    *,
    variable: str = "",
    climatology: When | tuple[When, When] = "",
    positions: Mapping[str, Position] | Position | None = None,
    out: PathLike | None = None,
    trust_values: bool = False,
    threads: int = 0,
    progress: bool = False,
    **tables: object,
) -> Verification:
    """Scores forecasts with the dimensions `init` and `lead`, or a list of them, beside climatology and persistence.

    `positions` gives the latitude and longitude of each station by name, or of the only one, at which to verify a grid.
    With `out`, the files are kept there.
    """
    with request(tables) as call:
        file, *others = (call.forecast_path(item, f"forecast-{n}") for n, item in enumerate(pieces(forecasts)))
        paths, folder = others + call.record_paths(observations, "observed"), Path(out or call.folder / "scores")
        period = "/".join(map(date_text, pieces(climatology)))
        places = [] if positions is None else position_texts(positions)
        _core.verify(
            file, paths, call.overrides, str(folder), variable, period, places, trust_values, threads, progress
        )
        return read_verification(folder)
