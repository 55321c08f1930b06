"""One bad step is refused, and a broken record is not."""

import numpy as np
import pandas as pd
import pytest


def with_step(record, values, at=-1):
    record = record.copy()
    record[at] = record[at] * 0 + values
    return record


@pytest.mark.parametrize("command", ["forecast", "update"])
@pytest.mark.parametrize(
    ("newest", "says"),
    [
        (lambda sst: 0, "2019-12-01 is not plausible"),
        (lambda sst: sst[-1] - sst[11::12].mean("time"), "2019-12-01 is not plausible"),
        (lambda sst: sst[-1].where(sst.lat < 8, 0), "2019-12-01 is not plausible"),
        (lambda sst: sst[-1].where(sst.lon < 190), "wait for the whole map"),
    ],
)
def test_a_bad_newest_map_is_refused_unless_trusted(cli, sst, sst_run, tmp_path, command, newest, says):
    with_step(sst, newest(sst)).to_netcdf(tmp_path / "new.nc")
    words = command, sst_run / "model.nc", tmp_path / "new.nc", "--out", tmp_path / "out.nc"
    cli(*words, status=3, says=says)
    assert not (tmp_path / "out.nc").exists()
    cli(*words, "--trust-values")


@pytest.mark.parametrize(
    ("newest", "says"),
    [
        (lambda sst: sst[-1].where(sst.lon < 240, sst.max("time") + 3), "issued at 2019-12-01"),
        (lambda sst: sst[-1].where(sst.lon < 230), "has values at 29 cells, where 44 are usual"),
        (lambda sst: np.nan, "no value after 2019-11-01"),
    ],
)
def test_an_extreme_passes_and_a_gap_is_told(cli, sst, sst_run, tmp_path, newest, says):
    with_step(sst, newest(sst)).to_netcdf(tmp_path / "new.nc")
    cli("forecast", sst_run / "model.nc", tmp_path / "new.nc", "--out", tmp_path / "f.nc", says=says)


def test_a_zeroed_predictor_season_is_refused(cli, sst, rain_run, tmp_path):
    with_step(sst, 0, at=-2).to_netcdf(tmp_path / "sst.nc")
    words = "forecast", rain_run / "model.nc", tmp_path / "sst.nc", "--out", tmp_path / "f.nc"
    cli(*words, status=3, says="2019-11-01 is not plausible")


def test_a_torn_cell_is_refused_but_a_surge_a_deluge_and_a_drought_pass(cli, tmp_path):
    def forecast(level, rain, **expected):
        table.iloc[-1] = rain, level
        table.to_csv(tmp_path / "t.csv")
        cli("forecast", tmp_path / "model.nc", tmp_path / "t.csv", "--out", tmp_path / "f.nc", **expected)

    random, time = np.random.default_rng(3), pd.date_range("2000-01", periods=240, freq="MS")
    table = pd.DataFrame({"wet": random.gamma(3, 40, 240), "port": random.normal(2380, 60, 240)}, time).round(1)
    table.to_csv(tmp_path / "t.csv")
    cli("run", tmp_path / "t.csv", "--out", tmp_path, "--set=model.kind=ridge")
    forecast(238, 100, status=3, says="port has 238")
    forecast(3400, 3 * table.wet.max())
    forecast(1900, 0)


def test_a_long_stale_predictor_is_refused(cli, data, sst, tmp_path):
    months = pd.date_range(end=pd.Timestamp.now(), periods=480, freq="MS", normalize=True)
    sst.assign_coords(time=months).to_netcdf(tmp_path / "sst.nc")
    rain = pd.read_csv(data / "rain.csv", index_col=0).set_axis(months)
    rain[:-2].to_csv(tmp_path / "rain.csv")
    settings = cli.settings(model={"kind": "ridge"}, predictor={"files": tmp_path / "rain.csv"})
    cli("run", tmp_path / "sst.nc", "--out", tmp_path, *settings)
    words = "forecast", tmp_path / "model.nc", "--max-age", 10, "--out", tmp_path / "f.nc"
    cli(*words)
    rain[:-12].to_csv(tmp_path / "rain.csv")
    cli(*words, status=3, says="stale")


@pytest.mark.parametrize(
    "spoil",
    [
        lambda sst: (sst + 273.15).drop_attrs(deep=False),
        lambda sst: sst.copy(data=sst - sst.mean("time")),
        lambda sst: with_step(sst, 0, at=-20),
    ],
)
def test_verify_refuses_implausible_observations(cli, sst, sst_run, tmp_path, spoil):
    spoil(sst).to_netcdf(tmp_path / "new.nc")
    cli("verify", sst_run / "hindcast.nc", tmp_path / "new.nc", status=3, says="not plausible")
    cli("verify", sst_run / "hindcast.nc", tmp_path / "new.nc", "--trust-values")


@pytest.fixture
def gauges():
    """Thirty years of monthly temperatures at three stations, whose anomalies last and have a deviation of 0.5."""
    time = pd.date_range("1990-01", periods=360, freq="MS")
    noise = pd.DataFrame(np.random.default_rng(4).normal(size=(360, 3)), time, list("abc")).ewm(alpha=0.4).mean()
    return (noise + 20 + 5 * np.cos(time.month.values / 6 * np.pi)[:, None]).round(2).rename_axis("date")


