"""What spares a copy, a search or a trip to CPython gives the same as the plain way, here worked out in Python."""

import io
from random import Random

import pytest
from support.running import finished, printed, script_of

from flatlang.base.diagnostics import RunError
from flatlang.engine import maps, supposing
from flatlang.engine.buffers import Buffers
from flatlang.native import memory

DETOURS = """
world 3 by 3
let total = 0
for i in 1..40:
    let twice = [i, i]
    total += i
    if i % 4 == 0:
        let half = i // 2
        if i % 8 == 0:
            run 1
            if i == 16: continue
        total += half + tick
    elif i == 37:
        reset
        break
    total += sum(twice)
def last() -> int:
    let n = 0
    while n < 50:
        n += 1
        if n % 7 == 0: run n
        if tick > 30: return n
    return 0
print total, last(), tick
"""


def test_a_loop_with_branches_for_cpython(jit):
    total = sum(3 * i + (i // 2 + i // 8) * (i % 4 == 0) for i in range(1, 37)) - (8 + 2 + 32) + 37
    live = finished(DETOURS, jit=jit)
    assert live.console.output.getvalue() == f"{total} 21 42\n"
    assert [loop.stays for loop in live.world.code.loops.values()].count(False) >= 2


def test_a_loop_over_a_list_with_a_branch_for_cpython(jit):
    script = """
world 3 by 3
let total, pairs = 0, [(n, "ab") for n in 1..30]
for n, word in pairs:
    if n % 10 == 0:
        run 1
        pairs.append((n + 1, "abc"))
        if n == 20: continue
    total += n * len(word) + tick
for letter in "abcd":
    if letter == "c": reset
    total += tick
print total
"""
    total = sum(2 * n + n // 10 for n in range(1, 31) if n != 20) + sum(3 * n + 3 for n in (11, 21, 31)) + 2 * 3
    live = finished(script, jit=jit)
    assert live.console.output.getvalue() == f"{total}\n"
    assert [loop.stays for loop in live.world.code.loops.values()] == [False] * 3


def test_two_searches_by_one_function_share_their_code_and_not_their_errors():
    script = (
        "def halves(n: int): return [n // 2, 9 // (n + 1) * 0]\nprint distances(4, halves)\nprint distances(-1, halves)"
    )
    assert sum(each.title == "`_by_steps`" for each in script_of(script).program.functions) == 1
    with pytest.raises(RunError) as caught:
        printed(script)
    assert "test.flat:3:" in str(caught.value) and "test.flat:2:" not in str(caught.value)


def test_a_handler_sees_each_edit_without_a_new_copy(eager, monkeypatch):
    monkeypatch.setattr(memory, "ITEMS_FOR_A_PATCH", 0)
    script = """
let rows = [[1, 2], [3]]
let names = {1: "a"}
world 3 by 3:
    on tick: print rows, [names[key] for key in names], names.get(tick, "none")
for i in 1..20:
    run 1
    rows[0][-1] = i
    rows[1].append(i)
    if i % 3 == 0: rows[1].pop()
    if i % 7 == 0: rows[1].insert(0, -i)
    names[i // 2 + 1] = "n{i}"
"""
    rows, names, wanted = [[1, 2], [3]], {1: "a"}, ""
    for i in range(1, 21):
        wanted += f"{rows} {[*names.values()]} {names.get(i - 1, 'none')}\n".replace("'", '"')
        rows[0][-1], names[i // 2 + 1] = i, f"n{i}"
        rows[1] = [-i] * (i % 7 == 0) + rows[1] + [i] * (i % 3 != 0)
    assert printed(script) == wanted


SUPPOSING = """
world SHAPE:
    cell wall: bool
agent Scout:
    on step: here.wall = not here.wall; move
def look():
    print sorted(marked), [s.here for s in Scout], [len(Scout at (0, y)) for y in 0..4]
let scout = spawn Scout at (0, 0)
(0, 1).wall = true
suppose:
    run 1
    suppose:
        spawn Scout at (0, 3)
        BODY
    look()
    run 1
look()
run 1
look()
"""


@pytest.mark.parametrize("shape", ["200 by 200", "unbounded"])
@pytest.mark.parametrize(
    ("body", "copies"),
    [
        ("run 2; (150, 150).wall = true; ask scout: remove", False),
        ("for i in 0..199: (i, 5).wall = true; (i, 6).wall = true", True),
        ("run 2 until stable", True),
        ("reset", True),
        ('stamp(["#.#", "#.."], (0, 0))', False),
        ('stamp(["#" * 150] * 150, (0, 0))', True),
        ('place_pattern("x = 3, y = 1\\n3o!")', True),
    ],
)
def test_suppose_in_a_large_world(jit, monkeypatch, shape, body, copies):
    monkeypatch.setattr(supposing, "BLOCK_BYTES", 0)
    monkeypatch.setattr(maps, "NOTING_BYTES", 10)
    copied, copy = [], Buffers.copy
    monkeypatch.setattr(Buffers, "copy", lambda self, name, size: copied.append(name) or copy(self, name, size))
    after_one = "[(0, 0), (0, 1)] [(0, 1)] [0, 1, 0, 0, 0]\n"
    script = SUPPOSING.replace("SHAPE", shape).replace("BODY", body)
    assert printed(script, jit=jit) == after_one + "[(0, 1)] [(0, 0)] [1, 0, 0, 0, 0]\n" + after_one
    assert ("cells" in copied) == copies


def test_a_text_in_a_text(eager):
    draws = Random(0)
    texts = ["".join(draws.choices("aaé", k=draws.randrange(12))) for _ in range(30)]
    script = (
        f"let texts = {texts}\nworld 1 by 1:\n    on tick: print [int(a in b) for a in texts for b in texts]\nrun 1"
    )
    assert printed(script.replace("'", '"')) == f"{[int(a in b) for a in texts for b in texts]}\n"


def test_a_text_that_is_interpolated_into_itself_is_not_kept_at_each_length(jit):
    script = 'world 1 by 1:\n    var log = ""\n    on tick: log = "<{log}{tick % 10}>"\nrun 500\nprint log'
    live = finished(script, jit=jit)
    assert live.console.output.getvalue() == "<" * 500 + "".join(f"{tick % 10}>" for tick in range(500)) + "\n"
    assert len(live.world.texts.characters) < 30_000


class Trickle(io.BytesIO):
    def read1(self, size=-1):
        return super().read1(23)


@pytest.mark.parametrize("file", [io.BytesIO, Trickle])
def test_numbers_are_read_alike_by_both_tiers(jit, file):
    words = ["7", "-12", "+5", "007", str(2**63 - 1), str(-(10**17)), "0" * 30 + "4", "31"] * 3
    text = "".join(word + gap for word, gap in zip(words, [" ", "\r\n", "\t\u00a0"] * 8, strict=True))
    script = "let all: list[int] = []\nwhile has_input(): all.append(read_int())\nprint all"
    assert printed(script, input=file(text.encode()), jit=jit) == f"{[*map(int, words)]}\n"
    with pytest.raises(RunError, match=r'(?s)has "-".*on line 2: 3 - 4'):
        printed(script, input=file(b"1 2\n3 - 4"), jit=jit)


def test_what_cpython_has_answered_is_given_again_only_where_it_holds(eager):
    script = """
world from "#.":
    cell wall: bool
    on tick:
        let total = 0
        for n in 0..9999:
            let word = "{n % 2500}" + upper("ab"[n % 2]) + "{-0.0 if n % 2 == 0 else 0.0}"
            total += len(word) * n + int(word[0..0]) + index(word, ".")
        print total, find("#")
run 1
reset from ".#"
run 1
"""
    words = [f"{n % 2500}{'AB'[n % 2]}{(-0.0, 0.0)[n % 2]}" for n in range(10_000)]
    total = sum(len(word) * n + int(word[0]) + word.index(".") for n, word in enumerate(words))
    assert printed(script) == f"{total} (0, 0)\n{total} (1, 0)\n"


@pytest.mark.parametrize("longer", ['log + "x"', '"{log}x"', '"x{log}"'])
def test_a_text_that_grows_through_a_variable_is_not_kept_at_each_length(jit, longer):
    live = finished(
        f'world 1 by 1:\n    var log = ""\n    on tick: let t = {longer}; log = t\nrun 900\nprint log', jit=jit
    )
    assert live.console.output.getvalue() == "x" * 900 + "\n"
    assert len(live.world.texts.characters) < 30_000
