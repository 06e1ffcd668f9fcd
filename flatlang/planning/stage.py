"""A world made ready for trials: it can be put in any setting, be read back, and end exactly as it began."""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from flatlang.base.subset import clear_items
from flatlang.engine.world import World
from flatlang.kernel import shared
from flatlang.kernel.shared import DYING, FIELDS, FLAGS, FREE, MOVES, RECORDS, REFERRED_TO, SERIAL, SERIALS, UNSEEN
from flatlang.language.outline import Kind
from flatlang.language.values import agents_in
from flatlang.planning.face import PlannerKernel
from flatlang.planning.kernel import trials
from flatlang.planning.kernel.trials import ALIKE, BY_ORDER, BY_RECORD
from flatlang.planning.reach import Reach
from flatlang.planning.settings import Address, Setting

# Enough for a small search, since each growth is a trip out of machine code. Tables need a power of two.
FIRST_ITEMS = 4096
KEPT_REGISTERS = (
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


@contextmanager
def defining(world: World, blanks: dict[str, tuple[str, int]], **contents: list[int]) -> Iterator[None]:
    """Buffers for a while: blank ones of a format and a length, and ones that hold these words.

    Small ones stay for the next time, since machine code has to be told of each that is replaced.
    """
    shapes = blanks | {name: ("q", max(len(words), 1)) for name, words in contents.items()}
    try:
        for name, (format, length) in shapes.items():
            if len(world.names.get(name, ())) == length:
                clear_items(world.names[name], 0, length)
            else:
                world.buffers.define(name, format, length)
        for name, words in contents.items():
            world.names[name][: len(words)] = array("q", words)
        yield
    finally:
        for name in shapes:
            if len(world.names.get(name, ())) > FIRST_ITEMS:
                world.buffers.drop(name)


def blank(format: str, *names: str) -> dict[str, tuple[str, int]]:
    return dict.fromkeys(names, (format, FIRST_ITEMS))


SCENE_BUFFERS = blank("q", "scenes", "facts", "place_marks", "marked_places")
SCENE_BUFFERS |= blank("I", "scene_table", "scene_facts", "recent_facts")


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
            if kernel.kind_of(agent) == kind.number and agents[agent * record + FLAGS] & REFERRED_TO:
                yield agent

    @contextmanager
    def watching(self) -> Iterator[None]:
        """What happens inside stays, and `differences` tells what it was."""
        world, kernel, roster, owners = self.world, self._kernel, self._kernel.roster, self.world.outline.owners
        kernel.recycle()
        starts = [roster[RECORDS], roster[SERIALS], world.registers[shared.CHUNKS], len(self.cast)]
        with defining(
            world,
            SCENE_BUFFERS | {"loaded": ("q", kernel.row_start(roster[RECORDS])), "cast_tags": ("q", roster[RECORDS])},
            trial=starts + [0] * (trials.TRIAL_WORDS - len(starts)),
            cast=self.cast,
            castings=[self.castings.get(kind.number, trials.LEFT_OUT) for kind in owners],
            idle_words=[0] * len(owners) * kernel.row_words(),
        ):
            for agent in filter(self._is_told_apart, self.cast):
                kernel.cast_tags[agent] = agent + 1
            kernel.trial[trials.SCENE_COUNT] = kernel.trial[trials.FACT_COUNT] = 1
            kernel.load_start()
            # New agents take new records, so that they come in spawn order and have the same ones in every trial.
            free, roster[FREE] = roster[FREE], 0
            kept = {place: world.registers[place] for place in (shared.WATCHING, shared.TRYING)}
            world.registers[shared.WATCHING] |= shared.FOR_JOURNAL
            world.registers[shared.TRYING] = 1
            world.registers[shared.JOURNAL_LENGTH] = world.registers[shared.ORDER_SEEN] = 0
            try:
                yield
            finally:
                while kernel.take_touched() >= 0:
                    pass
                kernel.roster[FREE] = free
                for place, value in kept.items():
                    world.registers[place] = value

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
        world.registers[shared.CELLS_PRINT_A] = world.registers[shared.CELLS_PRINT_B] = 0
        try:
            yield
        finally:
            kernel.load_scene(0)
            kernel.roster[DYING] = 0
            for at, value in words.items():
                kernel.agents[at] = value
            for place, value in kept.items():
                world.registers[place] = value

    def _members(self) -> list[int]:
        return [*self.cast, *range(self._kernel.trial[trials.OLD_RECORDS], self._kernel.roster[RECORDS])]

    def hidden_words(self) -> Setting:
        kernel = self._kernel
        addresses = [(agent, part) for agent in self._members() for part in self._hidden[kernel.kind_of(agent)]]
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
                continue
            kernel.touch(holder)
            if part:
                kernel.agents[holder * kernel.RECORD + FIELDS + part - 1] = word
            elif word != kernel.pose_of(holder):
                kernel.take_pose(holder, word)
                is_posed = True
        if is_posed:
            kernel.relist()

    def differences(self) -> Setting:
        """Each word that is not as it was at the start."""
        kernel = self._kernel
        found = {
            (agent, part): word
            for agent in self._members()
            for part in range(kernel.row_words())
            if (word := word_at(self.world, (agent, part))) != self._started_as(agent, part)
        }
        layout = self.world.layout
        for word in set(kernel.journal[: self.world.registers[shared.JOURNAL_LENGTH] : 2]):
            last = min((8 * word + 7) // layout.size, kernel.cell_total() - 1)
            for cell in range(8 * word // layout.size, last + 1):
                addresses = [(-1 - slot, cell) for slot in range(len(layout.slots))]
                found |= {address: word_at(self.world, address) for address in addresses}
        return found

    def _started_as(self, agent: int, part: int) -> int | None:
        kernel = self._kernel
        return kernel.loaded[kernel.row_start(agent) + part] if agent < kernel.trial[trials.OLD_RECORDS] else None

    def at_start(self, addresses: Iterable[Address]) -> Setting:
        """An agent that has been spawned since was all zeros."""
        self._kernel.flip_journal()
        found = {at: word_at(self.world, at) if at[0] < 0 else self._started_as(*at) or 0 for at in addresses}
        self._kernel.flip_journal()
        return found
