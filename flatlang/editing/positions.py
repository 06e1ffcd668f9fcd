"""Places in a text as editors count them: a line from 0, and a column in units of UTF-16 or another encoding."""

import re
from bisect import bisect_right

# Each with the bytes in one unit.
CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class LineTable:
    """Of a source's text, whose lines end in a bare newline."""

    def __init__(self, text: str, encoding: str = "utf-16", prefix: str = "") -> None:
        """The editor's first line has the `prefix` before the text."""
        self._text = text
        self._starts = [0, *(found.end() for found in re.finditer("\n", text))]
        self._codec, self._size = CODECS[encoding]
        self._margin = self.width(prefix)

    def position(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._starts, offset) - 1
        return line, self.width(self._text[self._starts[line] : offset]) + self._margin * (line == 0)

    def offset(self, line: int, column: int) -> int:
        """A place beyond the end of its line, or of the text, is that end."""
        if line >= len(self._starts):
            return len(self._text)
        column = max(0, column - self._margin * (line == 0))
        start = offset = self._starts[line]
        for character in self._text[start : start + column].partition("\n")[0]:
            column -= self.width(character)
            offset += column >= 0
        return offset

    def width(self, text: str) -> int:
        return len(text) if text.isascii() else len(text.encode(self._codec, "surrogatepass")) // self._size
