"""Golly's RLE and plaintext patterns: takes their text and leaves rows of states, or the other way round."""

from __future__ import annotations

import codecs
import re
from typing import TYPE_CHECKING, Any

from flatlang.base import limits
from flatlang.base.diagnostics import printable
from flatlang.base.polling import poll
from flatlang.base.subset import FIRST_STATE, LAST_STATE, Fault

if TYPE_CHECKING:
    from numpy.typing import NDArray

DEAD, LIVE = chr(FIRST_STATE), chr(FIRST_STATE + 1)
LINE_LENGTH = 70

LETTERS = [".", *(prefix + letter for prefix in ["", *"pqrstuvwxy"] for letter in "ABCDEFGHIJKLMNOPQRSTUVWX")]
STATES = {letters: chr(FIRST_STATE + state) for state, letters in enumerate(LETTERS[: LAST_STATE + 1])}
STATES |= {"b": DEAD, "o": LIVE}
PLAIN_STATES = str.maketrans({".": DEAD, "O": LIVE, "o": LIVE, "*": LIVE})

OTHER_FORMAT = r"#Life 1\.0|#MCell|\[M2\]"
COMMENTS = r"(?:\s*+#.*+)*+\s*+"
HEADER = r"(?i)x[ \t]*+=[ \t]*+([0-9]++)[ \t]*+,?[ \t]*+y[ \t]*+=[ \t]*+([0-9]++)[ \t]*+(?:,.*|rule.*)?(?=\n|\Z)"
# A line may break anywhere in a count, and a comment may follow the header.
RUN = r"(?:\s++|#.*+)*+([0-9][0-9\s]*+)?+([p-y][A-X]|\S|\Z)"


def read_pattern(text: str) -> list[str]:
    """The rows of a pattern in either format, top first. A short row ends in cells of state 0."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if re.match(OTHER_FORMAT, text):
        raise _fault(text, 0, "this format is neither RLE nor plaintext; save the pattern as RLE")
    start = _skip(COMMENTS, text, 0)
    if start == len(text):
        raise Fault("expected an RLE or plaintext pattern, but the input has ended")
    if re.compile(r"(?i)x[ \t]*=").match(text, start):
        return _read_headed_rle(text, start)
    # Only RLE has counts, `b`, `$` or a `!` after its cells. Only plaintext opens with a `!`.
    if text[start] != "!" and re.compile(r"(?m)^[^!\n0-9b$]*+(?:[0-9b$]|(?<=\S)!)").search(text[start:]):
        return _read_rle(text, start)
    return _read_plaintext(text, start)


def _skip(pattern: str, text: str, start: int) -> int:
    found = re.compile(pattern).match(text, start)
    return found.end() if found else start


def _fault(text: str, at: int, problem: str, *values: object) -> Fault:
    line, column = text.count("\n", 0, at) + 1, at - text.rfind("\n", 0, at)
    return Fault("line {}, column {} of the pattern: " + problem, line, column, *values)


def _number(digits: str) -> int:
    # Twenty digits are past every limit, and Python refuses to read thousands.
    return int("".join(digits.split()).lstrip("0")[:20] or 0)


def _check_size(text: str, at: int, width: int, height: int, spelled_out: int = 0) -> None:
    if width * height > limits.WORLD_CELLS:
        raise _fault(text, at, "its box is larger than the limit of {} cells", f"{limits.WORLD_CELLS:,}")
    if max(width, height, spelled_out) > limits.COLLECTION_LENGTH:
        raise _fault(text, at, "its rows are longer than the limit of {} cells", f"{limits.COLLECTION_LENGTH:,}")


def _read_headed_rle(text: str, start: int) -> list[str]:
    header = re.compile(HEADER).match(text, start)
    if not header:
        raise _fault(text, start, "expected a header such as `x = 3, y = 3, rule = B3/S23`")
    width, height = map(_number, header.groups())
    _check_size(text, start, width, height)
    rows = _read_rle(text, header.end())
    # A header that is too small for the cells is wrong, and says nothing.
    if width and height and len(rows) <= height and all(len(row) <= width for row in rows):
        rows += [""] * (height - len(rows))
        rows[0] = rows[0].ljust(width, DEAD)
    return rows


def _read_usual_rle(text: str, start: int) -> list[str] | None:
    """The quick way, for a pattern of modest size that has no mistake, no comment and no state of two letters."""
    cells = "".join(text[start:].partition("!")[0].split())
    if not re.fullmatch(r"[0-9bo.A-X$]*+(?<![0-9])", cells):
        return None
    # Rare counts are spelled out one by one, and the common ones all at once.
    pieces = re.split(r"([0-9](?:[0-9]{1,9}+|(?<![2-4])|(?=\$)))(.)", cells)
    counts = list(map(int, pieces[1::3]))
    if (
        0 in counts
        or re.search("[0-9]", "".join(pieces[2::3]))
        or sum(counts) + 4 * len(cells) > limits.COLLECTION_LENGTH
    ):
        return None
    pieces[1::3] = [""] * len(counts)
    pieces[2::3] = map(str.__mul__, pieces[2::3], counts)
    cells = "".join(pieces)
    for letter in [letter for letter in STATES if len(letter) == 1 and letter in cells]:
        for count in (4, 3, 2):
            cells = cells.replace(f"{count}{letter}", letter * count)
    states = "".join(STATES.get(chr(code), chr(code)) for code in range(256))
    rows = codecs.charmap_decode(cells.rstrip("$").encode(), "strict", states)[0].split("$")
    return rows if rows != [""] and len(rows) * max(map(len, rows)) <= limits.WORLD_CELLS else None


def _read_rle(text: str, start: int) -> list[str]:
    if usual := _read_usual_rle(text, start):
        return usual
    rows: list[list[str]] = []
    row_numbers: list[int] = []
    x = y = width = spelled_out = 0
    for run in re.compile(RUN).finditer(text, start):
        digits, letters = run.groups()
        count = _number(digits) if digits else 1
        if not count:
            raise _fault(text, run.start(1), "a count starts from 1")
        if letters in STATES:
            if not x:
                rows.append([])
                row_numbers.append(y)
            x += count
            spelled_out += count
            if x == count or x > width or spelled_out > limits.COLLECTION_LENGTH:
                width = max(width, x)
                _check_size(text, run.start(1 if digits else 2), width, y + 1, spelled_out)
            rows[-1].append(STATES[letters] * count)
        elif letters == "$":
            x, y = 0, y + count
            poll()
        elif letters == "!" or not (letters or digits):
            break
        elif letters:
            problem = "`{}` is not a state; RLE has `b`, `o`, `.`, `A` to `X` and `pA` to `yO`"
            raise _fault(text, run.start(2), problem, printable(letters))
        else:
            raise _fault(text, run.start(1), "the pattern ends after a count")
    joined = [""] * (row_numbers[-1] + 1 if rows else 0)
    for number, runs in zip(row_numbers, rows, strict=True):
        joined[number] = "".join(runs)
    return joined


def _read_plaintext(text: str, start: int) -> list[str]:
    rows = []
    at = text.rfind("\n", 0, start) + 1
    width, stray_cell = 0, re.compile(r"[^.Oo*]")
    for line in text[at:].rstrip().split("\n"):
        if not line.lstrip().startswith("!"):
            row = line.rstrip()
            if stray := stray_cell.search(row):
                problem = "`{}` is not a cell; plaintext has `.` and `O`"
                raise _fault(text, at + stray.start(), problem, printable(stray.group()))
            rows.append(row.translate(PLAIN_STATES))
            width = max(width, len(row))
            _check_size(text, at, width, len(rows))
        at += len(line) + 1
    return rows


def rle_text(states: NDArray[Any], rule: str = "") -> str:
    """The RLE of an array of states, top row first. Its header keeps the array's size."""
    rows, columns = states.nonzero()
    return sparse_rle_text(states.shape, rows, columns, states[rows, columns], rule)


