"""Runs clang-tidy on all of the project's C++, or on the files whose paths contain a word.

Usage: tidy.py BUILD_FOLDER [WORD...]

clang-tidy spends most of its time in system headers, so files are linted together, as few translation units as
their private names allow.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PRIVATE_BLOCK = re.compile(r"^namespace \{$(.*?)^\}  // namespace$", re.MULTILINE | re.DOTALL)
TYPE_NAME = re.compile(r"^(?:struct|class|enum class|enum|using) (?!namespace)(\w+)", re.MULTILINE)
OTHER_NAME = re.compile(
    r"^(?!TEST|RC_|INSTANTIATE|namespace|class |struct )[\w\[][^(={;\n]*?(\w+) ?[(={;]", re.MULTILINE
)
# Highway includes such a file once more for each instruction set, and a program has one entry point.
STANDS_ALONE = re.compile(r"foreach_target\.h")
ENTRY_POINT = re.compile(r"\bint (main|LLVMFuzzerTestOneInput)\(")
BATCHED = re.compile(r'^#include "(.+)"', re.MULTILINE)
COMPILE_ERROR = r"\[clang-diagnostic-error\]"


@dataclass
class Unit:
    files: list[Path] = field(default_factory=list)
    names: set[str] = field(default_factory=set)


def compiler_flags(build: Path) -> dict[Path, list[str]]:
    """The definitions and include folders of each file that the build compiles."""
    flags = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"].replace("-isystem ", "-isystem"))
        source = Path(entry["file"])
        batch = BATCHED.findall(source.read_text()) if source.parent.name == "Unity" else [source]
        for file in batch:
            flags[Path(file).resolve()] = [word for word in words if word.startswith(("-D", "-I", "-isystem"))]
    return flags


def private_names(text: str) -> set[str]:
    blocks = "\n".join(PRIVATE_BLOCK.findall(text))
    return {*TYPE_NAME.findall(blocks), *OTHER_NAME.findall(blocks), *ENTRY_POINT.findall(text)}


def pack(files: list[Path]) -> list[list[Path]]:
    """Groups of files from one folder in which no private name occurs twice."""
    alone: list[list[Path]] = []
    folders: dict[Path, list[Unit]] = {}
    for file in files:
        text = file.read_text()
        if STANDS_ALONE.search(text):
            alone.append([file])
            continue
        names = private_names(text)
        units = folders.setdefault(file.parent, [])
        unit = next((unit for unit in units if unit.names.isdisjoint(names)), None)
        if unit is None:
            units.append(unit := Unit())
        unit.files.append(file)
        unit.names |= names
    return alone + [unit.files for units in folders.values() for unit in units]


def lint(files: list[Path], build: Path, flags: dict[Path, list[str]]) -> str:
    """What clang-tidy finds. Files that do not compile together are linted apart."""
    source = files[0]
    if len(files) > 1:
        source = build / "tidy" / "-".join(source.relative_to(ROOT).parts)
        source.write_text("".join(f'#include "{file}"  // NOLINT(bugprone-suspicious-include)\n' for file in files))
    words = dict.fromkeys(word for file in files for word in flags.get(file, []))
    command = ["clang-tidy", "--quiet", f"--config-file={ROOT / '.clang-tidy'}", str(source), "--", "-std=c++20"]
    started = time.monotonic()
    result = subprocess.run([*command, f"-I{ROOT / 'src'}", *words], capture_output=True, text=True, check=False)
    print(f"{time.monotonic() - started:4.0f} s  {files[0].relative_to(ROOT)} and {len(files) - 1} more", flush=True)
    if result.returncode == 0:
        return ""
    if len(files) > 1 and (clash := re.search(".*" + COMPILE_ERROR, result.stdout)):
        print(f"        in two parts, because of {clash[0]}", flush=True)
        apart = [
            file for file in files if re.search(rf"^{re.escape(str(file))}:.*{COMPILE_ERROR}", result.stdout, re.M)
        ]
        if len(apart) in (0, len(files)):
            apart = files[len(files) // 2 :]
        return lint([file for file in files if file not in apart], build, flags) + lint(apart, build, flags)
    return result.stdout + result.stderr


def main() -> None:
    build, words = Path(sys.argv[1]).resolve(), sys.argv[2:] or [""]
    (build / "tidy").mkdir(exist_ok=True)
    tracked = subprocess.check_output(["git", "ls-files", "*.cpp"], cwd=ROOT, text=True).splitlines()
    groups = pack([ROOT / name for name in tracked if any(word in name for word in words)])
    groups.sort(key=len, reverse=True)
    flags = compiler_flags(build)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        findings = "".join(pool.map(lambda files: lint(files, build, flags), groups))
    sys.exit(findings or 0)


if __name__ == "__main__":
    main()
