"""Other systems' forecasts, in the layouts that they come in."""

import struct

import numpy as np
import pandas as pd
import pytest
import xarray as xr

MONTHS = pd.date_range("1990-01", "2006-04", freq="MS")
STARTS, LEADS = MONTHS[:-3], np.arange(3)
PLACES = {"lat": [0.0, 2.0], "lon": [0.0, 2.0, 4.0]}
RANDOM = np.random.default_rng(3)
WEATHER = xr.DataArray(20 + RANDOM.normal(size=(len(MONTHS), 2, 3)), {"time": MONTHS, **PLACES}, name="t2m")
OBSERVED = WEATHER.sel(time=slice("2005")).assign_attrs(units="degC")
SIGNAL = np.stack([WEATHER.values[lead : lead + len(STARTS)] for lead in LEADS], axis=1)
PLAIN = xr.DataArray(
    1 + SIGNAL[:, :, None] + 0.5 * RANDOM.normal(size=(len(STARTS), 3, 3, 2, 3)),
    {"init": STARTS, "lead": ("lead", LEADS + 0.5, {"units": "months"}), "member": [1, 2, 3], **PLACES},
    ("init", "lead", "member", "lat", "lon"),
    "t2m",
    {"units": "degC"},
)
RECIPE = """
    target.files = "observed.nc"
    guidance = [{name = "dynamo", files = "plain.nc"}]
    hindcast.train_until = 2001
    model.kind = "ridge"
"""
SUMMER = "--set=target.season=Jun-Aug"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guidance")
    OBSERVED.to_netcdf(folder / "observed.nc")
    PLAIN.to_netcdf(folder / "plain.nc")
    (folder / "steps.toml").write_text(RECIPE + "forecast.leads = 3")
    (folder / "seasons.toml").write_text(RECIPE.replace("ridge", "auto") + 'target.season = "Jun-Aug"')
    return folder


@pytest.fixture(scope="module")
def run(cli, folder, tmp_path_factory):
    def run(*words, recipe="steps", status=0, says="", **keys):
        out = tmp_path_factory.mktemp("run")
        settings = cli.settings(**{"guidance.1": keys})
        cli("run", folder / f"{recipe}.toml", "--out", out, *settings, *words, status=status, says=says)
        return out

    return run


@pytest.fixture(scope="module")
def plain(run):
    return run(says="guidance dynamo: 193 starts from 1990-01-01 to 2006-01-01, with 3 leads")


def issued(folder):
    with xr.open_dataset(folder / "hindcast.nc", decode_timedelta=False) as file:
        name = file.attrs["forecast_variable"]
        return np.stack([file[name].values.ravel(), file[f"{name}_upper"].values.ravel()])


def assert_same(one, other):
    np.testing.assert_allclose(issued(one), issued(other), atol=2e-3)


def saved(data, folder, name="guidance.nc"):
    data.to_netcdf(folder / name)
    return folder / name


def iri(folder, data=PLAIN):
    data = data.rename(init="S", lead="L", member="M", lat="Y", lon="X").transpose("S", "M", "L", "Y", "X")
    months = 12 * (data.S.dt.year.values - 1960) + data.S.dt.month.values - 1
    data["S"] = ("S", months.astype("f4"), {"units": "months since 1960-01-01", "calendar": "360"})
    data.L.attrs = {"pointwidth": 1.0, **data.L.attrs}
    data.Y.attrs, data.X.attrs = {"units": "degree_north"}, {"units": "degree_east"}
    return saved(data, folder)


def copernicus(folder):
    data = (PLAIN + 273.15).assign_attrs(units="K").assign_coords(lead=LEADS + 1).isel(lat=[1, 0])
    names = {"init": "forecast_reference_time", "lead": "forecastMonth", "member": "number", "lat": "latitude"}
    return saved(data.rename(names).transpose("number", ...), folder)


