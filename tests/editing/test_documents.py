"""Diagnostics, tokens and the outline, of sound texts and of half-typed ones."""

import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.damage import damaged
from support.running import EXAMPLES

from flatlang.base.diagnostics import FlatError
from flatlang.editing.document import Document
from flatlang.editing.renaming import CannotRename, renamed
from flatlang.session.preparing import prepare
from flatlang.syntax.tokens import keywords

SCRIPTS = [re.findall(r"\w+|\s+|.", path.read_text("utf-8")) for path in sorted(EXAMPLES.glob("*.flat"))]
DEBRIS = [*sorted(keywords()), *'()[]{}:,.="\n\t #|\\', "\n    ", "->", '"""', "é😀", "x", "Self", "[]"]


@settings(max_examples=30, deadline=None)
@given(st.sampled_from(SCRIPTS).flatmap(lambda pieces: damaged(pieces, DEBRIS)), st.floats(0, 1), st.booleans())
def test_a_damaged_example_gets_answers_and_the_errors_of_check(text, share, is_cut):
    at = int(share * len(text))
    document, expected = Document(text[:at] if is_cut else text, EXAMPLES / "typed.flat"), []
    try:
        prepare(document.source, EXAMPLES)
    except FlatError as error:
        expected = error.diagnostics
    here = [each.span for each in expected if each.span.source == document.source]
    assert len(document.diagnostics) == len(expected) and {each.span for each in document.diagnostics} >= {*here}
    tokens = document.tokens()
    assert all(one.end <= other.start for one, other in zip(tokens, tokens[1:], strict=False))
    assert all(each.span.start <= each.head.start < each.head.end <= each.span.end for each in document.outline())
    assert all(each.start <= at for each in document.suggestions(at))
    document.hover(at)
    with suppress(CannotRename):
        assert renamed(document, at, "fresh")


def test_the_outline_and_the_tokens_outlast_mistakes():
    text = 'agent Ant follows\n    var e = (1 +\n    on "F", "G": e += f(\n    def g(a: int) -> int\n'
    text += 'def f(): print "{Ant}"'
    document = Document(text)
    assert [(each.title, [(one.title, one.detail) for one in each.children]) for each in document.outline()] == [
        ("Ant", [("e", ""), ('on "F", "G"', ""), ("g", "(a: int) -> int")]),
        ("f", []),
    ]
    names = [(text[start:end], role) for start, end, role in document.tokens() if role not in ("keyword", "operator")]
    assert " ".join(f"{word}:{role}" for word, role in names) == (
        'Ant:kind e:field 1:number "F":text "G":text e:field f:function g:method a:parameter int:type int:type '
        'f:function "{:text Ant:kind }":text'
    )


@pytest.mark.parametrize(
    ("contents", "title"),
    [(b"def f(): return (", "tools.flat:1:17: "), (b"def f(): return g", "tools.flat:1:17: "), (b"\xff", "not UTF-8")],
)
def test_a_mistake_in_a_used_file_is_shown_where_it_is_used(tmp_path, contents, title):
    (tmp_path / "tools.flat").write_bytes(contents)
    (found,) = Document("use scent, tools\nprint f()", tmp_path / "main.flat").diagnostics
    assert found.span.text == "tools" and title in found.title


def test_lines_at_the_margin_need_not_start_statements():
    assert Document('let a = [\n1,\n2]\nlet b = """\nlet c = (\n"""\nif a == []: pass\nelse: print b').diagnostics == []
