"""The grammar, the tree's spans, the cutting of entries and the highlighter."""

import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pygments.lexers import get_lexer_for_filename
from pygments.token import Comment, Keyword, Name, String
from support.damage import damaged

from flatlang.base import limits
from flatlang.base.diagnostics import ParseError
from flatlang.syntax.cutting import cut
from flatlang.syntax.entries import entries, is_complete, next_indent
from flatlang.syntax.highlighting import FlatLexer
from flatlang.syntax.parser import parse
from flatlang.syntax.reader import LISTS, build_parser
from flatlang.syntax.sources import read_source, source_of
from flatlang.syntax.tokens import RESERVED, keywords
from flatlang.syntax.tree import CLASSES, Node

DESIGN = Path(__file__).parents[3] / "shared/design/ADDITIONS.md"
SAMPLE = r'''use scent, trail
param steps = 1e3
world unbounded from """
    .\(
unindented
    """, wrap follows life("B3/S23"):
    cell tile: floor "." | back "\" "#808080" | round "("
    on glyph "[", "\": pass
agent Ant "^>v<" in random order follows scent:
    var energy: 0..9 = 3; hidden lost: bool
    on step: if not move: turn right  # (
    on "F", "G":
        match here.tile:
            floor, back if energy > 0: energy -= 1
            else: remove
def f(p: point, n) -> list[int]: return [
p.x ** -2,  # [
    t[1..],
]
if a < b <= 2.5: print "{f("}")} {{\"", {"a": (1, 2)}
elif count(Ant at p for p in cells if p.inside): run 5 until stable
else:
    let path = plan a until b; send path to a seen at (0, 0)
'''


def tree(text):
    return parse(source_of(text))


def shape(part):
    if isinstance(part, Node):
        return part.rule, {name: shape(value) for name, value in vars(part).items() if name != "span"}
    return [*map(shape, part)] if isinstance(part, list) else part


def test_grammar_has_no_conflicts():
    assert build_parser(strict=True).parse("print 1\n", "script").data == "script"


def test_every_rule_has_a_class_or_is_a_list():
    rules = {rule.alias or rule.origin.name for rule in build_parser().rules if rule.alias or not rule.options.expand1}
    shown = {rule for rule in rules if not rule.startswith("_") and not rule.endswith(("_operator", "_word"))}
    assert shown - CLASSES.keys() == LISTS | {"short_if"}


def test_parts_are_read_by_name():
    (function,) = tree("def f(a, b: int) -> text:\n  if a < b not in c: return g[1, 2]\n  else: pass")
    assert [(p.name.value, p.type and p.type.text) for p in function.parameters] == [("a", None), ("b", "int")]
    assert function.result.text == "text"
    (branch,), (otherwise,) = function.body[0].branches, function.body[0].otherwise
    assert branch.condition.operators == ["<", "not in"] and otherwise.rule == "pass"
    assert [index.value for index in branch.body[0].value.indexes] == [1, 2]


def test_reserved_words_are_keywords():
    assert keywords() > RESERVED


@pytest.mark.skipif(not DESIGN.exists(), reason="the design is absent")
def test_scripts_of_the_design():
    blocks = re.findall(r"(?s)```\n(.*?)```", DESIGN.read_text(encoding="utf-8"))
    assert blocks and all(tree(block) for block in blocks)


@pytest.mark.parametrize(
    "text",
    [
        "if a:\r\n    b\r\nc\r\n",
        "if a:\r    b\rc\r",
        "\ufeffif a:\n    b\nc\n",
        "if a:\n\tb\nc",
        "if a:  \n    b \t\nc  \n",
        "if a:\n    b\nc\n    ",
        "\n\n  # x\nif a:  # x\n# x\n        # x\n    b\n\t\n  # x\nc\n   # x",
        "if a: b;\nc # x",
    ],
)
def test_forms_of_a_file(text):
    assert shape(tree(text)) == shape(tree("if a:\n    b\nc\n"))


