"""Verified forecasts of ocean and climate variables."""

from pathlib import Path

from eofcast import _blas, _core  # noqa: F401
from eofcast._commands import Model, Run, Verification, fit, forecast, load, run, save, update, verify
from eofcast._core import DataError, Error, RecipeError
from eofcast._pod import Pod, pod

__all__ = [
    "DataError",
    "Error",
    "Model",
    "Pod",
    "RecipeError",
    "Run",
    "Verification",
    "fit",
    "forecast",
    "load",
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
