"""Turns Python objects into the paths and overrides that the C++ commands take."""

import datetime
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import xarray as xr

PathLike: TypeAlias = str | os.PathLike[str]
Data: TypeAlias = "PathLike | Sequence[PathLike] | xr.DataArray | xr.Dataset | pd.DataFrame | pd.Series[Any]"
When: TypeAlias = str | int | datetime.date | np.datetime64 | pd.Period
Predictor: TypeAlias = "Data | Mapping[str, Any]"

# These describe the values as some file stored them, and xarray does not apply them.
STORAGE_ATTRIBUTES = ("valid_range", "valid_min", "valid_max")


def date_text(value: When) -> str:
    if isinstance(value, datetime.date):
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, np.datetime64):
        return str(value if np.datetime_data(value.dtype)[0] in "YMD" else date_text(pd.Timestamp(value)))
    return str(value)


def toml_value(value: object) -> str:
    if isinstance(value, np.ndarray | np.generic) and not isinstance(value, np.datetime64):
        value = value.tolist()
    if isinstance(value, list | tuple | range):
        return "[" + ", ".join(map(toml_value, value)) + "]"
    if isinstance(value, bool | int | float):
        return str(value).lower()
    if isinstance(value, datetime.date | np.datetime64 | pd.Period):
        value = date_text(value)
    if isinstance(value, str | os.PathLike):
        return json.dumps(os.fspath(value), ensure_ascii=False)
    raise TypeError(f"a recipe holds numbers, text, dates and lists of them; found {value!r}")


def assignments(key: str, value: object) -> Iterator[str]:
    """Each "table.key=value" that a keyword argument stands for."""
    if isinstance(value, Mapping):
        for name, item in value.items():
            yield from assignments(f"{key}.{name}", item)
    elif isinstance(value, list | tuple) and value and isinstance(value[0], Mapping):
        for position, table in enumerate(value, start=1):
            yield from assignments(f"{key}.{position}", table)
    elif value is not None:
        yield f"{key}={toml_value(value)}"


def as_dataset(data: xr.DataArray | xr.Dataset) -> xr.Dataset:
    """A copy that is written with exactly the values that the user sees."""
    if isinstance(data, xr.DataArray):
        data = data.to_dataset(name=str(data.name or "value"))
    dataset = data.copy()
    for variable in dataset.variables.values():
        variable.attrs = {name: item for name, item in variable.attrs.items() if name not in STORAGE_ATTRIBUTES}
        is_time = " since " in str(variable.encoding.get("units"))
        kept = ("units", "calendar", "dtype") if is_time and "bounds" in variable.attrs else ()
        variable.encoding = {name: item for name, item in variable.encoding.items() if name in kept}
    return dataset


def period_text(period: pd.Period) -> str:
    """The name of a quarter or a fiscal year does not say which months it covers."""
    if period.freqstr[0] in "QYA":
        return f"{period.start_time:%Y-%m}/{period.end_time:%Y-%m}"
    return str(period) if period.freqstr == "M" else date_text(period.start_time)


def as_table(data: "pd.DataFrame | pd.Series[Any]") -> pd.DataFrame:
    """The index becomes columns, so that an index of times and stations gives a long table."""
    table = data.to_frame(data.name or "value") if isinstance(data, pd.Series) else data.copy()
    table.columns = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in table.columns]
    for level in reversed(range(table.index.nlevels)):
        labels = table.index.get_level_values(level)
        unnamed = "station" if table.index.nlevels > 1 and labels.inferred_type == "string" else "time"
        texts = [period_text(period) for period in labels] if isinstance(labels, pd.PeriodIndex) else labels
        table.insert(0, str(labels.name or unnamed), texts, allow_duplicates=True)
    return table


class Request:
    """The overrides of one call, and the scratch folder in which its objects become files."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.overrides: list[str] = []

    def paths(self, data: Data, name: str) -> list[str]:
        if isinstance(data, xr.DataArray | xr.Dataset):
            as_dataset(data).to_netcdf(path := self.folder / f"{name}.nc")
            return [str(path)]
        if isinstance(data, pd.DataFrame | pd.Series):
            as_table(data).to_csv(path := self.folder / f"{name}.csv", index=False)
            return [str(path)]
        if isinstance(data, str | os.PathLike):
            return [os.fspath(data)]
        if isinstance(data, Sequence):
            return [os.fspath(item) for item in data]
        raise TypeError(f"expected paths, or an xarray or pandas object with its times; found {type(data).__name__}")

    def add_predictors(self, predictors: Sequence[Predictor]) -> None:
        if not isinstance(predictors, list | tuple):
            raise TypeError("predictors must be a list, with one item for each predictor")
        for position, predictor in enumerate(predictors, start=1):
            is_table = isinstance(predictor, Mapping) and not isinstance(predictor, xr.Dataset)
            table: dict[str, Any] = dict(predictor) if is_table else {"data": predictor}
            if "data" in table:
                table["files"] = self.paths(table.pop("data"), f"predictor-{position}")
            self.overrides.extend(assignments(f"predictor.{position}", table))


@contextmanager
def request(predictors: Sequence[Predictor], tables: Mapping[str, object]) -> Iterator[Request]:
    with TemporaryDirectory(prefix="eofcast-") as folder:
        made = Request(Path(folder))
        made.add_predictors(predictors)
        for key, value in tables.items():
            made.overrides.extend(assignments(key, value))
        yield made
