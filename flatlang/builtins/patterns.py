"""Golly's patterns and rule tables."""

from __future__ import annotations

from typing import Protocol

from flatlang.builtins.reading import READING
from flatlang.language.primitives import FALLIBLE, Changes, Facts, Places, hosted


class PatternReading(Protocol):
    """A `rule` takes the place of the one in the pattern's header."""

    @hosted(FALLIBLE, "pattern({text}) -> list[text]", "pattern({text}, {text}) -> list[text]")
    def pattern_rows(self, text: str, rule: str | None = None) -> list[str]:
        """A Golly pattern, as a map. pattern(t, "") ignores the rule and edges that it names."""

    @hosted(READING, "read_pattern() -> list[text]", "read_pattern({text}) -> list[text]")
    def read_pattern(self, rule: str | None = None) -> list[str]:
        """The rest of the input, a Golly pattern, as a map. read_pattern("") ignores its rule and edges."""

    @hosted(
        Facts(reads=(), changes=[Changes.STAMP], fails=True, places=Places.SEES),
        "place_pattern({text})",
        "place_pattern({text}, {text})",
    )
    def place_pattern(self, text: str, rule: str | None = None) -> None:
        """Lays a Golly pattern's live cells where Golly would, however far apart they are."""


@hosted(FALLIBLE, "rule_tree({text}) -> list[int]")
def rule_tree(text: str) -> list[int]:
    """The @TABLE or @TREE of a Golly rule file, as a decision tree."""
    from flatlang.golly.rule_files import read_tree

    return read_tree(text).numbers()


@hosted(FALLIBLE, "rule_colors({text}) -> list[text]")
def rule_colors(text: str) -> list[str]:
    """The @COLORS of a Golly rule file: one for each state, or "" where it gives none."""
    from flatlang.golly.rule_files import read_colors

    return read_colors(text)
