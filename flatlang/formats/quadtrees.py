"""Between a macrocell pattern and a world's tree, with neither laid out. Golly's quarters go from the north down."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy

from flatlang.engine.trees import TREE_LEAF, Tree, joined_blocks
from flatlang.golly.macrocell import Macrocell, quadtree_text

if TYPE_CHECKING:
    from flatlang.engine.views import Array

UPSIDE_DOWN = [2, 3, 0, 1]


def tree_of(pattern: Macrocell, cells: Array) -> Tree:
    """`cells` has the bytes for each state."""
    nodes, levels = numpy.array(pattern.nodes), []
    ranks, blocks = numpy.zeros(len(nodes), numpy.uint32), cells[:, None, None]
    for level, own in enumerate(pattern.by_level(), 1):
        quarters = nodes[[0, *own], 1:][:, UPSIDE_DOWN]
        quarters, ranks[own] = quarters if level == 1 else ranks[quarters], numpy.arange(1, len(own) + 1)
        if blocks.shape[1] < TREE_LEAF:
            blocks = joined_blocks(blocks[quarters])
        else:
            levels.append(quarters)
    return Tree(blocks, tuple(levels))


def tree_text(tree: Tree, states: Array, rule: str, has_two_states: bool) -> str:
    """`states` has those of its leaves."""
    levels = [level[:, UPSIDE_DOWN] for level in (*tree.levels[:-1], tree.levels[-1][-1:])]
    return quadtree_text(states[:, ::-1], levels, rule, has_two_states)
