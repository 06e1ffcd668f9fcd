"""In each script, the names marked with `@` are one thing, and no other is. `@@` marks where it is declared."""

import re
from pathlib import Path

import pytest

from flatlang.editing.document import Document
from flatlang.editing.renaming import CannotRename, renamed

SHEEP = "world 3 by 3\nagent Sheep:\n    var @@n = 1\n"
WOLF = "agent Wolf:\n    var n = 2\n"
SCRIPTS = {
    "shadowed": "let @@n = 1\nif @n > 0:\n    let n = @n + 1\n    print n\nprint (@n), [n for n in 0..@n]",
    "shadowing": "let n = 1\ndef f(@@n): return @n + 1\nprint f(n)",
    "in a text": 'let @@n = 1\nprint "n é {@n} {{n}} {len("{@n}")}"  # n',
    "unpacked": "let a, (b, @@n) = 1, (2, 3)\na, @n = @n, b",
    "field": SHEEP + "    on step: @n += self.@n\n" + WOLF + "let s = spawn Sheep(@n = 2) at (0, 0)\n"
    "let n = spawn Wolf(n = s.@n) at (0, 0)\nask s: print @n\nask n: print n",
    "cost": SHEEP + '    on "F": @n += 1\n' + WOLF + "print (plan first(Sheep) until @n > 3 minimizing @n).found",
    "generic": SHEEP + WOLF.replace(" n ", " @@n ") + "def f(a): return a.@n\nprint f(first(Sheep)), f(first(Wolf))",
    "generic for one": SHEEP + WOLF + "def f(a): return a.@n\nprint f(first(Sheep)), first(Wolf).n",
    "never called": "let n = 0\ndef f(xs):\n    for @@n in xs:\n        print [@n + m for m in xs if @n]"
    ", n -> n\n    print n",
    "never called, field": SHEEP + "def f(xs, n):\n    let a = xs[n]\n    print a.@n\n    ask xs: turn 90 * a.@n",
    "never called, function": "def g(n): return n\ndef f(@@n, a): return @n(a) + g(@n)",
    "function given": "def f(@@n, a): return @n(a) + g(@n)\ndef g(n): return n(1)\nprint f(n -> n, 2)",
    "function": "def @@n(a): return a\ndef f(g): return 1\nprint sorted([1], @n), @n(2), f(@n), f(a -> @n(a))",
    "short function": "let n = 2\nprint best([(1, 2)], (@@n, m) -> @n * m), n",
    "method": "world 3 by 3\ndef n(): pass\nagent A:\n    def @@n(): pass\n    on step: @n()\nfirst(A).@n()\nn()",
    "rule parameter": "world 3 by 3\nlet n = 1\nrule r(@@n):\n    var a: 0..@n = 0\n    on step: a = @n\n"
    "agent A follows r(n)",
    "rule not followed": "let n = 1\nrule r(@@n):\n    var a = @n\n    on step: a = @n",
    "field of a rule not followed": "let n = 1\nrule r(k):\n    var @@n = k\n    on move: @n += k",
    "constant": "world 3 by 3\nagent A:\n    let @@n = 3\n    var xs: list[int, @n]\n    on step: print @n",
    "rule": "rule @@n: pass\nworld 3 by 3 follows @n\nagent A follows @n",
    "kind": "world 3 by 3:\n    order @n\nagent @@n:\n    var pal: @n\ndef f(a: list[@n]) -> @n: return a[0]\n"
    "spawn @n at (0, 0)\nprint @n at (0, 0), count(@n), numbered(@n, 1)",
    "cell": "world 3 by 3:\n    cell @@n: int\n    on cell: here.@n = 1\n    then: here.@n += 1\n"
    "agent A:\n    cell @@n: int\n    var n = 0\n    on step: n = ahead.@n",
    "enum": "world 3 by 3:\n    cell a: m | @@n\n    cell b: n | o\nlet c: list[m | @@n] = [@n]\n"
    "match (0, 0).a:\n    @n: (0, 0).b = n",
    "past mistakes, in a constant": "def f(g): return g(1)\nrule r(@@n):\n    let a = f(b -> b + @n)\n    let c = a\n"
    "print missing",
    "past mistakes, in a misplaced handler": "let @@n = 1\nworld 1 by 1:\n    on move: print @n",
    "past mistakes": 'let @@n = missing\nfor a in nothing(@n):\n    print a + @n + ""\nmatch 1:\n    "a": print @n',
}


def unmarked(script):
    """The text, and where each mark stood in it."""
    marks = [(len(script[: each.start()].replace("@", "")), each[0]) for each in re.finditer("@+", script)]
    return script.replace("@", ""), marks


def applied(changes):
    texts = {}
    for (source, start, end), new in reversed(changes):
        text = texts.get(name := Path(source.name).stem, source.text)
        texts[name] = text[:start] + new + text[end:]
    return texts


