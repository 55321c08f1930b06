"""Wet days, dry spells and the onset. Persistence forecasts each season to be like the last, and so shows them."""

import re

import numpy as np
import pandas as pd
import pytest

DAYS = pd.date_range("1991", "2010-12-31")


@pytest.fixture(scope="module")
def rain():
    random = np.random.default_rng(4)
    table = pd.DataFrame({"town": random.gamma(0.3, 15, len(DAYS)).round(1)}, DAYS)
    # A false start on the 3rd, 9 dry days, and then rain that reaches 20 mm in three days on the 15th.
    table.loc["2010-06":"2010-08", "town"] = [0, 15, 6] + [0.9] * 9 + [1, 9, 10] + [2, 0] * 38 + [3]
    return table


def last_season(cli, folder, table, statistic, **keys):
    table.to_csv(folder / "rain.csv")
    target = {"season": "Jun-Aug", "statistic": statistic, **keys}
    cli("run", folder / "rain.csv", "--out", folder, *cli.settings(target=target, model={"kind": "persistence"}))
    forecast = cli.open(folder / "forecast.nc")
    return forecast[forecast.forecast_variable]


@pytest.mark.parametrize(
    ("statistic", "keys", "wanted"),
    [
        ("wet-days", {}, 44),
        ("wet-days", {"wet_day": 2.5}, 5),
        ("dry-spell", {}, 9),
        ("onset", {}, 15),
        ("onset", {"onset_dry_days": 10}, 3),
    ],
)
def test_each_counts_what_it_says(cli, rain, tmp_path, statistic, keys, wanted):
    forecast = last_season(cli, tmp_path, rain, statistic, **keys)
    assert forecast.name == statistic.replace("-", "_")
    assert forecast.item() == pytest.approx(wanted, abs=1e-3)
    run = pd.read_csv(tmp_path / "scores.csv").query("metric == 'rmse'").value.iloc[0]
    cli("verify", tmp_path / "hindcast.nc", tmp_path / "rain.csv", "--out", tmp_path / "again")
    assert pd.read_csv(tmp_path / "again/scores.csv").query("metric == 'rmse'").value.iloc[0] == pytest.approx(run)


def test_no_onset_is_not_published_as_a_date(cli, rain, tmp_path):
    table = rain.assign(desert=rain.town.where(rain.index.year % 5 == 0, 0))
    table.to_csv(tmp_path / "rain.csv")
    keys = cli.settings(target={"season": "Jun-Aug", "statistic": "onset"}, model={"kind": "climatology"})
    cli("run", tmp_path / "rain.csv", "--out", tmp_path, *keys)
    forecast = cli.open(tmp_path / "forecast.nc").squeeze()
    assert 1 <= forecast.onset_lower.min() <= forecast.onset_upper.max() <= 93
    assert forecast.threshold == 92.5
    assert forecast.exceedance_probability[0] < 0.1 < 0.4 < forecast.exceedance_probability[1]
    row = re.search("<tr>.*desert.*</tr>", (tmp_path / "bulletin.html").read_text())[0]
    assert "Often no onset" in row
    assert " to none<" in row
    assert "Sep" not in row


def test_a_gap_loses_a_season_only_if_it_could_matter(cli, rain, tmp_path):
    def year_forecast(day):
        table = rain.copy()
        table.loc[day] = np.nan
        return last_season(cli, tmp_path, table, "dry-spell").valid_time.dt.year.item()

    assert year_forecast("2010-08-10") == 2011
    assert year_forecast("2010-06-08") == 2010


def test_a_rate_is_taken_for_its_amount_in_a_day(cli, rain, tmp_path):
    assert last_season(cli, tmp_path, rain / 86400, "wet-days", units="kg m-2 s-1").item() == pytest.approx(44)


@pytest.mark.parametrize(
    ("keys", "says"),
    [
        ({"statistic": "onset", "units": "in"}, "in millimetres"),
        ({"statistic": "wet-days", "onset_days": 2}, "no effect"),
        ({"statistic": "sum", "wet_day": 2}, "no effect"),
        ({"statistic": "wet-days", "average": "month"}, "leave average out"),
    ],
)
def test_what_cannot_be_counted_is_refused(cli, rain, tmp_path, keys, says):
    rain.to_csv(tmp_path / "rain.csv")
    keys = cli.settings(target={"season": "JJA", **keys})
    cli("run", tmp_path / "rain.csv", "--out", tmp_path, *keys, status=2, says=says)
