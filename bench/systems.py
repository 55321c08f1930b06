"""Simulated dynamical systems as snapshots, each with a recipe. The defaults for dynamics were chosen on these.

Usage: systems.py FOLDER
"""

import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

State = NDArray[np.float64]
STEPS, TRAINED, TRANSIENT = 6000, 5000, 300


def integrate(slope: Callable[[State], State], state: State, interval: float, substeps: int) -> State:
    """Classical Runge-Kutta."""
    h, path = interval / substeps, []
    for _ in range(TRANSIENT + STEPS):
        for _ in range(substeps):
            a = slope(state)
            b = slope(state + h / 2 * a)
            c = slope(state + h / 2 * b)
            state = state + h / 6 * (a + 2 * b + 2 * c + slope(state + h * c))
        path.append(state)
    return np.array(path[TRANSIENT:])


def lorenz63() -> State:
    def slope(s: State) -> State:
        return np.array([10 * (s[1] - s[0]), s[0] * (28 - s[2]) - s[1], s[0] * s[1] - 8 / 3 * s[2]])

    return integrate(slope, np.ones(3), 0.05, 3)


def lorenz96(forcing: State) -> State:
    at = np.arange(len(forcing))
    ahead, behind, further = np.roll(at, -1), np.roll(at, 1), np.roll(at, 2)
    return integrate(lambda s: (s[ahead] - s[further]) * s[behind] - s + forcing, forcing + np.sin(at**2), 0.05, 1)


def mackey_glass() -> State:
    """Euler steps of 0.1 with a delay of 17, sampled every 2."""
    x = [1.2] * 171
    for _ in range(20 * (TRANSIENT + STEPS)):
        x.append(x[-1] + 0.1 * (0.2 * x[-171] / (1 + x[-171] ** 10) - 0.1 * x[-1]))
    return np.array(x[::20][-STEPS:])


def main() -> None:
    folder, random = Path(sys.argv[1]), np.random.default_rng(1)
    folder.mkdir(parents=True, exist_ok=True)
    systems = {
        "lorenz63": (lorenz63(), 20),
        "lorenz63-noisy": (lorenz63() + random.normal(size=(STEPS, 3)), 20),
        "lorenz96": (lorenz96(np.full(40, 8.0)), 12),
        "lorenz96-uneven": (lorenz96(8 + 2 * np.sin(np.arange(12) * np.pi / 6)), 12),
        "mackey-glass": (mackey_glass(), 50),
    }
    for name, (values, leads) in systems.items():
        np.save(folder / f"{name}.npy", values.astype("f4"))
        (folder / f"{name}.toml").write_text(
            f'[target]\nfiles = "{name}.npy"\n\n[forecast]\nleads = {leads}\n\n'
            f"[hindcast]\ntrain_until = {TRAINED - 1}\nevery = 10\n"
        )


if __name__ == "__main__":
    main()
