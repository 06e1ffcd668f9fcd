"""Takes the text of a `.rule` file, and leaves its `@TABLE` or `@TREE` as a tree, and its `@COLORS`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import product

from flatlang.base import limits
from flatlang.base.diagnostics import listing, printable
from flatlang.base.polling import poll
from flatlang.base.subset import LAST_STATE, Fault
from flatlang.golly.pattern import number
from flatlang.golly.reading import plain_lines
from flatlang.golly.trees import MOORE, VON_NEUMANN, RuleTree, grown_tree

Line = tuple[int, str]  # its number, and its text without the comment
States = frozenset[int]

# The neighbours, as a transition lists them after the cell itself.
RINGS = {
    "vonneumann": ((0, 1), (1, 0), (0, -1), (-1, 0)),
    "moore": ((0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1)),
    "hexagonal": ((0, 1), (1, 0), (1, -1), (0, -1), (-1, 0), (-1, 1)),
    "onedimensional": ((-1, 0), (1, 0)),
}
SYMMETRIES = {
    "vonneumann": ("rotate4", "rotate4reflect", "reflect_horizontal"),
    "moore": ("rotate4", "rotate8", "rotate4reflect", "rotate8reflect", "reflect_horizontal"),
    "hexagonal": ("rotate2", "rotate3", "rotate6", "rotate6reflect"),
    "onedimensional": ("reflect",),
}
PRUNINGS_KEPT = 1024
TOO_MANY = f"with its variables and symmetries, the table has more than the limit of {limits.RULE_TRANSITIONS:,} lines"


def _fault(line: int, problem: str, *values: object) -> Fault:
    return Fault("line {} of the rule: " + problem, line, *values)


def sections_of(text: str) -> dict[str, list[Line]]:
    """Each starts with its heading. Of two with one name, the first counts."""
    sections: dict[str, list[Line]] = {}
    current: list[Line] = []
    for at, written in enumerate(plain_lines(text).split("\n"), 1):
        if (line := written.partition("#")[0].strip()).startswith("@"):
            sections.setdefault(line.split()[0], current := [])
        if line:
            current.append((at, line))
    return sections


def essentials(text: str) -> str:
    """Without its prose, comments and icons."""
    sections = sections_of(text)
    return "".join(f"{line}\n" for _, line in [*_transitions(sections), *sections.get("@COLORS", [])])


def _transitions(sections: dict[str, list[Line]]) -> list[Line]:
    for name in sections:
        if name in ("@TABLE", "@TREE"):
            return sections[name]
    raise Fault("the rule has no `@TABLE` and no `@TREE`")


@dataclass(frozen=True)
class _Section:
    """Two are the same whatever their lines' numbers, so a rule and its `essentials` are read only once."""

    text: str
    lines: list[Line] = field(compare=False)


def read_tree(text: str) -> RuleTree:
    lines = _transitions(sections_of(text))
    return _tree_of(_Section("\n".join(line for _, line in lines), lines))


@lru_cache(maxsize=4)
def _tree_of(section: _Section) -> RuleTree:
    heading, *lines = section.lines
    return _Table(heading[0], lines).tree() if heading[1].startswith("@TABLE") else _read_nodes(heading[0], lines)


def read_colors(text: str) -> list[str]:
    """For each state `#rrggbb`, or nothing."""
    colors = [""] * read_tree(text).states
    for _, line in sections_of(text).get("@COLORS", []):
        numbers = [*map(number, re.findall(r"[0-9]+", re.split(r"[^0-9\s]", line)[0]))]
        if len(numbers) >= 6:
            for state in range(1, len(colors)):
                share = (state - 1) / max(len(colors) - 2, 1)
                colors[state] = _color([a + (b - a) * share for a, b in zip(numbers[:3], numbers[3:6], strict=True)])
        elif len(numbers) >= 4 and numbers[0] < len(colors):
            colors[numbers[0]] = _color(numbers[1:4])
    return colors


def _color(parts: Sequence[float]) -> str:
    return "#" + bytes(min(round(part), 255) for part in parts).hex()


