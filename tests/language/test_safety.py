"""A script's names and text never become Python, and the cache cannot do harm."""

import keyword
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.running import EXAMPLES, command, printed

from flatlang.base import cache
from flatlang.base.diagnostics import CheckError
from flatlang.syntax.tokens import RESERVED

PYTHON_NAMES = sorted({*keyword.kwlist, "__builtins__", "exec", "cells", "RECORD", "main", "ﬁ", "fi", "名"} - RESERVED)


def test_names_that_mean_something_to_python_are_just_names(jit):
    lines = [f"let {name} = {number}" for number, name in enumerate(PYTHON_NAMES)]
    lines += ["world 1 by 1:", *(f"    cell {name}: int" for name in PYTHON_NAMES), "    on tick:"]
    lines += [f"        (0, 0).{name} = {name}" for name in PYTHON_NAMES]
    lines += ["run 1", f"print [{', '.join(f'(0, 0).{name}' for name in PYTHON_NAMES)}]"]
    assert printed("\n".join(lines), jit=jit) == f"{list(range(len(PYTHON_NAMES)))}\n"


def test_functions_do_not_collide_with_generated_ones(jit):
    script = "def a(n: int) -> int: return count(a(k) > 0 for k in 0..n - 1) + 1\n"
    script += "".join(f"def {name}(n: int) -> int: return -1\n" for name in ("a_inner", "a_p2", "inner_a", "add"))
    assert printed(script + "print a(3) + a_inner(0) + a_p2(0) + inner_a(0) + add(0)", jit=jit) == "0\n"


def test_text_stays_text(jit):
    text = "'); import os #\\\\ \\\" {{0.__class__}} %s"
    script = f'world 1 by 1\nagent A:\n    on "{text}": print key, "{text}"\nsend "{text}" to (spawn A at (0, 0))'
    assert printed(script, jit=jit) == " ".join(["'); import os #\\ \" {0.__class__} %s"] * 2) + "\n"


@pytest.mark.parametrize(
    "reach", ['open("x")', '__import__("os")', "(1, 1).__class__", 'grow("cells", 9)', "registers"]
)
def test_python_and_the_engine_are_out_of_reach(reach):
    with pytest.raises(CheckError):
        printed(f"world 1 by 1\nprint {reach}")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("FLATLANG_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_the_cache_is_private_and_used(folder):
    assert (cache.cached("key", lambda: b"first"), cache.cached("key", lambda: b"second")) == (b"first", b"first")
    assert [stat.S_IMODE(path.stat().st_mode) & 0o077 for path in (folder, *folder.iterdir())] == [0, 0]


def test_a_damaged_cache_is_made_again(folder):
    arguments = ["run", EXAMPLES / "langtons_ant.flat", "--set", "steps=1e6"]
    command(*arguments)
    for number, path in enumerate(files := sorted(folder.glob("*.bin"))):
        contents = path.read_bytes()
        path.write_bytes(contents[: len(contents) // 2] + b"\xff" * (len(contents) // 2) * (number % 2))
    assert len(files) > 1 and command(*arguments).stdout.startswith("black_cells = 114952")


def test_a_kept_tree_spares_lark_and_follows_its_file(folder, tmp_path, monkeypatch):
    text = (
        'use life\nworld 3 by 3 follows life("B3/S23")\nprint len(regions(cells, p -> p.sides)), "é{N}"\nprint 1 // 0\n'
    )
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    for name, number, is_new in [("a", 1, True), ("a", 1, False), ("b", 1, False), ("b", 2, True)]:
        (script := tmp_path / f"{name}.flat").write_text(text.replace("N", str(number)), encoding="utf-8")
        ran = command("run", script)
        assert ran.stdout == f"1 é{number}\n" and f"{name}.flat:4:7" in ran.stderr
        assert (" lark\n" in ran.stderr) == is_new


def test_a_script_that_is_too_deep_to_keep_still_runs(folder, tmp_path):
    (script := tmp_path / "deep.flat").write_text("print " + "+".join("1" * 390))
    assert [command("run", script).stdout for _ in range(2)] == ["390\n"] * 2


def test_a_cache_that_cannot_be_written_is_done_without(folder):
    folder.write_text("a file, where the folder should be")
    assert cache.cached("key", lambda: b"made") == b"made"


def test_writers_at_once_all_get_whole_contents(folder):
    def fetch(number):
        contents = bytes([number % 5]) * 100_000
        return cache.cached(str(number % 5), lambda: contents) == contents

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(fetch, range(200)))
