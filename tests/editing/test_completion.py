"""`$` stands for the cursor."""

import pytest

from flatlang import Interpreter
from flatlang.editing.document import Document

MEADOW = """world 5 by 5:
    cell grass: bare | green
    var season = 0
agent Sheep:
    var energy = 3
    def is_weak(): return energy < 2
agent Wolf:
    var hunger = 0.5
let dolly = spawn Sheep at (0, 0)
"""


def suggested(text, **options):
    return {each.word: each.detail for each in Document(text.replace("$", ""), **options).suggestions(text.index("$"))}


@pytest.mark.parametrize(
    ("typed", "present", "absent"),
    [
        ("print dolly.$", "energy is_weak here x", "hunger grass print"),
        ("print max(dolly.$, 3) + 1", "energy", "hunger"),
        ("print max(dolly.$\nprint 2", "energy", "hunger"),
        ("if dolly.here.$\n    print 1", "grass around ray", "energy"),
        ("print [w.$ for w in Wolf]", "hunger", "energy"),
        ("print best(Wolf, w -> w.$", "hunger", "energy"),
        ('print "é {dolly.$', "energy", "hunger"),
        ('print "a {dolly.$"', "energy", "hunger"),
        ('print "a {dolly.en$ergy} b"', "energy", "here"),
        ("def f(a): return a.$\nprint f(first(Wolf))", "hunger", "energy"),
        ("def f(a): return a.$", "hunger energy grass", "season"),
        ("def f(a):\n    for p in a:\n        let q = 1\n        $\n        let r = 2", "a p q season", "r energy"),
        ("let xs = []\nprint xs[0].$\nxs.append(dolly)", "energy", "hunger"),
        ("let xs = [1]\nxs.$", "append pop", "energy"),
        ("ask Wolf: $", "hunger heading dolly move", "energy"),
        ("print $", "dolly season Sheep green sqrt tick", "energy heading"),
        ("let a = (1 +\nlet b = = 2\nprint $", "a b", ""),
        ("rule tiring(limit):\n    var steps = 0\n    on move: if $", "limit steps way there", "energy"),
        ("rule tiring:\n    pass\nagent Dog follows $", "tiring", "Sheep dolly"),
        ("agent Dog:\n    on $", "step edge", "tick dolly"),
        ("agent Dog:\n    $", "var on def", "print dolly"),
        ("agent Dog:\n    var pal: $", "Sheep int list", "dolly"),
        ("spawn $", "Sheep Wolf", "dolly"),
        ("spawn Wolf($", "hunger", "energy"),
        ("use $", "scent", "dolly"),
        ("match dolly.energy:\n    1: print dolly.$", "energy", "hunger"),
    ],
)
def test_what_could_stand_at_the_cursor(typed, present, absent):
    words = suggested(MEADOW + typed).keys()
    assert words >= {*present.split()} and not words & {*absent.split()}


@pytest.mark.parametrize("typed", ["# dolly.$", "print 1  # $", 'print "dolly.$"', 'print "{1} $', "let $", "run 1$"])
def test_nothing_is_offered_where_no_known_name_fits(typed):
    assert suggested(MEADOW + typed) == {}


def test_an_entry_sees_the_live_script():
    interpreter = Interpreter()
    interpreter.execute(MEADOW)
    assert suggested("dolly.en$", earlier=interpreter.script.program.declarations) == {"energy": "int"}