def _state_count(at: int, written: str) -> int:
    if not (re.fullmatch("[0-9]+", written) and 2 <= number(written) <= LAST_STATE + 1):
        raise _fault(at, "a rule has from 2 to {} states", LAST_STATE + 1)
    return number(written)


def _read_nodes(start: int, lines: list[Line]) -> RuleTree:
    sizes = dict(line.replace(" ", "").partition("=")[::2] for _, line in lines[:3])
    if sizes.keys() != {"num_states", "num_neighbors", "num_nodes"} or sizes["num_neighbors"] not in ("4", "8"):
        raise _fault(start, "a tree starts with `num_states=`, `num_neighbors=` (4 or 8) and `num_nodes=`")
    tree = RuleTree(_state_count(lines[0][0], sizes["num_states"]))
    if len(lines) * tree.states > limits.RULE_TREE:
        raise _fault(start, "the tree has more than the limit of {:,} numbers", limits.RULE_TREE)
    nodes = tree.nodes
    for at, line in lines[3:]:
        if not re.fullmatch(r"[0-9\s]+", line) or len(node := tuple(map(number, line.split()))) != tree.states + 1:
            raise _fault(at, "a node is its level, then a number for each of the {} states", tree.states)
        level, *branches = node
        if level == 1 and max(branches) >= tree.states:
            raise _fault(at, "there is no state {}", max(branches))
        if level != 1 and any(each >= len(nodes) or nodes[each][0] != level - 1 for each in branches):
            raise _fault(at, "a node leads to earlier nodes of the level below it")
        nodes.append(node)
    depth = int(sizes["num_neighbors"]) + 1
    if str(len(nodes)) != sizes["num_nodes"] or not nodes or not nodes[-1][0] == max(nodes)[0] == depth:
        raise _fault(lines[-1][0], "a tree has `num_nodes` nodes, and ends with its root, of level {}", depth)
    return tree


