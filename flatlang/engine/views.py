"""Takes a world and leaves it in bulk, for pictures, files and Python: its box, its cells and its agents.

Arrays are copies, top row first. Cells are found through `_reach` and `_marked_cells` alone, so the cost follows what
the world stores and never the size of its box. A `staggered` view is for hex: its x is `x + y // 2`, the column that a
cell has on the page when each odd row is drawn half a cell to the right.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from flatlang.base.subset import LARGEST, SMALLEST
from flatlang.engine.layout import Slot
from flatlang.engine.rays import Skip
from flatlang.engine.world import World
from flatlang.kernel import shared
from flatlang.kernel.shared import CHUNK_CELLS, CHUNK_MASK, CHUNK_SHIFT, CHUNKS, ROSTER_ROW
from flatlang.language.outline import Field, Kind
from flatlang.language.types import Point

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Array = NDArray[Any]

# Cells looked at in one go, which bounds the memory that a view takes.
BATCH = 1 << 20
# A zoomed-out view looks at one cell in so many of a crowded batch. Primes do not fall in step with a pattern.
PACES = (1, 3, 7, 13, 29, 61, 127, 251)
SAMPLES_IN_A_BLOCK = 32
PERIODS_IN_A_BLOCK = 4
SAMPLES_WRITTEN_OUT = 1 << 14


class Box(NamedTuple):
    left: int
    bottom: int
    width: int
    height: int

    @property
    def right(self) -> int:
        return self.left + self.width - 1

    @property
    def top(self) -> int:
        return self.bottom + self.height - 1

    def joined(self, other: Box) -> Box:
        left, bottom = min(self.left, other.left), min(self.bottom, other.bottom)
        return Box(left, bottom, max(self.right, other.right) - left + 1, max(self.top, other.top) - bottom + 1)

    def blocks(self, step: int) -> tuple[int, int]:
        """The rows and columns of a view that has `step` by `step` cells to a block."""
        return -(-self.height // step), -(-self.width // step)


class Patch(NamedTuple):
    """Cells that differ from a field's default, by the block that they lie in. Each stands for `weight` cells."""

    rows: Array
    columns: Array
    values: Array
    weight: int


class LivingAgent(NamedTuple):
    record: int  # the holder, for `World.read`
    kind: Kind
    place: Point
    heading: int


class AgentColumns(NamedTuple):
    """Agents as columns, in spawn order."""

    records: Array
    kinds: Array
    xs: Array
    ys: Array
    headings: Array


# ---- Agents


def living(world: World) -> Iterator[LivingAgent]:
    """Kind by kind, in spawn order. It needs no NumPy; `crowd` is quicker for many."""
    kernel = world.kernel
    for kind in world.outline.kinds.values():
        record = kernel.roster[kind.number * ROSTER_ROW + shared.FIRST]
        while record:
            yield LivingAgent(record, kind, kernel.place_of(record), kernel.heading_of(record))
            record = kernel.agents[record * kernel.RECORD + shared.NEXT]


def crowd(world: World) -> AgentColumns:
    import numpy

    count, words = world.kernel.roster[shared.RECORDS], world.kernel.RECORD
    table = numpy.asarray(world.kernel.agents)[: count * words].reshape(count, words)
    records = numpy.flatnonzero(table[:, shared.ALIVE])
    records = records[numpy.argsort(table[records, shared.SERIAL], kind="stable")]
    return AgentColumns(records, *(table[records, word] for word in (shared.KIND, shared.X, shared.Y, shared.HEADING)))


# ---- The box


