"""Objects give the numbers that the program gives from their files."""

import datetime

import cftime
import numpy as np
import pandas as pd
import pytest
import xarray as xr

import eofcast
from eofcast._values import toml_value

STEPS = {"model": {"kind": "lim"}, "forecast": {"leads": 2}, "hindcast": {"train_until": 2016}}
TAUGHT = STEPS | {"model": {"kind": "ridge", "modes": 3, "window": 2}}
WAVES = {"model": {"kind": "ridge"}, "forecast": {"leads": 2}, "hindcast": {"train_until": 39}}


@pytest.fixture(scope="module")
def program(cli, tmp_path_factory):
    """Saves each object in `files` under its key, and gives the folder of the program's run."""

    def run(files, tables, *words):
        folder = tmp_path_factory.mktemp("program")
        for name, data in files.items():
            np.save(folder / name, data) if name.endswith(".npy") else data.to_netcdf(folder / name)
        cli("run", *words, *cli.settings(**tables), "--out=.", cwd=folder)
        return folder

    return run


@pytest.fixture(scope="module")
def small(sst):
    return sst.isel(time=slice(-240, None), lat=slice(3), lon=slice(3))


def assert_same(run, folder):
    for name in ("hindcast", "forecast"):
        ours, theirs = getattr(run, name), xr.load_dataset(folder / f"{name}.nc", decode_timedelta=False)
        for suffix in ("", "_upper"):
            np.testing.assert_array_equal(*(one[one.forecast_variable + suffix] for one in (ours, theirs)))


@pytest.fixture(scope="module")
def dynamo(small):
    """Forecasts of the month of the start and of the next, by two members."""
    runs = xr.concat([small, small.shift(time=-1)], "lead").rename(time="init").expand_dims(member=[1, 2])
    runs = runs + np.random.default_rng(0).normal(0, 0.2, runs.shape).astype("f4")
    return runs.assign_coords(lead=("lead", [0.5, 1.5], {"units": "months"})).isel(init=slice(-1))


@pytest.fixture(scope="module")
def guided(program, small, dynamo):
    files = {"sst.nc": small[:-2], "dynamo.nc": dynamo}
    return program(files, STEPS | {"guidance": {"files": "dynamo.nc"}}, "sst.nc")