class _Table:
    def __init__(self, start: int, lines: list[Line]) -> None:
        # The states that the cell and its neighbours may have, and what it then becomes. The first that fits counts.
        self._transitions: dict[tuple[States, ...], int] = {}
        self._written_out = 0
        settings = {
            found[1]: (at, found[2].lower())
            for at, line in lines
            if (found := re.match(r"(n_states|neighborhood|symmetries)\s*:\s*(.*)", line))
        }
        if len(settings) < 3:
            raise _fault(start, "a table starts with `n_states:`, `neighborhood:` and `symmetries:`")
        self._states = _state_count(*settings["n_states"])
        # A variable's states are tried in the order that they are given.
        self._variables: dict[str, tuple[int, ...]] = {str(state): (state,) for state in range(self._states)}
        at, name = settings["neighborhood"]
        if name not in RINGS:
            known = "`Moore`, `vonNeumann`, `hexagonal` and `oneDimensional`"
            raise _fault(at, "there is no neighborhood `{}`; there are {}", printable(name), known)
        self._ring, symmetries = RINGS[name], ["none", "permute", *SYMMETRIES[name]]
        at, self._symmetry = settings["symmetries"]
        if self._symmetry not in symmetries:
            raise _fault(at, "the symmetries of this neighborhood are {}", listing(symmetries))
        for at, line in lines:
            if line.split()[0] == "var":
                self._declare(at, _words(re.sub(r"[={}]", " ", line))[1:])
            elif not re.match(r"(n_states|neighborhood|symmetries)\s*:", line):
                self._add(at, [*line] if line.isdigit() else _words(line))

    def _declare(self, at: int, words: list[str]) -> None:
        if len(words) < 2:
            raise _fault(at, "a variable has a name and its states, as in `{}`", "var a={0,1}")
        self._variables[words[0]] = tuple(dict.fromkeys(state for each in words[1:] for state in self._meant(at, each)))

    def _meant(self, at: int, word: str) -> tuple[int, ...]:
        if word in self._variables:
            return self._variables[word]
        if not (re.fullmatch("[0-9]+", word) and number(word) < self._states):
            raise _fault(at, "`{}` is neither a state nor a variable", printable(word[:40]))
        return (number(word),)

    def _add(self, at: int, words: list[str]) -> None:
        words, remark = words[: len(self._ring) + 2], words[len(self._ring) + 2 :]
        # Golly passes over whatever follows. More states are likelier to mean the wrong neighbourhood.
        if remark and all(word in self._variables for word in remark):
            words += remark
        if len(words) != len(self._ring) + 2:
            raise _fault(at, "a transition has {} states, and this has {}", len(self._ring) + 2, len(words))
        sets = {word: States(self._meant(at, word)) for word in words}
        if len(sets[words[-1]]) != 1 and words.count(words[-1]) == 1:
            raise _fault(at, "the new state `{}` is a variable that is not among the old ones", printable(words[-1]))
        # A variable that stands twice is the same state each time.
        bound = sorted(word for word in sets if words.count(word) > 1)
        for values in product(*(self._meant(at, word) for word in reversed(bound))):
            chosen = sets | {word: States([value]) for word, value in zip(reversed(bound), values, strict=True)}
            own, *ring, new = (chosen[word] for word in words)
            for arranged in self._arrangements(tuple(ring)):
                self._written_out += 1
                if self._written_out > limits.RULE_TRANSITIONS:
                    raise _fault(at, TOO_MANY)
                self._transitions.setdefault((own, *arranged), min(new))
            poll()

    def _arrangements(self, ring: tuple[States, ...]) -> Iterator[tuple[States, ...]]:
        if self._symmetry == "permute":
            yield from _orders(ring)
            return
        turns = int(re.sub(r"\D", "", self._symmetry) or 1)
        mirrored = ring[::-1] if len(ring) == 2 else (ring[0], *ring[:0:-1])
        for each in [ring, mirrored] if "reflect" in self._symmetry else [ring]:
            yield from (each[step:] + each[:step] for step in range(0, len(ring), len(ring) // turns))

    def tree(self) -> RuleTree:
        """A case is the transitions that may still be the first to fit, as the bits of a number."""
        every, steps = States(range(self._states)), [(0, 0), *self._ring]
        asked = VON_NEUMANN if set(steps) <= set(VON_NEUMANN) else MOORE
        staying = [((States([state]), *[every] * len(self._ring)), state) for state in range(self._states)]
        rows, results = zip(*self._transitions.items(), *staying, strict=True)
        columns = [[row[steps.index(step)] if step in steps else every for row in rows] for step in asked]
        fitting = [[_bits([state in each for each in column]) for state in range(self._states)] for column in columns]
        # Once only the cell's own state can tell against a transition, no later one matters for that state.
        is_sure, sure = -1, list[int]()
        for column in reversed(columns[:-1]):
            sure.insert(0, is_sure)
            is_sure &= _bits([each == every for each in column])

        def split(case: int, depth: int) -> Iterator[int]:
            for fits in fitting[depth]:
                yield pruned(case & fits, sure[depth]) if depth < len(sure) else case & fits

        @lru_cache(maxsize=PRUNINGS_KEPT)
        def pruned(case: int, sure: int) -> int:
            poll()
            kept = 0
            for fits in fitting[-1]:
                winners = case & fits & sure
                kept |= case & fits & (winners ^ (winners - 1))
            return kept

        start = (1 << len(rows)) - 1
        return grown_tree(self._states, len(asked), start, split, lambda case: results[(case & -case).bit_length() - 1])


def _words(line: str) -> list[str]:
    return re.findall(r"[^\s,]+", line)


def _bits(flags: list[bool]) -> int:
    poll()
    return int(bytes(reversed(flags)).translate(bytes.maketrans(b"\0\1", b"01")), 2)


def _orders(items: tuple[States, ...]) -> Iterator[tuple[States, ...]]:
    """Each only once, though items are alike."""
    if not items:
        yield ()
    for first in dict.fromkeys(items):
        at = items.index(first)
        yield from ((first, *rest) for rest in _orders(items[:at] + items[at + 1 :]))
