"""Random inputs for the tasks of tests/tasks. Each maker takes a generator and a size, where 1 is the usual size.

The size scales a grid's area and a list's length.
"""

import json
from collections.abc import Callable
from random import Random

Grid = list[list[str]]
MAKERS: dict[str, Callable[[Random, float], str]] = {}


def maker(make: Callable[[Random, float], str]) -> Callable[[Random, float], str]:
    MAKERS[make.__name__] = make
    return make


def side(usual: int, size: float) -> int:
    return round(usual * size**0.5)


def soup(random: Random, glyphs: str, width: int, height: int) -> Grid:
    """A glyph that is given twice is twice as likely."""
    return [random.choices(glyphs, k=width) for _ in range(height)]


def drawn(grid: Grid) -> str:
    return "".join("".join(row) + "\n" for row in grid)


def walled(grid: Grid) -> Grid:
    wall = ["#"] * (len(grid[0]) + 2)
    return [wall, *(["#", *row, "#"] for row in grid), wall]


@maker
def ant_highway(random: Random, size: float) -> str:
    return f"{random.randrange(10 ** (18 if size >= 1 else random.randint(1, 18)))}\n"


@maker
def courier_visits(random: Random, size: float) -> str:
    return drawn(soup(random, "^v<>", round(8000 * size), 1))


