"""Past a limit there is a quick, clear error. Scripts that grow without end run under a cap on memory and time."""

import resource

import pytest
from support.running import command, printed

from flatlang.base import limits
from flatlang.base.diagnostics import FlatError

GROWING = {
    "world": "world unbounded\nagent A:\n    on step: jump here + (64, 64)\nspawn A at (0, 0)\nrun",
    "agents": "world 2 by 2\nagent A:\n    on step: spawn A at here\nspawn A at (0, 0)\nrun",
    "repeats": "world 2 by 2:\n    var n = 0\n    on tick: n += 1\nrun until repeats or chance(0)",
    "plan": 'world 1 by 1\nagent A:\n var n = 0\n on "a": n += 1\nprint plan (spawn A at (0, 0)) until n < 0',
    "bounded world": "world 40000 by 40000:\n    cell n: int",
    "script's list": "let xs = [[0]]\nwhile true: xs.append([0] * 9e5)",
    "handler's list": "def f():\n    let xs = [1]\n    while true: xs.append(1)\nf()",
    "text": 'let t = "x"\nwhile true: t += t',
}


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))


@pytest.mark.parametrize("script", GROWING.values(), ids=GROWING)
def test_growth_stops_at_the_memory_limit(script, tmp_path):
    (path := tmp_path / "grows.flat").write_text(script + "\n")
    result = command("run", path, "--max-memory", "200M", preexec_fn=capped)
    assert result.returncode == 1 and result.stderr.startswith("error: this needs more memory than the limit of 200 MB")


REFUSED = {
    "characters": "#" * (limits.SOURCE_CHARACTERS + 1),
    "400 levels": "print " + "(" * 1000 + "1" + ")" * 1000,
    "limit of 20": "".join(" " * depth + "repeat 1:\n" for depth in range(30)) + " " * 30 + "pass",
    "2,000 branches": "match 1:\n" + " 0: pass\n" * (limits.BRANCHES + 1),
    "2,147,483,647 cells": "world 1e6 by 1e6",
    "200,000,000 items": "print len(list(0..1e12))",
    "deeper than the limit of 10,000": "world 1 by 1\nagent A:\n    on spawn: spawn A at here\nspawn A at (0, 0)",
}


@pytest.mark.parametrize("words", REFUSED)
def test_refusals_name_their_limit(words, jit):
    with pytest.raises(FlatError, match=words):
        printed(REFUSED[words], jit=jit)


def test_large_scripts_below_the_limits_run(jit):
    deep_list = "[" * 250 + "1" + "]" * 250
    table = ", ".join(map(str, range(3000)))
    script = f"let deep = {deep_list}\nworld 1 by 1:\n    var n = 0\n    on tick: n += [{table}][tick] + len(deep)\n"
    assert printed(script + "run 3000\nprint n", jit=jit) == f"{sum(range(3000)) + 3000}\n"
