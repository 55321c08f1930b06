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


def test_bounds_overrule_the_record(cli, data, tmp_path):
    cli("run", data / "sst.toml", *cli.settings(forecast={"bounds": "[25.5, 26.5]", "members": 3}), "--out", tmp_path)
    forecast = cli.open(tmp_path / "forecast.nc")
    assert (forecast.sst_lower.min(), forecast.sst_upper.max()) == (25.5, 26.5)
    assert 25.5 <= forecast.sst.min() < forecast.sst.max() <= 26.5
