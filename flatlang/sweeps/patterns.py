"""Takes a pattern such as `[LR]{2,8}` and leaves the texts that it matches: counted at once, and listed on demand.

The pattern becomes a deterministic automaton. A text has one path through that, so no text comes twice.
"""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from flatlang.base import limits

# After `{`, `}` or a comma a brace is itself, so that `{{{1,[28],0},{0,8,0}}}` reads as it looks.
COUNT = r"(?<![{}, ])\{([0-9]{1,9})(?:,([0-9]{0,9}))?\}(?!\})"
SIGNS_OF_A_PATTERN = re.compile(rf"[\[|?]|\)[*+]|.{COUNT}")
TOKEN = re.compile(rf"\[((?:\\.|[^\]\\])*)\]|{COUNT}|\\?.", re.DOTALL)
CLASS_ITEM = re.compile(r"\\?(.)(?:-\\?(.))?", re.DOTALL)
ENDLESS = "would match texts without end; give a longest count, as in {1,8}"


class PatternPart(NamedTuple):
    """One of some characters, or one of some sequences, from `least` to `most` times."""

    choices: "str | list[list[PatternPart]]"
    least: int = 1
    most: int = 1


def is_pattern(text: str) -> bool:
    return bool(SIGNS_OF_A_PATTERN.search(text))


def _parse(text: str) -> PatternPart:
    groups: list[list[list[PatternPart]]] = [[[]]]
    for token in TOKEN.finditer(text):
        word, parts = token[0], groups[-1][-1]
        if word in "*+" or token[3] == "":
            raise ValueError(f"`{word}` {ENDLESS}")
        if word == "?" or token[2]:
            least, most = (0, 1) if word == "?" else (int(token[2]), int(token[3] or token[2]))
            if not parts or least > most:
                raise ValueError(f"`{word}` has {'its greater count first' if parts else 'nothing to repeat'}")
            parts.append(PatternPart([[parts.pop()]], least, most))
        elif word == "(":
            groups.append([[]])
        elif word == ")" and len(groups) > 1:
            closed = PatternPart(groups.pop())
            groups[-1][-1].append(closed)
        elif word == "|":
            groups[-1].append([])
        elif word in ")[]":
            raise ValueError(f"`{word}` has no partner")
        elif re.search(r"\\[A-Za-z0-9]", word.replace("\\\\", "")) or word.startswith("[^"):
            raise ValueError(f"`{word}` is not understood; list the characters, as in [0-9]")
        else:
            parts.append(PatternPart(word[-1] if token[1] is None else _characters(token[1])))
    if len(groups) > 1:
        raise ValueError("`(` has no partner")
    return PatternPart(groups[0])


def _characters(listed: str) -> str:
    spans = [range(ord(first), ord(last or first) + 1) for first, last in CLASS_ITEM.findall(listed)]
    if not spans or not all(spans):
        raise ValueError(f"`[{listed}]` is empty or has a reversed range")
    return "".join(chr(code) for span in spans for code in span)


def _members(places: int) -> Iterator[int]:
    while places:
        yield (places & -places).bit_length() - 1
        places &= places - 1


class TextPattern:
    """Shorter texts come first, and then the pattern's own order. A ValueError says what is wrong with it.

    A place is one character of the pattern with its repeats written out, and a set of places is the bits of an int.
    """

    def __init__(self, text: str) -> None:
        self._work = 0
        self._characters = [""]
        self._followers: list[list[int]] = [[]]
        try:
            self._ends = self._lay_out(_parse(text), 1)
        except RecursionError:
            raise ValueError("it is nested too deeply") from None
        self._moves: dict[int, dict[str, int]] = {}
        self._connect()
        self._lengths: dict[int, int] = {}  # a bit for each length of the ways from a state to an end
        counts: dict[int, int] = {}
        # Every move goes to later places, so a state comes here after all that it leads to.
        for state in sorted(self._moves, key=lambda state: next(_members(state)), reverse=True):
            counts[state] = self._lengths[state] = int(bool(state & self._ends))
            for target, ways in Counter(self._moves[state].values()).items():
                counts[state] += ways * counts[target]
                self._lengths[state] |= self._lengths[target] << 1
        self.count = counts[1]

    def _spend(self, work: int) -> None:
        self._work += work
        if self._work > limits.PATTERN_WORK or len(self._characters) > limits.PATTERN_PLACES:
            raise ValueError("it is too long or too intricate")

    def _lay_out(self, part: PatternPart, before: int) -> int:
        """Gives the places where a match may stand after the part."""
        after = 0
        for repeats in range(part.most):
            self._spend(before.bit_count())
            after |= before if repeats >= part.least else 0
            if isinstance(part.choices, str):
                for place in _members(before):
                    self._followers[place].append(len(self._characters))
                before = 1 << len(self._characters)
                self._characters.append(part.choices)
                self._followers.append([])
                continue
            ends = 0
            for sequence in part.choices:
                reached = before
                for inner in sequence:
                    reached = self._lay_out(inner, reached)
                ends |= reached
            before = ends
        return after | before

    def _connect(self) -> None:
        waiting = [1]
        while waiting:
            if (state := waiting.pop()) in self._moves:
                continue
            moves = self._moves[state] = {}
            followers = [follower for place in _members(state) for follower in self._followers[place]]
            self._spend(len(followers))
            for follower in sorted(set(followers)):
                self._spend(len(self._characters[follower]))
                for character in self._characters[follower]:
                    moves[character] = moves.get(character, 0) | 1 << follower
            waiting += set(moves.values())

    def __iter__(self) -> Iterator[str]:
        for length in _members(self._lengths[1]):
            waiting = [("", 1)]
            while waiting:
                text, state = waiting.pop()
                if len(text) == length:
                    yield text
                    continue
                left = 1 << (length - len(text) - 1)
                moves = reversed(self._moves[state].items())
                waiting += [(text + character, target) for character, target in moves if self._lengths[target] & left]
