"""A model stored by any release opens in this one, and gives the forecast that it gave. See make_models.py."""

import json
from pathlib import Path

import pandas as pd
import pytest
import xarray as xr

FILES = {
    "steps": ["sst.nc", "wind.csv"],
    "network": ["sst.nc"],
    "seasonal": ["rain.csv", "sst.nc"],
    "guided": ["sst.nc", "dynamo.nc"],
    "pretrained": ["sst.nc"],
}
STORED = [(1, "steps"), (1, "network"), (1, "seasonal"), *((2, name) for name in FILES)]


@pytest.mark.parametrize(("version", "name"), STORED)
def test_a_stored_model_gives_its_recorded_forecast(cli, tmp_path, version, name):
    folder = Path(__file__).parent / f"format-{version}"
    model, data = folder / f"{name}-model.nc", [folder / file for file in FILES[name]]
    cli("forecast", model, *data, "--out", tmp_path / "f.nc")
    recorded = cli.open(folder / f"{name}-forecast.nc")
    xr.testing.assert_allclose(cli.open(tmp_path / "f.nc")[list(recorded)], recorded, rtol=1e-5, atol=1e-4)
    cli("update", model, *data, "--out", tmp_path / "model.nc")


def test_a_journal_of_format_1_is_listed_and_starts_the_new_search(cli, tmp_path):
    folder = Path(__file__).parent / "format-1"
    journal = (folder / "search.jsonl").read_text()
    (tmp_path / "search.jsonl").write_text(journal)
    cli("run", folder / "search.toml", "--out", tmp_path, says="15 trials of format 1")
    assert (tmp_path / "search.jsonl").read_text().startswith(journal)
    trials = pd.read_csv(tmp_path / "search.csv")
    old, new = trials.query("format == 1"), trials.query("format == 2")
    assert list(old.mse) == pytest.approx([json.loads(line)["mse"] for line in journal.splitlines()])
    genes = ["block_type", "widths", "optimiser", "learning_rate", "weight_decay"]
    finishers = old.query("fold == 2")[genes]
    assert len(finishers.merge(new.query("fold == 0 and repeat == 0")[genes].drop_duplicates())) == len(finishers) > 1
