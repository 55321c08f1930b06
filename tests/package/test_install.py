"""`cmake --install`."""

import subprocess


def test_another_project_finds_the_installed_library(cli, data, tmp_path):
    prefix, build = tmp_path / "prefix", tmp_path / "build"
    for command in (
        ["cmake", "--install", cli.root / "build", "--prefix", prefix],
        [prefix / "bin/eofcast", "--version"],
        [
            "cmake",
            "-G",
            "Ninja",
            "-S",
            cli.root / "tests/package/consumer",
            "-B",
            build,
            f"-DCMAKE_PREFIX_PATH={prefix}",
        ],
        ["cmake", "--build", build],
        [build / "consumer", data / "sst.toml", tmp_path / "run"],
    ):
        subprocess.run(command, check=True)
    assert cli.open(tmp_path / "run/forecast.nc").sst.sizes["lead"] == 3
