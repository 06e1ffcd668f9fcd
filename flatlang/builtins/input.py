"""A script's input, by tokens and by lines. It is buffered, but a read never waits for more than it needs."""

from __future__ import annotations

import codecs
import io
import re
from array import array
from collections.abc import Callable

from flatlang.base import limits
from flatlang.base.diagnostics import QUOTED_WIDTH, printable
from flatlang.base.subset import Fault
from flatlang.builtins.numbers import whole_number
from flatlang.builtins.reading import AFTER_TOKEN, READ_AT, READ_FROM, READING, SOLID_END
from flatlang.language.primitives import hosted

CHUNK_BYTES = 1 << 16
SPACE = re.compile(r"\s*")
PLAIN_NUMBER = re.compile(r"\s*+(-?[0-9]{1,18}+)(?=[^0-9])")
WHOLE_NUMBER = re.compile(r"\s*([+-]?[0-9]*)")
WORD = re.compile(r"\s*(\S*)")
PLAIN_WORD = re.compile(r"\s*+(\S++)\s")
LETTERS = re.compile(r"\s*([A-Za-z]*[^\W\d_]*)")  # the first class is only quicker
REST_IF_BLANK = re.compile(r"[^\S\n]*")
UNDECODED = re.compile("[\udc80-\udcff]")  # what `surrogateescape` makes of a byte that is not UTF-8
ENDED = "the input ended where {} was expected\nsee that it is complete, or test `has_input()` first"


