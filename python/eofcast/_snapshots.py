"""Arrays without a calendar."""

import re
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

TIME_NAMES = ("time", "t", "step")
# An array with one of these is of the Earth, or holds forecasts. If it lacks its dates, that is an error to report.
CALENDAR_NAMES = ("lat", "latitude", "lon", "longitude", "init", "year", "years", "date", "datetime", "valid_time")
CALENDAR_UNITS = re.compile(r"since|%|yyyy|^y(ea)?r", re.IGNORECASE)


def holds_dates(coordinate: xr.DataArray) -> bool:
    if coordinate.dtype.kind in "OSUT":
        is_text = all(isinstance(label, str | bytes | tuple) for label in coordinate.values.flat)
        return not is_text or str(coordinate.name).lower() in TIME_NAMES
    return coordinate.dtype.kind == "M" or bool(CALENDAR_UNITS.search(str(coordinate.attrs.get("units", ""))))


def undated_array(data: object) -> xr.DataArray | None:
    """The array, if the data are an xarray object of one variable that has nothing of a calendar."""
    if isinstance(data, xr.Dataset) and len(data.data_vars) == 1:
        (data,) = data.data_vars.values()
    if not isinstance(data, xr.DataArray) or data.ndim == 0:
        return None
    named = any(str(name).lower() in CALENDAR_NAMES for name in (*data.dims, *data.coords))
    return None if named or any(map(holds_dates, data.coords.values())) else data


def trajectories(array: xr.DataArray) -> list[NDArray[Any]]:
    """With time as their first axis."""
    if "trajectory" in array.dims:
        return [values for one in array.transpose("trajectory", ...) for values in trajectories(one)]
    time = next((name for name in TIME_NAMES if name in array.dims), array.dims[0])
    return [array.transpose(time, ...).values]


def reading_keys(array: xr.DataArray) -> dict[str, Any]:
    """What a .npy file cannot say of its values."""
    return {"variable": str(array.name) if array.name else None, "file_units": array.attrs.get("units")}


def without_mask(array: NDArray[Any]) -> NDArray[Any]:
    """A .npy file cannot hold a mask."""
    return np.where(np.ma.getmaskarray(array), np.nan, np.asarray(array)) if np.ma.isMaskedArray(array) else array
