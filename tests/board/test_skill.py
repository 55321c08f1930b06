"""A quick check of skill on real data, by the board's independent scorer. It needs the board beside the checkout."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

BOARD = Path(__file__).resolve().parents[3] / "shared" / "board"


@pytest.mark.skipif(not BOARD.is_dir(), reason="the board is not at ../shared")
@pytest.mark.parametrize("task", ["sealevel-gauges", "rain-tropics"])
def test_the_default_beats_the_best_reference_with_intervals_that_hold(cli, tmp_path, task):
    recipe = BOARD / f"{task}.toml"
    cli("run", recipe, "--out", tmp_path)
    score = json.loads(subprocess.check_output([sys.executable, "-B", BOARD / "score.py", recipe, tmp_path]))
    assert score["ratio"] < 1
    assert 0.75 <= score["coverage_80"] <= 0.85
