"""What there is to open: the shipped examples, and the scripts and patterns in the user's folder."""

from __future__ import annotations

import re
from importlib import resources
from pathlib import Path

from flatlang.base.diagnostics import Diagnostic, RunError
from flatlang.base.examples import shipped, summaries
from flatlang.session.preparing import is_pattern_file, read_script
from flatlang.studio.documents import OpenScript, of_file

THUMBNAILS = resources.files("flatlang.studio.thumbnails")
LISTED_FILES = 200
# These show the most to a newcomer. The rest follow by name.
FIRST_EXAMPLES = (
    *("langtons_ant", "life", "grazing", "forest_fire", "sokoban", "schelling", "foraging_ants", "epidemic"),
    *("gray_scott", "minotaur", "turmite", "hex_ant", "sugarscape", "evacuation", "martian_robots"),
)
FOR_THE_COMMAND_LINE = re.compile(r"(: |\. [^.]*)[Tt]ry --.*")
FIRST_SCRIPT = """\
# Wanderers leave trails that fade. Change anything, and press Ctrl-Enter.
param wanderers: 1..200 = 30
param fading: 0.0..0.2 = 0.02

world 80 by 50, wrap:
    cell trail: real
    on cell: here.trail *= 1 - fading
    on tick: report trodden = count(p.trail > 0.1 for p in cells)

agent Wanderer:
    on step:
        here.trail = 1
        if chance(0.2): turn choose([left, right])
        move

repeat wanderers: spawn Wanderer at (random(width), random(height))
"""


def listing(folder: Path) -> dict[str, object]:
    lines = summaries()
    examples = [
        {"name": name, "summary": FOR_THE_COMMAND_LINE.sub(".", lines[name]), "hasPicture": _has_picture(name)}
        for name in dict.fromkeys([*filter(lines.get, FIRST_EXAMPLES), *lines])
    ]
    return {"examples": examples, "files": _files(folder)[:LISTED_FILES], "folder": str(folder.absolute())}


def _has_picture(name: str) -> bool:
    return (THUMBNAILS / f"{name}.png").is_file()


def _files(folder: Path) -> list[str]:
    return sorted(path.name for path in folder.glob("*") if path.suffix == ".flat" or is_pattern_file(path))


def chosen(kind: str, name: str, folder: Path, rules: Path | None) -> OpenScript:
    if kind == "new":
        return OpenScript("new", "untitled.flat", folder, FIRST_SCRIPT)
    if kind == "file" and name in _files(folder):
        return opened(folder / name, {}, rules)
    if kind == "example" and (script := shipped().get(f"{name}.flat")):
        input = shipped().get(f"{name}.in")
        document = OpenScript(f"example {name}", script.name, folder, script.read_text(encoding="utf-8"))
        document.input = input.read_bytes() if input else b""
        return document
    raise RunError(Diagnostic(f"there is no `{name}` to open"))


def opened(path: Path, params: dict[str, str], rules: Path | None) -> OpenScript:
    """A pattern becomes a script that has no file yet, and a name that is free starts one."""
    if is_pattern_file(path):
        text = read_script(path, params, rules).text
        return OpenScript(f"pattern {path.absolute()}", f"{path.name.partition('.')[0]}.flat", path.parent, text)
    return of_file(path, read_script(path).text if path.exists() else FIRST_SCRIPT)
