"""RLE, MCell's dialect of it, and plaintext: takes their text and leaves a pattern, or states and leaves text."""

from __future__ import annotations

import codecs
import re
from typing import TYPE_CHECKING, Any

from flatlang.base import limits
from flatlang.base.diagnostics import printable
from flatlang.base.polling import poll
from flatlang.base.subset import FIRST_STATE, LAST_STATE, Fault
from flatlang.golly.pattern import DEAD, LIVE, TOO_MANY, TOO_WIDE, Pattern, Stretch, fault_at, number

if TYPE_CHECKING:
    from numpy.typing import NDArray

LINE_LENGTH = 70
# A longer run of state 0 is not spelled out.
LONGEST_GAP = 64

LETTERS = [".", *(prefix + letter for prefix in ["", *"pqrstuvwxy"] for letter in "ABCDEFGHIJKLMNOPQRSTUVWX")]
STATES = {letters: chr(FIRST_STATE + state) for state, letters in enumerate(LETTERS[: LAST_STATE + 1])}
STATES |= {"b": DEAD, "o": LIVE}
PLAIN_STATES = str.maketrans({".": DEAD, "O": LIVE, "o": LIVE, "*": LIVE})
MCELL_PREFIXES = str.maketrans("abcdefghij", "pqrstuvwxy")

HEADER = (
    r"(?i)x[ \t]*+=[ \t]*+([0-9]++)[ \t]*+,?[ \t]*+y[ \t]*+=[ \t]*+([0-9]++)[ \t]*+"
    r"(?:[, \t]*+rule[ \t]*+=?(.*)|,(?!.*rule).*)?(?=\n|\Z)"
)
# A line may break anywhere in a count, and a comment may follow the header.
RUN = r"(?:\s++|#.*+)*+([0-9][0-9\s]*+)?+([p-y][A-X]|\S|\Z)"


def read_rle(text: str, start: int) -> Pattern:
    """Its comments end at `start`."""
    pattern, comments = Pattern(), text[:start]
    if found := re.search(r"(?m)^#CXRLE.*?\bPos *+= *+([+-]?[0-9]++) *+, *+([+-]?[0-9]++)", comments):
        pattern.corner = number(found[1]), number(found[2])
        if max(map(abs, pattern.corner)) > limits.PATTERN_SIDE:
            raise fault_at(text, found.start(1), TOO_WIDE)
    if found := re.search(r"(?m)^#CXRLE.*?\bGen *+= *+([0-9]++)", comments):
        pattern.generation = number(found[1][-18:])
    if found := re.search(r"(?m)^#r (.*)", comments):
        pattern.rule = found[1].strip()
    if re.compile(r"(?i)x[ \t]*=").match(text, start):
        if not (header := re.compile(HEADER).match(text, start)):
            raise fault_at(text, start, "expected a header such as `x = 3, y = 3, rule = B3/S23`")
        pattern.size = number(header[1]), number(header[2])
        if max(pattern.size) > 2 * limits.PATTERN_SIDE:
            raise fault_at(text, start, TOO_WIDE)
        pattern.rule, start = (header[3] or "").strip().rstrip(",") or pattern.rule, header.end()
    pattern.stretches = _read_usual_runs(text, start) or _read_runs(text, start)
    pattern.text = _bare(text[start:])
    return pattern


def _bare(runs: str) -> str:
    return re.sub(r"#.*|[^\S\n]", "", runs).partition("!")[0].strip() + "!"


def read_mcell(text: str) -> Pattern:
    def setting(name: str) -> str:
        found = re.search(rf"(?m)^#{name} (.*)", text)
        return found[1].strip() if found else ""

    rule, game = setting("GOLLY") or setting("RULE") or "B3/S23", setting("GAME")
    if not setting("GOLLY") and game.lower() not in ("", "life", "generations", "larger than life"):
        raise Fault("the pattern is for MCell's game `{}`, which flatlang does not have", printable(game))
    # Every line keeps its place, for the errors.
    lines = ("  " + line[2:].translate(MCELL_PREFIXES) if line[:2] == "#L" else "" for line in text.split("\n"))
    pattern = Pattern(_read_runs(cells := "\n".join(lines), 0), rule=rule, text=_bare(cells))
    if (board := re.fullmatch(r"([0-9]+)x([0-9]+)", setting("BOARD"))) and ":" not in rule:
        width, height = map(number, board.groups())
        pattern.rule += f":{'T' if setting('WRAP') == '1' else 'P'}{width},{height}"
        # As Golly centres it: by the size of its live cells' box, wherever that starts.
        live = [
            (x + len(row) - len(row.lstrip(DEAD)), x + len(row.rstrip(DEAD)), y, y + 1)
            for x, y, row in pattern.stretches
            if row.strip(DEAD)
        ]
        lefts, rights, tops, bottoms = zip(*live or [(0, 0, 0, 0)], strict=True)
        wide, tall = max(rights) - min(lefts), max(bottoms) - min(tops)
        pattern.corner = (width + 1 - wide) // 2 - width // 2, (height + 1 - tall) // 2 - height // 2
    return pattern


