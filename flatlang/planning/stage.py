"""A world made ready for trials: it can be put in any setting, be read back, and end exactly as it began."""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from flatlang.engine.world import World
from flatlang.kernel import shared
from flatlang.kernel.shared import DYING, FIELDS, FLAGS, FREE, MOVES, PINNED, RECORDS, SERIAL, SERIALS, UNSEEN
from flatlang.language.outline import Kind
from flatlang.language.types import Type
from flatlang.planning.face import PlannerKernel
from flatlang.planning.kernel import trials
from flatlang.planning.kernel.trials import ALIKE, BY_ORDER, BY_RECORD
from flatlang.planning.reach import Reach
from flatlang.planning.settings import Address, Setting

BUFFERS = ("trial", "cast", "cast_tags", "castings", "idle_words", "loaded", "stored", "cell_marks")
# Enough for a small search, since each growth is a trip out of machine code.
FIRST_WORDS = 4096
KEPT_REGISTERS = (
    shared.TICK,
    shared.RANDOM,
    shared.TICKING,
    shared.DEPTH,
    shared.UPDATING,
    shared.WATCHING,
    shared.CELLS_PRINT_A,
    shared.CELLS_PRINT_B,
    shared.TRYING,
)


def word_at(world: World, address: Address) -> int:
    kernel, (holder, part) = PlannerKernel(world), address
    if holder < 0:
        return world.slot_values(-1 - holder)[part]
    return kernel.agents[holder * kernel.RECORD + FIELDS + part - 1] if part else kernel.pose_of(holder)


def agents_in(value: Any, type: Type) -> Iterator[int]:
    if type.name == "agent":
        yield value
    elif type.is_container:
        for items, item_type in zip(
            [value, value.values()] if type.name == "dict" else [value], type.items, strict=True
        ):
            for item in items:
                yield from agents_in(item, item_type)


