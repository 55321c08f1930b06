"""Times our POD beside scikit-learn's randomized_svd, both on two threads, and checks the singular values.

Usage: pod.py BUILD_FOLDER [--rounds N]
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from sklearn.utils.extmath import randomized_svd
from threadpoolctl import threadpool_limits

# The training weeks and ocean cells of weekly OISST at one degree.
ROWS, COLUMNS, MODES, THREADS = 1500, 44219, 50, 2
TOLERANCE = 1e-4


def simulated_field() -> np.ndarray:
    """A matrix of full rank whose k-th mode has a variance near 1/k, as slow a decay as SST anomalies have."""
    random = np.random.default_rng(0)
    series = np.linalg.qr(random.standard_normal((ROWS, ROWS)))[0] / np.sqrt(np.arange(1, ROWS + 1))
    return series.astype(np.float32) @ random.standard_normal((ROWS, COLUMNS), dtype=np.float32)


def exact_values(field: np.ndarray) -> np.ndarray:
    precise = field.astype(np.float64)
    return np.sqrt(np.linalg.eigvalsh(precise @ precise.T)[::-1][:MODES])


def run_ours(build: Path, file: Path) -> tuple[float, np.ndarray]:
    command = [build / "bench" / "bench_pod", file, *map(str, (ROWS, COLUMNS, MODES, THREADS))]
    result = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    return result["seconds"], np.array(result["singular_values"])


def run_theirs(field: np.ndarray) -> tuple[float, np.ndarray]:
    with threadpool_limits(THREADS):
        start = time.perf_counter()
        values = randomized_svd(field, MODES, random_state=0)[1]
        return time.perf_counter() - start, values


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    field = simulated_field()
    exact = exact_values(field)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "field.f32"
        field.tofile(file)
        rounds = [(run_ours(arguments.build, file), run_theirs(field)) for _ in range(arguments.rounds)]

    print(f"{MODES} modes of {ROWS} x {COLUMNS} float32 values on {THREADS} threads, median of {len(rounds)} rounds")
    errors = []
    for name, results in zip(("eofcast", "randomized_svd"), zip(*rounds, strict=True), strict=True):
        errors.append(max(np.abs(values / exact - 1).max() for _, values in results))
        seconds = statistics.median(seconds for seconds, _ in results)
        print(f"{name:16}{seconds:6.2f} s   largest relative error of a singular value {errors[-1]:.1e}")
    print(f"eofcast is {statistics.median(theirs[0] / ours[0] for ours, theirs in rounds):.2f} times as fast")
    if errors[0] > TOLERANCE:
        sys.exit(f"our singular values are off by more than {TOLERANCE}")


if __name__ == "__main__":
    main()
