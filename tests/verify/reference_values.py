"""Prints the constants of scores_test.cpp, from xskillscore and scores.

It builds the same fixed case as that test. Needs: pip install xskillscore scores
"""

import numpy as np
import scores
import xarray as xr
import xskillscore as xs
from scipy.stats import norm

WEIGHT = np.array([1, 2, 3, 1, 2])
ISSUE, LEAD, PLACE = np.ogrid[:36, :2, :5]
LEVELS = np.arange(1, 20) / 20


def noise(stream: int) -> np.ndarray:
    return (stream * 7919 + ISSUE * 613 + LEAD * 389 + PLACE * 151) ** 2 % 1009 / 1009 - 0.5


def field(values: np.ndarray) -> xr.DataArray:
    return xr.DataArray(np.broadcast_to(values, (36, 2, 5)), dims=("issue", "lead", "place"))


NORMAL = field(3.0 + PLACE)
OBSERVED = (NORMAL + 2 * noise(1)).where((ISSUE + 2 * PLACE) % (7 - 3 * LEAD) != 0)
MEAN = NORMAL + noise(1) + noise(2) + 0.1
PERSISTENCE = NORMAL + noise(1) + 2 * noise(3)
SIGMA = field(0.5 + 0.4 * noise(4))
BELOW = field(0.05 + 0.1 * np.floor(2.49 * (1 - noise(1) + noise(5))))
ABOVE = field(0.05 + 0.1 * np.floor(2.49 * (1 + noise(1) + noise(6))))


def flat(values: xr.DataArray, lead: int = 0) -> xr.DataArray:
    """The observed cases of one lead, each as often as its weight: not every function takes weights."""
    repeated = [np.repeat(part.values[:, lead], WEIGHT, axis=1) for part in (values, OBSERVED)]
    return xr.DataArray(repeated[0][np.isfinite(repeated[1])], dims="case")


def show(name: str, value: xr.DataArray | np.ndarray | float) -> None:
    print(name, *(f"{number:.6f}" for number in np.ravel(value)))


def errors() -> None:
    how = {"dim": ["issue", "place"], "weights": field(WEIGHT * 1.0).isel(lead=0), "skipna": True}
    mse = xs.mse(MEAN, OBSERVED, **how)
    show("rmse", xs.rmse(MEAN, OBSERVED, **how))
    show("rmse, pooled", np.sqrt(mse.mean()))
    show("mae", xs.mae(MEAN, OBSERVED, **how))
    show("bias", xs.me(MEAN, OBSERVED, **how))
    show("acc", xs.pearson_r(MEAN - NORMAL, OBSERVED - NORMAL, **how))
    show("skill_climatology", 1 - mse / xs.mse(NORMAL, OBSERVED, **how))
    show("skill_persistence", 1 - mse / xs.mse(PERSISTENCE, OBSERVED, **how))
    show("mean_relative_error", xs.mape(OBSERVED, MEAN, **how))
    show("relative_accuracy", 1 - xs.mae(MEAN, OBSERVED, **how) / xs.mae(0 * MEAN, OBSERVED, **how))
    show("within_tolerance", scores.continuous.percent_within_x(flat(MEAN), flat(OBSERVED), 0.25) / 100)
    january = {"issue": slice(0, None, 12)}
    show("rmse, January", xs.rmse(MEAN[january], OBSERVED[january], **how | {"weights": how["weights"][january]}))
    box = {"place": [1, 2]}
    weight = xr.DataArray(WEIGHT, dims="place")[box]
    mean, observed = ((part - NORMAL).where(OBSERVED.notnull())[box].weighted(weight) for part in (MEAN, OBSERVED))
    show("box rmse", xs.rmse(mean.mean("place"), observed.mean("place"), dim="issue", skipna=True))
    show("box acc", xs.pearson_r(mean.mean("place"), observed.mean("place"), dim="issue", skipna=True))


def distributions() -> None:
    observed, mean, sigma = flat(OBSERVED), flat(MEAN), flat(SIGMA)
    show("crps, interval", xs.crps_gaussian(observed, mean, sigma))
    show("coverage_80", scores.continuous.percent_within_x(mean / sigma, observed / sigma, norm.ppf(0.9)) / 100)
    losses = [scores.continuous.quantile_score(mean + sigma * norm.ppf(level), observed, level) for level in LEVELS]
    show("crps, quantiles", 2 * sum(losses) / 20)
    members = xr.concat([flat(MEAN + 2 * noise(10 + member)) for member in range(4)], "member")
    show("crps, members", xs.crps_ensemble(observed, members))
    show("ranks", xs.rank_histogram(observed, members) / observed.size)


def categories() -> None:
    anomaly = flat(OBSERVED - NORMAL)
    events = xr.concat([anomaly < -0.3, abs(anomaly) <= 0.3, anomaly > 0.3], "category")
    chances = xr.concat([flat(BELOW), flat(1 - BELOW - ABOVE), flat(ABOVE)], "category").round(6).clip(0, 1)
    show("brier", xs.brier_score(events, chances, dim="case"))
    rps, guess = (xs.rps(events, p, None, dim="case", input_distributions="p") for p in (chances, 0 * chances + 1 / 3))
    show("rps", rps)
    show("rpss", 1 - rps / guess)
    show("roc_area", [xs.roc(events[i] * 1.0, chances[i], "continuous") for i in range(3)])
    curve = scores.probability.roc_curve_data(chances[2], events[2] * 1.0, [0, 0.3, 1])
    show("false alarms and hits at 0.3", [curve[rate].sel(threshold=0.3) for rate in ("POFD", "POD")])
    reliability = xs.reliability(events[2], chances[2], probability_bin_edges=np.linspace(0, 1, 11))
    show("reliability", reliability[:5])
    show("sharpness", reliability.samples[:5] / anomaly.size)
    # Neither library has 2AFC, so this compares every pair of cases by its definition.
    tercile, p = events.argmax("category").values, chances.values.T
    higher, lower = (p @ np.tri(3, k=-1) @ p.T).round(9), (p @ np.tri(3, k=-1).T @ p.T).round(9)
    show("2afc", (0.5 + 0.5 * np.sign(higher - lower))[tercile[:, None] > tercile].mean())


if __name__ == "__main__":
    errors()
    distributions()
    categories()