@pytest.mark.parametrize(
    ("encoding", "cause"),
    [("utf-16", "UTF-16"), ("utf-16-le", "UTF-16"), ("utf-16-be", "UTF-16"), ("latin-1", "not UTF-8")],
)
def test_other_encodings_are_named(tmp_path, encoding, cause):
    text = "# gr\xf6\xdfe\n" if encoding == "latin-1" else "# x\r\nprint 1\r\nprint 2\r\n"
    (tmp_path / "a.flat").write_bytes(text.encode(encoding))
    with pytest.raises(ParseError, match=cause) as caught:
        parse(read_source(tmp_path / "a.flat"))
    assert len(caught.value.diagnostics) == 1


def test_size_is_limited():
    with pytest.raises(ParseError, match="longer than the limit"):
        tree("#" * (limits.SOURCE_CHARACTERS + 1))


@pytest.mark.parametrize("text", ["", "\n", "  ", "# x", "  # x\n\t\n"])
def test_empty_scripts(text):
    assert tree(text) == []


def test_names_and_texts_beyond_ascii():
    (let,) = tree('let größe = "蟻\xa0“x”"')
    assert (let.name.value, let.value.value) == ("größe", "蟻\xa0“x”")


@pytest.mark.parametrize(
    ("short", "long"),
    [
        ("if a: x = 1\nelif b: y\nelse: z", "if a:\n x = 1\nelif b:\n y\nelse:\n z"),
        ("agent A: on step: if c: move", "agent A:\n on step:\n  if c:\n   move"),
        ("for p in cells: if p.x > 0: print p", "for p in cells:\n if p.x > 0:\n  print p"),
        ("if a: if b: x\nelse: y", "if a:\n if b:\n  x\nelse:\n y"),
        ("while a: x; if b: y; z", "while a:\n x\n if b:\n  y\n  z"),
        ("f([1, 2])", "f([\n1,  # x\n\n      2,\n  ])"),
        (r'"a\n b\n"', '"""\n    a\n     b\n    """'),
    ],
)
def test_short_and_long_forms_agree(short, long):
    assert shape(tree(short)) == shape(tree(long))


@pytest.mark.parametrize("word", sorted(keywords() - RESERVED))
def test_soft_keywords_are_names(word):
    script = """
let W = W
W = W.W(W)[W]
W in W
W if W else W
def W(W: int): W += 1
W(W)
world W by W:
    cell W: W | other
    var W: other "." | W = W
    on tick: W = 1
    on tick:
        if W: W.W = 1
        W = 2
        for W in W:
            move W
        W[0] = W
agent W follows W(W)
rule W(W): hidden W: W..W
match W:
    W: move
    W, W if W: print W
send W to W seen at W
spawn W(W = W) at W facing W
plan W until W minimizing W
report W, W = W
"""
    named = repr(shape(tree(script.replace("W", word))))
    assert named == repr(shape(tree(script.replace("W", "plain")))).replace("plain", word)


def test_spans_are_exact():
    statements = tree('# x\nif a:  # x\n    f((1), -b.c)  # x\n\n# x\nagent A\nprint "é{ x[0] }";\n')
    texts = [(node.rule, node.text) for statement in statements for node in statement.walk()]
    assert set(texts) >= {
        ("if", "if a:  # x\n    f((1), -b.c)"),
        ("call", "f((1), -b.c)"),
        ("group", "(1)"),
        ("unary", "-b.c"),
        ("agent", "agent A"),
        ("print", 'print "é{ x[0] }"'),
        ("index", "x[0]"),
    }
    for node in (node for statement in tree(SAMPLE) for node in statement.walk()):
        assert all(node.span.start <= inner.span.start <= inner.span.end <= node.span.end for inner in node.walk())


@pytest.mark.parametrize(
    "text",
    [
        "(" * 100_000,
        "[" * 399 + "-" * 9 + "1" + "]" * 399,
        "1" + " + 1" * 2000,
        "not " * 2000 + "a",
        "a" + ".b" * 2000,
        "if a: " * 2000 + "b",
        "".join(" " * depth + "while a:\n" for depth in range(500)) + " " * 500 + "b",
    ],
    ids=lambda text: text[:6],
)
def test_depth_is_limited(text):
    with pytest.raises(ParseError, match="limit of 400"):
        tree(text)