def bounding_box(world: World, staggered: bool = False, with_agents: bool = True) -> Box:
    """A bounded world whole; an unbounded one by its marked cells and agents, or by (0, 0) if it has none."""
    assert world.shape
    if world.outline.bounded:
        return Box(0, 0, world.shape.width + staggered * ((world.shape.height - 1) // 2), world.shape.height)
    ways = [(-2, -staggered), (2, +staggered), (0, -1), (0, 1)]
    reaches = _reach(world, ways)
    existing = _existing(world) if world.skips else set()
    if ends := [p for skip in world.skips for p in skip.ends_outside(existing)]:
        reaches.append([max(a * x + b * y for x, y in ends) for a, b in ways])
    if with_agents and world.population:
        agents = crowd(world)
        reaches.append([_farthest(agents.xs, agents.ys, *way) for way in ways])
    west, east, south, north = map(max, zip(*reaches or [[0] * 4], strict=True))
    return Box(-west // 2, -south, east // 2 - -west // 2 + 1, north + south + 1)


def _reach(world: World, ways: list[Point]) -> list[list[int]]:
    """For each part of an unbounded world that has marked cells, the greatest `a * x + b * y` for each way (a, b)."""
    import numpy

    count = world.registers[CHUNKS]
    words = numpy.asarray(world.kernel.cell_words)[: count * CHUNK_CELLS * world.layout.size // 8].reshape(count, -1)
    used = numpy.flatnonzero(numpy.bitwise_or.reduce(words, axis=1))
    if not len(used):
        return []
    places, reach = _chunk_places(world), []
    for a, b in ways:
        along = places[used] @ (a, b)
        outermost = used[along > along.max() - abs(a) - abs(b)]
        found = []
        for chunks in _batches(outermost, BATCH // CHUNK_CELLS):
            marked = words[chunks].view(numpy.uint8).reshape(-1, world.layout.size).any(axis=1)
            found.append(_farthest(*_places_in(places[chunks], numpy.flatnonzero(marked)), a, b))
        reach.append(max(found))
    return [reach]


def _farthest(xs: Array, ys: Array, a: int, b: int) -> int:
    if max(-int(xs.min()), int(xs.max()), -int(ys.min()), int(ys.max())) > 2**60:
        xs, ys = xs.astype(object), ys.astype(object)
    return int((a * xs + b * ys).max())


# ---- Cells


def window(world: World, field: Field, box: Box | None = None, step: int = 1, staggered: bool = False) -> Array:
    """A field's values in a box, by default the bounding box. The caller sees to it that the array is not too large.

    Bools, ints and reals are themselves, a point is a pair along a third axis, a list is its length, and the rest are
    their codes. With a `step`, each block of `step` by `step` cells gives one value: a marked cell's, if it has one.
    """
    import numpy

    box = box or bounding_box(world, staggered)
    planes = [plane(world, field, box, step, staggered, word) for word in range(field.words)]
    return planes[0] if field.words == 1 else numpy.stack(planes, axis=-1)


def plane(world: World, field: Field, box: Box, step: int = 1, staggered: bool = False, word: int = 0) -> Array:
    import numpy

    if step == 1 and (stored := stored_plane(world, field, box, staggered, word)) is not None:
        return decoded(world, field, word, stored.ravel()).reshape(stored.shape)
    values = numpy.full(box.blocks(step), default_of(world, field, word))
    for patch in patches(world, field, box, step, staggered, word):
        values[patch.rows, patch.columns] = patch.values
    return values


def stored_plane(world: World, field: Field, box: Box, staggered: bool, word: int = 0) -> Array | None:
    """A copy by row and column, if the box is just a bounded world. That is several times quicker than patches."""
    import numpy

    if staggered or not world.outline.bounded or box != bounding_box(world):
        return None
    values = numpy.asarray(world.slot_values(world.layout.slot_of(field, word)))[: world.kernel.cell_total()]
    return values.reshape(-1, box.width)[::-1].copy()


def default_of(world: World, field: Field, word: int = 0) -> Any:
    """As `window` gives it."""
    import numpy

    return decoded(world, field, word, numpy.zeros(1, numpy.int64))[0]


def patches(
    world: World, field: Field, box: Box, step: int = 1, staggered: bool = False, word: int = 0
) -> Iterator[Patch]:
    """The cells of a box that differ from the default: all of them if `step` is 1, and otherwise a fair sample."""
    for xs, ys, stored, weight in _marked_cells(
        world, world.layout.slot_of(field, word), _searched(box, staggered), step
    ):
        rows, columns, inside = blocks_of(xs, ys, box, step, staggered)
        yield Patch(rows, columns, decoded(world, field, word, stored[inside]), weight)


def samples(world: World, box: Box, step: int) -> tuple[Array, Array]:
    """The x and y of one cell for each block, a marked one if it has any. On hex the box is staggered.

    Those that no chunk holds are written out. If they are many, neighbouring blocks share one.
    """
    import numpy

    rows, columns = box.blocks(step)
    ys = numpy.array([[max(box.top - row * step, SMALLEST)] for row in range(rows)]).repeat(columns, axis=1)
    xs = numpy.array([min(box.left + column * step, LARGEST) for column in range(columns)])
    xs = xs - (ys >> 1) * world.outline.hex
    is_marked = numpy.zeros((rows, columns), bool)
    for number in reversed(range(len(world.layout.slots))):
        for marked_xs, marked_ys, _, _ in _marked_cells(world, number, _searched(box, world.outline.hex), step):
            down, across, inside = blocks_of(marked_xs, marked_ys, box, step, world.outline.hex)
            xs[down, across], ys[down, across] = marked_xs[inside], marked_ys[inside]
            is_marked[down, across] = True
    if world.skips:
        down, across = is_marked.nonzero()
        firsts = groups = numpy.arange(len(down))
        shift = 0
        while len(firsts) > SAMPLES_WRITTEN_OUT:
            shift += 1
            keys = (down >> shift) * columns + (across >> shift)
            _, firsts, groups = numpy.unique(keys, return_index=True, return_inverse=True)
        chosen = down[firsts], across[firsts]
        for place in zip(xs[chosen].tolist(), ys[chosen].tolist(), strict=True):
            world.kernel.cell_to_read(place)
        xs[is_marked], ys[is_marked] = xs[chosen][groups], ys[chosen][groups]
    return xs, ys


def _searched(box: Box, staggered: bool) -> Box:
    slant = (box.bottom // 2, box.top // 2) if staggered else (0, 0)
    return Box(box.left - slant[1], box.bottom, box.width + slant[1] - slant[0], box.height)


def blocks_of(xs: Array, ys: Array, box: Box, step: int, staggered: bool) -> tuple[Array, Array, Array]:
    """The row and column of each place that lies in the box, and which places those are."""
    import numpy

    # Unsigned, because two places can be further apart than the largest int.
    down = numpy.uint64(box.top % 2**64) - ys.view(numpy.uint64)
    across = (xs + (ys >> 1) if staggered else xs).view(numpy.uint64) - numpy.uint64(box.left % 2**64)
    inside = (down <= numpy.uint64(min(box.height, 2**64) - 1)) & (across <= numpy.uint64(min(box.width, 2**64) - 1))
    rows, columns = ((offsets[inside] // numpy.uint64(step)).view(numpy.int64) for offsets in (down, across))
    return rows, columns, inside


def decoded(world: World, field: Field, word: int, stored: Array) -> Array:
    slot = world.layout.slots[world.layout.slot_of(field, word)]
    codes: Array = (stored.astype("int64") ^ slot.mask) + slot.low
    return codes.view("float64") if field.type.name == "real" else codes != 0 if field.type.name == "bool" else codes


def _marked_cells(world: World, number: int, box: Box, step: int) -> Iterator[tuple[Array, Array, Array, int]]:
    """Batches of x, y, stored value and weight, for one slot. They may hold cells from just outside the box."""
    import numpy

    assert world.shape
    slot = world.layout.slots[number]
    values = numpy.asarray(world.slot_values(number))[: world.kernel.cell_total()]
    if world.outline.bounded:
        left, bottom = max(box.left, 0), max(box.bottom, 0)
        part = values.reshape(-1, world.shape.width)[bottom : max(box.top + 1, 0), left : max(box.right + 1, 0)]
        for band in _batches(part, max(BATCH // part.shape[1], 1)) if part.size else ():
            cells, stored, weight = _sample(band.ravel(), step)
            rows, columns = numpy.divmod(cells, band.shape[1])
            yield columns + left, rows + bottom, stored, weight
            bottom += len(band)
        return
    places = _chunk_places(world)
    corners = numpy.array([[end >> CHUNK_SHIFT for end in corner] for corner in (box[:2], (box.right, box.top))])
    touched = numpy.flatnonzero(((corners[0] <= places) & (places <= corners[1])).all(axis=1))
    for chunks in _batches(touched, BATCH // CHUNK_CELLS):
        cells, stored, weight = _sample(values.reshape(-1, CHUNK_CELLS)[chunks].ravel(), step)
        yield *_places_in(places[chunks], cells), stored, weight
    for skip in world.skips:
        if isinstance(skip, Skip):
            yield from _skipped_cells(world, skip, slot, box, step)
        else:
            yield from skip.without(_existing(world)).marked(slot, (box.left, box.bottom, box.right, box.top), step)


def _skipped_cells(
    world: World, skip: Skip, slot: Slot, box: Box, step: int
) -> Iterator[tuple[Array, Array, Array, int]]:
    """Those that no chunk holds yet. A zoomed-out view takes a few periods to a block."""
    import numpy

    palette = numpy.frombuffer(b"".join(each[slot.byte : slot.byte + slot.size] for each in skip.palette), slot.format)
    stored = palette[[*skip.rays.values()]]
    starts, stored = numpy.array([*skip.rays])[stored != 0], stored[stored != 0]
    pace = max(step // (PERIODS_IN_A_BLOCK * max(map(abs, skip.drift))), 1)
    periods = skip.periods_in((box.left, box.bottom, box.right, box.top))[::pace]
    existing, together = _existing(world), max(BATCH // len(skip.rays), 1)
    for first in range(0, len(periods) if len(stored) else 0, together):
        shifts = numpy.outer(numpy.array(periods[first : first + together]), skip.drift)
        places = (shifts[:, None] + starts).reshape(-1, 2)
        chunks = places >> CHUNK_SHIFT
        kept = numpy.asarray(~numpy.isin(chunks, [*existing]).all(axis=1))
        kept[~kept] = [tuple(chunk) not in existing for chunk in chunks[~kept].tolist()]
        yield places[kept, 0], places[kept, 1], numpy.tile(stored, len(shifts))[kept], pace


def _existing(world: World) -> set[Point]:
    return set(map(tuple, _chunk_places(world)[1:].tolist()))


def _sample(stored: Array, step: int) -> tuple[Array, Array, int]:
    """Where the marked ones are, what they hold, and the pace. A sparse batch is taken whole, so thin lines show."""
    import numpy

    is_crowded = step > 1 and numpy.count_nonzero(stored) > len(stored) // SAMPLES_IN_A_BLOCK
    pace = max(pace for pace in PACES if pace == 1 or (is_crowded and pace * SAMPLES_IN_A_BLOCK <= step * step))
    cells = numpy.flatnonzero(stored[::pace] != 0) * pace
    return cells, stored[cells], pace


def _chunk_places(world: World) -> Array:
    import numpy

    return numpy.array(world.kernel.chunk_places[: 2 * world.registers[CHUNKS]]).reshape(-1, 2)


def _places_in(chunk_places: Array, cells: Array) -> tuple[Array, Array]:
    """The x and y of cells that are numbered through these chunks."""
    chunks, corners = cells >> 2 * CHUNK_SHIFT, chunk_places.T << CHUNK_SHIFT
    return corners[0][chunks] + (cells & CHUNK_MASK), corners[1][chunks] + (cells >> CHUNK_SHIFT & CHUNK_MASK)


def _batches(items: Array, size: int) -> Iterator[Array]:
    return (items[start : start + size] for start in range(0, len(items), size))
