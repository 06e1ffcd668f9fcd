"""Each file in mistakes/ holds scripts beside their full messages, so wording is reviewed like code.

A case is `=== title`, a script, `---` and the message. To add one, write its title and script, then run
`REFRESH_SNAPSHOTS=1 pytest tests/check -k snapshots` and read the difference.
"""

import io
import os
import re
from pathlib import Path

import pytest

from flatlang.api import Interpreter
from flatlang.base.diagnostics import FlatError
from flatlang.session.preparing import prepare
from flatlang.syntax.sources import source_of

FILES = sorted((Path(__file__).parent / "mistakes").glob("*.txt"))


def attempt(script, jit):
    Interpreter(output=io.StringIO(), jit=jit).run(prepare(source_of(script, "mistake.flat"), Path()))


def cases(path):
    for case in re.split(r"(?m)^=== ", path.read_text(encoding="utf-8"))[1:]:
        title, _, rest = case.partition("\n")
        yield title, rest.partition("\n---\n")[0].rstrip("\n") + "\n"


def error_of(script, jit=False):
    with pytest.raises(FlatError) as caught:
        attempt(script, jit)
    return caught.value


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_snapshots(path, jit):
    snapshot = "\n".join(f"=== {title}\n{script}---\n{error_of(script, jit)}\n" for title, script in cases(path))
    if os.environ.get("REFRESH_SNAPSHOTS"):
        path.write_text(snapshot, encoding="utf-8")
    assert snapshot == path.read_text(encoding="utf-8")


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_every_mistake_has_a_place_and_a_next_step(path):
    for title, script in cases(path):
        for diagnostic in error_of(script).diagnostics:
            assert diagnostic.span and diagnostic.help, title
