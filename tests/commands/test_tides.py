"""The tide table agrees with UTide, an independent harmonic analysis."""

import json
import re

import numpy as np
import pandas as pd
import pytest
import utide

VENICE = "../shared/data/sealevel/venice_hourly_cm_1983-1990.csv"
LATITUDE = 45.4
PLANTED = {"M2": (60, 250), "S2": (25, 280), "N2": (12, 230), "K1": (30, 70), "O1": (20, 50), "M4": (4, 100)}


def analysed(level):
    return utide.solve(level.index, level.values, lat=LATITUDE, trend=False, conf_int="none", verbose=False)


def simulated():
    """Two years of a tide as UTide predicts it, under a surge, with a month missing."""
    time = pd.date_range("2005", "2006-12-31 23:00", freq="h", name="time")
    surge = pd.Series(np.random.default_rng(1).normal(0, 40, len(time)), time).ewm(span=40).mean()
    tide = analysed(surge)
    tide.A, tide.g = np.transpose([PLANTED.get(name, (0, 0)) for name in tide.name])
    level = surge + utide.reconstruct(time, tide, constit=list(PLANTED), verbose=False).h
    return level.mask((time.year == 2005) & (time.month == 5)).round(2), "2006-09-30"


def observed(root):
    if not (root / VENICE).exists():
        pytest.skip("../shared/data is not here")
    return pd.read_csv(root / VENICE, index_col=0, parse_dates=True, comment="#").iloc[:, 0][:"1985"], "1984-12-31"


@pytest.mark.parametrize("real", [False, True])
def test_amplitudes_and_phases_are_those_of_utide(cli, tmp_path, real):
    level, end = observed(cli.root) if real else simulated()
    level.rename("x").to_csv(tmp_path / "x.csv")
    settings = cli.settings(model={"kind": "persistence"}, hindcast={"train_until": end, "every": 500})
    cli("run", tmp_path / "x.csv", "--out", tmp_path / "out", *settings)
    forecast = cli.open(tmp_path / "out/forecast.nc")
    np.testing.assert_allclose(forecast.x_tide + forecast.x_surge, forecast.x, atol=1e-3)
    assert forecast.x_tide.std() > 5 * forecast.x_surge.std()
    page = (tmp_path / "out/report.html").read_text()
    peer = analysed(level[:end])
    for name in PLANTED:
        _, amplitude, lag = json.loads("[" + re.search(rf'"{name}",([^\]]+)\]', page)[1] + "]")
        at = list(peer.name).index(name)
        difference = amplitude * np.exp(1j * np.radians(lag)) - peer.A[at] * np.exp(1j * np.radians(peer.g[at]))
        assert abs(difference) < 0.02 * peer.A[at] + 0.05, name
