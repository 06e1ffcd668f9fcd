"""What a script has printed, with the entries and errors among it. Only the end of a long one is kept."""

from __future__ import annotations

from collections import deque
from typing import NamedTuple

from flatlang.base.diagnostics import FlatError

KEPT_PIECES, LONGEST_PIECE = 2000, 40_000
OUTPUT, ENTRY, ERROR, NOTE = "output", "entry", "error", "note"


class Passage(NamedTuple):
    number: int
    kind: str
    text: str


class Transcript:
    def __init__(self) -> None:
        self.pieces: deque[Passage] = deque(maxlen=KEPT_PIECES)
        self.count = 0  # with those that are gone
        self.edition = object()  # another, once anything has been taken back

    def write(self, text: str, kind: str = OUTPUT) -> None:
        self.count += 1
        self.pieces.append(
            Passage(self.count, kind, text if len(text) <= LONGEST_PIECE else f"...{text[-LONGEST_PIECE:]}")
        )

    def flush(self) -> None:
        pass

    def complain(self, error: FlatError) -> None:
        self.write(f"{error}\n", ERROR)

    def note(self, words: str) -> None:
        self.write(f"{words}\n", NOTE)

    def copy(self) -> Transcript:
        (other := Transcript()).become(self)
        return other

    def become(self, other: Transcript) -> None:
        self.pieces, self.count, self.edition = other.pieces.copy(), other.count, object()
