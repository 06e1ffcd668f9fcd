"""Takes a pattern file's bytes or text, tells its format, and leaves the pattern."""

import gzip
import io
import re
import zlib

from flatlang.base import limits
from flatlang.base.polling import poll
from flatlang.base.subset import Fault
from flatlang.golly.pattern import LIVE, Pattern, Stretch, fault_at, number, pattern_of
from flatlang.golly.rle import read_mcell, read_plaintext, read_rle

GZIP = b"\x1f\x8b"


def text_of(data: bytes) -> str:
    """Only comments have more than ASCII, and they may be in any encoding."""
    if data.startswith(GZIP):
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limits.SOURCE_CHARACTERS + 1)
        except (OSError, EOFError, zlib.error):
            raise Fault("the pattern's compressed file is damaged") from None
        if len(data) > limits.SOURCE_CHARACTERS:
            raise Fault("the pattern unpacks to more than the limit of {:,} bytes", limits.SOURCE_CHARACTERS)
    return data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8", "replace")


def plain_lines(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def read_pattern(text: str) -> Pattern:
    text = plain_lines(text)
    if re.match(r"\s*+\[M2\]", text):
        from flatlang.golly.macrocell import read_macrocell

        return read_macrocell(text)
    if re.match(r"\s*+#MCell", text):
        return read_mcell(text)
    if re.match(r"\s*+#Life 1\.0", text):
        return _read_life(text)
    comments = re.match(r"(?:\s*+#.*+)*+\s*+", text)
    assert comments
    if (start := comments.end()) == len(text):
        raise Fault("expected a pattern, but the input has ended")
    # Only RLE has a header, counts, `b`, `$` or a `!` after its cells. Only plaintext opens with a `!`.
    if text[start] != "!" and re.search(r"(?m)\A[xX][ \t]*=|^[^!\n0-9b$]*+(?:[0-9b$]|(?<=\S)!)", text[start:]):
        return read_rle(text, start)
    return read_plaintext(text, start)


def _read_life(text: str) -> Pattern:
    """Life 1.05 has blocks of rows, each after its place. Life 1.06 has a place for each cell."""
    cells: list[Stretch] = []
    rule, left, y = "", 0, 0
    for found in re.finditer(r"(?m)^.+", text):
        if len(cells) + len(line := found[0].strip()) > limits.LISTED_CELLS:
            raise fault_at(text, found.start(), "it lists more than the limit of {:,} cells", limits.LISTED_CELLS)
        if place := re.fullmatch(r"(#P)?\s*+([+-]?[0-9]++)\s++([+-]?[0-9]++)", line):
            left, y = number(place[2]), number(place[3])
            cells += [] if place[1] else [(left, y, LIVE)]
        elif line == "#P":
            left = y = 0
        elif line == "#N" or line.startswith("#R"):
            rule = line[2:].strip() or "B3/S23"
        elif re.fullmatch(r"[.*Oo]+", line):
            cells += [(left + x, y, LIVE) for x, cell in enumerate(line) if cell != "."]
            y += 1
        elif line.startswith("#P") or (line and line[0] != "#"):
            raise fault_at(text, found.start(), "expected a row of `.` and `*`, or a place such as `#P -1 2`")
        poll()
    return pattern_of(cells, rule)
