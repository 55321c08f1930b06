"""OpenBLAS works on one thread, whichever build of it is loaded, and its host's setting stays as it was."""

import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

OPENMP = next(Path("/usr/lib").glob("*/openblas-openmp"), None)


def run_counting_threads(cli, *words, **variables):
    process = cli.start("run", *words, "--quiet", env=os.environ | variables)
    most, libraries = 0, set()
    while process.poll() is None:
        try:
            most = max(most, len(os.listdir(f"/proc/{process.pid}/task")))
            libraries.update(Path(f"/proc/{process.pid}/maps").read_text().split())
        except OSError:
            break
        time.sleep(0.005)
    errors = process.communicate()[1]
    assert process.returncode == 0, errors
    return most, " ".join(libraries)


@pytest.mark.skipif(not OPENMP or "CONDA_PREFIX" in os.environ, reason="needs Debian's libopenblas0-openmp")
def test_an_openmp_build_starts_no_threads_and_gives_the_same_bits(cli, tmp_path):
    """The record is large enough for a product to be cut into blocks, and for OpenBLAS to want to share each."""
    np.save(tmp_path / "field.npy", np.random.default_rng(1).normal(size=(500, 900)).astype("f4").cumsum(0))
    words = [
        tmp_path / "field.npy",
        *cli.settings(model={"kind": "lim"}, forecast={"leads": 1}),
        "--out",
        tmp_path / "run",
    ]
    cli("run", *words, "--threads=1")
    expected = cli.open(tmp_path / "run/hindcast.nc")
    for threads in (1, 2):
        most, libraries = run_counting_threads(
            cli, *words, f"--threads={threads}", LD_LIBRARY_PATH=str(OPENMP), OMP_NUM_THREADS="2"
        )
        assert "openblas-openmp" in libraries
        assert most <= threads
        assert cli.open(tmp_path / "run/hindcast.nc").equals(expected)


HOST = """
import ctypes
import numpy as np
import eofcast

blas = ctypes.CDLL("libopenblas.so.0")
field = np.random.default_rng(1).normal(size=(500, 900)).astype("f4")
modes = []
for threads in (3, 1, 2):
    blas.openblas_set_num_threads(threads)
    modes.append(np.asarray(eofcast.pod(field, modes=20).modes))
    assert blas.openblas_get_num_threads() == threads
    assert np.array_equal(modes[0], modes[-1])
"""


def test_a_host_that_shares_openblas_keeps_its_threads_and_changes_no_bit(cli):
    subprocess.run([sys.executable, "-c", HOST], env=os.environ | {"PYTHONPATH": cli.root / "build/python"}, check=True)