def grib_message(start, month, member, kelvins):
    """GRIB 1 with ECMWF's local section for seasonal means."""

    def section(body):
        return (len(body) + 3).to_bytes(3, "big") + body

    def degrees(*values):
        return b"".join(round(1000 * value).to_bytes(3, "big") for value in values)

    hours = (month + pd.DateOffset(months=1) - start).days * 24
    century, year = divmod(start.year - 1, 100)
    product = bytes([128, 98, 1, 255, 128, 167, 1, 0, 0, year + 1, start.month, start.day, 0, 0, 1])
    product += struct.pack(">HB3xB15x", hours, 10, century + 1)
    product += struct.pack(">3BH4s3HI23x", 16, 31, 80, 1221, b"0001", member, 5, 1, 100 * month.year + month.month)
    grid = struct.pack(">3B2H", 0, 255, 0, 3, 2) + degrees(0, 0) + b"\x80" + degrees(2, 4)
    grid += struct.pack(">2HB4x", 2000, 2000, 64)
    values = struct.pack(">BH4xB", 8, 0x8000 + 14, 24)
    values += b"".join(round(value * 2**14).to_bytes(3, "big") for value in kelvins.ravel()) + b"\0"
    body = section(product) + section(grid) + section(values) + b"7777"
    return b"GRIB" + (len(body) + 8).to_bytes(3, "big") + b"\1" + body


def lagged_grib(folder):
    """All members but the first start late in the month before."""
    kelvins = PLAIN.values + 273.15
    messages = [
        grib_message(STARTS[i] - pd.Timedelta(days=5 * member), MONTHS[i + lead], member, kelvins[i, lead, member])
        for i, lead, member in np.ndindex(kelvins.shape[:3])
    ]
    (folder / "seasonal.grib").write_bytes(b"".join(messages))
    return folder / "seasonal.grib"


def cpt(folder):
    lines = ["xmlns:cpt=http://iri.columbia.edu/CPT/v10/", "cpt:nfields=1"]
    for i, lead, member in np.ndindex(PLAIN.shape[:3]):
        lines += [
            f"cpt:field=t2m, cpt:S={STARTS[i]:%Y-%m-%dT00:00}, cpt:L={lead + 0.5} months, cpt:M={member}, "
            f"cpt:T={MONTHS[i + lead]:%Y-%m}, cpt:nrow=2, cpt:ncol=3, cpt:row=Y, cpt:col=X, cpt:units=C",
            "\t0\t2\t4",
            *("\t".join(map(str, [2 * row, *PLAIN.values[i, lead, member, row]])) for row in (1, 0)),
        ]
    (folder / "forecasts.tsv").write_text("\n".join(lines))
    return folder / "forecasts.tsv"


def climpred(folder, units="months"):
    data = PLAIN.assign_coords(init=STARTS - pd.DateOffset(months=1), lead=("lead", LEADS + 1, {"units": units}))
    return saved(data, folder)


def counted_leads(folder):
    return climpred(folder, units="1")


def counted_from_the_start(folder):
    data = PLAIN.assign_coords(lead=LEADS).rename(init="time")
    data.time.attrs["standard_name"] = "time"
    return saved(data, folder)


def shuffled_and_padded(folder):
    """With a member and a start that have no value."""
    data = PLAIN.reindex(member=[3, 7, 1, 2], init=[*STARTS[::-1], pd.Timestamp("1989-06")]).isel(lead=[2, 0, 1])
    return saved(data.rename(init="init_time").transpose("lon", "lead", "lat", "init_time", "member"), folder)


def many_files(folder):
    """The last start has a file for each member, and the one before comes twice."""
    saved(PLAIN[:-1], folder, "part-0.nc")
    saved(PLAIN[-2], folder, "part-1.nc")
    for member in PLAIN.member.values:
        saved(PLAIN[-1].sel(member=member), folder, f"part-2-{member}.nc")
    return folder / "part-*.nc"


def other_grid(folder):
    """Each place lies a quarter of the way between two rows, and one has a neighbour with no value."""
    rows = [PLAIN.assign_coords(lat=PLAIN.lat - 0.25) - 1, PLAIN.assign_coords(lat=PLAIN.lat + 0.75) + 3]
    data = xr.concat(rows, "lat").sortby("lat").assign_attrs(units="degC")
    data[..., 0, 0], data[..., 1, 0] = np.nan, PLAIN.values[..., 0, 0]
    return saved(data.assign_coords(lon=data.lon + 360), folder)


def curvilinear(folder):
    lon, lat = np.meshgrid(PLAIN.lon + 0.3, PLAIN.lat - 0.2)
    data = PLAIN.drop_vars(PLACES).rename(lat="j", lon="i")
    return saved(data.assign_coords(lat=(("j", "i"), lat), lon=(("j", "i"), lon)), folder)


LAYOUTS = [iri, copernicus, lagged_grib, cpt, climpred, counted_leads, shuffled_and_padded, many_files, other_grid]


