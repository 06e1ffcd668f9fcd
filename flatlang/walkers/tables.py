"""A walker's table: the buffers that its kernel steps by, filled one entry at a time as entries are met."""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Mapping
from math import prod

from flatlang.base import limits
from flatlang.engine.layout import Slot
from flatlang.engine.world import World
from flatlang.language.types import Point
from flatlang.walkers.face import WalkerKernel
from flatlang.walkers.kernel.crowds import CELL_SHIFT, CROWD_MOVE, NEEDS_CARE, REVISITS, margin_step
from flatlang.walkers.kernel.moves import (
    BLIND,
    DX_SHIFT,
    DY_BIAS,
    DY_SHIFT,
    ENDS_TICK,
    LEARNT,
    LOUD,
    PALETTE_SLOTS,
    ROW_MASK,
    ROW_NOTE,
    ROW_SHIFT,
    STUCK,
)
from flatlang.walkers.kernel.window import IS_TILING, TILE_ITEMS
from flatlang.walkers.probing import Outcome, Probe, State, Visit

BUFFERS = {
    "moves": "q",
    "cell_steps": "q",
    "place_steps": "q",
    "hits": "q",
    "row_notes": "q",
    "row_words": "q",
    "tile_rows": "I",
    "tiling": "q",
}
CROWD_BUFFERS = {"crowd_moves": "q", "counter_places": "q", "gains": "q"}
TILE_BUFFERS = {"tiles": "H", "tile_moves": "q", "tile_symbols": "I"}
# The most colours for tiles of four cells, of two and of one. Beyond that their table would not stay in the cache.
MOST_COLORS = (8, 40, 250)
# On a narrower world, a walker would spend its time going in and out of the tiles.
NARROWEST_TILED = 32
TOO_VARIED = "its fields and cells take too many different values"


