"""What is particular to a system, or to a version, is said in one place."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

SYSTEM_HEADERS = "dirent|dlfcn|fcntl|fnmatch|glob|malloc|poll|pthread|pwd|sched|signal|spawn|strings|termios|unistd"
# The standard headers let these through.
SYSTEM_FUNCTIONS = (
    r"(?:un)?setenv|putenv|mko?[sd]temp|popen|realpath|strverscmp|strn?casecmp|timegm|\w+time_r|(?:new|use)locale"
)
PARTICULAR = re.compile(
    rf"<(?:{SYSTEM_HEADERS})\.h>|<(?:sys|linux)/|\"/(?:proc|sys|dev|tmp|usr|etc)\b|(?<![\w:.])(?:{SYSTEM_FUNCTIONS})\("
    r"|\b(?:M_PI|EDQUOT|SIG(?:PIPE|XFSZ|HUP|KILL|USR\d))\b"
)


def test_only_one_folder_knows_of_linux():
    found = {
        source: PARTICULAR.findall(source.read_text())
        for folder in ("src", "python")
        for source in (ROOT / folder).rglob("*.[ch]pp")
    }
    linux = ROOT / "src/core/linux"
    assert found[linux / "files.cpp"]
    assert not {source: words for source, words in found.items() if words and source.parent != linux}


def test_users_of_join_include_the_header_that_has_it_since_fmt_11():
    texts = {source: source.read_text() for source in (ROOT / "src").rglob("*.[ch]pp")}
    assert not [source for source, text in texts.items() if "fmt::join" in text and "<fmt/ranges.h>" not in text]


def test_the_manual_gives_the_versions_that_the_build_asks_for():
    build = (ROOT / "cmake/Dependencies.cmake").read_text()
    asked = dict(re.findall(r"eofcast_(?:oldest|package|module)\(([\w-]+) ([\d.]+)", build))
    asked["CMake"] = re.search(r"required\(VERSION ([\d.]+)", (ROOT / "CMakeLists.txt").read_text())[1]
    asked["Python"] = re.search(r'requires-python = ">=([\d.]+)', (ROOT / "pyproject.toml").read_text())[1]
    table = (ROOT / "docs/install.md").read_text().split("## Oldest versions")[1].split("\n## ")[0]
    rows = [line.split("|")[1] for line in table.splitlines() if line.startswith("|")]
    assert dict(re.findall(r"([\w-]+) (\d[\d.]*)", " ".join(rows))) == asked


def test_the_conda_recipe_and_the_environment_name_the_same_libraries():
    def names(path, start, end):
        return re.findall(r"^ +- (.+)", (ROOT / path).read_text().split(start)[1].split(end)[0], re.MULTILINE)

    libraries = names("environment.yml", "# Libraries", "# Python")
    assert libraries
    assert names("packaging/conda/recipe.yaml", "host:", "- nanobind") == libraries
