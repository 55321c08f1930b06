"""Loads the C++ module, before anything else of the package does."""

import importlib
import os

# As it loads, OpenBLAS starts a thread for each core. The module uses none of them, and each spins for ever if
# `ulimit -v` denies it a buffer. NumPy has an OpenBLAS of its own, so the setting is taken back.
_THREADS = "OPENBLAS_NUM_THREADS"
_before = os.environ.get(_THREADS)
os.environ[_THREADS] = "1"
try:
    importlib.import_module("eofcast._core")
finally:
    del os.environ[_THREADS]
    if _before is not None:
        os.environ[_THREADS] = _before
