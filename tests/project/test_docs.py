"""Every example in the manual runs, and the reference leaves nothing out."""

import re
import shlex
import shutil

import pytest
from support.running import EXAMPLES, ROOT, command

from flatlang.base import limits
from flatlang.check import names
from flatlang.check.functions import FUNCTIONS, METHODS
from flatlang.syntax.sources import standard_rules
from flatlang.syntax.tokens import keywords
from flatlang.testing import failures

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
REFERENCE = (ROOT / "docs" / "reference.md").read_text("utf-8")


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", page.read_text("utf-8"))


def pages_with(language):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if blocks(page, language)], ids=lambda page: page.name
    )


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pages_with("flat")
def test_scripts(page, checkout):
    for number, block in enumerate(blocks(page, "flat")):
        (path := checkout / f"block{number}.flat").write_text(block, "utf-8")
        assert "\n".join(diagnostic.render() for diagnostic in failures(path)) == ""


@pages_with("python")
def test_python(page, checkout):
    shared = {"__name__": "manual"}
    for block in blocks(page, "python"):
        exec(block, shared)
    assert "flatlang" in shared


@pages_with("sh")
def test_commands(page, checkout):
    """Those that need a terminal, a cluster or an install are in `console` blocks, and have tests of their own."""
    for line in "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines():
        program, *arguments = shlex.split(line, comments=True)
        result = command(*arguments)
        assert (program, result.returncode) == ("flatlang", 0), f"{line}\n{result.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target in re.findall(r'(?:\]\(|src=")([^)"#:]+)[)"#]', page.read_text("utf-8")):
        assert (page.parent / target).exists(), target


def test_the_reference_has_every_word():
    quoted = set(re.findall(r"\w+", " ".join(re.findall(r"`+([^`]*)`+", REFERENCE))))
    methods = {name for table in METHODS.values() for name in table}
    words = {*keywords(), *FUNCTIONS, *methods, *names.BUILT_IN_VALUES, *names.POINT_VALUES, *standard_rules()}
    assert words - quoted == set()


def test_the_reference_states_every_limit():
    stated = REFERENCE.partition("## Limits\n")[2]
    numbers = {name: value for name, value in vars(limits).items() if name.isupper() and isinstance(value, int)}
    assert [name for name, value in numbers.items() if f"| {value:,} |" not in stated] == []
