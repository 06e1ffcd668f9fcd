"""Takes routines that give values, and runs ticks. It leaves a column of values for each."""

from __future__ import annotations

import numpy

from flatlang.base.diagnostics import CheckError, Diagnostic, Span
from flatlang.base.subset import parse_python
from flatlang.engine.tiers import WARM_UP, Generated
from flatlang.kernel.shared import TICK
from flatlang.language.code import Until
from flatlang.language.types import NOTHING
from flatlang.language.values import encoded, fits_a_field, word_types
from flatlang.session.columns import Array, columns_of
from flatlang.session.routines import Routine
from flatlang.session.state import Session

# With this many turns of a loop between two samples, to stop the run for each costs little, and keeps its fast paths.
WORTH_A_STOP = 20_000

# Places in `samples`. A column for each word follows them.
DUE, EVERY, END, COUNT, HEADER = range(5)
SAMPLING = f"""
def SYMBOL() -> bool:
    if registers[TICK] == samples[{DUE}]:
        at = samples[{END}]
        LINES
        samples[{DUE}] += samples[{EVERY}]
        samples[{END}] = at + 1
    return False
"""


def check_sampled(routine: Routine, span: Span) -> None:
    type = routine.function.result
    if not routine.call.only_reads:
        hint = "keep that in a field, and sample the field"
        raise CheckError(
            Diagnostic("a series may only look, and this changes something or draws at random", span, help=hint)
        )
    if type == NOTHING or type.holds_containers or not fits_a_field(type):
        hint = "give each number its own name, or call `evaluate` between calls of `step`"
        raise CheckError(Diagnostic(f"a series takes single values, and this gives `{type}`", span, help=hint))


class Series:
    def __init__(self, session: Session, routines: dict[str, Routine], ticks: int, every: int) -> None:
        self._runner, self._world = session.runner, session.world
        self._functions = {name: routine.function for name, routine in routines.items()}
        self._ticks, self._every, self._first = ticks, min(every, ticks + 1), session.world.tick
        self._words = sum(len(word_types(function.result)) for function in self._functions.values())
        self._symbol = "_".join(["sample", *(function.symbol for function in self._functions.values())])
        self.columns: dict[str, Array] = {}
        self._has_run = False

    def run(self) -> None:
        """A replay takes no samples."""
        world, count = self._world, self._ticks // self._every + 1
        if self._has_run:
            return self._runner.run(self._ticks)
        self._has_run = True
        world.buffers.define("samples", "q", HEADER + count * self._words)
        world.buffers.prefer_large_pages("samples")
        try:
            self._sample(count)
            words = numpy.asarray(world.names["samples"])[HEADER:].reshape(self._words, count)
        finally:
            world.buffers.drop("samples")
        self.columns["tick"], start = numpy.arange(self._first, self._first + self._ticks + 1, self._every), 0
        for name, function in self._functions.items():
            end = start + len(word_types(function.result))
            self.columns |= columns_of(world, name, function.result, words[start:end])
            start = end

    def _sample(self, count: int) -> None:
        world, runner = self._world, self._runner
        samples = world.names["samples"]
        samples[DUE], samples[EVERY], samples[END], samples[COUNT] = self._first, self._every, HEADER, count
        self._define()
        # Under a condition, ticks would need every cell of a tree written out.
        if self._every * runner.tick_weight() < WORTH_A_STOP and not world.skips:
            runner.run(self._ticks, world.generated(self._symbol))
        else:
            runner.observers.append(self)
            try:
                runner.run(self._ticks)
            finally:
                runner.observers.remove(self)
        self.look(0)

    def look(self, remaining: int | None) -> int:
        world, tick, samples = self._world, self._world.tick, self._world.names["samples"]
        # Where nothing steps, a run passes all its ticks at once.
        while samples[DUE] <= tick:
            world.show_cells()
            world.registers[TICK] = samples[DUE]
            world.call(world.generated(self._symbol), self._weight)
            world.kernel.poll()
        world.registers[TICK] = tick
        return int(samples[DUE]) - tick

    @property
    def _weight(self) -> int:
        return WARM_UP if self._world.code.conditions[self._symbol].heavy else 1

    def _define(self) -> None:
        world = self._world
        if self._symbol in world.tiers.definitions:
            return
        lines, at = [], 0
        for function in self._functions.values():
            lines.append(f"of_{function.symbol} = {function.symbol}()")
            for word in encoded(function.result, f"of_{function.symbol}"):
                lines.append(f"samples[at + {at} * samples[{COUNT}]] = {word}")
                at += 1
        source = SAMPLING.replace("SYMBOL", self._symbol)
        module = parse_python(source.replace("LINES", "; ".join(lines) or "pass"))
        world.tiers.define(Generated(module, "<glue>"))
        is_heavy = any(function.symbol in world.code.heavy for function in self._functions.values())
        world.code.conditions[self._symbol] = Until(timeless=False, heavy=is_heavy, steady=False)
