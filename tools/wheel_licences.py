"""Adds to a repaired wheel the licence texts of all that it carries, from the Debian packages that supplied it.

Usage: wheel_licences.py WHEEL OUT_FOLDER
"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

# Compiled in or copied as data, so no shared library stands for them.
OTHER_FILES = [
    "/usr/include/CLI/App.hpp",
    "/usr/include/boost/version.hpp",
    "/usr/include/hwy/highway.h",
    "/usr/include/nlohmann/json.hpp",
    "/usr/include/toml++/toml.h",
    "/usr/share/eccodes/definitions/boot.def",
    "/usr/share/gmt-gshhg/binned_GSHHS_l.nc",
    "/usr/share/nodejs/d3-*/package.json",
    "/usr/share/xml/udunits/udunits2.xml",
]


def packages_with(pattern: str) -> list[str]:
    lines = subprocess.check_output(["dpkg-query", "--search", pattern], text=True).splitlines()
    # `make arm` installs copies of some libraries, under the same names.
    return [line.split(":")[0] for line in lines if "-cross:" not in line]


def package_of(library: str) -> str:
    """The package that owns a library, whose name holds the hash that auditwheel gave it."""
    return packages_with("*/" + re.sub(r"-[0-9a-f]{8}(?=\.)", "", library, count=1))[0]


def add_licences(root: Path) -> None:
    folder = next(root.glob("*.dist-info")) / "licenses" / "bundled"
    # Debian's copyright files refer to these for the full text of the GPL and its like.
    shutil.copytree("/usr/share/common-licenses", folder / "common-licenses")
    owners = {library.name: package_of(library.name) for library in sorted(root.glob("*.libs/*"))}
    for package in {*owners.values(), *(package for file in OTHER_FILES for package in packages_with(file))}:
        shutil.copy(f"/usr/share/doc/{package}/copyright", folder / f"{package}.txt")
    (folder / "libraries.txt").write_text("".join(f"{name}: {package}.txt\n" for name, package in owners.items()))


def main() -> None:
    wheel, out = sys.argv[1:]
    Path(out).mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run([sys.executable, "-m", "wheel", "unpack", wheel, "--dest", scratch], check=True)
        (root,) = Path(scratch).iterdir()
        add_licences(root)
        subprocess.run([sys.executable, "-m", "wheel", "pack", root, "--dest-dir", out], check=True)


if __name__ == "__main__":
    main()
