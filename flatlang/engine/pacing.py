"""Hands the rest of a script's loop to machine code once that will pay, and takes it back if it does not.

A loop starts on CPython, so a small one never waits for the compiler. Both paths give the same result.
"""

import ast
from collections.abc import Callable, Iterator, Sized
from contextlib import suppress
from importlib import import_module
from itertools import islice
from operator import length_hint
from time import thread_time
from typing import TYPE_CHECKING, Any

from flatlang.engine.tiers import Generated
from flatlang.engine.world import World
from flatlang.kernel.shared import DEPTH, MARKED_COUNT, NOT_COUNTED, NOT_KEPT
from flatlang.language.code import FINISHED, Loop
from flatlang.native.frames import GENERATED

if TYPE_CHECKING:
    from flatlang.native.activation import Activation

# ---- What things cost, in seconds
COMPILING = 0.06
TYING = 5e-4  # code that is compiled already to this world
CALLING = 4e-5
SLOW_TURN = 3e-6
REQUEST = 2e-6  # from machine code to the host
COPYING_ITEM, COPYING_TEXT, COPYING_LIST = 5e-8, 7e-7, 4e-6

# How long a loop goes on before it first asks, and between two later times.
FIRST_STRETCH, STRETCH = 3e-5, 5e-4
LONGEST_STRIDE = 2000
FEW_TURNS, FEW_ASKS = 3, 16
# How many times its cost a loop must have spent, to be handed over no further out than the last time.
DEEP_PATIENCE = 16
# How long machine code runs before its speed is judged.
TRIAL = 0.02
# Machine code does not free every list that a loop drops. Past this, or the share for each item copied, it starts anew.
GARBAGE_BYTES, GARBAGE_FOR_AN_ITEM = 1 << 25, 64
# Nor does it free any text, so a loop that makes this many characters of new ones goes back to CPython.
MOST_CHARACTERS = 1 << 22
RANGE_WALKS = (type(iter(range(0))), type(iter(range(2**64))))


def position_in(items: Sized, walk: Iterator[object]) -> int:
    """Of the item that was given last."""
    return len(items) - length_hint(walk) - 1


def _skip(walk: Any, count: int) -> None:
    """A range goes by its pickled state, since machine code may have taken billions of its numbers."""
    if type(walk) in RANGE_WALKS:
        walk.__setstate__((walk.__reduce__()[2] or 0) + count)
    else:
        next(islice(walk, count, count), None)


def _copying_seconds(value: object) -> float:
    """Its first item stands for them all."""
    if isinstance(value, tuple) and (len(value) > 2 or not isinstance(value[0], int) or not isinstance(value[1], int)):
        return 2 * sum(map(_copying_seconds, value))
    if not isinstance(value, list | dict):
        return COPYING_TEXT if isinstance(value, str) and len(value) > 1 else COPYING_ITEM
    item = _copying_seconds(next(iter(value), None))
    if isinstance(value, dict):
        item += _copying_seconds(next(iter(value.values()), None)) + 6 * COPYING_ITEM
    return COPYING_LIST + len(value) * item