def _read_usual_runs(text: str, start: int) -> list[Stretch]:
    """The quick way, for a pattern of modest size that has no mistake, no comment and no state of two letters."""
    cells = "".join(text[start:].partition("!")[0].split())
    if not re.fullmatch(r"[0-9bo.A-X$]*+(?<![0-9])", cells):
        return []
    # Rare counts are spelled out one by one, and the common ones all at once.
    pieces = re.split(r"([0-9](?:[0-9]{1,9}+|(?<![2-4])|(?=\$)))(.)", cells)
    counts = list(map(int, pieces[1::3]))
    if 0 in counts or re.search("[0-9]", "".join(pieces[2::3])) or sum(counts) + 4 * len(cells) > limits.PATTERN_CELLS:
        return []
    pieces[1::3] = [""] * len(counts)
    pieces[2::3] = map(str.__mul__, pieces[2::3], counts)
    between = " ".join(pieces[::3])
    for letter in [letter for letter in STATES if len(letter) == 1 and letter in between]:
        for count in (4, 3, 2):
            between = between.replace(f"{count}{letter}", letter * count)
    pieces[::3] = between.split(" ")
    cells = "".join(pieces)
    states = "".join(STATES.get(chr(code), chr(code)) for code in range(256))
    rows = codecs.charmap_decode(cells.rstrip("$").encode(), "strict", states)[0].split("$")
    return [(0, y, row) for y, row in enumerate(rows) if row]


def _read_runs(text: str, start: int) -> list[Stretch]:
    found: list[tuple[int, int, list[str]]] = []
    x = y = spelled_out = 0
    for run in re.compile(RUN).finditer(text, start):
        digits, letters = run.groups()
        count = number(digits) if digits else 1
        if not count:
            raise fault_at(text, run.start(1), "a count starts from 1")
        if letters in STATES:
            is_gap = count > LONGEST_GAP and STATES[letters] == DEAD
            if is_gap or not x:
                found.append((x + count * is_gap, y, []))
            x += count
            spelled_out += count * (not is_gap)
            if (is_far := max(x, y) > limits.PATTERN_SIDE) or spelled_out > limits.COLLECTION_LENGTH:
                raise fault_at(text, run.start(1 if digits else 2), TOO_WIDE if is_far else TOO_MANY)
            found[-1][2].append("" if is_gap else STATES[letters] * count)
        elif letters == "$":
            x, y = 0, y + count
            poll()
        elif letters == "!" or not (letters or digits):
            break
        elif letters:
            problem = "`{}` is not a state; RLE has `b`, `o`, `.`, `A` to `X` and `pA` to `yO`"
            raise fault_at(text, run.start(2), problem, printable(letters))
        else:
            raise fault_at(text, run.start(1), "the pattern ends after a count")
    return [(x, y, "".join(runs)) for x, y, runs in found]


def read_plaintext(text: str, start: int) -> Pattern:
    rows: list[Stretch] = []
    at, stray_cell = text.rfind("\n", 0, start) + 1, re.compile(r"[^.Oo*]")
    for line in text[at:].rstrip().split("\n"):
        if not line.lstrip().startswith("!"):
            row = line.rstrip()
            if stray := stray_cell.search(row):
                problem = "`{}` is not a cell; plaintext has `.` and `O`"
                raise fault_at(text, at + stray.start(), problem, printable(stray.group()))
            rows.append((0, len(rows), row.translate(PLAIN_STATES)))
        at += len(line) + 1
    return Pattern(rows, (max((len(row) for _, _, row in rows), default=0), len(rows)))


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
