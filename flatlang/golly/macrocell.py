"""Golly's macrocell format, a quadtree: takes its text and leaves a pattern, or cells and leaves its text."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy

from flatlang.base import limits
from flatlang.base.polling import poll
from flatlang.base.subset import LAST_STATE, Fault
from flatlang.golly.pattern import TOO_MANY, TOO_WIDE, Pattern, fault_at, number
from flatlang.golly.rle import read_rle, sparse_rle_text

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from flatlang.golly.pattern import Cells

    Array = NDArray[Any]

# A leaf of two states is 8 cells a side, and one of more states is 2.
RASTER_LEVEL = 3
DEEPEST = limits.PATTERN_SIDE.bit_length() + 1
NODE_LINE = re.compile(r"(?m)^(?!#|\[M2\])[^\S\n]*+\S.*")
RASTER = re.compile(r"(?:[.*]{0,8}\$){0,8}|(?:[.*]{0,8}\$){0,7}[.*]{1,8}")
BRANCH = re.compile(r"([0-9]{1,9})" + r" +([0-9]{1,9})" * 4)


@dataclass
class Macrocell(Pattern):
    """A node is its level and its four quarters. Those of level 1 are states, and node 0 is empty."""

    nodes: list[tuple[int, ...]] = field(default_factory=list)
    live_cells: int = 0

    @property
    def population(self) -> int:
        return self.live_cells

    @property
    def depth(self) -> int:
        return self.nodes[-1][0]

    def by_level(self) -> list[list[int]]:
        """From level 1 up, the nodes that the root is made of."""
        levels = [[len(self.nodes) - 1]]
        while len(levels) < self.depth:
            levels.append(sorted({each for node in levels[-1] for each in self.nodes[node][1:] if each}))
        return levels[::-1]

    def states(self) -> list[int]:
        return sorted({state for node in self.by_level()[0] for state in self.nodes[node][1:] if state})

    def rows(self) -> list[str]:
        xs, ys, states = self.cells()
        if not len(states):
            return []
        order = numpy.lexsort((xs, ys))
        text = sparse_rle_text((0, 0), ys[order] - ys.min(), xs[order] - xs.min(), states[order])
        return read_rle(text, 0).rows()

    def cells(self) -> Cells:
        """In no order."""
        if self.depth > DEEPEST or self.population > limits.PATTERN_CELLS:
            title = "the pattern is too large to lay out: " + (TOO_WIDE if self.depth > DEEPEST else TOO_MANY)
            raise Fault(title + "\n`place_pattern` keeps it as a tree, in an unbounded world that is still blank")
        quarters = numpy.array(self.nodes, numpy.int32)[:, 1:]
        held = numpy.array([len(self.nodes) - 1], numpy.int32)[: len(self.nodes) - 1]
        xs = ys = numpy.zeros(len(held), numpy.int32)
        for _ in range(self.nodes[-1][0]):
            parents, places = quarters[held].nonzero()
            held, sides = quarters[held[parents], places], places.astype(numpy.int32)
            xs, ys = 2 * xs[parents] + (sides & 1), 2 * ys[parents] + (sides >> 1)
            poll()
        return xs.astype(numpy.int64), ys.astype(numpy.int64), held


class _Misread(Exception):
    """Its arguments are the rank of a node, and what is wrong with it."""


@lru_cache(maxsize=1)
def _read_nodes(lines: str) -> tuple[list[tuple[int, ...]], int]:
    """With the population. A file is read as it is opened, and again by the script that it stands for."""
    nodes: list[tuple[int, ...]] = [(0,) * 5]
    populations, numbered = [0], [0]

    def node(level: int, *quarters: int) -> int:
        nodes.append((level, *quarters))
        populations.append(sum(map(populations.__getitem__ if level > 1 else bool, quarters)))
        return len(nodes) - 1

    def parts(rows: Sequence[str]) -> Iterator[int]:
        half = len(rows) // 2
        return (square(*(row[x : x + half] for row in rows[y : y + half])) for y in (0, half) for x in (0, half))

    @cache
    def square(*rows: str) -> int:
        is_used = "*" in "".join(rows)
        return node(len(rows).bit_length() - 1, *parts(rows)) if is_used and len(rows) > 1 else int(is_used)

    for rank, line in enumerate(lines.split("\n")[:-1]):
        if branch := BRANCH.fullmatch(line):
            level, *quarters = map(int, branch.groups())
            if level > limits.QUADTREE_LEVELS:
                raise _Misread(rank, "a level goes up to {}", limits.QUADTREE_LEVELS)
            if level == 1 and max(quarters) > LAST_STATE:
                raise _Misread(rank, "a state goes up to {}", LAST_STATE)
            if level != 1:
                quarters = [numbered[each] if each < len(numbered) else -1 for each in quarters]
                if not level or any(each < 0 or (each and nodes[each][0] != level - 1) for each in quarters):
                    raise _Misread(rank, "a node's quarters must be earlier nodes of half its size")
            numbered.append(node(level, *quarters))
        elif RASTER.fullmatch(line):
            numbered.append(node(RASTER_LEVEL, *parts([row.ljust(8, ".") for row in (line + "$" * 8).split("$")[:8]])))
        else:
            raise _Misread(rank, "expected a node of a macrocell file: five numbers, or `.`, `*` and `$`")
        poll()
    return nodes, populations[-1]


def read_macrocell(text: str) -> Macrocell:
    lines = "".join([f"{line.strip()}\n" for line in NODE_LINE.findall(text)])
    try:
        nodes, population = _read_nodes(lines)
    except _Misread as error:
        rank, *problem = error.args
        raise fault_at(text, next(islice(NODE_LINE.finditer(text), rank, None)).start(), *problem) from None
    half = 1 << nodes[-1][0] >> 1
    pattern = Macrocell(corner=(-half, 1 - half), nodes=nodes, live_cells=population, text=lines)
    if rule := re.search(r"(?m)^#R(.*)", text):
        pattern.rule = rule[1].strip()
    if generation := re.search(r"(?m)^#G *+([0-9]++)", text):
        pattern.generation = number(generation[1][-18:])
    return pattern


def macrocell_text(cells: Cells, rule: str, has_two_states: bool) -> str:
    """Golly reads only the kind of leaf that suits the rule."""
    xs, ys, held = cells[0], cells[1] - 1, cells[2].astype(numpy.int64)
    _check_states(held)
    depth = max(int(max(abs(each).max(initial=0) for each in (xs, ys))).bit_length() + 1, RASTER_LEVEL + 1)
    if depth > DEEPEST:
        raise Fault(TOO_WIDE)
    xs, ys = xs + (1 << depth - 1), ys + (1 << depth - 1)
    lines: list[str] = []
    for level in range(RASTER_LEVEL if has_two_states else 1, depth + 1 if len(held) else 0):
        shift = RASTER_LEVEL if has_two_states and level == RASTER_LEVEL else 1
        side = 1 << shift
        places, which = numpy.unique(xs >> shift << DEEPEST | ys >> shift, return_inverse=True)
        parts = numpy.zeros((len(places), side * side), numpy.uint8 if shift > 1 else numpy.int64)
        parts[which, ys % side * side + xs % side] = held
        xs, ys, held = places >> DEEPEST, places & (1 << DEEPEST) - 1, _add_nodes(lines, level, parts)
    return _file(lines, rule)


def quadtree_text(squares: Array, levels: list[Array], rule: str, has_two_states: bool) -> str:
    """From squares of states, and then each level's quarters. The last level is the root alone, which is not empty."""
    _check_states(squares)
    lines: list[str] = []
    for level in range(RASTER_LEVEL if has_two_states else 1, squares.shape[1].bit_length()):
        side = 1 << (RASTER_LEVEL if has_two_states and level == RASTER_LEVEL else 1)
        across = squares.shape[1] // side
        parts = squares.reshape(-1, across, side, across, side).swapaxes(2, 3).reshape(-1, side * side)
        squares = _add_nodes(lines, level, parts).reshape(-1, across, across)
    for above, quarters in enumerate(levels, level + 1):
        squares = _add_nodes(lines, above, squares.ravel()[quarters])
    return _file(lines, rule)


def _check_states(states: Array) -> None:
    if not 0 <= states.min(initial=0) <= states.max(initial=0) <= LAST_STATE:
        raise Fault("a macrocell file holds states from 0 to {}", LAST_STATE)


def _add_nodes(lines: list[str], level: int, parts: Array) -> Array:
    """Gives the number of each. Equal ones share a line, and an empty one has none."""
    numbers, is_used = numpy.zeros(len(parts), numpy.int64), parts.any(axis=1)
    distinct, which = numpy.unique(parts[is_used], axis=0, return_inverse=True)
    numbers[is_used] = which.ravel() + len(lines) + 1
    lines += [_raster(each) if len(each) > 4 else " ".join(map(str, [level, *each])) for each in distinct.tolist()]
    poll()
    return numbers


def _file(lines: list[str], rule: str) -> str:
    return "\n".join(["[M2] (flatlang)", *[f"#R {rule}"] * bool(rule), *lines, ""])


def _raster(states: list[int]) -> str:
    return re.sub(r"(.{8})", lambda row: row[0].rstrip(".") + "$", "".join(".*"[state] for state in states))
