"""Ways for tests to drive a live script and to compare its states."""

import io

import flatlang
from flatlang.repl.shell import Shell

ANT = """
use color_flip
world unbounded
agent Ant follows color_flip("LR")
let ant = spawn Ant at (0, 0)
"""

# Births, deaths, cells and the order of steps all come from the random stream.
MEADOW = """
world 12 by 9, wrap:
    cell grass: 0..3
    var births = 0
    on cell:
        if chance(0.2): here.grass = min(here.grass + 1, 3)

agent Sheep in random order:
    var energy = 3 + random(4)
    hidden lucky: bool
    on step:
        turn choose([left, right, 0]); move
        energy += here.grass - 2; here.grass = 0
        if energy > 8 and lucky:
            energy = 4; births += 1
            spawn Sheep at here
        if energy < 0: remove

repeat 12: spawn Sheep at (random(12), random(9))
"""


def live(source="", **settings):
    interpreter = flatlang.Interpreter(output=io.StringIO(), **settings)
    interpreter.execute(source)
    return interpreter


def said(interpreter):
    """What it has printed since this was last asked."""
    output = interpreter.console.output
    text = output.getvalue()
    output.seek(0)
    output.truncate()
    return text


def state(interpreter):
    """All that a user can see of a world, and the next draws of the random stream."""
    draws = interpreter.evaluate("[random(1e18) for each in 1..3]")
    interpreter.undo()
    if interpreter.world.shape is None:
        return draws
    outline = interpreter.world.outline
    cells = [interpreter.evaluate(f'["{{p}} {{p.{name}}}" for p in marked]') for name in sorted(outline.cells)]
    own = [interpreter.world.read(field, 0) for field in outline.world.fields.values()]
    return interpreter.tick, interpreter.agents(), cells, own, draws


def piped(text, **settings):
    """What the entries print, and the titles of their errors."""
    errors = []
    interpreter = flatlang.Interpreter(output=io.StringIO(), **settings)
    Shell(interpreter, errors.append, is_typed=False).feed(text.split("\n"), "<stdin>")
    return said(interpreter), [error.diagnostic.title for error in errors]
