"""Times each spelling in the registry, and what the checker and the library add, in a handler and at the top level.

A phrase whose time grows with the size, though its job does not, is a cliff. WORDS pick the phrases that hold them.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from time import process_time

import click

from flatlang import Interpreter, RunError
from flatlang.analysis.effects import SCRIPT_ONLY, VERDICTS
from flatlang.check.drawing import DRAWING
from flatlang.language.primitives import HOLE, PRIMITIVES, Changes
from flatlang.session.preparing import prepare
from flatlang.syntax.sources import source_of

# The world has this side squared of cells, and a quarter as many marked cells, ants, crowded rocks and items.
SIDES = (20, 200)
LAP_SECONDS = 0.004

SETTING = """
let n, times = {side} * {side} // 4, 0
let numbers, words, names = list(0..n - 1), ["12", "345"], ["w{{k}}" for k in 0..n - 1]
let long, members, table = "ab " * n, set(numbers), {{k: k for k in numbers}}
def size(items): return len(items)
def nearby(p: point): return [q for q in p.sides if q.color == 0]
world from ["." * {side}] * ({side} - 1) + ["#" * {side}]:
    cell wall: bool
    cell color: 0..2
    cell tone: pale | dark
    var total = 0
    var note = ""
agent Rock
agent Ant:
    on "F": pass