@pytest.mark.parametrize("name", SCRIPTS)
def test_definition_and_renaming(name):
    text, marks = unmarked(SCRIPTS[name])
    document = Document(text)
    assert bool(document.diagnostics) == name.startswith("past mistakes")
    declared = {at for at, mark in marks if mark == "@@"}
    for at, mark in marks:
        found = {each.span.start for each in document.mention(at).declarations}
        assert found == declared or (mark == "@@" and found == {at})
        assert applied(renamed(document, at, "fresh")) == {"<script>": re.sub("@+n", "fresh", SCRIPTS[name])}


def test_a_cell_field_is_not_the_method_of_its_name():
    text = "world 2 by 2:\n    cell ray = 7\ndef f(p): return p.ray(east)\nprint (0, 0).ray, (0, 0).ray(east)"
    changed = applied(renamed(Document(text), text.index("ray"), "beam"))
    assert changed == {"<script>": re.sub(r"ray(?!\()", "beam", text)}


def test_renaming_keeps_the_column_of_a_report():
    assert applied(renamed(Document("let a = 1\nreport a, b = a"), 4, "c")) == {
        "<script>": "let c = 1\nreport a = c, b = c"
    }


@pytest.mark.parametrize(
    ("script", "new", "reason"),
    [
        ("let @a = 1\nlet b = 2", "b", "declared twice"),
        ("let @a = 1\ndef f(b): return a + b", "b", "clash at <script>:2:18"),
        ("let b = 1\ndef f(@a): return a + b", "b", "clash"),
        ("world 3 by 3\nagent A:\n    var @a = 0\n    on step: print x", "x", "clash"),
        ("world 3 by 3\nagent A:\n    var @a = 0\nprint b, c", "here", "already has"),
        ("let @a = 1", "len", "built in"),
        ("let @a = 1", "while", "built in"),
        ("let @a = 1", "2b", "not a name"),
        ("let @a = 1", "", "not a name"),
        ('print @len("a")', "size", "built in"),
        ("world 3 by 3\nagent A:\n    on move: print @way", "w", "built in"),
        ("use scent\nworld 3 by 3\nagent A follows @scent", "smell", "<standard>/scent.flat"),
        ("use @scent", "smell", "file"),
        ("let @a = 1\nprint (a", "b", "first mend"),
        ('world 1 by 1\nagent @A\nrestore_agents("A 0 0")', "B", "saved world"),
        ("# @a", "b", "no name"),
    ],
)
def test_refusals(script, new, reason):
    with pytest.raises(CannotRename, match=reason):
        renamed(Document(script.replace("@", "")), script.index("@"), new)


@pytest.mark.parametrize("start", ["zoo", "farm"])
def test_renaming_reaches_every_script_that_shares_the_name(tmp_path, start):
    scripts = {
        "tools": "def weigh(a): return a.@n\nprint 1",
        "farm": "use tools\n" + SHEEP + "print weigh(first(Sheep))",
        "zoo": "use tools\nworld 1 by 1\n" + WOLF.replace(" n ", " @@n ") + "print weigh(first(Wolf))",
        "apart": "use tools\nworld 1 by 1\n" + WOLF,
    }
    for name, script in scripts.items():
        (tmp_path / f"{name}.flat").write_text(script.replace("@", ""))
    document = Document(scripts[start].replace("@", ""), tmp_path / f"{start}.flat")
    expected = {name: re.sub("@+n", "mass", script) for name, script in scripts.items() if "@" in script}
    assert applied(renamed(document, scripts[start].index("@"), "mass")) == expected


@pytest.mark.parametrize(
    ("script", "code", "help"),
    [
        ("let @xs = []\nxs.append(1.5)", "let xs: list[real]", ""),
        ("# How many.\nparam n: 1..9 = 2\nprint @n", "param n: 1..9", "How many."),
        ('def f(@a): return a\nprint f(1), f("")', "a: int or text", ""),
        ('def f(a): return [a]\nprint @f(1), f("")', "def f(a: int) -> list[int]\ndef f(a: text) -> list[text]", ""),
        ("def @f(a, b: int): pass", "def f(a, b: int)", ""),
        ("for @p in [(1, 2)]: pass", "p: point", ""),
        ("print @sqrt(2)", "sqrt(...) -> real", "square root"),
        ("let xs = [1]\nprint xs.@pop()", "pop(...) -> int", "list[T].pop()"),
        ("world 3 by 3\nagent A:\n    var e = 0.5\n    on move: print @there", "there: point", "before a move"),
        ("world 3 by 3\nagent A:\n    var e = 0.5\nprint @A", "agent A\n    var e: real", ""),
        ("world 3 by 3:\n    cell c: a | b\nprint @b", "b: a | b", ""),
        ("@suppose: pass", "", "suppose"),
        ("let a = (1, 2)\nprint max(@a.", "let a: point", ""),
    ],
)
def test_hover(script, code, help):
    found = Document(script.replace("@", "")).hover(script.index("@"))
    assert found.code == code and help in found.help and bool(help) == bool(found.help)
