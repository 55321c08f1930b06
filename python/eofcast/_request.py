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
from numpy.typing import NDArray

PathLike: TypeAlias = str | os.PathLike[str]
Snapshots: TypeAlias = NDArray[Any] | Sequence[NDArray[Any]]
Data: TypeAlias = (
    "PathLike | Sequence[PathLike] | Snapshots | xr.DataArray | xr.Dataset | pd.DataFrame | pd.Series[Any]"
)
When: TypeAlias = str | int | datetime.date | np.datetime64 | pd.Period
Predictor: TypeAlias = "Data | Mapping[str, Any]"

# These describe the values as some file stored them, and xarray does not apply them.
STORAGE_ATTRIBUTES = ("valid_range", "valid_min", "valid_max")
BOUNDS = ("bounds", "climatology")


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


def with_periods_as_bounds(dataset: xr.Dataset, name: str) -> xr.Dataset:
    """An axis of pandas periods or intervals becomes their starts, with bounds."""
    index = dataset.indexes[name]
    if isinstance(index, pd.PeriodIndex):
        edges = index.to_timestamp(), (index + 1).to_timestamp()
    elif isinstance(index, pd.IntervalIndex) and isinstance(index.left, pd.DatetimeIndex):
        edges = index.left, pd.DatetimeIndex(index.right)
    else:
        return dataset
    dataset = dataset.assign_coords({name: (name, edges[0], {"bounds": f"{name}_bounds"})})
    dataset[name].encoding = {"units": "seconds since 1970-01-01", "dtype": "float64"}
    return dataset.assign({f"{name}_bounds": ((name, "bound"), np.stack(edges, axis=1))})


def with_bounds_from_file(dataset: xr.Dataset, name: str) -> xr.Dataset:
    """A DataArray cannot hold the bounds that its time axis names, but the axis knows which file it is from."""
    axis, index = dataset[name], dataset.indexes[name]
    bounds = next((labels[key] for labels in (axis.attrs, axis.encoding) for key in BOUNDS if key in labels), None)
    source = axis.encoding.get("source", "")
    if bounds is None or bounds in dataset or " since " not in str(axis.encoding.get("units", axis.attrs.get("units"))):
        return dataset
    if not os.path.isfile(source):
        return dataset
    with xr.open_dataset(source, decode_times=False) as file:
        if name not in file.indexes or bounds not in file:
            return dataset
        stored = file[[bounds]].reset_coords(drop=True).load()
    edges = stored[bounds].transpose(name, ...).values
    # Dates of any class are compared as text.
    own = (xr.decode_cf(stored[[name]]) if "units" in axis.encoding else stored).indexes[name]
    row_of = {str(stamp): row for row, stamp in enumerate(own)}
    if all(str(stamp) in row_of for stamp in index):
        labels = {key: stored[name].attrs[key] for key in ("units", "calendar") if key in stored[name].attrs}
        dataset = dataset.assign({bounds: ((name, "bound"), edges[[row_of[str(stamp)] for stamp in index]], labels)})
        if not any(key in axis.attrs for key in BOUNDS):
            dataset[name].attrs["bounds"] = bounds
    elif (stored[name].values == edges[:, 1]).all():
        raise ValueError(
            f"each {name} ends its period, as {bounds} in {source} shows, but a DataArray cannot hold {bounds}; "
            f"give a Dataset of the variable and {bounds}"
        )
    return dataset


def without_flags(variable: xr.Variable) -> xr.Variable:
    """xarray unpacks flags like values, and leaves `flag_values` as they were stored."""
    scale, offset = variable.encoding.get("scale_factor", 1), variable.encoding.get("add_offset", 0)
    if "flag_values" not in variable.attrs or (scale, offset) == (1, 0):
        return variable
    stored = np.round((variable.values - offset) / scale)
    flags = np.atleast_1d(variable.attrs["flag_values"]).astype(int)
    if variable.encoding.get("_Unsigned") == "true":
        flags %= 256 ** np.dtype(variable.encoding["dtype"]).itemsize
    masked = variable.copy(data=np.where(np.isin(stored, flags), np.nan, variable.values))
    del masked.attrs["flag_values"]
    return masked


