"""`flatlang explain`, and that everyday handlers stay off CPython."""

import random

import pytest
from support.generated import Generator
from support.running import EXAMPLES, command, script_of

from flatlang.explaining import CPYTHON, paths

SCRIPT = """\
world 5 by 5:
    cell n: int
    on tick:
        let known = route
        print known.found
agent Ant:
    on "F": move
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
        ("print here", "machine code"),
    ],
)
def test_on_cell(rule, taken):
    (path,) = paths(script_of(f"world 9 by 9, wrap x:\n    cell live: bool\n    on cell: {rule}\n"))
    assert path.taken == taken


def test_no_handler_of_an_example_or_a_generated_script_needs_cpython():
    scripts = [*sorted(EXAMPLES.glob("*.flat")), *(Generator(random.Random(seed)).script() for seed in range(8))]
    assert [path for script in scripts for path in paths(script_of(script)) if path.taken == CPYTHON] == []
