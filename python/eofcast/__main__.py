"""The `eofcast` command."""

import os
import sys

from eofcast import _core


def main() -> None:
    # HDF5's exit handler crashes on a file that it could not finish writing, so a failure skips it.
    if status := _core.main([os.fsencode(word) for word in sys.argv[1:]]):
        os._exit(status)


if __name__ == "__main__":
    main()