def as_dataset(data: xr.DataArray | xr.Dataset) -> xr.Dataset:
    """A copy that is written with exactly the values that the user sees, and with their periods."""
    if isinstance(data, xr.DataArray):
        data = data.to_dataset(name=str(data.name or "value"))
    dataset = data.copy().assign({name: without_flags(array.variable.copy(False)) for name, array in data.items()})
    for name in [str(name) for name in dataset.dims if name in dataset.indexes]:
        dataset = with_bounds_from_file(with_periods_as_bounds(dataset, name), name)
    for variable in dataset.variables.values():
        variable.attrs = {name: item for name, item in variable.attrs.items() if name not in STORAGE_ATTRIBUTES}
        if variable.encoding.get("bounds") in dataset.variables:
            variable.attrs["bounds"] = variable.encoding["bounds"]
        # Bounds and widths are in the units of their axis.
        measured = any(name in variable.attrs for name in (*BOUNDS, "pointwidth"))
        kept = ("units", "calendar") if measured and "units" in variable.encoding else ()
        variable.encoding = {name: variable.encoding[name] for name in kept if name in variable.encoding}
        if kept:
            variable.encoding["dtype"] = "float64"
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


def without_mask(array: NDArray[Any]) -> NDArray[Any]:
    """A .npy file cannot hold a mask."""
    return np.where(np.ma.getmaskarray(array), np.nan, np.asarray(array)) if np.ma.isMaskedArray(array) else array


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
        if isinstance(data, np.ndarray):
            np.save(path := self.folder / f"{name}.npy", without_mask(data), allow_pickle=False)
            return [str(path)]
        if isinstance(data, Sequence) and all(isinstance(item, str | os.PathLike | np.ndarray) for item in data):
            return [path for n, item in enumerate(data, start=1) for path in self.paths(item, f"{name}-{n}")]
        raise TypeError(
            f"expected paths, NumPy arrays, or an xarray or pandas object with its times; found {type(data).__name__}"
        )

    def add_rivals(self, rivals: Mapping[str, Data]) -> None:
        """A rival goes by the name of its file."""
        files = []
        for position, (name, data) in enumerate(rivals.items()):
            (source,) = map(Path, self.paths(data, f"rival-{position}"))
            (folder := self.folder / f"rival-{position}").mkdir()
            (link := folder / f"{name.replace(os.sep, '-')}{source.suffix}").symlink_to(source.absolute())
            files.append(link)
        if files:
            self.overrides.extend(assignments("hindcast.rivals", files))

    def add_tables(self, name: str, keyword: str, items: Sequence[Predictor]) -> None:
        if not isinstance(items, list | tuple):
            raise TypeError(f"{keyword} must be a list, with one item for each [[{name}]]")
        for position, item in enumerate(items, start=1):
            is_table = isinstance(item, Mapping) and not isinstance(item, xr.Dataset)
            table: dict[str, Any] = dict(item) if is_table else {"data": item}
            if "data" in table:
                table["files"] = self.paths(table.pop("data"), f"{name}-{position}")
            self.overrides.extend(assignments(f"{name}.{position}", table))


@contextmanager
def request(
    predictors: Sequence[Predictor], guidance: Sequence[Predictor], tables: Mapping[str, object]
) -> Iterator[Request]:
    with TemporaryDirectory(prefix="eofcast-") as folder:
        made = Request(Path(folder))
        made.add_tables("predictor", "predictors", predictors)
        made.add_tables("guidance", "guidance", guidance)
        for key, value in tables.items():
            made.overrides.extend(assignments(key, value))
        yield made
