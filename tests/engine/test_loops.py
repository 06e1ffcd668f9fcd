"""Script loops that are handed to machine code midway, and back, against the same steps in Python."""

import random
import subprocess
import sys

import pytest
from support.running import finished, printed

from flatlang.base.diagnostics import RunError
from flatlang.base.subset import Texts
from flatlang.engine import pacing

EDITS = """
let table: dict[int, int] = {}
let queue = [1]
let rows = [[0], [0]]
let same = rows[0]
let calls = 0
def note(n: int):
    calls += 1
    rows[n % 2].append(n)
let last: list[int] = []
for n in 1..3000:
    let key = n * n % 101
    if key in table: queue.append(table.pop(key))
    else: table[key] = n
    if n % 3 == 0 and len(queue) > 0: note(queue.pop(0 if n % 2 == 0 else -1))
    if n % 500 == 0: last = table.keys(); rows[1] = same
print table, queue, rows, same, calls, last
same.append(7)
print rows[1][-1]
"""


def edits_in_python():
    table, queue, rows, calls = {}, [1], [[0], [0]], 0
    same = rows[0]
    for n in range(1, 3001):
        if (key := n * n % 101) in table:
            queue.append(table.pop(key))
        else:
            table[key] = n
        if n % 3 == 0 and queue:
            taken = queue.pop(0 if n % 2 == 0 else -1)
            rows[taken % 2].append(taken)
            calls += 1
        if n % 500 == 0:
            last, rows[1] = list(table), same
    return f"{table} {queue} {rows} {same} {calls} {last}\n7\n"


@pytest.fixture(params=["whole", "paused"])
def spells(request, monkeypatch, eager):
    if request.param == "paused":
        monkeypatch.setattr("flatlang.engine.watchdog.MOST_FUEL", 50)
        monkeypatch.setattr(pacing, "GARBAGE_BYTES", -(2**40))


def test_edits_come_back_to_the_very_same_lists(spells):
    interpreter = finished(EDITS)
    assert interpreter.console.output.getvalue() == edits_in_python()
    assert [loop.stays for loop in interpreter.script.code.loops.values()] == [False]


def test_edits_on_cpython():
    assert printed(EDITS, jit=False) == edits_in_python()


def test_each_kind_of_loop_goes_on_where_it_was(spells):
    script = """
world 30 by 20
let xs = [1]
for x in xs: if x < 900: xs.append(x + 1)
let mixed = 0
for c in "abc" * 300: mixed = (mixed * 31 + ord(c)) % 1000003
let places: list[point] = []
for p in cells: places.append(p)
def steps(n: int) -> int:
    let taken = 0
    while true:
        if n == 1: return taken
        n = n // 2 if n % 2 == 0 else 3 * n + 1
        taken += 1
    return -1
print len(xs), sum(xs), mixed, places == cells, steps(837799)
"""
    mixed = 0
    for letter in "abc" * 300:
        mixed = (mixed * 31 + ord(letter)) % 1000003
    assert printed(script) == f"900 {900 * 901 // 2} {mixed} true 524\n"


def test_a_handler_sees_what_a_loop_has_edited(jit):
    script = """
let xs = [0]
world 1 by 1:
    on tick: print xs[0], len(xs)
repeat 2:
    run 1
    xs[0] += 1
    run 1
    repeat 200: xs.append(0)
"""
    assert printed(script, jit=jit) == "0 1\n1 1\n1 201\n2 201\n"


@pytest.mark.parametrize(
    ("step", "words"),
    [("xs[n] = 1", "index 300 is out of range"), ("xs[0] *= 2", "too large"), ("print {1: 2}[n]", "no key 0")],
)
def test_errors_name_their_line(step, words, jit):
    with pytest.raises(RunError, match=words) as failure:
        printed(f"let xs = [1] * 300\nfor n in 0..999:\n    {step}\n", jit=jit)
    assert failure.value.diagnostic.span.line == 3


def test_an_operand_is_read_before_a_later_one_changes_it(jit):
    script = "let n = 1\ndef bump() -> int:\n    n += 10\n    return 1\nprint n + bump(), n\n"
    assert printed(script, jit=jit) == "2 11\n"


def test_a_small_script_compiles_nothing():
    script = "let n = 0\nwhile n < 9: n += 1\nprint sum(i * j for i in 1..n for j in 1..n)"
    program = f"import flatlang, sys; flatlang.Interpreter().execute({script!r}); print('llvmlite' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "2025\nFalse\n"


def test_a_text_has_one_code_however_it_was_made():
    chance, texts = random.Random(1), Texts()
    made = [(text, texts.code(text)) for text in ("", "a", "b", "ab", "a" * 70, "é" * 64)]
    for _ in range(3000):
        (first, a), (second, b) = chance.sample([chance.choice(made[-9:]), chance.choice(made[:9])], 2)
        if len(first + second) < 400:
            made.append((first + second, texts.joined(a, b) if chance.random() < 0.9 else texts.code(first + second)))
        else:
            made.append(chance.choice(made))
    assert all(texts.text(code) == text and texts.code(text) == code for text, code in made)


def test_growing_fields_take_room_in_step_with_their_length(jit):
    script = """
world 9 by 9, wrap
agent Scribe:
    var onward = ""
    var backward = ""
    on step:
        let letter = chr(97 + (tick * tick + x) % 26)
        onward += letter
        backward = letter + backward
let a = spawn Scribe at (0, 0)
spawn Scribe at (1, 0)
run 2000
print a.onward, a.backward
"""
    interpreter, wanted = finished(script, jit=jit), "".join(chr(97 + tick * tick % 26) for tick in range(2000))
    assert interpreter.console.output.getvalue() == f"{wanted} {wanted[::-1]}\n"
    assert len(interpreter.world.texts.characters) < 20 * 4 * 2000
