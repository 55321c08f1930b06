"""A key has its effect, or is refused."""

import pytest


@pytest.mark.parametrize(
    ("recipe", "key"),
    [
        ("sst", "model.units=8"),
        ("sst", "seasonal.folds=5"),
        ("rain", "model.window=3"),
        ("rain", "seasonal.enter=0.01"),
    ],
)
def test_a_key_that_the_model_does_not_read_is_refused(cli, data, tmp_path, recipe, key):
    says = key.split("=")[0] + " has no effect"
    cli("run", data / f"{recipe}.toml", "--set", key, "--out", tmp_path / "out", status=2, says=says)
    assert not (tmp_path / "out").exists()


def test_a_key_need_serve_only_one_kind_of_a_comparison(cli, data, tmp_path):
    settings = cli.settings(model={"kind": '["lim", "persistence"]', "modes": 3})
    cli("run", data / "sst.toml", *settings, "--out", tmp_path)


def test_bounds_overrule_the_record(cli, sst, tmp_path):
    sst.clip(25.5, 26.5).to_netcdf(record := tmp_path / "sst.nc")

    def issued(bounds, **expected):
        settings = cli.settings(forecast={"bounds": bounds, "leads": 3}, model={"kind": "lim"})
        cli("run", record, *settings, "--out", tmp_path / "out", **expected)
        forecast = cli.open(tmp_path / "out/hindcast.nc")
        return forecast.sst_lower.min(), forecast.sst_upper.max()

    assert issued("[25.375, 26.625]") == (25.375, 26.625)
    assert issued("[-inf, inf]")[1] > 26.625
    issued("[26, 27]", status=3, says="forecast.bounds expects values from 26 to 27")
