"""Loads the C++ module, before anything else of the package does."""

import importlib
import os

# First, so that NumPy keeps its threads where the two share one OpenBLAS, as they do under conda.
import numpy  # noqa: F401

# As it loads, OpenBLAS starts a thread for each core. The module uses none of them, and each spins for ever if
# `ulimit -v` denies it a buffer. Other packages bring copies of their own, so the setting is taken back.
_THREADS = "OPENBLAS_NUM_THREADS"
_before = os.environ.get(_THREADS)
os.environ[_THREADS] = "1"
try:
    importlib.import_module("eofcast._core")
finally:
    del os.environ[_THREADS]
    if _before is not None:
        os.environ[_THREADS] = _before
