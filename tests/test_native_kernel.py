"""The kernel as machine code, against CPython and against an ant written out plainly."""

import itertools

import pytest
from native_worlds import World, buffer, outcome

ANT = """
def on_tick() -> None: pass
def settle_agent(self) -> None: pass
def no_event(self, way) -> bool: return True
def on_cell(p, cell) -> None:
    for q in around(p):
        draft_words[cell // 8] ^= cells[cell_to_read(q)] << cell % 8 * 8
def step_agent(self) -> None:
    cell = cell_of(self)
    turn(self, 90 if cells[cell] == 0 else -90)
    cells[cell] ^= 1
    move(self, heading_of(self), no_event, no_event)
"""


def ant_world(bounded=False, source=ANT, **changes):
    def poll() -> None:
        names["registers"][names["FUEL"]] = 1_000_000

    def reserve(size) -> None:
        pass

    settings = {"BOUNDED": bounded, "WRAP": bounded, "CELL_BYTES": 1, "KINDS": 2, "LONE_KIND": 1, "RECORD": 16}
    settings |= dict.fromkeys(["HEX", "INDEXED", "WATCHED", "UPDATES_CELLS", "UPDATES_AT_RANDOM", "SETTLES"], False)
    settings |= {"ACTIVE": (0, 1), "ORDERS": (0, 0), "SIDES": (0, 2, 4, 6), "AROUND": tuple(range(8))}
    settings |= {"STEP_X": (0, 1, 1, 1, 0, -1, -1, -1), "STEP_Y": (1, 1, 0, -1, -1, -1, 0, 1)}
    settings |= {"width": 16 * bounded, "height": 16 * bounded, "poll": poll, "reserve": reserve}
    world = World(source, with_kernel=True, **settings | changes)
    names = world.names
    for name, annotation in names["__annotations__"].items():
        if annotation == "memoryview":
            names[name] = buffer("q", 128)
    names.update(cells=buffer("B", 4096), occupants=buffer("i", 4096))
    names["cell_words"] = names["cells"].cast("q")
    names["registers"][names["CHUNKS"]] = names["roster"][names["RECORDS"]] = 1
    return world


def test_the_kernel_runs_langtons_ant():
    black, x, y, dx, dy = set(), 0, 0, 0, 1
    for _ in range(12_000):
        dx, dy = (-dy, dx) if (x, y) in black else (dy, -dx)
        black ^= {(x, y)}
        x, y = x + dx, y + dy
    world = ant_world()
    ant = world.native("create", 1, (0, 0), 0)
    assert world.native("run_ticks", 12_000, world.names["never"]) is False
    assert world.native("place_of", ant) == (x, y)
    assert world.native("marked") == sorted(black, key=lambda p: (-p[1], p[0]))


def test_the_whole_kernel_agrees_with_cpython():
    flags = dict.fromkeys(["INDEXED", "WATCHED", "UPDATES_CELLS", "UPDATES_AT_RANDOM", "SETTLES"], True)
    worlds = [ant_world(bounded=True, LONE_KIND=0, ORDERS=(0, 2), **flags) for _ in range(2)]
    assert worlds[0].machine.obstacles("run_ticks", 1, worlds[0].names["never"]) == []
    for world, run in zip(worlds, [worlds[0].native, lambda name, *given: worlds[1].names[name](*given)], strict=True):
        world.names["registers"][world.names["WATCHING"]] = 3
        for column in range(5):
            world.names["create"](1, (column, 3), 2)
        world.names["start_comparing"]()
        run("run_ticks", 10, world.names["never"])
    for name in ("cells", "agents", "history", "occupants"):
        assert worlds[0].names[name] == worlds[1].names[name]


KERNEL_CALLS = """
def numbers(a, b):
    whole = (floor_divide(a, b), modulo(a, b), shift_left(a, b), shift_right(a, b), power(a, b), sign(a))
    real = divide(float(a), float(b))
    roundings = (rounded(real), rounded_up(real), rounded_down(root(real)))
    return whole, roundings, in_range(real, (a, b)), within(a, 0, 9, "a")
def sequences(a, b):
    items, table = shuffled(range_items((0, a))), dict[int, str]()
    put(table, a, joined("ab", character_of(97 + b)))
    append(items, choose(items))
    set_item(items, b, pop(items))
    letters = in_order(gathered(look_up(table, a), list[str]()))
    found = (item_at(items, b), stretch(items, (1, b)), tail("text", b), index_of(items, b), code_of(item_at("xyz", b)))
    return found, letters, repeated(joined(items, items), b), gathered(table, list[int]()), chance(0.5)
def places(a, b):
    p = scale_before(b, add_points((a, b), step_of(direction("e"))))
    letter = letter_of(turned(a, angle("L")))
    return sides(p), distance(p, rowcol(a, b)), row_of(p), letter, all_cells(), sign_of_point(p)
def read(codes, at, length):
    return ("step", 1) if codes[at] == 70 else ("", 0)
def obey(self, key):
    move_if_allowed(self, heading_of(self), no_event, no_event, no_event)
def crowd(a, b):
    agent = create(1, (a, b), 2)
    send_text(agent, "F, F", read, obey)
    remove(create(1, ahead_of(agent), 0))
    recycle()
    jump(agent, (b, 0))
    return asked(agents_of(1), agent), agents_at(1, (b, 0)), count_at(1, (b, 0)), is_deserted(), still(agent, "yes")
"""


@pytest.mark.parametrize("name", ["numbers", "sequences", "places", "crowd"])
def test_the_kernels_helpers_agree_with_cpython(name):
    def direction_named(text) -> int:
        return -1

    hosts = {"direction_named": direction_named, "unknown_command": print}
    native, plain = (ant_world(bounded=True, INDEXED=True, source=ANT + KERNEL_CALLS, **hosts) for _ in range(2))
    assert native.machine.obstacles(name, 1, 1) == []
    for a, b in itertools.product([0, 1, 5, 7], [-1, 0, 1, 2, 6]):
        assert outcome(native.native, name, a, b) == outcome(plain.names[name], a, b)
