"""The built-in functions that are written in flatlang."""

from flatlang.check.versions import library
from flatlang.syntax.parser import parse
from flatlang.syntax.sources import library_source


def test_each_is_parsed_alone_as_it_is_in_its_file():
    whole = parse(library_source())
    assert [library().declarations[node.name.value].span for node in whole] == [node.span for node in whole]
