"""Kills, file systems without locks, and limits on memory."""

import errno
import fcntl
import json
import resource
import shutil
import signal
import subprocess

import pytest

QUICK = "--set=model.kind=persistence"


def test_a_kill_at_any_rename_leaves_one_run_or_says_that_it_has_not(cli, data, rain_run, tmp_path, faulty):
    earlier, words = cli.contents(rain_run), ("run", data / "rain.csv", QUICK, "--out")
    cli(*words, tmp_path / "whole")
    whole = cli.contents(tmp_path / "whole")
    for rename in range(1, len(whole) + 2):
        shutil.copytree(rain_run, out := tmp_path / str(rename))
        (out / "comparison.csv").write_text("mine")
        cli(*words, out, env=faulty(KILL_AT_RENAME=rename + 1), status=-signal.SIGKILL)
        if not earlier.items() <= cli.contents(out).items():
            assert json.loads((out / "summary.json").read_text())["status"] == "incomplete"
        cli(*words, out)
        after = cli.contents(out)
        assert after.pop("kept-comparison.csv") == b"mine"
        assert {**after, "summary.json": ""} == {**whole, "summary.json": ""}


def test_the_draft_of_a_killed_forecast_is_cleared_by_the_next(cli, sst_run, tmp_path, faulty):
    words = "forecast", sst_run / "model.nc", "--out", tmp_path / "f.nc"
    cli(*words, env=faulty(KILL_AT_RENAME=1), status=-signal.SIGKILL)
    assert len(list(tmp_path.glob(".*"))) == 1
    cli(*words)
    assert list(cli.contents(tmp_path)) == ["f.nc"]


@pytest.mark.parametrize("error", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_run_needs_no_flock(cli, data, tmp_path, faulty, error):
    cli("run", data / "sst.toml", "--out", tmp_path, QUICK, env=faulty(FLOCK_ERROR=error))
    cli("forecast", tmp_path / "model.nc", "--out", tmp_path / "f.nc", env=faulty(FLOCK_ERROR=error))
    assert not list(tmp_path.glob(".*"))


def test_without_flock_a_folder_still_has_one_run_at_a_time(cli, data, tmp_path, faulty, endless):
    words, env = ("run", data / "sst.toml", "--out", tmp_path, "--threads=1"), faulty(FLOCK_ERROR=errno.ENOSYS)
    with cli.start(*words, *cli.settings(model=endless), env=env) as process:
        try:
            next(line for line in process.stderr if "training until" in line)
            cli(*words, env=env, status=1, says="another run")
        finally:
            process.kill()
    cli(*words, env=env)
    assert not list(tmp_path.glob(".*"))


def test_a_file_that_is_being_written_is_refused(cli, data, tmp_path):
    shutil.copy(data / "sst.nc", tmp_path)
    with (tmp_path / "sst.nc").open("rb") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        cli("run", file.name, "--out", tmp_path / "run", status=3, says="another program is writing")


@pytest.mark.parametrize("limit", [resource.RLIMIT_AS, resource.RLIMIT_DATA])
def test_a_run_under_a_limit_on_memory_finishes_or_refuses(cli, data, tmp_path, limit):
    if b"libasan" in subprocess.run(["ldd", cli.path], capture_output=True, check=True).stdout:
        pytest.skip("the address sanitizer maps terabytes")
    for megabytes in (120, 250, 300, 350, 400, 1000):
        result = subprocess.run(
            [cli.path, "run", data / "sst.toml", "--out", tmp_path],
            preexec_fn=lambda size=megabytes << 20: resource.setrlimit(limit, (size, size)),
            capture_output=True,
            text=True,
            timeout=120,
            check=False,
        )
        assert result.returncode == 0 or "memory" in result.stderr.lower() or "shared" in result.stderr, result.stderr
    assert result.returncode == 0
