import numpy as np
from numpy.typing import NDArray

class Error(Exception): ...
class RecipeError(Error, ValueError): ...
class DataError(Error, ValueError): ...

def version() -> str: ...
def use_support_files(units: str, grib: str, certificates: str, /) -> None: ...
def check(paths: list[str], overrides: list[str], /) -> list[str]: ...
def inspect(paths: list[str], overrides: list[str], threads: int, progress: bool, /) -> str: ...
def demo(overrides: list[str], out: str, simulations: bool, threads: int, progress: bool, /) -> None: ...
def run(
    paths: list[str],
    overrides: list[str],
    out: str,
    model_only: bool,
    trust_values: bool,
    threads: int,
    progress: bool,
    /,
) -> None: ...
def forecast(
    model: str,
    data: list[str],
    overrides: list[str],
    files: list[str],
    report: str,
    areas: str,
    first: str,
    last: str,
    year: int | None,
    max_age: float | None,
    trust_values: bool,
    threads: int,
    progress: bool,
) -> None: ...
def update(
    model: str, data: list[str], overrides: list[str], out: str, trust_values: bool, threads: int, progress: bool, /
) -> None: ...
def verify(
    file: str,
    data: list[str],
    overrides: list[str],
    out: str,
    variable: str,
    climatology: str,
    positions: list[str],
    trust_values: bool,
    threads: int,
    progress: bool,
    /,
) -> None: ...
def stored_recipe(model: str, /) -> str: ...
def pod(
    values: NDArray[np.float32], weight: list[float], modes: int, ric: float, threads: int, /
) -> tuple[NDArray[np.float32], NDArray[np.float32], list[float], list[float]]: ...
def main(arguments: list[bytes], /) -> int: ...
