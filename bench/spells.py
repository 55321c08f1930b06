"""How the 80% intervals of a board run hold after each place's calmest and liveliest fifth of spells.

Usage: spells.py RECIPE.toml RUN_FOLDER

It prints the two coverages. A spell is judged by the mean square of the place's last 20 changes. The board's own code
reads the data.
"""

import importlib
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

SPELL = 20


def main() -> None:
    recipe, run = Path(sys.argv[1]), Path(sys.argv[2])
    sys.path.insert(0, str(recipe.parent))
    task = importlib.import_module("task").load(recipe)
    if task.seasonal:
        return
    hindcast = xr.open_dataset(run / "hindcast.nc", decode_timedelta=False)
    name, as_array = hindcast.attrs["forecast_variable"], importlib.import_module("score").as_array
    lower, upper = (as_array(hindcast[f"{name}_{side}"], task) for side in ("lower", "upper"))
    truth = task.truth()
    inside, weight = (lower <= truth) & (truth <= upper), np.isfinite(truth) * task.target.weight

    changes = pd.DataFrame(task.target.values).diff() ** 2
    spells = changes.rolling(SPELL, min_periods=SPELL // 2).mean().iloc[task.issues]
    ranks = spells.rank(pct=True).to_numpy()[:, None]
    print(*(f"{np.average(inside, weights=weight * fifth):.3f}" for fifth in (ranks <= 0.2, ranks > 0.8)))


if __name__ == "__main__":
    main()