@pytest.fixture
def on_table(cli, tmp_path):
    """Runs a command on a table. All but `run` start from the model of the last run."""

    def call(command, table, *words, **expected):
        table.to_csv(tmp_path / "t.csv")
        if command == "run":
            return cli("run", tmp_path / "t.csv", "--out", tmp_path, "--set=model.kind=ridge", *words, **expected)
        out = "model.nc" if command == "update" else "f.nc"
        return cli(command, tmp_path / "model.nc", tmp_path / "t.csv", "--out", tmp_path / out, *words, **expected)

    return call


def shifted(table, size, since, columns="abc"):
    table = table.copy()
    table.loc[since:, list(columns)] += size
    return table


@pytest.mark.parametrize("row", [-1, -5])
def test_a_run_checks_its_newest_values(gauges, on_table, row):
    gauges.iloc[row, 0] = 5555
    on_table("run", gauges, status=3, says="a has 5555")
    on_table("run", gauges, "--trust-values")


def test_a_step_in_the_mean_is_named_and_a_large_one_refused(cli, gauges, on_table, tmp_path):
    on_table("run", shifted(gauges, 6, "2019-08"), status=3, says="a step of +")
    on_table("run", gauges[:"2015"])
    assert "step of" not in on_table("forecast", gauges).stderr
    on_table("forecast", shifted(gauges, 1.5, "2018-06"), says="a step of +")
    assert "a step of +" in cli.open(tmp_path / "f.nc").notes
    spike = shifted(shifted(gauges, 5, "2017-03"), -5, "2017-04")
    assert "step of" not in on_table("forecast", spike).stderr
    on_table("forecast", shifted(gauges, 5, "2019-12"), says="at 2019-12-01")
    for command in ("forecast", "update"):
        on_table(command, shifted(gauges, 5, "2018-06"), status=3, says="at 2018-06-01")
    on_table("forecast", shifted(gauges, -5, "2018-06", "b"), status=3, says="in the mean of b")
    on_table("forecast", shifted(gauges, 4, "1990"), status=3, says="between the end of the model's record and")
    on_table("update", shifted(gauges, 5, "2018-06"), "--trust-values", says="a step of +")
    on_table("forecast", shifted(gauges, 5, "2018-06"))


def test_a_slow_warming_and_livelier_weather_are_no_step(gauges, on_table):
    on_table("run", gauges[:"2004"])
    on_table("forecast", gauges.add(np.interp(gauges.index.year + gauges.index.month / 12, [2005, 2015], [0, 3]), 0))
    anomalies = gauges - gauges.groupby(gauges.index.month).transform("mean")
    on_table("forecast", gauges + anomalies.mul(np.interp(gauges.index.year, [2005, 2012], [0, 2.5]), 0))


def test_a_whole_map_that_jumps_is_refused_at_once(cli, sst, sst_run, tmp_path):
    with_step(sst, sst[-1] + 5).to_netcdf(tmp_path / "new.nc")
    cli("forecast", sst_run / "model.nc", tmp_path / "new.nc", "--out", tmp_path / "f.nc", status=3, says="a step of +")


def test_an_update_with_one_summer_still_knows_the_winter(cli, on_table):
    days = pd.date_range(end="2019-12-31", periods=1100, name="date")
    cycle = 15 - 12 * np.cos(2 * np.pi * days.day_of_year.values / 365)
    table = pd.DataFrame(cycle[:, None] + np.random.default_rng(5).normal(0, 0.5, (1100, 2)), days, list("ab")).round(2)
    network = cli.settings(model={"kind": "mlp", "epochs": 1, "members": 1}, forecast={"leads": 3})
    on_table("run", table[:"2019-05"], *network)
    on_table("update", table["2019-06":"2019-08"])
    assert "step of" not in on_table("forecast", table).stderr
    table.iloc[-1, 0] = 60
    on_table("forecast", table, status=3, says="a has 60")


def test_later_files_are_read_as_training_read_its_own(cli, gauges, on_table, tmp_path):
    """In the record 999 is plainly a code. A recent file would be judged by itself, where it is not."""

    def results(value):
        recent = record["2008":].copy()
        recent.iloc[[-30, -1], 0] = value
        on_table("forecast", recent)
        scores = cli("verify", tmp_path / "hindcast.nc", tmp_path / "t.csv").stdout
        return cli.open(tmp_path / "f.nc").value.values.tolist(), scores

    record = 430 + 60 * (gauges - gauges.groupby(gauges.index.month).transform("mean")).round(2)
    record.iloc[10:200:15] = 999
    on_table("run", record, says="Treated 999 as missing")
    assert results(999) == results(np.nan)
    assert "999" not in (tmp_path / "recipe.toml").read_text().partition("missing")[2].partition("\n")[0]
    record.index = record.index.strftime("%d/%m/%Y")
    on_table("run", record)
    assert 'date_order = "dmy"' in cli.open(tmp_path / "forecast.nc").recipe