class Input:
    """`fetch` gives the next bytes as soon as there are any, and none at the end.

    Once it is made `rewindable`, what has been read is kept, so that `position` can be set back.
    """

    def __init__(self, fetch: Callable[[int], bytes], reserve: Callable[[int], None], poll: Callable[[], None]) -> None:
        self._fetch, self.rewindable = fetch, False
        self._reserve, self._poll = reserve, poll
        self._bytes: list[bytes] | None = []  # kept for as long as they may yet be read as an image
        self._decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder("utf-8-sig")("surrogateescape"), True)
        self.latest_lines: object = None  # by which a map is known to come straight from here
        self._text, self._ended, self._lines_dropped = "", False, 0
        # Machine code reads by these two, and moves the first. `on_fetch` hears when the second is replaced.
        self.cursor, self.codes = memoryview(array("q", [0, -1, 0, 0])), memoryview(b"")
        self.on_fetch: Callable[[], None] = lambda: None

    @property
    def position(self) -> tuple[int, int, bool]:
        return self.cursor[READ_AT], self.cursor[READ_FROM], bool(self.cursor[AFTER_TOKEN])

    @position.setter
    def position(self, position: tuple[int, int, bool]) -> None:
        self.cursor[READ_AT], self.cursor[READ_FROM], self.cursor[AFTER_TOKEN] = position

    def _more(self, until: str | None = "", keeps_bytes: bool = False) -> bool:
        """Reads on, until this text has come or, for None, to the end. False if nothing was left."""
        if self._ended:
            return False
        if not (keeps_bytes or self.rewindable or (until == "" and self.cursor[READ_AT] == 0)):
            self._bytes = None
        cut = (
            0
            if self.rewindable
            else max(
                min(self.cursor[READ_AT], self.cursor[READ_FROM] if self.cursor[READ_FROM] >= 0 else 0) - QUOTED_WIDTH,
                0,
            )
        )
        self._lines_dropped += self._text.count("\n", 0, cut)
        pieces, size = [self._text[cut:]], len(self._text) - self.cursor[READ_AT]
        self.cursor[READ_AT], self.cursor[READ_FROM] = self.cursor[READ_AT] - cut, self.cursor[READ_FROM] - cut
        try:
            while not self._ended and (len(pieces) == 1 or until is None or until not in pieces[-1]):
                data = self._fetch(max(CHUNK_BYTES, size, len(pieces[0])))
                self._ended = not data
                if self._bytes is not None:
                    self._bytes.append(data)
                pieces.append(self._decoder.decode(data, self._ended))
                if (size := size + len(data)) > limits.COLLECTION_LENGTH:
                    raise Fault("this reads more than the limit of {:,} characters at once", limits.COLLECTION_LENGTH)
        finally:
            self._text = "".join(pieces)
            self.cursor[SOLID_END] = len(self._text.rstrip())
            self.codes = memoryview(b"" if until is None else self._text.encode("ascii", "replace"))
            self.on_fetch()
        return True

    def _match(self, pattern: re.Pattern[str]) -> re.Match[str]:
        """Every pattern here matches anywhere. One that reaches the end of the buffer may go on in the next bytes."""
        while True:
            found = pattern.match(self._text, self.cursor[READ_AT])
            assert found
            if found.end() < len(self._text) or not self._more():
                return found

    def _token(self, pattern: re.Pattern[str]) -> str:
        found = pattern.match(self._text, self.cursor[READ_AT])
        if not found or found.end() == len(self._text):
            found = self._match(pattern)
        if token := found[1]:
            self.cursor[READ_FROM], self.cursor[READ_AT] = found.span(1)
            self.cursor[AFTER_TOKEN] = 1
        return token

    @hosted(READING)
    def has_more_input(self) -> bool:
        return self.cursor[READ_AT] < self.cursor[SOLID_END] or self._match(SPACE).end() < len(self._text)

    @hosted(READING)
    def read_any_int(self) -> int:
        if found := PLAIN_NUMBER.match(self._text, self.cursor[READ_AT]):
            self.cursor[READ_FROM], self.cursor[READ_AT] = found.span(1)
            self.cursor[AFTER_TOKEN] = 1
            return int(found[1])
        token = self._token(WHOLE_NUMBER)
        if token in ("", "+", "-"):
            word = token + (
                self._token(WORD)
                if not token or self._text[self.cursor[READ_AT] : self.cursor[READ_AT] + 1].strip()
                else ""
            )
            if not word:
                raise Fault(ENDED, "a whole number")
            raise Fault("expected a whole number, but the input has {!r}\nmend the input, or read it as a word", word)
        return whole_number(token)

    @hosted(READING, "read_word() -> text")
    def read_word(self) -> str:
        """The input up to the next white space."""
        cursor, text = self.cursor, self._text
        if text.isascii() and (found := PLAIN_WORD.match(text, cursor[READ_AT])):
            cursor[READ_FROM], cursor[READ_AT] = found.span(1)
            cursor[AFTER_TOKEN] = 1
            return found[1]
        if word := self._token(WORD):
            return _decoded(word)
        raise Fault(ENDED, "a word")

    @hosted(READING, "read_letters() -> text")
    def read_letters(self) -> str:
        """The letters that stand next in the input, if any."""
        return self._token(LETTERS)

    def _start_lines(self) -> None:
        if self.cursor[AFTER_TOKEN]:
            end = self._match(REST_IF_BLANK).end()
            if self._text[end : end + 1] in ("\n", ""):
                self.cursor[READ_AT] = min(end + 1, len(self._text))
        self.cursor[AFTER_TOKEN] = 0

    def _line(self) -> str | None:
        self._start_lines()
        if (end := self._text.find("\n", self.cursor[READ_AT])) < 0:
            self._more("\n")
            end = self._text.find("\n", self.cursor[READ_AT]) % (len(self._text) + 1)
        if self.cursor[READ_AT] == len(self._text):
            return None
        self.cursor[READ_FROM], self.cursor[READ_AT] = self.cursor[READ_AT], min(end + 1, len(self._text))
        return _decoded(self._text[self.cursor[READ_FROM] : end])

    @hosted(READING, "read_line() -> text")
    def read_line(self) -> str:
        """The next line of the input."""
        cursor, text = self.cursor, self._text
        if (end := text.find("\n", at := cursor[READ_AT])) >= 0 and not cursor[AFTER_TOKEN] and text.isascii():
            cursor[READ_FROM], cursor[READ_AT] = at, end + 1
            return text[at:end]
        if (line := self._line()) is None:
            raise Fault(ENDED, "a line")
        return line

    @hosted(READING, "read_lines({int}) -> list[text]")
    def read_lines(self, count: int) -> list[str]:
        """So many lines of the input."""
        if count < 0:
            raise Fault("cannot read {} lines", count)
        lines = self.latest_lines = [self.read_line() for _ in range(count)]
        return lines

    @hosted(READING, "read_block() -> text")
    def read_block(self) -> str:
        """The input up to an empty line."""
        lines: list[str] = []
        last = self.cursor[READ_FROM]
        while (line := self._line()) is not None and (line.strip() or not lines):
            if line.strip():
                lines.append(line)
                last = self.cursor[READ_FROM] - self.cursor[READ_AT]
        if lines and line is not None:
            self.cursor[READ_FROM] = max(self.cursor[READ_FROM] + last, 0)
        block = self.latest_lines = "\n".join(lines)
        return block

    @hosted(READING, "read_table() -> list[list[text]]")
    def read_table(self) -> list[list[str]]:
        """The input up to an empty line, split at commas, semicolons, tabs or spaces. It serves as a map."""
        from flatlang.base.delimited import items_of_line, trimmed

        rows: list[list[str]] = []
        while (line := self._line()) is not None and (line.strip() or not rows):
            if (any(items := items_of_line(line)) or rows) and not re.fullmatch(r"sep=.", line):
                rows.append(items)
            self._poll()
        table = self.latest_lines = trimmed(rows)
        return table

    @hosted(READING)
    def read_sole_table(self) -> list[list[str]]:
        """For the map of a script that reads nothing else."""
        table = self.read_table()
        if self.has_more_input():
            self._token(WORD)
            hint = "delete the blank lines inside the table, and any title or notes around it"
            raise Fault("a blank line ends the table, and nothing reads the rest\n" + hint)
        return table

    @hosted(READING, "read_image() -> list[list[text]]")
    def read_image(self) -> list[list[str]]:
        """The whole input, a PNG or the like, as a map: rows of colours, each written #rrggbb."""
        from flatlang.base.pixels import colors_of_image

        if self.cursor[READ_AT] or self._bytes is None:
            raise Fault("an image is the whole input, and some has been read\nread it once, and nothing else")
        self._more(None, keeps_bytes=True)
        self.cursor[READ_AT], self.cursor[READ_FROM] = len(self._text), -1
        return colors_of_image(b"".join(self._bytes), self._reserve, self._poll)

    @hosted(READING, "read_all() -> text")
    def read_all(self) -> str:
        """The rest of the input."""
        text, end = self._rest(), len(self._text)
        if not text.isascii() and (stray := UNDECODED.search(text)):
            self.cursor[READ_FROM] = end - len(text) + stray.start()
        self.latest_lines = text
        return _decoded(text)

    def _rest(self) -> str:
        self._start_lines()
        self._more(None)
        start, self.cursor[READ_AT] = self.cursor[READ_AT], len(self._text)
        self.cursor[READ_FROM] = (
            max(start, len(self._text.rstrip()) - 1) if start < self.cursor[READ_AT] else self.cursor[READ_FROM]
        )
        return self._text[start:]

    def pattern_file(self) -> str | bytes:
        """The rest of the input. If that is all of it, it may be compressed."""
        is_whole = not self.cursor[READ_AT] and self._bytes is not None
        self._more(None, keeps_bytes=is_whole)
        text = self._rest()  # a comment may be in any encoding
        self.cursor[READ_FROM] = -1  # its own errors name their line
        return b"".join(self._bytes or ()) if is_whole else text

    def last_line(self) -> str:
        """Words for an error's note, or none if nothing has been read."""
        if self.cursor[READ_FROM] < 0:
            return ""
        text, at = self._text, self.cursor[READ_FROM]
        start, end = text.rfind("\n", 0, at) + 1, text.find("\n", at) % (len(text) + 1)
        first, last = max(start, at - QUOTED_WIDTH // 2), min(end, at + QUOTED_WIDTH // 2)
        quoted = "..." * (first > start) + printable(text[first:last]) + "..." * (last < end)
        number = self._lines_dropped + text.count("\n", 0, at) + 1
        cause = "; it is not all UTF-8 text" if UNDECODED.search(text, start, end) else ""
        return f"the input was last read on line {number}: {quoted}".rstrip() + cause


def _decoded(text: str) -> str:
    if not text.isascii() and UNDECODED.search(text):
        raise Fault("the input is not UTF-8 text\nsave it with the encoding UTF-8")
    return text
