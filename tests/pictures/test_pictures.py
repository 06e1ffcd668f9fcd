"""Glyphs, images, animations and drawings for a terminal."""

import itertools

import numpy
import pyte
import pytest
from support.running import finished, printed

from flatlang.base import limits
from flatlang.base.diagnostics import FlatError
from flatlang.pictures import palette
from flatlang.pictures.image import image_of
from flatlang.pictures.terminal import terminal_text

RED, BLUE = (255, 0, 0), (0, 0, 255)
FIELD = ':\n    cell tile: blank "." "#00f" | spot "o" "#ff0000"\n'
CORNER = f"world 5 by 2{FIELD}(4, 1).tile = spot\n"
FAR_APART = f"world unbounded{FIELD}(0, 0).tile = spot\n(4e15, 1e15).tile = spot\n"


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        (CORNER, "....o\n.....\n"),
        ('world from ["#.>", "a ."]:\n    cell t: text\nagent Guard "^>v<"\nask Guard: turn right', "#.v\na .\n"),
        ("world 4 by 1:\n    cell n: -1..99\n(0, 0).n = -1; (1, 0).n = 9; (2, 0).n = 10; (3, 0).n = 99", "-9a+\n"),
        (
            "world unbounded:\n    cell b: bool\nagent A\n(-70, 3).b = true\nspawn A at (-68, 2) facing west",
            "#..\n..<\n",
        ),
        (
            'world 2 by 1\nagent A "@"\nagent B\nspawn A at (0, 0) facing east\nspawn B at (1, 0) facing southeast',
            "@↘\n",
        ),
        ("world 3 by 2, hex:\n    cell b: bool\n(0, 1).b = true", " # . .\n. . .\n"),
        ("world 2 by 1:\n    cell r: real\n(1, 0).r = 0.5", ".#\n"),
        ("world unbounded", ".\n"),
        ("world 300 by 200:\n    cell b: bool\n(299, 199).b = true", "." * 299 + "#\n" + ("." * 300 + "\n") * 199),
    ],
    ids=range(9),
)
def test_piped_show_spells_the_world(script, expected):
    assert printed(script + "\nshow") == expected


@pytest.mark.parametrize(("script", "words"), [(FAR_APART + "show", "limit of"), ("show\nworld 2 by 2", "no world")])
def test_show_refuses(script, words):
    with pytest.raises(FlatError, match=words):
        printed(script)