class Table:
    def __init__(self, world: World, is_alone: bool, inputs: dict[str, object]) -> None:
        self._world, self._kernel = world, WalkerKernel(world)
        self.code = world.code
        self.probe = Probe(world, is_alone, inputs)
        self.allowance = 0  # entries and states that may still be learnt
        self.learnt = 0
        self.obstacle = ""  # why an entry that was met is missing, unless it spawns, removes or fails
        self.counts: dict[int, list[int]] = {}  # what the ticks that end with an entry add to the counters
        # For each row, the state that its tick began in and the visits since. The last is still to be made.
        self._rows: list[tuple[State, list[Visit]]] = [((), [])]
        self._numbers: dict[tuple[object, ...], int] = {}
        self._entries: list[int] = []
        self._word_count = 0
        layout = world.layout
        self._colors = prod(_stored_values(slot) for slot in layout.slots)
        self._bits = (self._colors + 1).bit_length() if layout.size == 1 else min((self._colors + 1).bit_length(), 8)
        self.is_tiled, self._is_alone = False, is_alone
        for name, format in (BUFFERS | (TILE_BUFFERS if is_alone else TILE_BUFFERS | CROWD_BUFFERS)).items():
            world.buffers.define(name, format, 256)
        world.buffers.define("plane", "B", 8, plane_words="q")
        if not is_alone:
            self._prepare_for_crowd()
        world.buffers.define("palette", "B" if layout.size % 8 else "q", layout.size << self._bits)
        world.buffers.define("palette_index", "B", PALETTE_SLOTS + 1)
        world.offer(self.learn_move)
        self._kernel.row_bits, self._kernel.is_tallying = self._bits, False
        self._shape_tiles(1, 1, 0, 0)

    def _prepare_for_crowd(self) -> None:
        count = max(map(len, self.probe.counters.values()))
        self._world.set_constants({"COUNTERS": count})
        for kind, places in self.probe.counters.items():
            self._store("counter_places", kind * count, places + [0] * (count - len(places)))
        self._add_crowd_row()

    def _add_crowd_row(self) -> None:
        entries = len(self._rows) << self._bits
        self._store(
            "crowd_moves", CROWD_MOVE * (entries - (1 << self._bits)), [0, NEEDS_CARE, 0, 0] * (1 << self._bits)
        )
        self._world.buffers.grow("gains", self._kernel.COUNTERS * entries)

    def _shape_tiles(self, colors: int, kinds: int, wide: int, tall: int) -> None:
        kernel = self._kernel
        kernel.tile_colors, kernel.tile_kinds, kernel.tile_wide, kernel.tile_tall = colors, kinds, wide, tall

    def start_tiling(self) -> None:
        """If tiles can help."""
        world, colors, self.is_tiled = self._world, self._colors, True
        is_narrow = world.outline.bounded and min(self._kernel.width, self._kernel.height) < NARROWEST_TILED
        if not (colors > MOST_COLORS[2] or is_narrow or any(self.probe.counters.values())):
            tall, wide = (int(colors <= most) for most in MOST_COLORS[:2])
            kinds = colors ** (1 << wide + tall) + 1
            world.buffers.define("tiles", "H", TILE_ITEMS)
            world.buffers.prefer_large_pages("tiles")
            world.buffers.grow("tile_symbols", kinds)
            world.buffers.grow("tile_moves", 16 * kinds)
            self._shape_tiles(colors, kinds, wide, tall)
            self._kernel.tiling[IS_TILING] = 1

    def row_of(self, agent: int) -> int:
        """0 if no more may be learnt."""
        state = self.probe.state_of(self._kernel.agents, agent)
        return self._numbers.get(state) or (self._first_row(state) if self._may_learn() else 0)

    def contents(self, symbol: int) -> bytes:
        size = self._world.layout.size
        return bytes([symbol] if size == 1 else self._world.buffers.blocks["palette"][symbol * size :][:size])

    def _symbol(self, contents: bytes) -> int:
        items = memoryview(contents).cast("B" if len(contents) % 8 else "q")
        symbol: int = contents[0] if len(contents) == 1 else self._kernel.symbol_in(items, 0, len(items))
        return symbol

    def counter_words(self, agent: int) -> list[int]:
        """Where its counters are in `agents`."""
        record, places = agent * self._kernel.RECORD, self.probe.counters[self._kernel.kind_of(agent)]
        return [record + place if place > 0 else -place for place in places]

    def added_by(self, agent: int, ticks: Mapping[int, int]) -> list[tuple[int, int]]:
        """For each counter, its word and what it gains from so many ticks that end with each entry."""
        return [
            (word, sum(counts[at] * ticks.get(entry, 0) for entry, counts in self.counts.items()))
            for at, word in enumerate(self.counter_words(agent))
        ]

    def add_tallies(self, agent: int) -> None:
        hits = self._kernel.hits
        for word, gain in self.added_by(agent, {entry: hits[entry] for entry in self.counts}):
            self._kernel.agents[word] += gain
        for entry in self.counts:
            hits[entry] = 0

    def is_loud_in(self, entries: Iterable[int]) -> bool:
        loud = {entry for entry in self._entries if self._kernel.moves[entry] & LOUD}
        return bool(loud) and not loud.isdisjoint(entries)

    def is_reversible(self) -> bool:
        """Whether a tick can be undone from what it leaves, given that it was one of those met so far."""
        moves = [move for entry in self._entries if not (move := self._kernel.moves[entry]) & STUCK]
        row_of, step_of = self._kernel.next_row, self._kernel.head_step
        return (
            all(move & ENDS_TICK for move in moves)
            and len({(row_of(move), move & 255) for move in moves}) == len(moves)
            and len({(row_of(move), step_of(move)) for move in moves}) == len(set(map(row_of, moves)))
        )

    def learn_move(self, entry: int) -> None:
        if self._may_learn():
            kernel, move = self._kernel, self._move(entry) | LEARNT
            dx, dy = kernel.head_step(move)
            kernel.moves[entry], kernel.cell_steps[entry] = move, dx + dy * kernel.cells_to_a_row()
            kernel.place_steps[entry] = kernel.place_step(move)
            self._entries.append(entry)
            if not self._is_alone:
                self._learn_for_crowd(entry, move)

    def _learn_for_crowd(self, entry: int, move: int) -> None:
        kernel, last = self._kernel, entry
        row = kernel.next_row(move)
        # A move that needs no care ends in the world, so a visit that only asks that can be taken with it.
        if not move & (ENDS_TICK | STUCK) and self._rows[row >> self._bits][1][-1].is_blind:
            blind = kernel.learnt_move(row)
            if not blind & (LOUD | STUCK) and kernel.head_step(blind) == (0, 0):
                move, last, row = move | blind & ENDS_TICK, row, kernel.next_row(blind)
        self._store("gains", entry * kernel.COUNTERS, self.counts.get(last, []))
        if (entry + 1) % (1 << self._bits) and not move & (LOUD | STUCK):
            step = (kernel.cell_steps[entry] << CELL_SHIFT) + row - (entry >> self._bits << self._bits)
            # The plane holds one more than a symbol.
            words = [step, margin_step(*kernel.head_step(move)), move + (self._world.layout.size > 1)]
            self._store("crowd_moves", CROWD_MOVE * entry, words + self.counts.get(last, [])[:1])
            kernel.crowd_moves[REVISITS] |= not move & ENDS_TICK

    def _may_learn(self) -> bool:
        if self.learnt >= limits.WALKER_CASES or (len(self._rows) + 1) << self._bits > ROW_MASK:
            self.obstacle = TOO_VARIED
            return False
        self.learnt += (may := self.learnt < self.allowance)
        return may

    def _move(self, entry: int) -> int:
        (state, visits), symbol = self._rows[entry >> self._bits], entry % (1 << self._bits)
        off_world = (1 << self._bits) - 1
        if symbol == off_world - 1:
            return self._stuck(TOO_VARIED)
        visit = visits[-1]
        found = None if symbol == off_world else self.contents(0 if visit.is_blind else symbol)
        visits = [*visits[:-1], visit._replace(found=found)]
        outcome = self.probe.run(state, visits)
        written = symbol if visit.is_blind or found is None else self._symbol(outcome.written)
        if written == off_world - 1:
            return self._stuck(TOO_VARIED)
        flags = BLIND * visit.is_blind | LOUD * outcome.is_loud | written
        if outcome.visit:
            row = self._numbers.get((state, *visits)) or self._later_row(state, visits, outcome.visit, entry)
            return _packed(flags, row, visit.offset, outcome.visit.offset)
        if outcome.state:
            return self._last_move(entry, flags, visit.offset, outcome)
        return self._stuck(outcome.obstacle)

    def _stuck(self, obstacle: str) -> int:
        self.obstacle = self.obstacle or obstacle
        return STUCK

    def _last_move(self, entry: int, flags: int, start: Point, outcome: Outcome) -> int:
        assert outcome.state
        row = self._numbers.get(outcome.state) or self._first_row(outcome.state)
        if any(outcome.counts):
            self.counts[entry] = outcome.counts
        x, y = self._rows[row >> self._bits][1][0].offset
        return _packed(flags | ENDS_TICK, row, start, (outcome.place[0] + x, outcome.place[1] + y))

    def _first_row(self, state: State) -> int:
        """A tick that visits no cell is given one visit, so that it has an entry."""
        visit = self.probe.run(state, []).visit or Visit((0, 0), is_blind=True)
        words = [word for pair in zip(self.probe.places[state[0]], state[1:], strict=True) for word in pair]
        start, self._word_count = self._word_count, self._word_count + len(words)
        self._store("row_words", start, words)
        self._numbers[state] = row = self._new_row(state, [visit], [0, *visit.offset, start, self._word_count])
        return row

    def _later_row(self, state: State, visits: list[Visit], visit: Visit, entry: int) -> int:
        self._numbers[(state, *visits)] = row = self._new_row(state, [*visits, visit], [entry, 0, 0, 0, 0])
        return row

    def _new_row(self, state: State, visits: list[Visit], note: list[int]) -> int:
        self._store("row_notes", len(self._rows) * ROW_NOTE, note)
        self._rows.append((state, visits))
        for name in ("moves", "cell_steps", "place_steps", "hits"):
            self._world.buffers.grow(name, len(self._rows) << self._bits)
        if not self._is_alone:
            self._add_crowd_row()
        self._world.buffers.grow("tile_rows", 4 * len(self._rows))
        return (len(self._rows) - 1) << self._bits

    def _store(self, name: str, start: int, words: list[int]) -> None:
        self._world.buffers.grow(name, start + len(words))
        self._world.names[name][start : start + len(words)] = array("q", words)


def _stored_values(slot: Slot) -> int:
    """At least one more than the greatest."""
    return slot.high - slot.low + 1 if slot.mask == 0 else 1 << (slot.high - slot.low).bit_length()


def _packed(flags: int, row: int, start: Point, end: Point) -> int:
    dx, dy = end[0] - start[0], end[1] - start[1]
    return flags | row << ROW_SHIFT | (dy + DY_BIAS) << DY_SHIFT | dx << DX_SHIFT
