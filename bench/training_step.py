"""Times our training step beside PyTorch's, on one thread, and prints the ratios.

Usage: training_step.py BUILD_FOLDER [--rounds N] [--seconds S] [--only WORKLOAD ...]
"""

from __future__ import annotations

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

# Without the first two, glibc hands PyTorch's buffers back to the system in every step, which would flatter us.
ENVIRONMENT = {
    "MALLOC_TRIM_THRESHOLD_": "1073741824",
    "MALLOC_MMAP_THRESHOLD_": "33554432",
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
}


class Workload(NamedTuple):
    kind: str
    batch: int
    window: int
    inputs: int
    layers: int
    units: int
    outputs: int


# Each comes with the ratio that we aim for.
WORKLOADS = {
    "A-small": (Workload("lstm", 64, 8, 8, 2, 32, 8), 2.8),
    "A-mid": (Workload("lstm", 64, 8, 8, 3, 80, 8), 1.6),
    "A-large": (Workload("lstm", 64, 8, 8, 4, 192, 8), 1.1),
    "B": (Workload("lstm", 256, 15, 1, 3, 20, 5), 2.8),
    "B-rnn": (Workload("rnn", 256, 15, 1, 3, 20, 5), 2.0),
    "B-tcn": (Workload("tcn", 256, 15, 1, 3, 20, 5), 2.0),
    "B-mlp": (Workload("mlp", 256, 15, 1, 3, 20, 5), 2.0),
}


class Recurrent(nn.Module):
    def __init__(self, work: Workload) -> None:
        super().__init__()
        self.stack = (nn.LSTM if work.kind == "lstm" else nn.RNN)(work.inputs, work.units, work.layers)

    def forward(self, steps: Tensor) -> Tensor:
        return self.stack(steps)[0][-1]


class Convolutional(nn.Module):
    """Our TCN: doubling dilations, the shortest kernel that reaches the whole window, and residual links."""

    def __init__(self, work: Workload) -> None:
        super().__init__()
        self.reach = -(-(work.window - 1) // (2**work.layers - 1))
        widths = [work.inputs] + [work.units] * (work.layers - 1)
        self.convolutions = nn.ModuleList(
            nn.Conv1d(width, work.units, self.reach + 1, dilation=2**level) for level, width in enumerate(widths)
        )
        self.links = nn.ModuleList(
            nn.Identity() if width == work.units else nn.Conv1d(width, work.units, 1, bias=False) for width in widths
        )

    def forward(self, steps: Tensor) -> Tensor:
        for level, (convolution, link) in enumerate(zip(self.convolutions, self.links, strict=True)):
            steps = torch.tanh(convolution(nn.functional.pad(steps, (self.reach * 2**level, 0)))) + link(steps)
        return steps[:, :, -1]


def hidden_layers(work: Workload) -> tuple[nn.Module, Tensor]:
    """PyTorch's layers, and a batch in the layout that suits them."""
    if work.kind == "tcn":
        return Convolutional(work), torch.randn(work.batch, work.inputs, work.window)
    if work.kind == "mlp":
        widths = [work.window * work.inputs] + [work.units] * (work.layers - 1)
        layers = [layer for width in widths for layer in (nn.Linear(width, work.units), nn.Tanh())]
        return nn.Sequential(*layers), torch.randn(work.batch, widths[0])
    return Recurrent(work), torch.randn(work.window, work.batch, work.inputs)


def torch_step(work: Workload) -> Callable[[], None]:
    hidden, samples = hidden_layers(work)
    network = nn.Sequential(hidden, nn.Linear(work.units, work.outputs))
    optimiser = torch.optim.Adam(network.parameters(), lr=1e-3, fused=True)
    targets = torch.randn(work.batch, work.outputs)

    def step() -> None:
        optimiser.zero_grad(set_to_none=True)
        nn.functional.mse_loss(network(samples), targets).backward()
        optimiser.step()

    step()
    return step


def median_seconds(step: Callable[[], None], duration: float) -> float:
    times: list[float] = []
    end = time.thread_time() + duration
    while time.thread_time() < end or len(times) < 5:
        start = time.thread_time()
        step()
        times.append(time.thread_time() - start)
    return statistics.median(times)


def run_ours(program: Path, work: Workload, duration: float) -> dict[str, Any]:
    command = [str(word) for word in (program, *work, 1, duration)]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def compare(program: Path, name: str, rounds: int, duration: float) -> str:
    """One row of the table. The two sides take turns, because a shared machine's speed drifts."""
    work, aim = WORKLOADS[name]
    step = torch_step(work)
    pairs = [(run_ours(program, work, duration), median_seconds(step, duration)) for _ in range(rounds)]
    ours = statistics.median(result["seconds"] for result, _ in pairs)
    theirs = statistics.median(seconds for _, seconds in pairs)
    ratios = [seconds / result["seconds"] for result, seconds in pairs]
    ratio, first = statistics.median(ratios), pairs[0][0]
    return (
        f"| {name} | {first['instruction_set']} | {ours * 1e3:.3f} | {first['flops'] / ours / 1e9:.0f} "
        f"| {theirs * 1e3:.3f} | {ratio:.2f} ({min(ratios):.2f}-{max(ratios):.2f}) "
        f"| {aim}{'' if ratio >= aim else ', missed'} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Time our training step beside PyTorch's.")
    parser.add_argument("build", type=Path, help="a build folder in which bench_training_step is built")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=0.4, help="for each side in each round")
    parser.add_argument("--only", nargs="+", choices=WORKLOADS, default=list(WORKLOADS))
    options = parser.parse_args()
    program = options.build / "bench" / "bench_training_step"
    if not program.exists():
        parser.error(f"{program} is missing; run: cmake --build {options.build} --target bench_training_step")
    if not ENVIRONMENT.items() <= os.environ.items():
        # glibc reads its settings only when a process starts.
        os.execve(sys.executable, [sys.executable, *sys.argv], {**os.environ, **ENVIRONMENT})

    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(0)
    print(f"One training step on one thread, against PyTorch {torch.__version__}\n")
    print("| Workload | Vectors | Ours, ms | GFLOP/s | PyTorch, ms | Ratio (range) | Aim |")
    print("|---|---|---|---|---|---|---|")
    for name in options.only:
        print(compare(program, name, options.rounds, options.seconds), flush=True)


if __name__ == "__main__":
    main()
