"""Runs a script on the plain engine and with every fast path forced on, cut at the same random ticks."""

import io
import re
from random import Random
from unittest.mock import patch

from flatlang import CheckError, Interpreter, RunError
from flatlang.language.primitives import Changes
from flatlang.stencils.running import RunningSums
from support.handlers import MODES, Handlers
from support.running import script_of
from support.walkers import Slicer, go_eagerly, state_of

# These come at no fixed place.
LIMITS = re.compile("time limit|memory")


def outcome(script, seed, is_fast, jit=False):
    """All that can be seen of the run, and whether a fast path took part."""
    output = io.StringIO()
    interpreter = Interpreter(output=output, seed=seed, jit=jit, max_memory=2**31)
    interpreter.is_fast_without_jit, world = is_fast, interpreter.world
    world.tiers.warm_up = interpreter.runner.turns_without_paths = 0
    go_eagerly(interpreter, seed)
    if for_cells := interpreter.runner.paths[1:-1]:
        hashing, slices, stencils = for_cells
        # Each in turn is the first that may take a rule.
        hashing.is_eager, hashing.few_chunks = seed % 3 == 0, 0
        slices.least_ticks = 1 if seed % 3 < 2 else 10**9
        slices.worth = stencils.worth = dict.fromkeys(stencils.worth, 0)
    slicer = Slicer(interpreter, Random(seed), Random(seed).choice([3, 40, 9000]))
    interpreter.runner.observers.append(slicer)
    try:
        interpreter.run(script, timeout=3)
        ending = state_of(world)
    except RunError as error:
        ending = str(error)
    return repr((output.getvalue(), slicer.seen, ending)), world.kernel.STENCILLED or bool(
        {"moves", "squares", "slabs"} & world.names.keys()
    )


def compare(seed, focus=None, jit=False, modes=MODES):
    """Gives the script if it was sound and came to a fast path. It fails if the two runs differ."""
    text = Handlers(Random(seed), focus, modes).script()
    try:
        script = script_of(text)
    except CheckError:
        return None
    with patch.multiple(RunningSums, least_added=2 if seed % 2 else 100, cells_for_a_total=0):
        fast, took_part = outcome(script, seed, True, jit)
    if LIMITS.search(fast):
        return None
    # The plain engine then leaves out no cell of an unbounded world, whatever the analysis of places says.
    script.code.outline.updates_by_place |= Changes.OUTPUT not in script.code.functions["on_cell"].effects
    plain, _ = outcome(script, seed, False)
    assert fast == plain or LIMITS.search(plain), f"seed {seed}:\n{text}"
    return script if took_part else None
