"""A rule as a decision tree, which asks for the state of each neighbour in turn, and last for the cell's own."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from typing import TypeVar

from flatlang.base import limits
from flatlang.base.polling import poll
from flatlang.base.subset import Fault

# In Golly's order, as steps with y going up.
MOORE = ((-1, 1), (1, 1), (-1, -1), (1, -1), (0, 1), (-1, 0), (1, 0), (0, -1), (0, 0))
VON_NEUMANN = MOORE[4:]

Case = TypeVar("Case", bound=Hashable)


@dataclass
class RuleTree:
    """A node is its level, then for each state an earlier node's number, or at level 1 the new state."""

    states: int
    nodes: list[tuple[int, ...]] = field(default_factory=list)  # the root is last

    def numbers(self) -> list[int]:
        """As `rule_tree` gives it to a script: a node goes by where it starts, and nodes go by level."""
        order = sorted(range(len(self.nodes)), key=lambda node: (-self.nodes[node][0], -node))
        starts = {node: 2 + rank * self.states for rank, node in enumerate(order)}
        rows = (self.nodes[node] for node in order)
        return [self.states, self.nodes[-1][0] - 1, *(starts[n] if row[0] > 1 else n for row in rows for n in row[1:])]

    def text(self) -> str:
        sizes = f"num_states={self.states}\nnum_neighbors={self.nodes[-1][0] - 1}\nnum_nodes={len(self.nodes)}\n"
        return sizes + "".join(" ".join(map(str, node)) + "\n" for node in self.nodes)


def grown_tree(
    states: int, depth: int, start: Case, split: Callable[[Case, int], Iterable[Case]], outcome: Callable[[Case], int]
) -> RuleTree:
    """`split` gives what is left of a case for each state of the cell that is asked about at a depth."""
    nodes: dict[tuple[int, ...], int] = {}
    known: dict[tuple[Case, int], int] = {}

    def grow(case: Case, asked: int) -> int:
        if asked == depth:
            return outcome(case)
        if (case, asked) not in known:
            if len(known) * states > limits.RULE_TREE:
                raise Fault("the rule has more than the limit of {:,} cases", limits.RULE_TREE)
            poll()
            node = (depth - asked, *(grow(rest, asked + 1) for rest in split(case, asked)))
            known[case, asked] = nodes.setdefault(node, len(nodes))
        return known[case, asked]

    grow(start, 0)
    return RuleTree(states, [*nodes])
