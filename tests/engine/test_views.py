"""Bulk views, against cells that the test itself has placed."""

import tracemalloc

import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.running import finished

from flatlang.engine import views
from flatlang.engine.views import Box

NUMBERS = st.integers(-200, 200)


def world_with(cells, header="world unbounded", fields="cell v: -3..300 = 7\n    cell other: bool"):
    writes = "".join(f"({x}, {y}).v = {value}\n" for (x, y), value in cells.items())
    world = finished(f"{header}:\n    {fields}\n{writes}").world
    return world, world.outline.cells["v"]


@settings(max_examples=25, deadline=None)
@given(st.dictionaries(st.tuples(NUMBERS, NUMBERS), st.integers(8, 300), min_size=1, max_size=8), st.booleans())
def test_the_box_and_the_window_hold_the_cells(cells, staggered):
    world, field = world_with(cells)
    placed = {(x + y // 2 * staggered, y): value for (x, y), value in cells.items()}
    xs, ys = zip(*placed, strict=True)
    box = views.bounding_box(world, staggered)
    assert (box.left, box.right, box.bottom, box.top) == (min(xs), max(xs), min(ys), max(ys))
    expected = numpy.full((box.height, box.width), 7)
    for (x, y), value in placed.items():
        expected[max(ys) - y, x - min(xs)] = value
    assert (views.window(world, field, staggered=staggered) == expected).all()


def test_a_window_may_overhang_a_bounded_world():
    world, field = world_with({(0, 0): -3, (2, 1): 300}, "world 3 by 2")
    assert views.window(world, field).tolist() == [[7, 7, 300], [-3, 7, 7]]
    assert views.window(world, field, Box(2, 1, 2, 2)).tolist() == [[7, 7], [300, 7]]
    assert views.window(world, field, Box(-9, -9, 2, 1)).tolist() == [[7, 7]]


@pytest.mark.parametrize(
    ("declared", "written", "expected"),
    [
        ("real = 0.5", "-1.25", [[0.5, -1.25]]),
        ("bool = true", "false", [[True, False]]),
        ("int", "-5", [[0, -5]]),
        ("point", "(3, -4)", [[[0, 0], [3, -4]]]),
        ("text", '"x"', [[32, 120]]),
    ],
)
def test_each_type_of_field(declared, written, expected):
    world, field = world_with({(1, 0): written}, "world 2 by 1", f"cell v: {declared}")
    assert views.window(world, field).tolist() == expected


def test_zooming_out_keeps_lone_cells_and_never_allocates_the_box():
    far = 9 * 10**18
    world, field = world_with({(-far, -far): 1, (far, far - 1): 2})
    tracemalloc.start()
    box = views.bounding_box(world)
    values = views.window(world, field, box, step=box.width // 3 + 1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert box == Box(-far, -far, 2 * far + 1, 2 * far)
    assert values.tolist() == [[7, 7, 2], [7, 7, 7], [1, 7, 7]]
    assert peak < 5_000_000


def test_agents_are_the_living_ones_and_widen_the_box():
    script = "world unbounded\nagent A\nagent B\nspawn B at (5, -2) facing west\nlet a = spawn A at (90, 9)\n"
    world = finished(script + "spawn A at (-1, 3)\nask a: remove").world
    assert [(agent.kind.name, agent.place) for agent in views.living(world)] == [("A", (-1, 3)), ("B", (5, -2))]
    assert [column.tolist() for column in views.crowd(world)[2:]] == [[5, -1], [-2, 3], [6, 0]]
    assert views.bounding_box(world) == Box(-1, -2, 7, 6)
