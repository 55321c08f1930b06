"""Verified forecasts of ocean and climate variables."""

from pathlib import Path

from eofcast import _blas, _core  # noqa: F401
from eofcast._core import DataError, Error, RecipeError
from eofcast._model import Model, load, save
from eofcast._operation import forecast, update, verify
from eofcast._pod import Pod, pod
from eofcast._results import Outlooks, Run, Verification
from eofcast._training import check, demo, fit, inspect, outlooks, run

__all__ = [
    "DataError",
    "Error",
    "Model",
    "Outlooks",
    "Pod",
    "RecipeError",
    "Run",
    "Verification",
    "check",
    "demo",
    "fit",
    "forecast",
    "inspect",
    "load",
    "outlooks",
    "pod",
    "run",
    "save",
    "update",
    "verify",
]
__version__ = _core.version()

# Only the self-contained wheel has this folder. Other builds use the system's libraries and their files.
if (_share := Path(__file__).parent / "share").is_dir():
    import certifi

    _core.use_support_files(str(_share / "udunits" / "udunits2.xml"), str(_share / "eccodes"), certifi.where())