class Pacer:
    def __init__(self, world: World) -> None:
        self._world, self._kernel, self._names, self._tiers = world, world.kernel, world.names, world.tiers
        self._compiling = COMPILING  # less once machine code has come from the cache
        self._saved = 0.0  # seconds, by all handovers so far
        world.names.update(held=world.tiers.held, pausing=False, position_in=position_in)

    def keep_turning(self) -> int:
        """For a loop that stays on CPython. It gives the turn at which to come again."""
        self._world.watchdog.poll()
        return self._kernel.turns + min(self._world.watchdog.fuel, LONGEST_STRIDE)

    def pace(self, symbol: str, due: int, walk: Iterator[object] | None, bulky: tuple[object, ...]) -> int:
        """The turn at which to come again, or 0 to hand over now."""
        world, kernel = self._world, self._kernel
        loop, turns = world.code.loops[symbol], kernel.turns
        now, stride = thread_time(), f"stride_{symbol}"
        world.watchdog.poll()
        if due == loop.due:
            seconds = now - loop.asked_at
            # Much more than was meant is something else's warming up.
            loop.timed_seconds += min(seconds, 4 * STRETCH + (turns - loop.asked_on) * SLOW_TURN)
            loop.timed_turns += turns - loop.asked_on
        else:
            seconds = min(turns - due + self._names[stride], LONGEST_STRIDE) * loop.turn_seconds
        loop.spent += seconds
        loop.credit += seconds
        # Whoever hears a command may read the variables, which machine code would be holding.
        is_open = self._tiers.jit and not loop.stays and not (loop.sends and kernel.COMMANDS_HEARD)
        if is_open and (self._tiers.warm_up == 0 or self._pays(symbol, loop, walk, bulky)):
            return 0
        # A loop that is always too short to be timed must stop asking too.
        loop.asks += 1
        trusted = loop.timed_turns + loop.asks // FEW_ASKS
        self._names[stride] = min(int((FIRST_STRETCH if is_open else STRETCH) / loop.turn_seconds), trusted, 100)
        loop.due = turns + min(int(STRETCH / loop.turn_seconds), loop.timed_turns + 2, LONGEST_STRIDE)
        # Asking takes longer than a few turns do, so it is left out of their time.
        loop.asked_at, loop.asked_on = thread_time(), turns
        return loop.due

    def _pays(self, symbol: str, loop: Loop, walk: Iterator[object] | None, bulky: tuple[object, ...]) -> bool:
        """Each cost is paid once CPython has spent as much, or is sure to."""
        ahead = 0.0
        if not loop.may_end_early and loop.timed_seconds > STRETCH:
            with suppress(OverflowError):
                ahead = length_hint(walk) * loop.turn_seconds
        # The loop around this one is the better one to hand over.
        if loop.spent + ahead < self._compiling * (1 + loop.is_inner) or loop.turn_seconds < loop.requests * REQUEST:
            return False
        cost = CALLING + TYING * (symbol not in self._tiers.definitions)
        cost += self._copying(loop, bulky)
        # In a recursion the deepest calls ask most often and have least left to do, so their callers go first.
        if (depth := self._kernel.registers[DEPTH]) < loop.depth:
            return loop.credit + ahead + self._saved > cost
        return loop.credit + ahead > cost * (DEEP_PATIENCE if depth >= loop.depth > 0 else 1)

    def _copying(self, loop: Loop, bulky: tuple[object, ...]) -> float:
        values = [*bulky, *map(self._names.get, loop.others)]
        if loop.edited:
            return 2 * sum(map(_copying_seconds, values))
        return sum(_copying_seconds(value) for value in values if id(value) not in self._tiers.held)

    def _define(self, symbol: str) -> None:
        if symbol not in self._tiers.definitions:
            definition = self._world.code.loops[symbol].definition
            self._tiers.define(Generated(ast.Module([definition], []), GENERATED))

    def whole(self, symbol: str, turns: int) -> Callable[..., Any] | None:
        """For a loop over cells or agents that shares no list: the machine code for all of it, if that pays."""
        if turns >= FEW_TURNS and (entry := self._tiers.warm_entry(symbol, turns // 2)):
            self._define(symbol)
            return entry
        return None

    def hand_over(
        self, symbol: str, walk: Iterator[object] | None, bulky: tuple[object, ...], plain: tuple[object, ...]
    ) -> Any:
        """What the loop's function gives, or None if CPython must go on."""
        kernel, tiers, watchdog = self._kernel, self._tiers, self._world.watchdog
        loop = self._world.code.loops[symbol]
        import_module("flatlang.native.linker")  # which only the first loop pays for
        is_new, started = symbol not in tiers.definitions, thread_time()
        self._define(symbol)
        self._names.update(zip(loop.copies, bulky, strict=True))
        kernel.pausing = False
        loop.credit, loop.due, burnt = 0, -1, watchdog.burnt
        if not (running := tiers.machine.borrower(symbol, loop.edited, plain)):
            loop.stays = True
            return None
        copying = self._copying(loop, bulky)
        if is_new:
            self._compiling = min(max(thread_time() - started - copying, TYING), COMPILING)
        trial = Trial(self._world, loop, running, copying)
        try:
            watchdog.listen(trial.judge)
            watchdog.start_slice()
            # Such a loop changes cells only as a handler does.
            kernel.registers[MARKED_COUNT] = NOT_COUNTED if self._world.outline.keeps_count else NOT_KEPT
            outcome = running.run()
        finally:
            kernel.registers[MARKED_COUNT] = NOT_KEPT
            watchdog.listener = None
            watchdog.end_slice()
        trial.judge()
        kernel.turns += (turns := max(watchdog.burnt - burnt, 0))
        loop.depth = kernel.registers[DEPTH]
        self._saved = max(self._saved + turns * loop.turn_seconds - (thread_time() - started), 0)
        if outcome[0] > FINISHED:
            loop.credit, loop.depth = copying + TYING, 0
            if walk:
                _skip(walk, outcome[0] - 1)
        return outcome


class Trial:
    """Watches one spell of a loop in machine code."""

    def __init__(self, world: World, loop: Loop, running: "Activation", copying_seconds: float) -> None:
        self._world, self._loop, self._running = world, loop, running
        self._most_garbage = GARBAGE_BYTES + copying_seconds / COPYING_ITEM * GARBAGE_FOR_AN_ITEM
        self._characters = len(world.texts.characters)
        self._at, self._burnt = thread_time(), world.watchdog.burnt

    def judge(self) -> None:
        loop, running, now, burnt = self._loop, self._running, thread_time(), self._world.watchdog.burnt
        loop.native_seconds += now - self._at
        loop.native_turns += burnt - self._burnt
        loop.requests_served += running.requests_served
        self._at, self._burnt, running.requests_served = now, burnt, 0
        if loop.native_seconds > TRIAL and loop.timed_turns:
            is_slower = loop.native_seconds > loop.native_turns * loop.turn_seconds
            # Without requests, machine code is slower only on work that CPython would have left to it too.
            loop.stays |= is_slower and loop.requests_served * REQUEST > loop.native_seconds / 8
            loop.native_seconds = loop.native_turns = loop.requests_served = 0
        loop.stays |= len(self._world.texts.characters) > self._characters + MOST_CHARACTERS
        # A loop that is paused gives its variables back, where one that is stopped cannot.
        if loop.stays or running.arena.size > self._most_garbage or self._world.watchdog.is_stopping:
            self._world.kernel.pausing = True
