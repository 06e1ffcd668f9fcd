"""`on draw`, and what a picture shows without it."""

import numpy
import pytest
from support.running import finished, printed

from flatlang.api import Interpreter
from flatlang.base.diagnostics import RunError
from flatlang.pictures.image import image_of
from flatlang.pictures.terminal import terminal_text

ANTS = """
rule glowing:
    on draw: if here.x == 3: paint("red", 0.25)
world 5 by 1 follows glowing:
    cell tile: floor "." "#0000c8" | food "o" "#00ff00"
    on draw:
        if here.x == 0: paint("Teal")
        if here.x == 1: paint("#102030"); paint("white", 7); paint("black", -1)
        if here.x == 2: paint(9, 0, 5); label("*")
        if here.x == 3: paint("black", 0.5)
"""


def pixels(script, scale=1, **settings):
    return numpy.asarray(image_of(finished(script, **settings).world, scale=scale)).astype(int)


def test_paints_lie_over_the_default_look_in_turn(jit):
    mixed = [255 / 4 / 2, 0, 200 * 3 / 4 / 2]
    expected = [[0, 128, 128], [255, 255, 255], [0xFD, 0xFB, 0xD4], mixed, [0, 0, 200]]
    assert pixels(ANTS, jit=jit)[0] == pytest.approx(numpy.array(expected), abs=1)


def test_labels_and_shapes_in_a_piped_show():
    agents = """
agent A "a":
    var look = "dot"
    on draw:
        shape(look)
        if here.x > 2: label("!")
spawn A(look = "none") at (2, 0)
spawn A at (0, 0)
spawn A(look = "none") at (4, 0)
show
spawn A at (2, 0)
show
"""
    assert printed(ANTS + agents) == "a.*.!\na.a.!\n"


def test_a_terminal_shows_paint_labels_shapes_and_crowds(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLORTERM", "truecolor")
    monkeypatch.delenv("NO_COLOR", raising=False)
    world = finished(ANTS + 'agent A:\n    on draw: shape("dot")\nrepeat 3: spawn A at (4, 0)').world
    text = terminal_text(world, 40, 10)
    assert "48;2;0;128;128" in text and "* " in text and "●3" in text


@pytest.mark.parametrize("size", ["unbounded", "unbounded, hex", "3000 by 3000", "1200 by 1200"])
def test_a_lone_painted_cell_shows_at_any_zoom(size):
    script = f'world {size}:\n    cell n: int\n    on draw: if here.n == 2: paint("lime")\n'
    far = "(9e8, 3e8)" if "unbounded" in size else "(1101, 707)"
    image = numpy.asarray(image_of(finished(script + f"(0, 0).n = 1; {far}.n = 2").world, 100)).astype(int)
    assert 1 <= (image[..., 1] > image[..., 0] + 60).sum() <= 2


def test_drawing_runs_only_for_a_picture_and_its_errors_have_a_place(tmp_path):
    live = Interpreter()
    live.execute("world 2 by 2:\n    on draw: paint(1 // here.x, 0, 1)\nrun 1e15")
    with pytest.raises(RunError, match=r"(?s)zero.*1 // here.x.*`on draw`"):
        live.picture(tmp_path / "world.png")
    assert [*tmp_path.iterdir()] == []


def test_without_colour_paint_shows_against_the_commonest_colour(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    world = finished('world 3 by 1:\n    on draw: paint("red" if here.x == 1 else "white")').world
    assert terminal_text(world, 40, 10) == ". ▒ . \n"


def test_a_skipped_highway_is_painted():
    script = """
world unbounded:
    cell black: bool
    on draw: paint("red" if here.black else "white")
agent Ant:
    on step: turn left if here.black else right; here.black = not here.black; move
    on draw: shape("none")
spawn Ant at (0, 0)
run 1e15
"""
    image = numpy.asarray(image_of(finished(script).world, 40))
    rows, columns = numpy.nonzero((image == (255, 0, 0)).all(axis=-1))
    assert len(set(rows)) > 35 and abs(rows + columns - 39).max() <= 2


def test_a_scripts_own_names_hide_the_new_ones():
    assert printed("def paint(n): return n + 1\nlet label = 2\nlet draw = 3\nprint paint(label), draw") == "3 3\n"


@pytest.mark.parametrize("first", ['floor " " | wall "#"', "bool", "real", "text", "0..99"])
@pytest.mark.parametrize(
    ("second", "value"),
    [("bool", "true"), ("int", "-1"), ("point", "(0, 4)"), ("white | black", "black"), ("text", '"x"'), ("0..3", "1")],
)
def test_a_cell_that_only_a_later_field_marks_is_visible(first, second, value):
    blank, marked = pixels(f"world 2 by 1:\n    cell a: {first}\n    cell b: {second}\n(1, 0).b = {value}")[0]
    assert abs(blank - marked).sum() >= 60


def test_a_box_shows_on_a_goal_and_apart_from_a_wall():
    script = "world 5 by 1:\n    cell tile: floor | wall | goal\n    cell box: bool\n"
    script += "(1, 0).tile = wall\nfor x in 2..3: (x, 0).tile = goal; (x + 1, 0).box = true"
    row = pixels(script)
    distances = abs(row[0][:, None] - row[0]).sum(axis=-1)
    assert distances[numpy.triu_indices(5, 1)].min() >= 40


@pytest.mark.parametrize("scale", [1, 8, 15, 30])
def test_two_agents_on_a_cell_do_not_look_like_one(scale):
    one, two = numpy.hsplit(pixels("world 2 by 1\nagent A\nfor x in [0, 1, 1]: spawn A at (x, 0)", scale), 2)
    assert abs(one - two).max() > 60