@pytest.mark.parametrize("layout", [*LAYOUTS, curvilinear, counted_from_the_start])
def test_a_layout_gives_the_plain_forecast(run, plain, layout, tmp_path):
    assert_same(run(files=layout(tmp_path), says="guidance dynamo: 193 starts"), plain)


def test_a_daily_model_gives_the_same_in_days_hours_and_running_totals(run, tmp_path):
    days = pd.date_range("2000", periods=1200)
    rain = pd.Series(np.random.default_rng(4).gamma(2, size=len(days)), days, name="tp").rename_axis("time")
    observed = saved(rain.to_xarray().assign_attrs(units="mm", long_name="rainfall"), tmp_path, "rain.nc")
    values = np.stack([1.2 * rain.values[lead:1195:5][:238] + np.sin(np.arange(238)) ** 2 for lead in LEADS], axis=1)
    leads = ("L", LEADS + 0.5, {"units": "days", "pointwidth": 1.0})
    subx = xr.DataArray(values, {"S": days[:1190:5], "L": leads}, ("S", "L"), "tp", {"units": "mm"})
    totals = (subx.cumsum("L") / 1000).rename(S="time", L="step").assign_attrs(units="m", GRIB_stepType="accum")
    totals["step"] = ("step", 24 * (LEADS + 1), {"units": "hours"})
    words = f"--set=target.files={observed}"
    assert_same(run(words, files=saved(subx, tmp_path)), run(words, files=saved(totals, tmp_path, "totals.nc")))


def test_a_single_lead_holds_the_season(run, tmp_path):
    summer = PLAIN.mean("lead", keep_attrs=True).expand_dims(lead=[1.5])
    summer.lead.attrs = {"units": "months", "pointwidth": 3.0}
    says = "single lead, which is taken to hold the season Jun-Aug"
    every_month = run(recipe="seasons", files=iri(tmp_path, summer), says=says)
    june = summer.sel(init=summer.init.dt.month == 6).squeeze("lead", drop=True)
    assert_same(run(recipe="seasons", files=saved(june, tmp_path), says="16 starts"), every_month)


def test_the_notes_of_a_named_year_are_not_those_of_the_next(cli, run, tmp_path):
    # Stamped on its first day, a season is also the issue time of the next, for which there is no start.
    junes = pd.date_range("1990-06", "2005-06", freq="12MS")
    summers = OBSERVED.rolling(time=3).mean().shift(time=-2).sel(time=junes).assign_attrs(units="degC").to_dataset()
    summers["time_bnds"] = (("time", "nv"), np.stack([junes, junes + pd.DateOffset(months=3)], 1))
    summers.time.attrs["bounds"] = "time_bnds"
    summers.time.encoding["units"] = "days since 1990-01-01"
    starts = saved(PLAIN.sel(init=slice("2005-06")), tmp_path)
    model = run(f"--set=target.files={saved(summers, tmp_path, 'summers.nc')}", recipe="seasons", files=starts)
    said = cli("forecast", model / "model.nc", "--year=2005", "--out", tmp_path / "f.nc").stderr
    assert "no usable start" not in said + cli.open(tmp_path / "f.nc").notes


def test_a_model_axis_gives_several_sources_and_a_box_serves_an_index(run, tmp_path):
    def area_mean(data):
        return data.sel(lon=[2, 4]).weighted(np.cos(np.deg2rad(data.lat))).mean(("lat", "lon"), keep_attrs=True)

    area_mean(OBSERVED).to_series().to_csv(index := tmp_path / "index.csv")
    models = xr.concat([PLAIN, PLAIN.roll(init=1).where(PLAIN.init.dt.year > 1991)], pd.Index(["A", "B"], name="model"))
    words = f"--set=target.files={index}"
    series = run(words, name='""', files=saved(area_mean(models), tmp_path), says="guidance B: 169 starts")
    maps = saved(models, tmp_path, "maps.nc")
    assert_same(run(words, name='""', files=maps, longitude=[1, 5], says="guidance A: 193 starts"), series)
    run(words, files=maps, status=3, says="give the `latitude` and `longitude` of a box")


