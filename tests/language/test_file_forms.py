"""Input and maps as people really save them give the clean file's result."""

import io

import pytest
from support.running import EXAMPLES, printed

from flatlang.base.diagnostics import RunError

FORMS = {
    "clean": lambda text: text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "BOM": lambda text: "\ufeff" + text,
    "no final newline": lambda text: text.rstrip("\n"),
    "trailing spaces": lambda text: text.replace("\n", " \t\n"),
    "tabs": lambda text: text.replace(" ", "\t"),
    "lower case": str.lower,
    "blank lines around": lambda text: f"\n\n{text}\n\n",
    "blank lines between": lambda text: text.replace("\n\n", "\n\n\n\n"),
}
forms = pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)

# The first robot leaves its scent on (2, 1), which saves the second.
ROBOTS, FATES = "2 1\n\n1 1 E\nFFL\n\n2 0 N\nFFLF\n", "2 1 E LOST\n1 1 W\n"

WAREHOUSE = """
use arrows
let limit = read_int()
world from read_block():
    cell wall: bool
agent Robot "@" follows arrows
send read_all() to Robot
print limit, width, height, marked, first(Robot).here
"""


class Trickle(io.BytesIO):
    """As a slow pipe gives it: a byte at a time."""

    def read1(self, size=-1):
        return self.read(1)


@forms
@pytest.mark.parametrize("stream", [io.BytesIO, Trickle])
def test_tokens(form, stream):
    assert printed(EXAMPLES / "martian_robots.flat", input=stream(form(ROBOTS).encode())) == FATES


@forms
@pytest.mark.parametrize("stream", [io.BytesIO, Trickle])
def test_a_map_and_commands(form, stream):
    given = stream(form("7\n#..\n@.\n\nRR\nU\n").encode())
    assert printed(WAREHOUSE, input=given) == "7 3 2 [(0, 1)] (2, 1)\n"


def test_characters_cut_between_reads_come_whole():
    assert printed("print read_word(), len(read_line())", input=Trickle("naïve\n名前\n".encode())) == "naïve 2\n"


def test_an_error_far_into_the_input_names_its_line():
    with pytest.raises(RunError, match="line 50001: 1 oops"):
        printed("while true: read_int()", input="1 22 333\n" * 50_000 + "1 oops\n")


def test_input_in_another_encoding_is_named():
    with pytest.raises(RunError, match="UTF-8"):
        printed(EXAMPLES / "martian_robots.flat", input=ROBOTS.encode("utf-16"))


@pytest.mark.parametrize("read", ["read_line()", "read_block()", "read_all()", "read_word()"])
def test_no_read_gives_damaged_text(read):
    with pytest.raises(RunError, match=r"(?s)not UTF-8.*line 2"):
        printed(f"read_line()\nprint {read}", input="a\ncafé\n\nb\n".encode("cp1252"))


@forms
@pytest.mark.parametrize("read", ["read_block()", "read_all()"])
def test_a_map_of_text(form, read):
    assert printed(f"world from {read}:\n    cell c: text\nprint width, height", input=form("ab\ncd\n")) == "2 2\n"


def test_spaces_stay_cells_where_they_are_meant():
    size = ":\n    cell c: text\nprint width, height"
    assert printed('world from ["a  ", "", "b  "]' + size) == "3 3\n"
    assert printed("world from read_all()" + size, input="a b \nc   \n") == "4 2\n"


@pytest.mark.parametrize("field", ["bool", "text"])
@pytest.mark.parametrize(("given", "row"), [("2\n\n#.\n.#\n", 1), ("2\n#.\n \n.#\n", 2)])
def test_a_blank_line_is_not_taken_for_a_row(field, given, row):
    with pytest.raises(RunError, match=f"row {row} of the map is a blank line"):
        printed(f"let rows = read_lines(read_int())\nworld from rows:\n    cell c: {field}", input=given)


def test_an_invisible_character_is_named():
    with pytest.raises(RunError, match="ZERO WIDTH SPACE"):
        printed("read_int()", input="\u200b1")
