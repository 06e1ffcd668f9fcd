"""The example scripts that ship with flatlang, and their inputs."""

from importlib import resources
from importlib.resources.abc import Traversable


def shipped() -> dict[str, Traversable]:
    files = resources.files("flatlang.examples").iterdir()
    return {file.name: file for file in files if file.name.endswith((".flat", ".in"))}


def summaries() -> dict[str, str]:
    """The first line of each script, by its name."""
    return {
        name.removesuffix(".flat"): file.read_text(encoding="utf-8").partition("\n")[0].removeprefix("# ")
        for name, file in sorted(shipped().items())
        if name.endswith(".flat")
    }
