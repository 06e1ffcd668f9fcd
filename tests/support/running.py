"""Ways for tests to run scripts."""

import io
import os
import subprocess
import sys
from pathlib import Path

import pytest

from flatlang.api import Interpreter
from flatlang.compile.compiler import Script
from flatlang.session.preparing import prepare, prepare_file
from flatlang.syntax.sources import source_of

IS_LONG = bool(os.environ.get("LONG_TESTS"))
FACTOR = int(os.environ.get("FUZZ_FACTOR", "1"))
ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
CASES = ROOT.parent / "shared" / "cases"
FLATLANG = [sys.executable, "-m", "flatlang"]

needs_cases = pytest.mark.skipif(not CASES.is_dir(), reason="the published cases are not beside the checkout")


def script_of(script):
    """From a path, from the script's text, or as it is."""
    if isinstance(script, Script):
        return script
    return prepare_file(script) if isinstance(script, Path) else prepare(source_of(script, "test.flat"), Path())


def finished(script, **settings):
    """The interpreter after the script has run."""
    interpreter = Interpreter(output=io.StringIO(), **settings)
    interpreter.run(script_of(script))
    return interpreter


def printed(script, **settings):
    return finished(script, **settings).console.output.getvalue()


def command(*arguments, input="", **settings):
    words = [*FLATLANG, *map(str, arguments)]
    return subprocess.run(words, input=input, capture_output=True, encoding="utf-8", timeout=120, **settings)