def test_stations_go_by_name_or_by_position(run, tmp_path):
    def gauges(data, names):
        lon = xr.DataArray([0.0, 4.0], {"station": names})
        return data.sel(lon=lon, lat=xr.full_like(lon, 2))

    words = f"--set=target.files={saved(gauges(OBSERVED, ['west', 'east']), tmp_path, 'gauges.nc')}"
    from_grid = run(words)
    named = gauges(PLAIN, ["west", "east"]).drop_vars(PLACES).isel(station=[1, 0])
    assert_same(run(words, files=saved(named, tmp_path)), from_grid)
    assert_same(run(words, files=saved(gauges(PLAIN, ["1", "2"]), tmp_path)), from_grid)
    run(words, files=saved(named.assign_coords(station=["a", "b"]), tmp_path), status=3, says="serve none")


def test_our_own_hindcasts_serve_unless_they_saw_later_years(cli, run, folder, tmp_path):
    settings = cli.settings(forecast={"leads": 3}, hindcast={"train_until": 1994, "every": 1}, model={"kind": "lim"})
    cli("run", folder / "observed.nc", "--out", tmp_path, *settings)
    own = cli.open(tmp_path / "hindcast.nc").t2m.drop_vars("valid_time")
    bare = own.assign_coords(init=own.indexes["init"] + pd.DateOffset(months=1), lead=PLAIN.lead)
    assert_same(run(files=tmp_path / "hindcast.nc"), run(files=saved(bare, tmp_path)))

    settings = cli.settings(hindcast={"leave_out": 1}, model={"kind": "climatology"})
    cli("run", folder / "observed.nc", SUMMER, "--out", tmp_path, *settings)
    run(recipe="seasons", files=tmp_path / "hindcast.nc", status=3, says="made with leave_out")
    array = saved(cli.open(tmp_path / "hindcast.nc").t2m, tmp_path)
    run(recipe="seasons", files=array, status=3, says="made with leave_out")


def test_a_delay_holds_a_start_back(run, plain):
    def error(folder):
        return (
            pd.read_csv(folder / "scores.csv")
            .query("model == 'ridge' and metric == 'rmse' and region == 'all'")
            .value.max()
        )

    # The last lead is then beyond the newest start that is known.
    assert error(run(delay=8)) > 2 * error(plain)


def test_the_forecast_file_says_that_guidance_was_lacking(cli, folder, plain, tmp_path):
    old = saved(PLAIN[:12], tmp_path)
    cli("forecast", plain / "model.nc", folder / "observed.nc", old, "--quiet", "--out", tmp_path / "f.nc")
    assert "no usable start" in cli.open(tmp_path / "f.nc").attrs["notes"]