@maker
def falling_sand(random: Random, size: float) -> str:
    """The rock lies well inside the cone under the source, so the pile never reaches the source."""
    depth = side(170, size)
    lines = [f"{500 - depth // 4},{depth} -> {500 + depth // 4},{depth}\n"]
    for _ in range(round(100 * size)):
        y = random.randint(12, depth)
        x, across, up = 500 + random.randint(-y // 4, y // 4), random.randint(-4, 4), random.randint(0, 3)
        lines.append(f"{x},{y - up} -> {x},{y} -> {x + across},{y}\n")
    return "".join(lines)


@maker
def guard_patrol(random: Random, size: float) -> str:
    """Of many starts, the one with the longest way off the grid."""
    width, height = side(140, size), side(120, size)
    grid = soup(random, "#" + "." * 19, width, height)

    def length(start: tuple[int, int]) -> int:
        (x, y), dx, dy, seen = start, 0, -1, set()
        while 0 <= x + dx < width and 0 <= y + dy < height:
            if (x, y, dx, dy) in seen:
                return 0
            seen.add((x, y, dx, dy))
            x, y, dx, dy = (x, y, -dy, dx) if grid[y + dy][x + dx] == "#" else (x + dx, y + dy, dx, dy)
        return len(seen)

    floor = [(x, y) for y in range(height) for x in range(width) if grid[y][x] == "."]
    x, y = max(random.choices(floor, k=width), key=length)
    grid[y][x] = "^"
    return drawn(grid)


MAKERS["guard_traps"] = guard_patrol


@maker
def hex_tile_life(random: Random, size: float) -> str:
    ways = ["e", "se", "sw", "w", "nw", "ne"]
    return drawn([random.choices(ways, k=side(20, size)) for _ in range(round(400 * size))])


@maker
def hex_walk(random: Random, size: float) -> str:
    return ",".join(random.choices(["n", "ne", "se", "s", "sw", "nw"], k=round(8000 * size))) + "\n"


@maker
def hill_climb(random: Random, size: float) -> str:
    """A slope with pits and spikes, but for the middle row."""
    width, height = max(side(160, size), 28), side(41, size)
    slope = [chr(ord("a") + 26 * x // width) for x in range(width)]
    grid = [[random.choice(slope) if random.random() < 0.2 else level for level in slope] for _ in range(height)]
    grid[height // 2] = list(slope)
    for row in grid:
        row[0], row[-1] = "a", "z"
    random.choice(grid)[0], random.choice(grid)[-1] = "S", "E"
    return drawn(grid)


@maker
def last_mine_cart(random: Random, size: float) -> str:
    """Loops that all cross. Nothing makes the carts meet, so with a rare seed the task has no answer."""
    span = side(150, size)
    grid = soup(random, " ", span, span)
    halves = [range(0, span // 2 - 1, 2), range(span // 2 + 1, span, 2)] * 2
    loops = zip(*(random.sample(half, span // 5) for half in halves), strict=True)
    for left, right, top, bottom in loops:
        for x in range(left, right):
            for y in (top, bottom):
                grid[y][x] = "+" if grid[y][x] == "|" else "-"
        for y in range(top + 1, bottom):
            for x in (left, right):
                grid[y][x] = "+" if grid[y][x] == "-" else "|"
        grid[top][left], grid[top][right], grid[bottom][left], grid[bottom][right] = "/\\\\/"
    straight = [(x, y) for y in range(span) for x in range(span) if grid[y][x] in "-|"]
    for x, y in random.sample(straight, round(8 * size) * 2 + 3):
        grid[y][x] = random.choice("<>" if grid[y][x] == "-" else "^v")
    return drawn(grid)


@maker
def life_stuck_corners(random: Random, size: float) -> str:
    return "100\n" + drawn(soup(random, ".#", side(110, size), side(90, size)))


@maker
def lumber_cycle(random: Random, size: float) -> str:
    """A large wood has several cycles at once, and the oracle would take minutes to see them all come round."""
    return f"{10**9 if size <= 1 else 500}\n" + drawn(soup(random, "...|#", side(55, size), side(45, size)))


@maker
def mirror_beams(random: Random, size: float) -> str:
    grid = soup(random, "/\\|-" + "." * 36, side(120, size), side(100, size))
    for row in grid:  # so that the beam does not leave at once
        row[0] = "."
    grid[0][0], grid[len(grid) // 2][0] = "\\", "-"
    return drawn(grid)


@maker
def obstacle_robot(random: Random, size: float) -> str:
    reach, total = side(200, size), round(10_000 * size)
    commands = random.choices([-2, -2, -1, -1, *range(1, 10)], k=total)
    obstacles = [[random.randint(-reach, reach), random.randint(-reach, reach)] for _ in range(total)]
    return f"{json.dumps(commands)}\n{json.dumps(obstacles)}\n".replace(" ", "")


@maker
def sliding_ball(random: Random, size: float) -> str:
    width, height = side(110, size), side(90, size)
    grid = [[int(random.random() < 0.15) for _ in range(width)] for _ in range(height)]
    start, target = [height // 2, width // 2], [height - 1, random.randrange(width)]
    for row, column in (start, target):
        grid[row][column] = 0
    return f"{grid}\n{start}\n{target}\n".replace(" ", "")


@maker
def sokoban_fewest_moves(random: Random, size: float) -> str:
    """A solved level, played backward. Its usual size is that of its search, which each box multiplies."""
    boxes_wanted = 2 if size < 1 else 3 if size < 10 else 4
    grid = walled(soup(random, "#" + " " * 7, boxes_wanted + 4, boxes_wanted + 3))
    floor = [complex(x, y) for y, row in enumerate(grid) for x, glyph in enumerate(row) if glyph == " "]
    player, *goals = random.sample(floor, boxes_wanted + 1)
    boxes = set(goals)
    for step in random.choices([1, -1, 1j, -1j], k=1000):
        if player + step in floor and player + step not in boxes:
            if player - step in boxes and random.random() < 0.7:
                boxes ^= {player - step, player}
            player += step
    for place in floor:
        glyphs = "@+" if place == player else "$*" if place in boxes else " ."
        grid[int(place.imag)][int(place.real)] = glyphs[place in goals]
    return drawn(grid)


@maker
def spreading_elves(random: Random, size: float) -> str:
    return drawn(soup(random, ".#", side(80, size), side(65, size)))


@maker
def tube_letters(random: Random, size: float) -> str:
    width, height = side(200, size), side(200, size) // 2 * 2
    grid, x = soup(random, " ", width, height), 0
    for y in range(1, height, 2):
        to = random.choice([column for column in range(width) if column != x])
        grid[y - 1][x] = "|"
        for column in range(min(x, to), max(x, to)):
            grid[y][column] = random.choice("ABCXYZ") if random.random() < 0.05 else "-"
        grid[y][x], grid[y][to], x = "+", "+" if y < height - 1 else "E", to
    return drawn(grid)


@maker
def virus_two_states(random: Random, size: float) -> str:
    return f"{round(100_000 * size)}\n" + drawn(soup(random, ".#", side(29, size) | 1, side(21, size) | 1))


@maker
def warehouse_push(random: Random, size: float) -> str:
    grid = soup(random, "#" + "O" * 5 + "." * 12, side(55, size), side(45, size))
    grid[len(grid) // 2][len(grid[0]) // 2] = "@"
    return drawn(walled(grid)) + "\n" + drawn(soup(random, "^v<>", 100, round(200 * size)))


@maker
def wireworld(random: Random, size: float) -> str:
    return "150\n" + drawn(soup(random, "Ht" + "." * 14 + " " * 16, side(75, size), side(36, size)))