for k in 0..n - 1:
    let p = (4 * k % {side}, 4 * k // {side})
    p.color = 1; spawn Ant at p; spawn Rock at (1, 1)
let ant = spawn Ant at (2, 2)
"""
# Most depend on the turn, `i`, so that no compiler can work them out just once.
VALUES = {
    **dict.fromkeys(["int", "T", "K", "V"], "(i % 7 + 1)"),
    **{"real": "(i % 7 / 8 + 0.1)", "bool": "(i % 2 == 0)", "text": "words[i % 2]", "range": "(0..i % 7)"},
    **{"point": "(i % 7 + 2, 3)", "direction": "cardinals[i % 4]", "enum": "(i % 7, 3).tone", "kind": "Ant"},
    **{"list[T]": "xs", "set[T]": "some", "dict[K, V]": "pairs", "agent": "ant", "list[point]": "(i % 7, 3).sides"},
    **{"list[text]": '["#."]', "list[list[int]]": "[[1, 0]]"},
}
# A handler may edit only its own.
COPIES = {"xs": "list(numbers)", "some": "set(members)", "pairs": "{k: k for k in table}", "heap": "list(numbers)"}
MEASURES = {"int": "$", "T": "$", "V": "$", "bool": "int($)", "real": "int($ > 1)", "agent": "$.x"}
MEASURES |= dict.fromkeys(["point", "direction"], "$.x")

# In place of spellings that the usual values do not suit.
SUITED = {
    **{"pop": "xs.append(xs.pop())", "pop_at": "xs.append(xs.pop(i % 7))", "take": "pairs[i % 7] = pairs.pop(i % 7)"},
    **{"turned": "north + 90 * i -> direction", "turned_back": "north - 90 * i -> direction", "turn": "turn 90 * i"},
    **{"angle": 'angle("LR"[i % 2]) -> int', "angles": 'angles("LLRR") -> list', "find": 'find("#") -> point'},
    **{"direction": 'direction("NESW"[i % 4]) -> direction', "code_of": "ord(long[i % 7]) -> int"},
    **{"direction_of_step": "direction((i % 2 * 2 - 1, 0)) -> direction", "toward": "toward((0, 0), {point}) -> point"},
    **{"item_at": "xs[i % n] + len(long[i % n]) -> int", "tail": "len(xs[i % 7..]) + len({text}[1..]) -> int"},
    **{"stretch": "len(xs[{range}]) + len(long[{range}]) -> int", "remove": "ask spawn Ant at {point}: remove"},
    **{"pattern_rows": 'pattern("x = 3, y = 1\\n3o!") -> list', "stamp": 'stamp(["#."], {point})'},
    **{"insert": "xs.insert(i % 7, xs.pop())", "extend": "xs.extend([i, i])", "fail": "if i < 0: fail({text})"},
}
# These need a plan, a Golly file or a picture.
UNTIMED = {
    "is_found",
    "states_of",
    "cost_of",
    "rule_tree",
    "rule_colors",
    "read_pattern",
    "place_pattern",
    "read_image",
}
# What has no spelling in the registry, and what should be quick without the list that it names.
OTHERS = """
sum(xs) -> int; mean(xs) -> real; min(xs) -> int; max(xs, k -> k ^ i) -> int; best(xs, k -> k % 3) -> int
all(k >= 0 for k in xs) -> bool; sorted(xs, k -> -k) -> list; enumerate(xs) -> list; zip(xs, xs) -> list
choose(xs, k -> k) -> int; shuffle(xs); set(xs) -> set; some | some -> set; some & some -> set; some - some -> set
pairs.items() -> list; pairs.keys() -> list; i in pairs.keys() -> bool; len(pairs.values()) -> int; i in some -> bool
i % n in xs -> bool; first(some) -> int; choose(some) -> int; choose(pairs) -> int; choose(members) -> int
let k = first(some) and then some.discard(k) and then some.add(k); sample(xs, 3) -> list; sample(0..n, 3) -> list
heap_push(heap, heap_pop(heap) + n); distances({point}, nearby) -> dict; regions(marked, nearby) -> list
shortest_path((2, 3), nearby, p -> p == (3, 5)) -> list
shortest_path((2, 3), nearby, p -> p.y == 5, (p, q) -> q.x) -> list
first(Ant) -> agent; choose(Ant) -> agent; Ant[i % n] -> agent; Ant[-1] -> agent; ant in Ant -> bool; any(Ant) -> bool
sample(Ant, 3) -> list; first(a for a in Ant if a.x > 0) -> agent; any(a.x > 0 for a in Ant) -> bool
choose(Rock at (1, 1)) -> agent; first(Rock at (1, 1)) -> agent; (Rock at (1, 1))[0] -> agent
count(Rock at (1, 1)) -> int; any(Ant at (1, 1)) -> bool; ant in (Ant at {point}) -> bool; send "F" to ant
first(cells) -> point; choose(cells) -> point; cells[i % n] -> point; {point} in cells -> bool; sample(cells, 3) -> list
first(vacant) -> point; choose(vacant) -> point; sample(vacant, 3) -> list
first(marked) -> point; choose(marked) -> point; any(marked) -> bool
choose({point}.around(width // 4)) -> point; choose({point}.within(width // 4)) -> point
(2, 2) in {point}.around(width // 4) -> bool; first({point}.ray(north)) -> point
"w{i % n}" -> text; names[i % n] == "w7" -> bool; names[i % n] < "w7" -> bool; {text} in long -> bool
note = note + "x"; let longer = note + "x" and then note = longer; note = "{note}x"; note = note[len(note) // 9..] + "x"
suppose: {point}.color = 2; suppose: stamp(["#."], {point}); run 1; reset
"""


def phrases() -> Iterator[tuple[str, str, bool]]:
    """Each with a statement that does it, and whether a handler may."""
    written = [
        (SUITED.get(name, spelling), set(entry.effects).isdisjoint(SCRIPT_ONLY))
        for name, entry in PRIMITIVES.items()
        if name not in UNTIMED and set(entry.effects).isdisjoint([*DRAWING, *VERDICTS, Changes.RESTORE])
        for spelling in entry.spellings
    ]
    others = re.split("; |\n", OTHERS.strip())
    written += [(each, not each.startswith(("suppose", "run", "reset"))) for each in others]
    for spelling, suits_handlers in dict.fromkeys(written):
        phrase, result = re.fullmatch(r"(.*?)(?: -> ([\w\[\], ]+))?", spelling).groups()
        statement = HOLE.sub(lambda hole: VALUES.get(hole[2], hole[0]), phrase).replace(" and then", ";")
        if result:
            statement = "total ^= " + MEASURES.get(result, "size($)").replace("$", f"({statement})")
        is_verb = phrase.startswith(("turn", "face", "jump", "move"))
        yield (
            HOLE.sub(lambda hole: hole[2] if hole[2] in VALUES else hole[0], phrase),
            "ask ant: " * is_verb + statement,
            suits_handlers,
        )


def copies_for(statement: str) -> str:
    return "".join(f"let {name} = {value}; " for name, value in COPIES.items() if re.search(rf"\b{name}\b", statement))


IN_A_HANDLER = """
agent Probe:
    on step:
        {copies}pass
        for i in 1..times:
            {statement}
spawn Probe at (0, 0)
for lap in 0..40:
    print "lap"
    times = 2 ** lap
    run 1
"""
# The loop may `reset`, so it stays on CPython, as one does that has a `run`.
AT_THE_TOP = """
def never(): reset; return false
{copies}let i = 0
for lap in 0..40:
    print "lap"
    times = i + 2 ** lap
    while i < times or (i < 0 and never()):
        i += 1
        {statement}
"""


class Stopwatch:
    """Stands for the output, and ends the script once its laps are long enough. Each has twice the turns."""

    def __init__(self) -> None:
        self.times: list[float] = []

    def write(self, text: str) -> None:
        if text == "lap\n":
            self.times.append(process_time())
            if len(laps := self.laps()) > 2 and min(laps[-2:]) > LAP_SECONDS and laps[-1] > 1.5 * laps[-2]:
                raise TimeoutError

    def flush(self) -> None:
        pass

    def laps(self) -> list[float]:
        return [end - start for start, end in pairwise(self.times)]


def nanoseconds(place: str, statement: str, side: int) -> str:
    text = SETTING.format(side=side) + place.format(copies=copies_for(statement), statement=statement)
    stopwatch = Stopwatch()
    with suppress(TimeoutError, RunError):  # as when the input runs out
        lines = "12\n\n" * 10**5 * ("read_" in statement)
        Interpreter(input=lines, output=stopwatch).run(prepare(source_of(text, "phrase.flat"), Path()))
    return f"{min((lap / 2**number for number, lap in enumerate(stopwatch.laps())), default=0) * 1e9:,.0f}"


@click.command(help=__doc__)
@click.argument("words", nargs=-1)
def main(words: tuple[str, ...]) -> None:
    places = [f"{place}, {side**2:,} cells" for place in ("handler", "top level") for side in SIDES]
    click.echo(f"| ns for each | {' | '.join(places)} |\n" + "| --- " * 5 + "|")
    for phrase, statement, suits_handlers in phrases():
        if not words or any(word in phrase for word in words):
            times = [nanoseconds(IN_A_HANDLER, statement, side) if suits_handlers else "-" for side in SIDES]
            times += [nanoseconds(AT_THE_TOP, statement, side) for side in SIDES]
            click.echo(f"| `{phrase}` | {' | '.join(times)} |")


if __name__ == "__main__":
    main()