def test_spoiling_our_own_later_hindcasts_changes_no_bit(cli, run, folder, tmp_path):
    settings = cli.settings(forecast={"leads": 3}, hindcast={"train_until": 1994, "every": 1}, model={"kind": "lim"})
    cli("run", folder / "observed.nc", "--out", tmp_path, *settings)
    own = cli.open(tmp_path / "hindcast.nc")
    # It is told the truth, so that it has weight and a start used too early would show.
    truth = cli.open(folder / "observed.nc").t2m
    own["t2m"].values = truth.reindex(time=own.valid_time.values.ravel()).values.reshape(own.t2m.shape)
    clean = cli.open(run(files=saved(own, tmp_path)) / "hindcast.nc").t2m
    issue = clean.init[len(clean.init) // 2]
    own["t2m"].values[own.init > issue] += 3
    spoiled = cli.open(run(files=saved(own, tmp_path)) / "hindcast.nc").t2m
    np.testing.assert_array_equal(spoiled[clean.init <= issue], clean[clean.init <= issue])
    assert (spoiled - clean)[clean.init > issue][0].mean() > 1


@pytest.mark.parametrize(
    ("keys", "status", "says"),
    [
        ({"name": "persistence"}, 2, "is taken"),
        ({"name": "lim"}, 2, "is taken"),
        ({"start_month": "May"}, 2, "needs a season"),
        ({"start_month": 13}, 2, "must be a month"),
        ({"delay": -1}, 2, "from 0 to"),
        ({"average": "month"}, 2, "has no effect"),
        ({"known_ahead": "true"}, 2, "has no effect"),
        ({"decimal": "comma"}, 2, "is for tables"),
        ({"level": 500}, 2, "has no levels"),
        ({"from": 2030}, 3, "has no start"),
        ({"files": "absent.nc"}, 3, "absent.nc"),
    ],
)
def test_a_bad_key_is_refused(run, keys, status, says):
    run(status=status, says=says, **keys)


def test_observations_are_no_guidance_and_are_not_known_ahead(run, folder):
    run(files=folder / "observed.nc", status=3, says="as a [[predictor]]")
    run("--set=target.known_ahead=true", status=2, says="belongs in [[predictor]]")


def test_the_saved_recipe_repeats_the_run(cli, plain, tmp_path):
    cli("run", plain / "recipe.toml", "--out", tmp_path)
    assert (tmp_path / "recipe.toml").read_text() == (plain / "recipe.toml").read_text()
    assert_same(tmp_path, plain)
    assert "plain.nc" in cli.open(plain / "forecast.nc").attrs["input_checksums"]


def test_a_stored_model_takes_one_new_start_in_other_units(cli, folder, plain, tmp_path):
    tonight = saved((PLAIN[-1] + 273.15).assign_attrs(units="K"), tmp_path, "tonight.nc")
    words = "forecast", plain / "model.nc", tonight, folder / "observed.nc", "--out"
    cli(*words, tmp_path / "out.nc")
    np.testing.assert_allclose(cli.open(tmp_path / "out.nc").t2m, cli.open(plain / "forecast.nc").t2m, atol=1e-3)
    assert "tonight.nc" in cli.open(tmp_path / "out.nc").attrs["input_checksums"]
    cli(*words, tonight, status=2, says="tonight.nc")
    cli(*words, tmp_path / "out.nc", "--set=guidance.1.name=other", status=2, says="run its recipe again")
    saved(PLAIN[-1].assign_attrs(units="m"), tmp_path, "tonight.nc")
    cli(*words, tmp_path / "out.nc", status=3, says="cannot be converted")


def test_a_stored_model_goes_on_without_guidance(cli, folder, plain, tmp_path):
    words = "forecast", plain / "model.nc", folder / "observed.nc", "--out", tmp_path / "out.nc"
    cli(*words, tmp_path / "plain.nc", says="No file has arrived")
    assert "No file has arrived" in cli.open(tmp_path / "out.nc").attrs["notes"]
    cli(*words, f"--set=guidance.files={tmp_path}/*.grib", says="No file has arrived")
    cli(*words, saved(PLAIN[-1] * np.nan, tmp_path), says="no start that can be used")
    assert cli.open(tmp_path / "out.nc").t2m.notnull().all()


def test_files_find_their_guidance_by_its_name(cli, run, folder, tmp_path):
    other = saved(PLAIN.roll(init=1), tmp_path, "rival.nc")
    both = run(f"--set=guidance.2.files={other}", name='""', says="guidance rival: 193 starts")
    words = "forecast", both / "model.nc", folder / "observed.nc", "--out", tmp_path / "out.nc"
    cli(*words, saved(PLAIN.roll(init=1)[-1], tmp_path, "Rival-2006.nc"), says="guidance 1: no file given")
    np.testing.assert_array_equal(cli.open(tmp_path / "out.nc").t2m, cli.open(both / "forecast.nc").t2m)
    cli(*words, saved(PLAIN[-1], tmp_path), status=2, says="--set guidance.2.files=FILE")


def test_update_and_verify_accept_a_guided_run(cli, folder, plain, tmp_path):
    cli("update", plain / "model.nc", folder / "observed.nc", folder / "plain.nc", "--out", tmp_path / "model.nc")
    assert "plain.nc" in cli.open(tmp_path / "model.nc").attrs["input_checksums"]
    assert "climatology" in cli("verify", plain / "hindcast.nc", folder / "observed.nc").stdout


def test_what_is_known_ahead_is_never_stale_or_too_new(cli, tmp_path):
    days = pd.date_range(end=pd.Timestamp.now().normalize() + pd.Timedelta(days=29), periods=900, name="time")
    table = pd.DataFrame(np.random.default_rng(5).normal(size=(len(days), 2)), days, ["level", "release"])
    table.level[:-30].to_csv(level := tmp_path / "level.csv")
    table.release.to_csv(release := tmp_path / "release.csv")
    settings = cli.settings(predictor={"files": release, "known_ahead": "true"}, model={"kind": "ridge"})
    cli("run", level, *settings, "--set=forecast.leads=2", "--out", tmp_path / "run")
    assert "known_ahead = true" in (tmp_path / "run" / "recipe.toml").read_text()
    words = "forecast", tmp_path / "run" / "model.nc", level, "--max-age=3", "--out", tmp_path / "out.nc"
    cli(*words)
    cli(*words, "--set=predictor.known_ahead=false", status=2, says="run its recipe again")
    table.release[:-38].to_csv(release)
    assert "the data are stale" not in cli.start(*words).communicate()[1]
