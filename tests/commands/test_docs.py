"""What the README and the tutorial show must work."""

import os
import re
import subprocess
import sys

import pytest

# These build, install or download. CI itself runs the first.
NOT_RUN = re.compile(r"^(make|git|pip|sudo|cmake|mpirun) |examples/")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


@pytest.fixture(scope="module")
def reader(cli, tmp_path_factory):
    """Runs a script where a reader would: after `make demo`, beside build/."""
    folder = tmp_path_factory.mktemp("reader")
    (folder / "build").symlink_to(cli.path.parent)
    result = cli("demo", cwd=folder, says="simulated")
    assert "Niño 3.4" in result.stdout
    assert "simulated" in cli.open(folder / "out/demo/forecast.nc").attrs["comment"]
    paths = {"PATH": f"{cli.path.parent}:{os.environ['PATH']}", "PYTHONPATH": str(cli.root / "build/python")}
    return lambda *command: subprocess.run(command, cwd=folder, env=os.environ | paths, check=True)


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md", "docs/python.md"])
def test_its_commands_and_python_run(cli, reader, page):
    lines = "".join(blocks(cli.root / page, "sh")).splitlines()
    script = "\n".join(
        line for line in lines if not NOT_RUN.search(line) and not re.search(r"eofcast demo *(#|$)", line)
    )
    python = "".join(blocks(cli.root / page, "python"))
    assert script or python
    reader("sh", "-exc", script)
    reader(sys.executable, "-c", python)


def test_every_example_is_valid(cli):
    recipes = sorted((cli.root / "examples").glob("*.toml"))
    assert cli("check", *recipes).stdout.count(": valid") == len(recipes) > 0


def test_the_recipes_in_the_reference_are_valid(cli, tmp_path):
    recipes = blocks(cli.root / "docs/recipe.md", "toml")
    assert recipes
    for text in recipes:
        (tmp_path / "r.toml").write_text(text)
        cli("check", tmp_path / "r.toml")
