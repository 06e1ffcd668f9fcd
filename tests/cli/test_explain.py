"""`flatlang explain`, and that everyday handlers stay off CPython."""

import random
import re

import pytest
from support.generated import Generator
from support.running import EXAMPLES, command, script_of

from benchmarks.registry import SETTING, UNTIMED, copies_for, phrases
from flatlang.check.drawing import DRAWING
from flatlang.check.functions import FUNCTIONS
from flatlang.explaining import CPYTHON, paths
from flatlang.language.primitives import PRIMITIVES, spelled
from flatlang.native import machine
from flatlang.native.unit import HostCall

SCRIPT = """\
world 5 by 5:
    cell n: int
    on tick:
        let known = route
        print known.found
agent Ant:
    on "F": move; print upper("f")
    on step:
        turn choose([left, right])
agent Walker:
    on step: here.n = 1; move
let route = plan (spawn Ant at (0, 0)) until y == 2
"""


def test_it_names_each_path_and_the_line_that_prevents_a_faster_one(tmp_path):
    (tmp_path / "paths.flat").write_text(SCRIPT)
    assert command("explain", "paths.flat", cwd=tmp_path).stdout.splitlines() == [
        "paths.flat:3:5: `on tick` of the world: CPython",
        "    not machine code, because it does something that only CPython can",
        "    paths.flat:4:9: let known = route",
        'paths.flat:7:5: `on "F"` of `Ant`: machine code',
        "    it may call on CPython, for about a microsecond, at",
        '    paths.flat:7:19: on "F": move; print upper("f")',
        "paths.flat:8:5: `on step` of `Ant`: machine code",
        "    not a walker's table, because it draws random numbers",
        "    paths.flat:9:14: turn choose([left, right])",
        "paths.flat:11:5: `on step` of `Walker`: a walker's table",
    ]


@pytest.mark.parametrize(
    ("rule", "taken"),
    [
        ("here.live = count(p.live for p in here.around) == 3", "vector rows"),
        ("here.live = any(toward(here, p) == east for p in here.within(2) if p.live)", "vector rows"),
        ('here.live = len("{int(here.live)}") > 1', "vector rows"),
        ("print here", "machine code"),
    ],
)
def test_on_cell(rule, taken):
    (path,) = paths(script_of(f"world 9 by 9, wrap x:\n    cell live: bool\n    on cell: {rule}\n"))
    assert path.taken == taken


def test_no_handler_of_an_example_or_a_generated_script_needs_cpython():
    scripts = [*sorted(EXAMPLES.glob("*.flat")), *(Generator(random.Random(seed)).script() for seed in range(8))]
    assert [path for script in scripts for path in paths(script_of(script)) if path.taken == CPYTHON] == []


def test_it_names_each_phrase_whose_machine_code_calls_on_cpython(monkeypatch):
    asking, translate = set(), machine.translate

    def noting(scope, name, types):
        translation = translate(scope, name, types)
        called = {each.function for each in translation.layout.requests if isinstance(each, HostCall)}
        # The others keep house, or end the run.
        ending = {"mistake", "formatted"} if "mistake" in called else {"fail"}
        if any(callable(each) or each in [*PRIMITIVES, "joined_codes"] for each in called - ending):
            asking.add(name)
        return translation

    monkeypatch.setattr(machine, "translate", noting)
    statements = [statement for _, statement, suits_handlers in phrases() if suits_handlers]
    lines = [f'    on "c{at}": let i = tick; {copies_for(each)}{each}' for at, each in enumerate(statements)]
    text = "\n".join([SETTING.format(side=20), "agent Probe:", *lines])
    found = {text.splitlines()[path.handler.span.line - 1]: path for path in paths(script_of(text))}
    assert found.keys() >= {*lines} and len(asking) > 10
    assert [line for line, path in found.items() if path.taken == CPYTHON] == []
    assert [line for line, path in found.items() if bool(path.requests) != (path.handler.symbol in asking)] == []


def test_the_benchmark_has_a_phrase_for_every_function():
    timed = set(re.findall(r"(\w+)\(", " ".join(statement for _, statement, _ in phrases())))
    for word in FUNCTIONS.keys() - timed - {"numbered", "allow_undeclared"}:
        names = [each.primitive for each in spelled(f"{word}()")]
        is_excused = any(name in UNTIMED or {*PRIMITIVES[name].effects} & {*DRAWING} for name in names)
        assert is_excused or word.startswith("restore"), word
