"""A stored model."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeAlias

from eofcast import _core

PathLike: TypeAlias = str | os.PathLike[str]


@dataclass(frozen=True)
class Model:
    """A fitted pipeline: the contents of a model.nc."""

    recipe: str = field(repr=False)
    contents: bytes = field(repr=False)


def load(path: PathLike) -> Model:
    """Reads a model.nc. Raises DataError if it is damaged or too new."""
    return Model(_core.stored_recipe(os.fspath(path)), Path(path).read_bytes())


def save(model: Model, path: PathLike) -> None:
    """Writes a model.nc, whole or not at all."""
    with TemporaryDirectory(prefix=".eofcast-", dir=Path(path).parent) as folder:
        with (draft := Path(folder) / "model.nc").open("wb") as file:
            file.write(model.contents)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
