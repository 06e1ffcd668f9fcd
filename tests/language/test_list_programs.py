"""Random loops over shared lists, dicts and texts, written so that Python runs the same lines as the oracle."""

import random
import re

import pytest
from support.running import FACTOR, printed

from flatlang.engine import pacing

START = """\
let a = [1, 2]
let b = a
let rows = [a, [3]]
let table = {0: 1}
let lists = {0: b}
let words = ["x"]
let t = "s"
let k = 0
"""
STEPS = [
    *[
        "if len(a + b + rows[0] + rows[1] + lists[0]) < 25: L.append(N)",
        "L[0] = N",
        "L[-1] += 1",
        "if len(L) > 1: k += 1",
        "k = (k * 3 + N) % 1000",
        "b = L",
        "a = L",
    ],
    *[
        "if len(a) > 2: k += a.pop(0)",
        "if len(b) > 1: k += b.pop()",
        "b = [N, N]",
        "a = [L[0]] + [N]",
        "rows[N % 2] = L",
    ],
    *["table[N % 7] = N", "if i % 7 in table: k += table.pop(i % 7)", "k += table.get(N % 7, 2)", "lists[N % 3] = L"],
    *['t += "ab"[N % 2]', 'if len(t) > 9: words.append(t); t = "y" + t[0]', "k += len(words[-1])", "touch(L, N)"],
    *[
        "b = sorted(L)",
        "a = [x % 9 + 1 for x in L]",
        "if N % 11 == 0: continue",
        "if N % 97 == 96: break",
        "k += sum(L) % 5",
        "a = pick(N)",
    ],
]
LISTS = ["a", "b", "rows[0]", "rows[1]", "lists[0]"]
NUMBERS = ["i", "(k % 999)", "len(a)", "b[0]", "(i * i % 13)", "len(table)"]
FUNCTIONS = """\
def touch(xs, n):
    xs[0] = n % 50
    table[n % 5] = len(xs)
def pick(n):
    return rows[n % 2] if n % 3 > 0 else [n]
"""


HEADS = ["for j in RANGE(3):", "for j in L:", "for j in t:", "if i % 3 == 1:"]


def program(draw):
    def filled(forms):
        return re.sub(r"\b[LN]\b", lambda hole: draw.choice(LISTS if hole[0] == "L" else NUMBERS), draw.choice(forms))

    def steps(forms, depth):
        for _ in range(draw.randint(2, 5)):
            if depth and draw.random() < 0.3:
                yield filled(HEADS)
                yield from ("    " + line for line in steps([form for form in forms if "t +=" not in form], depth - 1))
            else:
                yield filled(forms)

    def loop(forms):
        return [
            f"for i in RANGE({draw.randint(20, 90)}):",
            *("    " + line for line in steps(forms, 2)),
            "a.append(-1)",
        ]

    inner = ["global a, b, t, k", *loop([*STEPS, "if N % 41 == 40: return"])]
    return START + FUNCTIONS + "\n".join(["def work():", *("    " + line for line in inner), *loop(STEPS), "work()\n"])


@pytest.mark.parametrize("seed", range(8 * FACTOR))
def test_against_python(seed, eager, monkeypatch):
    if seed % 2:
        monkeypatch.setattr("flatlang.engine.watchdog.MOST_FUEL", 20)
        monkeypatch.setattr(pacing, "GARBAGE_BYTES", -(2**40))
    source, names, shown = program(random.Random(seed)), {"RANGE": range}, "a, b, rows, table, lists, words, t, k"
    exec(source.replace("let ", ""), names)
    expected = " ".join(map(str, eval(shown, names))).replace("'", '"') + "\n"
    script = re.sub(r"RANGE\((\d+)\)", r"0..\1 - 1", source.replace("global a, b, t, k", "pass")) + f"print {shown}\n"
    assert printed(script) == printed(script, jit=False) == expected, script