class Stage:
    """For code of this reach. The `extras` are cast too, and no other agent can stand in for one of them."""

    def __init__(self, world: World, reach: Reach, extras: Iterable[int], kinds: Iterable[int]) -> None:
        self.world, self._kernel = world, PlannerKernel(world)
        kernel, owners = self._kernel, world.outline.owners
        held = (agents_in(world.names[symbol], type) for symbol, type in reach.holders.items() if symbol in world.names)
        extras = {0, *extras}
        self._distinct = extras.union(*held)
        cast_names = reach.changed | {field.owner for field in reach.hidden_read}
        numbers = {*kinds, *map(kernel.kind_of, extras), *(kind.number for kind in owners if kind.name in cast_names)}
        self.castings = {
            kind.number: BY_RECORD if kind.name in reach.named else BY_ORDER if kind.name in reach.ordered else ALIKE
            for kind in owners[1:]
            if kind.number in numbers
        }
        cast = {agent for agent in self._distinct if agent in extras or kernel.kind_of(agent) in self.castings} - {0}
        for number, casting in self.castings.items():
            cast.update(self._records_of(owners[number], casting == BY_RECORD))
        self.cast = [0, *sorted(cast, key=lambda agent: kernel.agents[agent * kernel.RECORD + SERIAL])]
        self._hidden = [[1 + field.slot for field in kind.fields.values() if field.hidden] for kind in owners]

    def _records_of(self, kind: Kind, with_removed: bool) -> Iterator[int]:
        kernel = self._kernel
        agents, record = kernel.agents, kernel.RECORD
        agent = kernel.roster[kind.number * shared.ROSTER_ROW + shared.FIRST]
        while agent:
            yield agent
            agent = agents[agent * record + shared.NEXT]
        for agent in range(1, kernel.roster[RECORDS]) if with_removed else ():
            if kernel.kind_of(agent) == kind.number and agents[agent * record + FLAGS] & PINNED:
                yield agent

    def _define(self, name: str, values: list[int], room: int = 0) -> None:
        self.world.buffers.define(name, "q", max(len(values), room))
        self.world.names[name][: len(values)] = array("q", values)

    @contextmanager
    def watching(self) -> Iterator[None]:
        """What happens inside stays, and `differences` tells what it was."""
        world, kernel, roster = self.world, self._kernel, self._kernel.roster
        kernel.recycle()
        rows = 2 + len(self.cast) * kernel.member_words()
        starts = [len(self.cast), roster[RECORDS], roster[SERIALS], world.registers[shared.CHUNKS]]
        self._define("trial", starts, trials.TRIAL_WORDS)
        self._define("cast", self.cast)
        self._define(
            "cast_tags", [member + 1 if self._is_told_apart(agent) else 0 for member, agent in enumerate(self.cast)]
        )
        self._define("castings", [self.castings.get(kind.number, trials.LEFT_OUT) for kind in world.outline.owners])
        self._define("idle_words", [], len(world.outline.owners) * kernel.member_words())
        for name in ("loaded", "stored", "cell_marks"):
            self._define(name, [], max(rows, FIRST_WORDS))
        # New agents take new records, so that they come in spawn order and have the same ones in every trial.
        free, roster[FREE] = roster[FREE], 0
        kept = {place: world.registers[place] for place in (shared.WATCHING, shared.TRYING)}
        world.registers[shared.WATCHING] |= shared.FOR_JOURNAL
        world.registers[shared.TRYING] = 1
        world.registers[shared.JOURNAL_LENGTH] = world.registers[shared.ORDER_SEEN] = 0
        try:
            kernel.store_start()
            yield
        finally:
            kernel.roster[FREE] = free
            for place, value in kept.items():
                world.registers[place] = value
            for name in BUFFERS:
                world.buffers.drop(name)

    def _is_told_apart(self, agent: int) -> bool:
        return agent in self._distinct or self.castings[self._kernel.kind_of(agent)] != ALIKE

    @contextmanager
    def trying(self) -> Iterator[None]:
        """Inside `watching`. Whatever happens inside is undone."""
        world, kernel, record = self.world, self._kernel, self._kernel.RECORD
        kept = {place: world.registers[place] for place in KEPT_REGISTERS}
        words = {
            at: kernel.agents[at] for agent in self.cast for at in (agent * record + MOVES, agent * record + FLAGS)
        }
        try:
            yield
        finally:
            kernel.notice()
            kernel.load_state(0)
            kernel.roster[DYING] = 0
            for at, value in words.items():
                kernel.agents[at] = value
            for place, value in kept.items():
                world.registers[place] = value

    def hidden_words(self) -> Setting:
        """Those of the members last noticed."""
        kernel = self._kernel
        agents = kernel.cast[: kernel.loaded[0]]
        addresses = [(agent, part) for agent in agents for part in self._hidden[kernel.kind_of(agent)]]
        return {address: word_at(self.world, address) for address in addresses}

    def hide(self, setting: Setting) -> None:
        """Puts the world in this setting. A hidden field that it does not give is left unseen."""
        self.put(setting)
        self.put({address: UNSEEN for address in self.hidden_words() if address not in setting})

    def put(self, setting: Setting) -> None:
        kernel, is_posed = self._kernel, False
        for (holder, part), word in setting.items():
            if holder < 0:
                self.world.store(-1 - holder, part, word)
            elif part:
                kernel.agents[holder * kernel.RECORD + FIELDS + part - 1] = word
            elif word != kernel.pose_of(holder):
                kernel.take_pose(holder, word)
                is_posed = True
        if is_posed:
            kernel.relist()

    def differences(self) -> Setting:
        """Each word that is not as it was at the start."""
        kernel = self._kernel
        kernel.notice()
        loaded, start, size = kernel.loaded, kernel.stored, kernel.member_words()
        old_end, found = 1 + len(self.cast) * size, {}
        for at in range(1, 1 + loaded[0] * size):
            if at >= old_end or loaded[at] != start[at]:
                found[kernel.cast[(at - 1) // size], (at - 1) % size] = loaded[at]
        layout = self.world.layout
        for word in set(kernel.journal[: self.world.registers[shared.JOURNAL_LENGTH] : 2]):
            last = min((8 * word + 7) // layout.size, kernel.cell_total() - 1)
            for cell in range(8 * word // layout.size, last + 1):
                addresses = [(-1 - slot, cell) for slot in range(len(layout.slots))]
                found |= {address: word_at(self.world, address) for address in addresses}
        return found

    def at_start(self, addresses: Iterable[Address]) -> Setting:
        """An agent that has been spawned since was all zeros."""
        kernel, members = self._kernel, {agent: member for member, agent in enumerate(self.cast)}
        stretch = (kernel.cell_words, kernel.journal, 0, self.world.registers[shared.JOURNAL_LENGTH] // 2)
        found, size = dict.fromkeys(addresses, 0), kernel.member_words()
        kernel.flip_words(*stretch)
        for holder, part in found:
            if holder < 0:
                found[holder, part] = word_at(self.world, (holder, part))
            elif holder in members:
                found[holder, part] = kernel.stored[1 + members[holder] * size + part]
        kernel.flip_words(*stretch)
        return found
