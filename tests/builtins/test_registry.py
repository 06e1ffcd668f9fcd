"""The registry's facts against what each implementation can reach, and the compiler's names against the registry."""

import dis
import re
from types import FunctionType

import pytest
from support.running import ROOT

from flatlang import Interpreter
from flatlang.check.functions import FUNCTIONS
from flatlang.language.primitives import PRIMITIVES, Changes, Reads
from flatlang.repl.topics import explained

NAMES = Interpreter().world.names
# A primitive that can reach one of these names must own to one of these facts.
TELLTALES = {
    "width height WRAP_X WRAP_Y HEX STEP_X": {Reads.SHAPE},
    "map_rows": {Reads.MAP},
    "TICK": {Reads.TICK},
    "random_bits next_draw": {Reads.RANDOM},
    "SERIAL": {Reads.IDENTITY, Reads.OCCUPANTS, Changes.AGENTS},
    "agents": {Reads.POSE, Reads.POPULATION, Reads.OCCUPANTS, Reads.IDENTITY, Changes.AGENTS},
    "occupants": {Reads.OCCUPANTS, Changes.AGENTS},
    "edited": {Changes.ARGUMENT},
    "PERIOD ONSET DRIFT_X": {Reads.FINDINGS},
}


def reached_by(function):
    found, waiting = set(), [function]
    while waiting:
        for name in {
            each.argval for each in dis.get_instructions(waiting.pop()) if each.opname == "LOAD_GLOBAL"
        } - found:
            found.add(name)
            # Making room for a cell is no part of what a primitive means.
            if isinstance(value := NAMES.get(name), FunctionType) and name != "claim_chunk":
                waiting.append(value)
    return found


@pytest.mark.parametrize("name", [name for name in PRIMITIVES if isinstance(NAMES.get(name), FunctionType)])
def test_a_primitive_owns_to_what_it_can_reach(name):
    entry, reached = PRIMITIVES[name], reached_by(NAMES[name])
    assert [
        names for names, facts in TELLTALES.items() if reached & {*names.split()} and not facts & {*entry.effects}
    ] == []
    assert entry.facts.fails or "Fault" not in reached


def test_every_primitive_is_implemented():
    assert [
        name for name, entry in PRIMITIVES.items() if name not in NAMES and entry.function.__module__ != "builtins"
    ] == []


def test_the_source_names_only_primitives_that_exist():
    source = "".join(path.read_text("utf-8") for path in (ROOT / "flatlang").rglob("*.py"))
    patterns = re.findall(r'Primitive\(\s*(?:name=|[\w.]+, [\w.()]+, )((?:"\w+"(?: \| )?)+)', source)
    named = {name for pattern in patterns for name in re.findall(r"\w+", pattern)}
    assert len(named) > 50 and named - PRIMITIVES.keys() == set()


def test_every_function_has_help():
    (interpreter := Interpreter()).begin()
    assert all(explained(word, interpreter) for word in FUNCTIONS)
