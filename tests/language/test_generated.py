"""Random scripts give the same on both paths, and damaged ones give a result or a diagnostic.

FUZZ_FACTOR=50 makes each test that many times longer, on fresh examples.
"""

import io
import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support.generated import Generator
from support.running import EXAMPLES, FACTOR, ROOT, script_of

from flatlang.api import Interpreter
from flatlang.base.diagnostics import FlatError, RunError

RANDOMS = st.randoms(use_true_random=True)


def fuzzing(examples):
    checks = list(HealthCheck)
    return settings(
        max_examples=examples * FACTOR,
        derandomize=FACTOR == 1,
        database=None,
        deadline=None,
        suppress_health_check=checks,
    )


def outcome(script, timeout=None, **options):
    output = io.StringIO()
    try:
        Interpreter(output=output, **options).run(script, timeout)
    except RunError as error:
        return output.getvalue(), str(error)
    return output.getvalue(), ""


@fuzzing(25)
@given(RANDOMS)
def test_both_paths_give_the_same_output_and_errors(eager, random):
    script = script_of(Generator(random).script())
    assert outcome(script, jit=True) == outcome(script, jit=False)


OPERANDS = st.one_of(st.integers(-70, 70), st.integers(-(2**63), 2**63 - 1))


@pytest.mark.parametrize("sign", ["+", "-", "*", "//", "%", "**", "<<", ">>", "&", "^"])
def test_arithmetic_is_pythons_or_an_error(sign, jit):
    script = script_of(f"param a = 0\nparam b = 0\nworld 1 by 1:\n    on tick: print a {sign} b\nrun 1\n")

    @fuzzing(40)
    @given(OPERANDS, OPERANDS)
    def check(a, b):
        b = b % 200 - 5 if sign in ("**", "<<") else b
        try:
            exact = eval(f"({a}) {sign} ({b})")
        except (ZeroDivisionError, ValueError):
            exact = None
        fits = isinstance(exact, int) and -(2**63) <= exact < 2**63
        printed, error = outcome(script, params={"a": a, "b": b}, jit=jit)
        assert (printed, bool(error)) == ((f"{exact}\n", False) if fits else ("", True))

    check()


SCRIPTS = [
    path.read_text("utf-8")
    for folder in (EXAMPLES, ROOT / "tests" / "language")
    for path in sorted(folder.rglob("*.flat"))
]
TOKEN = re.compile(r'"[^"\n]*"|\w+|#.*|\s+|.')
WORDS = sorted({word for script in SCRIPTS for word in TOKEN.findall(script) if word.strip() and word[0] != "#"})


def mutated(random):
    """Words and lines swapped for others, so that most get past the parser and into the checker."""
    lines = random.choice(SCRIPTS).splitlines(keepends=True)
    for _ in range(random.randint(1, 2)):
        at, roll = random.randrange(len(lines)), random.random()
        indent = re.match(" *", lines[at])[0]
        if roll < 0.25:
            lines.insert(at, indent + random.choice(random.choice(SCRIPTS).splitlines()).lstrip() + "\n")
        elif roll < 0.35:
            lines[at] = indent + "pass\n"
        else:
            tokens = TOKEN.findall(lines[at])
            if places := [place for place, token in enumerate(tokens) if token[0].isalnum() or token[0] == '"']:
                tokens[random.choice(places)] = random.choice(
                    WORDS if roll < 0.6 else re.findall(r"\w+", "".join(lines))
                )
            lines[at] = "".join(tokens)
    return "".join(lines)


@fuzzing(300)
@given(RANDOMS)
def test_a_mutated_script_gives_a_result_or_a_diagnostic(random):
    try:
        script = script_of(mutated(random))
    except FlatError as error:
        assert all(diagnostic.span for diagnostic in error.diagnostics)
    else:
        _, error = outcome(script, timeout=0.02, input="3 2\n1 1 E\nRF\n", jit=False, max_memory=2**31)
        assert not error or error.startswith("error: ")


MAPPED = """
world {shape} read_all():
    cell tile: floor "." | wall "#"
    var stars = 0
    on glyph "*": stars += 1
agent Guard "^>v<"
print count(marked), count(Guard), stars
"""


@pytest.mark.parametrize("shape", ["from", "unbounded from"])
def test_any_map_gives_its_counts_or_names_the_stray_glyph(shape):
    script = script_of(MAPPED.format(shape=shape))

    @fuzzing(100)
    @given(st.lists(st.sampled_from([*"..##*^<\n\n", "\r\n", " \n", "#" * 70, "x", "\t", "é", "\0"])).map("".join))
    def check(text):
        printed, error = outcome(script, input=text, jit=False)
        if re.search(r"[xé\0]|\t[ \t]*[^\s]", text):
            assert re.search(r"in row \d+, column \d+", error)
        elif text.strip() or shape != "from":
            assert printed == f"{text.count('#')} {text.count('^') + text.count('<')} {text.count('*')}\n"
        else:
            assert "the map is empty" in error

    check()