def cell_colors(image, width, height):
    """At the centre of each cell, top row first."""
    size = image.width // width
    assert image.size == (width * size, height * size)
    return [[image.getpixel((x * size + size // 2, y * size + size // 2)) for x in range(width)] for y in range(height)]


def test_an_image_has_north_up_and_the_scripts_colours():
    assert cell_colors(image_of(finished(CORNER).world), 5, 2) == [[BLUE] * 4 + [RED], [BLUE] * 5]


@pytest.mark.parametrize(
    ("declared", "value", "count", "apart"),
    [
        ("bool", "p.x == 1", 2, 200),
        ("0..11", "p.x", 12, 60),
        ("0..255", "p.x", 256, 1),
        ("int", "p.x * 1000 - 5000", 12, 20),
        ("real", "p.x / 1000", 12, 20),
        ("text", '"#.*SEO@ab~"[p.x]', 10, 20),
        ('a | b "#1d1f26" | c "#3d7fc4" | d', "[a, b, c, d][p.x]", 4, 60),
    ],
)
def test_default_colours_tell_values_apart(declared, value, count, apart):
    world = finished(f"world {count} by 1:\n    cell v: {declared}\nfor p in cells: p.v = {value}").world
    colors = numpy.array(cell_colors(image_of(world, 4 * count), count, 1)[0])
    assert min(abs(a - b).sum() for a, b in itertools.combinations(colors, 2)) >= apart


def test_kinds_and_headings_look_different():
    spawns = "spawn A at (0, 0)\nspawn A at (1, 0) facing east\nspawn B at (2, 0)"
    pixels = numpy.asarray(image_of(finished(f"world 4 by 1\nagent A\nagent B\n{spawns}").world))
    assert len({tile.tobytes() for tile in numpy.hsplit(pixels, 4)}) == 4


@pytest.mark.parametrize("option", ["", ", hex"])
@pytest.mark.parametrize("side", [16, 100, 333])
@pytest.mark.parametrize("size", ["1 by 1", "7 by 30", "40 by 3", "700 by 900"])
def test_an_image_keeps_to_its_side(size, side, option):
    world = finished(f"world {size}{option}{FIELD}agent A\nspawn A at (0, 0)").world
    assert max(image_of(world, side).size) <= side


def test_a_huge_box_is_zoomed_out_and_lone_cells_still_show():
    pixels = numpy.asarray(image_of(finished(FAR_APART).world))
    rows, columns = numpy.nonzero(pixels[..., 0])
    assert pixels.shape[0] < pixels.shape[1] <= limits.PICTURE_SIDE
    assert len(rows) == 2 and columns[0] > columns[1]


def test_hexagons_lie_around_their_neighbour():
    centres = []
    for place in ["(1, 1)", "(2, 1)", "(1, 2)", "(0, 2)", "(0, 1)", "(1, 0)", "(2, 0)"]:
        pixels = numpy.asarray(image_of(finished(f"world 3 by 3, hex{FIELD}{place}.tile = spot").world))
        rows, columns = numpy.nonzero((pixels == RED).all(axis=-1))
        centres.append(complex(columns.mean(), -rows.mean()))
    steps = numpy.array(centres[1:]) - centres[0]
    assert steps / steps[0] == pytest.approx(numpy.exp(1j * numpy.radians(range(0, 360, 60))), abs=0.03)
    assert steps[0].real > 0


@pytest.fixture
def on_screen(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLORTERM", "truecolor")
    monkeypatch.delenv("NO_COLOR", raising=False)

    def screen_of(script, columns=40, rows=12):
        text = terminal_text(finished(script).world, columns, rows)
        screen = pyte.Screen(columns, rows + 1)
        pyte.Stream(screen).feed(text.replace("\n", "\r\n"))
        assert screen.cursor.y == text.count("\n") <= rows
        return screen

    return screen_of


def test_a_terminal_shows_colours_and_headings(on_screen):
    screen = on_screen(CORNER + "agent A\nspawn A at (0, 0) facing east")
    assert [screen.buffer[0][column].bg for column in range(0, 10, 2)] == ["0000ff"] * 4 + ["ff0000"]
    assert screen.buffer[1][0].data == "▶"
    assert bytes(palette.KINDS[0]).hex() in (screen.buffer[1][0].fg, screen.buffer[1][0].bg)


def test_a_terminal_staggers_hexagons(on_screen):
    assert [row.rstrip() for row in on_screen("world 2 by 3, hex:\n    cell b: bool").display[:3]] == [
        "  ⬢ ⬢",
        " ⬢ ⬢",
        "⬢ ⬢",
    ]


@pytest.mark.parametrize("script", [FAR_APART, f"world 900 by 500{FIELD}(0, 0).tile = spot; (899, 499).tile = spot"])
def test_no_color_zooms_out_in_blocks(on_screen, monkeypatch, script):
    monkeypatch.setenv("NO_COLOR", "1")
    screen = on_screen(script)
    marks = [column for row in screen.display for column, glyph in enumerate(row) if glyph != " "]
    assert len(marks) == 2 and marks[0] > 30 > marks[1]
    assert {cell[1:3] for row in screen.buffer.values() for cell in row.values()} == {("default", "default")}


def test_a_list_as_long_as_its_default_still_marks_its_cell():
    world = finished("world 2 by 1:\n    cell pile: list[int, 3] = [1, 2]\n(1, 0).pile[1] = 7").world
    image = image_of(world)
    assert [image.getpixel((image.width * at // 4, image.height // 2)) for at in (1, 3)] == [
        palette.GROUND,
        palette.MARK,
    ]
