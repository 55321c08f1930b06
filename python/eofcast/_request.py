"""Turns Python objects into the paths and overrides that the C++ commands take."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray

from eofcast import _core
from eofcast._datasets import as_dataset
from eofcast._model import Model, PathLike
from eofcast._shapes import geojson_text
from eofcast._snapshots import reading_keys, trajectories, undated_array, without_mask
from eofcast._tables import as_table
from eofcast._values import toml_value

Piece: TypeAlias = "PathLike | NDArray[Any] | xr.DataArray | xr.Dataset | pd.DataFrame | pd.Series[Any]"
Data: TypeAlias = "Piece | Sequence[Piece]"
Input: TypeAlias = "Data | Mapping[str, Any]"
Forecasts: TypeAlias = PathLike | xr.Dataset | xr.DataArray

SCRATCH_PREFIX = "eofcast-objects-"
# The keys, as table and name, that take files of something other than a record.
FILE_KEYS = re.compile(r"(guidance|simulation).*\.files|(?!bulletin).*\.mask|hindcast\.rivals")
RECORD_KEYS = re.compile(r"(target|predictor.*)\.files")
SHAPE_KEYS = ("bulletin.districts", "bulletin.borders")
# What stands here for the options that the program's messages name.
KEYWORDS = {"--trust-values": "trust_values=True", "--from": "first=", "--until": "last=", "--max-age": "max_age="} | {
    f"--{name}": f"{name}=" for name in ("year", "out", "report", "areas", "variable", "climatology")
}


def is_table(value: object) -> bool:
    return isinstance(value, Mapping) and not isinstance(value, xr.Dataset)


def pieces(data: Any) -> Sequence[Any]:  # noqa: ANN401
    return data if isinstance(data, Sequence) and not isinstance(data, str) else [data]


class Request:
    """The overrides of one call, and the scratch folder in which its objects become files."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.overrides: list[str] = []

    def path(self, data: "Piece | Model", name: str) -> str:
        if isinstance(data, str | os.PathLike):
            return os.fspath(data)
        if isinstance(data, xr.DataArray | xr.Dataset):
            as_dataset(data).to_netcdf(path := self.folder / f"{name}.nc")
        elif isinstance(data, pd.DataFrame | pd.Series):
            as_table(data).to_csv(path := self.folder / f"{name}.csv", index=False)
        elif isinstance(data, np.ndarray):
            np.save(path := self.folder / f"{name}.npy", without_mask(data), allow_pickle=False)
        elif isinstance(data, Model):
            (path := self.folder / f"{name}.nc").write_bytes(data.contents)
        else:
            raise TypeError(
                f"{name}: expected a path, a NumPy array, or an xarray or pandas object; found {type(data).__name__}"
            )
        return str(path)

    def paths(self, data: Data, name: str) -> list[str]:
        items = pieces(data)
        return [self.path(item, name if len(items) == 1 else f"{name}-{n}") for n, item in enumerate(items, start=1)]

    def record_paths(self, data: Data, name: str, table: str = "target") -> list[str]:
        """Unlike a mask or a forecast, a record without a calendar is snapshots. The user's own keys prevail."""
        items: list[Piece] = []
        for item in pieces(data):
            if (array := undated_array(item)) is None:
                items.append(item)
                continue
            items.extend(trajectories(array))
            for key, value in reading_keys(array).items():
                if not any(given.startswith(f"{table}.{key}=") for given in self.overrides):
                    self.assign(f"{table}.{key}", value)
        return self.paths(items, name)

    def forecast_path(self, forecasts: Forecasts, name: str) -> str:
        """Writes the references that `read_forecast` kept, as far as they go with what was selected."""
        path = self.path(forecasts, name)
        if isinstance(forecasts, xr.Dataset) and (reference := forecasts.encoding.get("reference")) is not None:
            places = reference.maps.dims[1:]
            variable = forecasts.get(forecasts.attrs.get("forecast_variable", ""))
            with suppress(KeyError):  # other issues or places have been joined on
                if variable is not None and variable.dims == ("init", "lead", *places):
                    selected = reference.sel({axis: forecasts[axis].values for axis in reference.indexes})
                    selected.drop_vars(selected.coords).drop_encoding().to_netcdf(path, mode="a", group="reference")
        return path

    def as_files(self, key: str, value: Any) -> object:  # noqa: ANN401
        """Where a key takes files, the paths that stand for its objects."""
        table = key.removesuffix(".files")
        name = table.replace(".", "-")
        if key in SHAPE_KEYS and not isinstance(value, str | os.PathLike):
            (path := self.folder / f"{name}.geojson").write_text(geojson_text(value))
            return path
        if RECORD_KEYS.fullmatch(key):
            return self.record_paths(value, name, table)
        if FILE_KEYS.fullmatch(key):
            if key.endswith(".mask") and isinstance(value, np.ndarray):
                raise TypeError(f"{key} needs the grid's coordinates; give a DataArray, such as sst[0].copy(data=mask)")
            return self.path(value, name) if key.endswith(".mask") else self.paths(value, name)
        return self.path(value, name) if isinstance(value, Model) else value

    def assign(self, key: str, value: Any) -> None:  # noqa: ANN401
        """Adds each "table.key=value" that a keyword argument stands for."""
        if value is None or ("." not in key and isinstance(value, list | tuple) and not value):
            return
        value = self.as_files(key, value)
        if is_table(value):
            for name, item in value.items():
                self.assign(f"{key}.{name}", item)
        elif isinstance(value, list | tuple) and value and is_table(value[0]):
            for position, table in enumerate(value, start=1):
                self.assign(f"{key}.{position}", table)
        else:
            self.overrides.append(f"{key}={toml_value(value)}")

    def add_inputs(self, table: str, keyword: str, items: Sequence["Input | None"]) -> None:
        if not isinstance(items, list | tuple):
            raise TypeError(f"{keyword} must be a list, with one item for each [[{table}]]")
        for position, item in enumerate(items, start=1):
            keys = dict(item) if is_table(item) else {"data": item}
            if "data" in keys:
                keys["files"] = keys.pop("data")
            self.assign(f"{table}.{position}", keys)

    def add_rivals(self, rivals: Mapping[str, Piece]) -> None:
        """A rival goes by the name of its file."""
        files = []
        for position, (name, data) in enumerate(rivals.items()):
            source = Path(self.path(data, f"rival-{position}"))
            (folder := self.folder / f"rival-{position}").mkdir()
            (link := folder / f"{name.replace(os.sep, '-')}{source.suffix}").symlink_to(source.absolute())
            files.append(link)
        self.assign("hindcast.rivals", files or None)


@contextmanager
def request(
    tables: Mapping[str, object],
    predictors: Sequence[Input] = (),
    guidance: Sequence["Input | None"] = (),
    simulations: Sequence[Input] = (),
) -> Iterator[Request]:
    with TemporaryDirectory(prefix=SCRATCH_PREFIX) as folder:
        made = Request(Path(folder))
        made.add_inputs("predictor", "predictors", predictors)
        made.add_inputs("guidance", "guidance", guidance)
        made.add_inputs("simulation", "simulations", simulations)
        for key, value in tables.items():
            made.assign(key, value)
        try:
            yield made
        except _core.Error as error:
            # The paths of this call's objects will mean nothing once it has returned.
            message = str(error).replace(folder + os.sep, "")
            if lapsed := re.search(rf"{SCRATCH_PREFIX}\w+.([\w-]+)", message):
                message = f"{lapsed[1]} was an object when the model was fitted, and is not stored; give it again"
            message = re.sub(r"--[a-z-]+", lambda flag: KEYWORDS.get(flag[0], flag[0]), message)
            raise type(error)(message) from None
