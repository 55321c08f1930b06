"""Matches the guidance of a call with the sources that a stored model was fitted to."""

import json
import os
import re
from collections.abc import Mapping, Sequence

from eofcast import _core
from eofcast._model import Model, PathLike
from eofcast._request import SCRATCH_PREFIX, Input, is_table


def sources_of(recipe: str) -> list[tuple[str | None, bool]]:
    """The name of each, and whether it was given as objects. The recipe is as the program writes it."""
    sources = []
    for table in re.findall(r"^\[\[guidance\]\]\n((?:.+\n)*)", recipe, re.MULTILINE):
        name = re.search(r"^name = (.*)", table, re.MULTILINE)
        sources.append((json.loads(name[1]) if name else None, SCRATCH_PREFIX in table))
    return sources


def in_stored_order(model: Model | PathLike, guidance: Sequence["Input | None"]) -> Sequence["Input | None"]:
    """An item with a name goes to that source, and any other to the source in its place."""
    if not isinstance(guidance, list | tuple):
        return guidance
    sources = sources_of(model.recipe if isinstance(model, Model) else _core.stored_recipe(os.fspath(model)))
    names = [name for name, _ in sources]
    placed: dict[int, Input | None] = {}
    by_name = False
    for position, item in enumerate(guidance):
        name = item.get("name") if isinstance(item, Mapping) and is_table(item) else None
        if name is not None and name not in names:
            raise _core.RecipeError(f"guidance: expected a name among the model's sources, {names}; found {name!r}")
        by_name |= name is not None
        if (place := position if name is None else names.index(name)) in placed:
            raise _core.RecipeError(f"guidance: two items are for source {place + 1}; give each item its name")
        placed[place] = item
    # The program goes on without a source whose files are absent, as the temporary ones of an object always are.
    for place, (name, was_object) in enumerate(sources):
        if was_object and place not in placed and not by_name:
            raise _core.DataError(
                f"the guidance {name or place + 1} was an object when the model was fitted, and is not stored; "
                "give it again, or None in its place to go without"
            )
    return [placed.get(place) for place in range(max(placed, default=-1) + 1)]