LAYOUTS = {
    "climpred": lambda runs: runs.chunk(init=100),
    "copernicus": lambda runs: runs.assign_coords(lead=[1, 2]).rename(
        init="forecast_reference_time", lead="forecastMonth", member="number"
    ),
    "iri": lambda runs: runs.rename(init="S", lead="L", member="M").to_dataset(),
    "a model axis": lambda runs: runs.expand_dims(model=["CFS"]),
    "in pieces": lambda runs: [runs.isel(init=-1).to_dataset(), runs.isel(init=-2), runs.isel(init=slice(-2))],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_guidance_in_every_layout(small, dynamo, guided, layout):
    assert_same(eofcast.run(small[:-2], guidance=[LAYOUTS[layout](dynamo)], **STEPS), guided)


@pytest.mark.parametrize(("start", "lead", "days"), [("time", "step", [0, 1]), ("init", "lead", [0.5, 1.5])])
def test_leads_that_xarray_decoded_keep_their_meaning(program, start, lead, days):
    random, dates = np.random.default_rng(1), pd.date_range("2016", periods=500)
    truth = xr.DataArray(random.normal(size=500), {"time": dates}, name="t2m")
    values = np.c_[truth[:-1], truth[1:]] + random.normal(0, 0.2, (499, 2))
    runs = xr.DataArray(values, {start: dates[:-1], lead: (lead, days, {"units": "days"})}, (start, lead), "t2m")
    folder = program({"t.nc": truth[:-2], "g.nc": runs}, STEPS | {"guidance": {"files": "g.nc"}}, "t.nc")
    decoded = xr.load_dataarray(folder / "g.nc", decode_timedelta=True)
    assert decoded[lead].dtype.kind == "m"
    for given in [decoded, decoded.drop_encoding()][: 2 if lead == "step" else 1]:
        assert_same(eofcast.run(truth[:-2], guidance=[given], **STEPS), folder)


def test_a_predictor_known_ahead(program, small):
    plan = small.mean(["lat", "lon"]).rename("plan")
    tables = STEPS | {"model": {"kind": "ridge"}}
    keys = {"predictor": {"files": "plan.nc", "known_ahead": "true"}}
    folder = program({"sst.nc": small[:-2], "plan.nc": plan}, tables | keys, "sst.nc")
    run = eofcast.run(small[:-2], predictors=[{"data": plan, "known_ahead": np.True_}], **tables)
    assert_same(run, folder)
    xr.testing.assert_equal(eofcast.forecast(run.model, small[:-2], predictors=[plan]).sst, run.forecast.sst)
    with pytest.raises(eofcast.DataError, match="^predictor-1 was an object .* give it again"):
        eofcast.forecast(run.model, small[:-2])


def test_simulations_in_any_calendar_and_grid_and_a_model_to_start_from(program, sst, small):
    def simulation(years, calendar):
        months = xr.date_range("0001", periods=480, freq="MS", calendar=calendar, use_cftime=True)
        return sst.copy(data=np.roll(sst.values, 12 * years, axis=0)).assign_coords(time=months).rename("tos")

    bent = simulation(19, "noleap").rename(lat="j", lon="i")
    lat, lon = xr.broadcast(bent.j, bent.i)
    bent = bent.assign_coords(lat=lat + 0.01 * (lon - 170), lon=lon + 0.1 * lat).drop_vars(["j", "i"])
    runs = [simulation(7, "360_day").to_dataset(), bent]
    files = {"sst.nc": small, "run-a.nc": runs[0], "run-b.nc": runs[1]}
    folder = program(files, TAUGHT | {"simulation": {"files": "run-*.nc"}}, "sst.nc")
    taught = eofcast.run(small, simulations=[runs], **TAUGHT)
    assert_same(taught, folder)
    again = eofcast.run(small, **TAUGHT | {"model": {"kind": "ridge", "start_from": taught.model}})
    tables = TAUGHT | {"model": {"kind": "ridge", "start_from": folder / "model.nc"}}
    assert_same(again, program({"sst.nc": small}, tables, "sst.nc"))


def test_a_mask_of_truth_values(program, small):
    keep = small.isel(time=0).notnull() & (small.lon < 185)
    files = {"sst.nc": small, "mask.nc": keep.astype("i1").drop_vars("time").rename("mask")}
    run = eofcast.run(small, target={"mask": keep}, index=[], **STEPS)
    assert_same(run, program(files, STEPS | {"target": {"mask": "mask.nc"}}, "sst.nc"))
    assert run.summary["locations"] == 5
    with pytest.raises(TypeError, match="give a DataArray"):
        eofcast.run(small, target={"mask": keep.values})
    scores = eofcast.verify(run.hindcast, small).summary["scores"]["all"]
    assert scores["forecast"]["rmse"] == pytest.approx(run.summary["scores"]["all"]["lim"]["rmse"])


def test_lazy_selections_forget_how_their_file_stored_them(program, sst, tmp_path):
    packing = {"dtype": "i2", "scale_factor": 0.01, "_FillValue": -1, "zlib": True, "chunksizes": (480, 5, 9)}
    sst.expand_dims(depth=[0.0]).to_netcdf(tmp_path / "sst.nc", unlimited_dims=["depth"])
    sst.to_netcdf(tmp_path / "packed.nc", encoding={"sst": packing})
    with (
        xr.open_dataset(tmp_path / "sst.nc") as lazy,
        xr.open_dataset(tmp_path / "packed.nc", chunks={}) as chunked,
    ):
        assert eofcast.inspect(lazy.isel(depth=0))[0]["mean"] == pytest.approx(sst.mean())
        # These values would overflow the packing, and NetCDF has no such attributes.
        part = chunked.isel(lat=slice(2), lon=slice(2))
        part["sst"] = part.sst.copy(data=part.sst.data + 1000).assign_attrs(checked=True, by=None, source={"a": 1})
        plain = part.sst.drop_encoding().drop_attrs(deep=False).compute()
        assert_same(eofcast.run(part, **STEPS), program({"sst.nc": plain}, STEPS, "sst.nc"))


def test_a_projection_that_xarray_moved_to_the_encoding(cli, small, tmp_path):
    axes = {name: (name, 25e3 * np.arange(3), {"units": "m", "axis": name.upper()}) for name in "yx"}
    mapping = {"grid_mapping_name": "polar_stereographic", "latitude_of_projection_origin": 90.0}
    mapping |= {"straight_vertical_longitude_from_pole": -45.0, "standard_parallel": 70.0}
    ice = small.rename(lat="y", lon="x").assign_coords(axes).assign_attrs(grid_mapping="crs").to_dataset()
    ice.assign(crs=((), 0, mapping)).to_netcdf(tmp_path / "ice.nc")
    found = eofcast.inspect(
        xr.load_dataset(tmp_path / "ice.nc", decode_coords="all").sst, target={"latitude": [89.7, 90]}
    )
    assert found == eofcast.inspect(tmp_path / "ice.nc", target={"latitude": [89.7, 90]})
    assert 0 < found[0]["locations"] < 8


def test_tables_with_their_dates_in_a_column_and_stacked_arrays(data, small):
    rain = pd.read_csv(data / "rain.csv")
    assert eofcast.inspect(rain)[0]["mean"] == eofcast.inspect(data / "rain.csv")[0]["mean"]
    assert eofcast.inspect(small.stack(station=("lat", "lon")))[0]["locations"] == 8


def wave(phase):
    values = np.sin(phase + 0.3 * np.arange(60)[:, None] + np.arange(6)).reshape(60, 2, 3)
    return values + np.random.default_rng(phase).normal(0, 0.05, values.shape)


def test_snapshots_as_arrays_with_or_without_names(program):
    runs, forcing = [wave(0), wave(2)], [wave(5)[:, 0, 0], wave(7)[:, 0, 0]]
    files = dict(zip(["a.npy", "b.npy", "f.npy", "g.npy"], runs + forcing, strict=True))
    keys = {"predictor": {"files": ["f.npy", "g.npy"], "known_ahead": "true"}}
    folder = program(files, WAVES | keys, "a.npy", "b.npy")
    assert_same(eofcast.run(runs, predictors=[{"data": forcing, "known_ahead": True}], **WAVES), folder)

    coords = {"time": ("time", 0.1 * np.arange(60), {"units": "s"}), "component": ["u", "v"]}
    named = xr.DataArray(runs, coords, ("trajectory", "time", "component", "x"), "speed", {"units": "m/s"})
    named = named.transpose("component", "x", "trajectory", "time")
    forces = xr.DataArray(forcing, dims=("trajectory", "t"))
    run = eofcast.run(named, predictors=[{"data": forces, "known_ahead": True}], **WAVES)
    assert_same(run, folder)
    assert run.forecast.speed.units == "m/s"
    last = (100 * named.isel(trajectory=-1)).assign_attrs(units="cm/s")
    for start in (last, runs[-1]):
        again = eofcast.forecast(run.model, start, predictors=[forcing[-1]])
        np.testing.assert_allclose(again.speed, run.forecast.speed, atol=1e-5)
    for observed in (last.to_dataset(), runs[-1]):
        scores = eofcast.verify(run.hindcast, observed).summary["scores"]["all"]["forecast"]
        assert scores["rmse"] == pytest.approx(run.summary["scores"]["all"]["ridge"]["rmse"], 1e-4)


def test_a_map_that_lacks_its_dates_is_not_taken_for_snapshots(small):
    with pytest.raises(eofcast.DataError, match="^target.nc: cannot read time"):
        eofcast.run(small.assign_coords(time=np.arange(240)))


def test_rivals_as_arrays_and_datasets(small):
    ours = eofcast.run(small, **STEPS).hindcast
    rivals = {"array": ours.sst.values, "named": ours.sst, "whole": ours}
    errors = eofcast.run(small, rivals=rivals, **STEPS).comparison.set_index("variant").rmse_mean
    np.testing.assert_allclose(errors[[f"{name} (rival)" for name in rivals]], errors.iloc[0], 1e-5)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (np.float32([0.05, 0.95]), "[0.05, 0.95]"),
        (np.arange(1, 3), "[1, 2]"),
        (xr.DataArray(np.float32(0.1)), "0.1"),
        ((0, np.inf), "[0, inf]"),
        (np.datetime64("2009-12"), '"2009-12"'),
        (datetime.date(2009, 12, 31), '"2009-12-31"'),
        (cftime.Datetime360Day(1, 2, 30), '"0001-02-30"'),
        (xr.DataArray(pd.to_datetime(["2009-12-01"]).as_unit("ns"))[0], '"2009-12-01"'),
        (pd.to_datetime(["2009-12-01 06:00"]).as_unit("ns").values, '["2009-12-01T06:00:00"]'),
        (pd.period_range("2009-12", periods=1, freq="M"), '["2009-12"]'),
    ],
)
def test_values_of_keys(value, text):
    assert toml_value(value) == text
