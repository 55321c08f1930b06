"""xarray objects as NetCDF can hold them, with the values and the periods that the user sees."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

# These describe the values as some file stored them, and xarray does not apply them.
STORAGE_ATTRIBUTES = ("valid_range", "valid_min", "valid_max")
BOUNDS = ("bounds", "climatology")
# Attributes that name other variables. With decode_coords="all", xarray moves them to the encoding.
LINKS = (*BOUNDS, "grid_mapping", "cell_measures")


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


def storable(attributes: Mapping[Any, Any]) -> dict[Any, Any]:
    """NetCDF holds text, numbers and rows of them, but not None, True or a dict."""

    def fits(item: object) -> bool:
        if isinstance(item, list | tuple):
            return all(isinstance(part, str) for part in item) or all(np.isscalar(part) and fits(part) for part in item)
        return np.asarray(item).dtype.kind in "iufSU" and np.asarray(item).ndim < 2

    return {name: item for name, item in attributes.items() if name not in STORAGE_ATTRIBUTES and fits(item)}


def as_dataset(data: xr.DataArray | xr.Dataset) -> xr.Dataset:
    """A copy that has nothing left of how some file stored it, but for what gives its times their meaning."""
    if isinstance(data, xr.DataArray):
        data = data.to_dataset(name=str(data.name or "value"))
    data = data.reset_index([name for name in data.dims if isinstance(data.indexes.get(name), pd.MultiIndex)])
    dataset = data.copy().assign({name: without_flags(array.variable.copy(False)) for name, array in data.items()})
    for name in [str(name) for name in dataset.dims if name in dataset.indexes]:
        dataset = with_bounds_from_file(with_periods_as_bounds(dataset, name), name)
    dataset.attrs, dataset.encoding = storable(dataset.attrs), {}
    for variable in dataset.variables.values():
        links = {name: variable.encoding[name] for name in LINKS if name in variable.encoding}
        variable.attrs = storable(variable.attrs) | {
            name: link for name, link in links.items() if link.split()[-1] in dataset.variables
        }
        # Bounds and widths are in the units of their axis, and a lead in halves of a day is not one in whole hours.
        measured = variable.dtype.kind == "m" or any(name in variable.attrs for name in (*BOUNDS, "pointwidth"))
        kept = ("units", "calendar") if measured and "units" in variable.encoding else ()
        variable.encoding = {name: variable.encoding[name] for name in kept if name in variable.encoding}
        if kept:
            variable.encoding["dtype"] = "float64"
    return dataset