def sparse_rle_text(
    shape: tuple[int, ...], rows: NDArray[Any], columns: NDArray[Any], states: NDArray[Any], rule: str = ""
) -> str:
    """The RLE of these cells, given in reading order. The others have state 0."""
    import numpy

    _check_states(states, LAST_STATE, "RLE holds states from 0 to 255, but a cell here has {}")
    header = f"x = {shape[1]}, y = {shape[0]}" + (f", rule = {rule}" if rule else "")
    letters = [*(LETTERS[: LAST_STATE + 1] if states.max(initial=0) > 1 else "bo"), "$"]
    counts, codes = _runs(rows, columns, states.astype(numpy.int16), len(letters) - 1)
    # Few runs differ, so each is spelled once.
    distinct, which = numpy.unique(counts * len(letters) + codes, return_inverse=True)
    runs = (divmod(run, len(letters)) for run in distinct.tolist())
    spelled = numpy.array([f"{count if count > 1 else ''}{letters[code]}" for count, code in runs], dtype=object)
    lines = re.findall(f".{{0,{LINE_LENGTH - 1}}}[^0-9p-y]", "".join(spelled[which].tolist()) + "!")
    return "\n".join([header, *lines, ""])


def _runs(rows: NDArray[Any], columns: NDArray[Any], states: NDArray[Any], row_end: int) -> tuple[Any, Any]:
    """The count and state of each run, with `row_end` standing for `$`."""
    import numpy

    drops = numpy.diff(rows, prepend=0)
    gaps = numpy.where(drops, columns, numpy.diff(columns, prepend=-1) - 1)
    starts = numpy.flatnonzero(drops | gaps | numpy.diff(states, prepend=-1))
    counts = numpy.stack([drops[starts], gaps[starts], numpy.diff(starts, append=len(states))], axis=1)
    codes = numpy.stack(numpy.broadcast_arrays(row_end, 0, states[starts]), axis=1)
    return counts[counts > 0], codes[counts > 0]


def plaintext(states: NDArray[Any]) -> str:
    """The plaintext of an array of states, top row first. Rows are written in full, which keeps the array's size."""
    import numpy

    _check_states(states, 1, "plaintext holds only states 0 and 1, but a cell here has {}; RLE holds more")
    height, width = states.shape
    characters = numpy.full((height, width + 1), ord("\n"), dtype=numpy.uint8)
    characters[:, :width] = numpy.where(states, numpy.uint8(ord("O")), numpy.uint8(ord(".")))
    return f"!{width} by {height}\n" + characters.tobytes().decode("ascii")


def _check_states(states: NDArray[Any], last: int, problem: str) -> None:
    for extreme in int(states.min(initial=0)), int(states.max(initial=0)):
        if not 0 <= extreme <= last:
            raise Fault(problem, extreme)
