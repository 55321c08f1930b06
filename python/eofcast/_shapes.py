"""Districts and borders as GeoJSON."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

WGS_84 = 4326


def geojson(shapes: Any) -> Mapping[str, Any]:  # noqa: ANN401
    """Takes GeoJSON, anything with `__geo_interface__`, or a list of geometries or a dict of them by name."""
    if getattr(shapes, "crs", None) is not None:  # GeoPandas does not convert to longitude and latitude unasked
        shapes = shapes.to_crs(WGS_84)
    shapes = getattr(shapes, "__geo_interface__", shapes)
    if isinstance(shapes, list | tuple):
        return {"type": "FeatureCollection", "features": [geojson(shape) for shape in shapes]}
    if not isinstance(shapes, Mapping):
        raise TypeError(f"expected a path, GeoJSON or an object with __geo_interface__; found {type(shapes).__name__}")
    if "type" in shapes:
        return shapes
    return geojson([feature(name, geojson(shape)) for name, shape in shapes.items()])


def feature(name: str, shape: Mapping[str, Any]) -> Mapping[str, Any]:
    return {"type": "Feature", "properties": {"name": name}, "geometry": shape.get("geometry", shape)}


def geojson_text(shapes: object) -> str:
    def plain(value: object) -> object:
        return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)

    return json.dumps(geojson(shapes), default=plain)