def test_a_large_map():
    rows = (".#" * 500 + "\n") * 10_000
    assert tree(f'let map = """\n{rows}"""')[0].value.value == rows


def test_entries_are_top_level_statements():
    found = list(entries(SAMPLE.splitlines(keepends=True)))
    assert [entry.line for entry in found] == [1, 2, 3, 9, 16, 20]
    assert [shape(tree(entry.text))[0] for entry in found] == shape(tree(SAMPLE))


def test_entries_survive_mistakes():
    lines = ["if a", "  b", "", "  c", "f(1", "print 2", ":undo", "# x", 'f("a)', "x = 1"]
    assert [entry.text for entry in entries(lines)] == ["if a\n  b\n\n  c", "f(1", "print 2", ":undo", 'f("a)', "x = 1"]


def test_a_simple_entry_waits_for_no_more_input():
    lines = iter(["print 1\n", "print 2\n"])
    assert next(entries(lines)).text == "print 1"
    assert list(lines) == ["print 2\n"]


@pytest.mark.parametrize(
    "text", ["", "1 +", 'print "(:"  # (', "if a:\n  b\n  ", "if a:\n  b\nc", "repeat 2: a", ":x ("]
)
def test_complete(text):
    assert is_complete(text)


@pytest.mark.parametrize("text", ["agent A:  # x", "def f():\n  b", "if a: b", "f(\n\n", 'let m = """\n\n'])
def test_incomplete(text):
    assert not is_complete(text)


@pytest.mark.parametrize(
    ("text", "indent"),
    [
        ("print 1", ""),
        ("agent A:  # x", "    "),
        ("agent A:\n  on step:", "      "),
        ("if a:\n\tif b:", "\t\t"),
        ("if a:\n  b", "  "),
        ('print "a:"', ""),
        ("f(", "    "),
        ("f(\n  1,", "  "),
        ("if f(\n  1):", "    "),
    ],
)
def test_next_indent(text, indent):
    assert next_indent(text) == indent


def test_highlighting():
    tokens = set(get_lexer_for_filename("a.flat").get_tokens('cell row: a "\\" | b  # x\nlet at = key.by'))
    assert tokens >= {(Keyword, "cell"), (String, '"\\"'), (Comment.Single, "# x"), (Keyword, "let")}
    assert tokens >= {(Name, "row"), (Name, "at"), (Name, "by")}


STATEMENTS = [re.findall(r"\w+|\W", entry.text + "\n") for entry in cut(SAMPLE)]
DEBRIS = [*sorted(keywords()), *"\"'\\#()[]{}:;,.=+-/!\n\t \0\xa0é²1", '"""', "\n  ", "1e999", "fd "]


@settings(max_examples=300, derandomize=True, database=None, deadline=None)
@given(st.sampled_from(STATEMENTS), st.sampled_from(STATEMENTS), st.data())
def test_damaged_scripts_give_a_tree_or_a_diagnostic(first, second, data):
    check_any_text(data.draw(damaged(first + second, DEBRIS)))


@pytest.mark.parametrize("text", ['let x run "'])
def test_texts_that_once_went_wrong(text):
    check_any_text(text)


def check_any_text(text):
    assert "".join(piece for _, _, piece in FlatLexer().get_tokens_unprocessed(text)) == text
    assert not next_indent(text).strip()
    assert is_complete(text) in (True, False)
    try:
        statement_lines = {node.span.line for node in tree(text)}
    except ParseError as error:
        for diagnostic in error.diagnostics:
            assert 0 <= diagnostic.span.start <= diagnostic.span.end <= len(text)
            assert diagnostic.help and diagnostic.render()
    else:
        assert {entry.line for entry in entries(text.split("\n"))} <= statement_lines
        assert [node.rule for entry in cut(text) for node in tree(entry.text)] == [node.rule for node in tree(text)]
