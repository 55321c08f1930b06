"""Python values as a recipe writes them."""

import datetime
import json
import os
from typing import TypeAlias

import cftime
import numpy as np
import pandas as pd
import xarray as xr

When: TypeAlias = str | int | datetime.date | np.datetime64 | pd.Period | cftime.datetime | xr.DataArray


def date_text(value: When) -> str:
    if isinstance(value, xr.DataArray):
        return date_text(value.values.reshape(1)[0])
    if isinstance(value, datetime.date | cftime.datetime):
        return str(value.isoformat()).removesuffix("T00:00:00")
    if isinstance(value, np.datetime64):
        return str(value if np.datetime_data(value.dtype)[0] in "YMD" else date_text(pd.Timestamp(value)))
    return str(value)


def toml_value(value: object) -> str:
    if isinstance(value, np.ndarray | xr.DataArray | pd.Index | pd.Series):
        array = np.asarray(value)
        value = list(array) if array.ndim else array[()]
    if isinstance(value, list | tuple | range):
        return "[" + ", ".join(map(toml_value, value)) + "]"
    if isinstance(value, bool | int | float | np.bool_ | np.integer | np.floating):
        return str(value).lower()
    if isinstance(value, datetime.date | np.datetime64 | pd.Period | cftime.datetime):
        value = date_text(value)
    if isinstance(value, str | os.PathLike):
        return json.dumps(os.fspath(value), ensure_ascii=False)
    raise TypeError(f"a recipe holds numbers, text, dates and lists of them; found {value!r}")
