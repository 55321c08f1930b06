"""Proper orthogonal decomposition of an array."""

import os
from dataclasses import dataclass

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from eofcast import _core


@dataclass(frozen=True)
class Pod:
    """The data are close to `mean + (coefficients * modes).sum("mode")`.

    `ric` is the share of the variance in the first 1, 2, ... modes.
    """

    mean: xr.DataArray
    modes: xr.DataArray
    coefficients: xr.DataArray
    singular_values: xr.DataArray
    ric: xr.DataArray


def area_weights(field: xr.DataArray) -> xr.DataArray:
    for name, coordinate in field.coords.items():
        if name in ("lat", "latitude") or coordinate.attrs.get("units") == "degrees_north":
            return xr.DataArray(np.cos(np.deg2rad(coordinate.values.astype(float))).clip(0), dims=coordinate.dims)
    return xr.DataArray(1.0)


def pod(
    data: xr.DataArray | ArrayLike,
    modes: int = 20,
    *,
    ric: float | None = None,
    dim: str = "time",
    weights: xr.DataArray | ArrayLike | None = None,
    threads: int = 0,
) -> Pod:
    """At most `modes` modes of the departure from the mean over `dim`, or as few as reach `ric`.

    A plain array has time on its first axis. The weights default to the cosine of latitude. A place with any missing
    value is left out, and is NaN in the modes.
    """
    if modes < 1 or not (ric is None or 0 < ric <= 1):
        raise _core.RecipeError(f"modes must be at least 1, and ric above 0 and at most 1; found {modes} and {ric}")
    if isinstance(data, str | os.PathLike | xr.Dataset):
        raise TypeError("pod takes one array, such as xarray.open_dataset(path).sst")
    array = data if isinstance(data, xr.DataArray) else xr.DataArray(np.asarray(data)).rename(dim_0=dim)
    if dim not in array.dims:
        raise _core.DataError(f"expected a dimension {dim!r}, found {array.dims}; name it with dim=")
    array = array.transpose(dim, ...)
    mean = array.mean(dim, skipna=False, dtype=float)
    if weights is None:
        weights = area_weights(mean)
    if isinstance(weights, xr.DataArray):
        weights = weights.broadcast_like(mean).transpose(*mean.dims)
    kept = np.isfinite(mean.values).ravel()
    weight = np.broadcast_to(np.asarray(weights, dtype=float), mean.shape).ravel()[kept]
    if array.sizes[dim] < 2 or not kept.any():
        raise _core.DataError("POD needs at least two times, and a place with a value at every one")
    if not (np.isfinite(weight).all() and weight.min() >= 0 and weight.max() > 0):
        raise _core.DataError("the weights must be finite and not negative, and some must be positive")

    values = np.ascontiguousarray(
        array.values.reshape(array.sizes[dim], -1)[:, kept] - mean.values.ravel()[kept], np.float32
    )
    patterns, coefficients, singular_values, shares = _core.pod(values, weight.tolist(), modes, ric or 0.0, threads)
    numbers = {"mode": np.arange(1, len(patterns) + 1)}
    maps = np.full((len(patterns), kept.size), np.nan, np.float32)
    maps[:, kept] = patterns
    times = {dim: array[dim].variable} if dim in array.coords else {}
    return Pod(
        mean=mean,
        modes=xr.DataArray(maps.reshape(len(patterns), *mean.shape), {**mean.coords, **numbers}, ("mode", *mean.dims)),
        coefficients=xr.DataArray(coefficients, {**times, **numbers}, (dim, "mode")),
        singular_values=xr.DataArray(singular_values, numbers, "mode"),
        ric=xr.DataArray(shares, numbers, "mode"),
    )
