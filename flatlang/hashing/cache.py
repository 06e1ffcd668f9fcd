"""The squares that are known, with their futures. It takes a tree, leaps, and gives a tree back."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy

from flatlang.base.subset import Unwind
from flatlang.engine.trees import TREE_LEAF, Tree, joined_blocks, quartered
from flatlang.engine.world import World
from flatlang.hashing.face import HashingKernel
from flatlang.hashing.kernel.buffers import FIRST_BEAT, LOW_HALF, PAUSE_AT, SQUARE_WORDS, SQUARES_KEPT, WORDS_USED
from flatlang.hashing.rule import Leaves, empty_space

if TYPE_CHECKING:
    from flatlang.engine.views import Array

# Between two looks at the clock, so many squares are made.
SQUARES_IN_A_GO = 32_768
# A leap may make so many more after its last look at the room that is left.
SPARE_SQUARES = 1024
MOST_WORDS = 2**31
# The system gives large pages only to a buffer that is a whole number of them.
LARGE_PAGE_WORDS = 2**18
FULLEST_TABLE = 0.7
# Up to so many slots, the table grows in longer steps.
SMALL_TABLE = 2**17
# So much stays free for each word in use, to collect the cache with.
BYTES_TO_COLLECT = 2


class CacheFull(Exception):
    pass


class SquareCache:
    """The root's middle is at (0, 0)."""

    in_a_go = SQUARES_IN_A_GO
    most_words = MOST_WORDS

    def __init__(self, world: World, leaves: Leaves) -> None:
        self._world, self._kernel, self.leaves = world, HashingKernel(world), leaves
        self._root = self._height = 0
        self._has_leapt = False  # since it was last collected
        self.clear()

    def clear(self) -> None:
        buffers, blank = self._world.buffers, max(self.leaves.words, SQUARE_WORDS)
        buffers.define("squares", "q", blank, square_rows="H", square_bytes="B")
        buffers.define("square_slots", "q", 1)
        buffers.define("arrivals", "q", 1)
        buffers.define("bit_rows", "I", 36)
        self._kernel.hashing[WORDS_USED], self._kernel.hashing[SQUARES_KEPT] = blank, 0
        self._leaping = ((0, 0, -1), 0, 0)  # what the last leap started from, and its square with its height
        self._words_allowed = 0  # before the budget is asked again

    @property
    def size(self) -> int:
        return 8 * (self._kernel.hashing[WORDS_USED] + len(self._kernel.square_slots))

    def _make_room(self, count: int, is_optional: bool = False) -> None:
        kernel, buffers, count = self._kernel, self._world.buffers, count + SPARE_SQUARES
        words = kernel.hashing[WORDS_USED] + count * max(self.leaves.words, SQUARE_WORDS)
        slots = 1 << int((kernel.hashing[SQUARES_KEPT] + count) / FULLEST_TABLE).bit_length()
        slots = 0 if slots <= len(kernel.square_slots) else 4 * slots if slots <= SMALL_TABLE else slots
        if words > (self.most_words if is_optional else MOST_WORDS):
            raise CacheFull if is_optional else MemoryError
        if is_optional and (slots or words > self._words_allowed):
            more = max(words // 16, LARGE_PAGE_WORDS)
            self._words_allowed = words + more
            if not self._world.budget.allows(8 * (slots + 2 * more) + BYTES_TO_COLLECT * words):
                raise CacheFull
        if words > len(kernel.squares):
            buffers.grow("squares", words + -words % LARGE_PAGE_WORDS)
            buffers.prefer_large_pages("squares")
        if slots:
            buffers.install("old_square_slots", buffers.blocks["square_slots"], {"old_square_slots": "q"})
            buffers.define("square_slots", "q", slots)
            buffers.prefer_large_pages("square_slots")
            self._world.call(kernel.move_square_slots, slots)
            buffers.drop("old_square_slots")

    def collect(self) -> bool:
        """Forgets every square, so the root must be planted again. True if a single leap has filled the cache."""
        has_leapt, self._has_leapt = self._has_leapt, False
        self.clear()
        return not has_leapt

    # ---- To and from trees

    def plant(self, tree: Tree, beat: int) -> None:
        if beat != self._kernel.hashing[FIRST_BEAT]:
            self._kernel.hashing[FIRST_BEAT] = beat
            self.clear()
        blocks, levels = tree.leaves, list(tree.levels)
        while blocks.shape[1] > self.leaves.side:
            levels.insert(0, numpy.arange(4 * len(blocks)).reshape(-1, 4))
            blocks = quartered(blocks)
        packed = numpy.packbits(blocks, axis=None, bitorder="little") if self.leaves.tables else blocks
        packed = packed.reshape(len(blocks), -1)
        numbers = self._take(numpy.pad(packed, [(0, 0), (0, -packed.shape[1] % 8)]), are_leaves=True)
        for level in levels:
            numbers = self._take(numbers[level], are_leaves=False)
        self._root, self._height = int(numbers[-1]), len(levels)

    def _take(self, contents: Array, are_leaves: bool) -> Array:
        world, kernel, numbers = self._world, self._kernel, []
        for start in range(0, len(contents), SQUARES_IN_A_GO):
            count = len(batch := contents[start : start + SQUARES_IN_A_GO])
            self._make_room(count)
            world.buffers.grow("arrivals", batch.nbytes // 8)
            world.buffers.blocks["arrivals"][: batch.nbytes] = batch.tobytes()
            world.call(kernel.take_arrivals, 32 * count, count, are_leaves)
            numbers.append(numpy.array(kernel.arrivals[:count], numpy.uint32))
        return numpy.concatenate(numbers)

    def tree(self) -> Tree:
        words, leaves = numpy.asarray(self._kernel.squares), self.leaves
        numbers, levels = numpy.array([0, self._root]), list["Array"]()
        for _ in range(self._height):
            numbers, level = numpy.unique(words[numbers[:, None] + (0, 1)].view(numpy.uint32), return_inverse=True)
            levels.insert(0, level.reshape(-1, 4).astype(numpy.uint32))
        blocks = words[numbers[:, None] + numpy.arange(leaves.words)].view(numpy.uint8)
        blocks = numpy.unpackbits(blocks, axis=1, bitorder="little") if leaves.tables else blocks
        blocks = blocks[:, : leaves.side**2 * leaves.cell_bytes].reshape(
            -1, leaves.side, leaves.side, leaves.cell_bytes
        )
        while blocks.shape[1] < TREE_LEAF:
            blocks = joined_blocks(blocks[levels.pop(0)])
        return Tree(blocks, tuple(levels))

    # ---- Leaping

    def _quarters(self, square: int) -> list[int]:
        return [self._kernel.squares[square + at // 2] >> 32 * (at % 2) & LOW_HALF for at in range(4)]

    def _square(self, sw: int, se: int, nw: int, ne: int) -> int:
        square: int = self._kernel.square_of(sw | se << 32, nw | ne << 32)
        return square

    def _widened(self, square: int) -> int:
        quarters = enumerate(self._quarters(square))
        return self._square(*(self._square(*(each * (to == 3 - at) for to in range(4))) for at, each in quarters))

    def _trim(self) -> None:
        while self.leaves.side << self._height > 8 * TREE_LEAF:
            parts = [self._quarters(quarter) for quarter in self._quarters(self._root)]
            if any(parts[at][to] for at in range(4) for to in range(4) if to != 3 - at):
                return
            self._root, self._height = self._square(*(parts[at][3 - at] for at in range(4))), self._height - 1

    def side_for(self, stride: int) -> int:
        """Of a square that holds the cells after such a leap, however fast they spread."""
        return self.leaves.side << max(self._height + 1, stride - self.leaves.stride + 2)

    def leap(self, stride: int) -> bool:
        """False if it has done only a part of the work. An error of the handler's leaves the root as it was."""
        world, kernel = self._world, self._kernel
        self._make_room(self.in_a_go, is_optional=True)
        if self._leaping[0] != (start := (self._root, self._height, stride)):
            root, height = self._root, self._height
            while self.leaves.side << height <= self.side_for(stride):
                root, height = self._widened(root), height + 1
            self._leaping = (start, root, height)
        _, root, height = self._leaping
        kernel.hashing[PAUSE_AT] = kernel.hashing[WORDS_USED] + self.in_a_go * min(self.leaves.words, SQUARE_WORDS)
        try:
            with empty_space(world, self.leaves.sight):
                self._root = world.call(kernel.future_of, world.tiers.warm_up, root, height, stride)
        except Unwind:
            return False
        self._height, self._has_leapt = height - 1, True
        self._trim()
        return True
