"""Random walkers as scripts, and a plain turmite of our own to hold flatlang's answers against."""

import io
from collections import defaultdict

from flatlang.api import Interpreter
from flatlang.engine.views import bounding_box, crowd, window
from support.running import script_of

STEPS = [(0, 1), (1, 0), (0, -1), (-1, 0)]


def random_table(random, states, colors, turns=(0, 1, 2, 3)):
    """For each state and colour: what to write, quarter turns clockwise, and the next state."""
    return [
        [(random.randrange(colors), random.choice(turns), random.randrange(states)) for _ in range(colors)]
        for _ in range(states)
    ]


def ant_table(letters):
    return [[((color + 1) % len(letters), "NRUL".index(letter), 0) for color, letter in enumerate(letters)]]


def braces(table):
    rows = [[(write, 1 << turn, state) for write, turn, state in row] for row in table]
    return str(rows).translate(str.maketrans("[(])", "{{}}", " "))


def random_cells(random, colors, count, reach):
    return {
        (random.randint(-reach, reach), random.randint(-reach, reach)): random.randrange(colors) for _ in range(count)
    }


class Turmite:
    """It notes each step as its state, its heading and the colour that it read."""

    def __init__(self, table, cells=(), side=None):
        self.table, self.side, self.cells = table, side, defaultdict(int)
        self.cells.update({self.wrapped(*p): color for p, color in dict(cells).items()})
        self.place, self.heading, self.state, self.steps, self.places = (0, 0), 0, 0, [], []

    def wrapped(self, x, y):
        return (x % self.side, y % self.side) if self.side else (x, y)

    def run(self, ticks):
        for _ in range(ticks):
            color = self.cells[self.place]
            self.steps.append((self.state, self.heading, color, self.side and self.place))
            self.places.append(self.place)
            self.cells[self.place], turn, self.state = self.table[self.state][color]
            self.heading = (self.heading + turn) % 4
            self.place = self.wrapped(self.place[0] + STEPS[self.heading][0], self.place[1] + STEPS[self.heading][1])
        return self

    @property
    def marked(self):
        return {p: color for p, color in self.cells.items() if color}

    def highway(self):
        """The period, drift and onset that the last half of its steps show, or None. It is a guess, but a good one."""
        numbers = {step: chr(number) for number, step in enumerate(set(self.steps))}
        text = "".join(map(numbers.get, self.steps))
        half = len(text) // 2
        period = text.find(text[half : half + half // 2], half + 1) - half
        if period <= 0 or text[half:-period] != text[half + period :]:
            return None
        onset = half
        while onset and text[onset - 1] == text[onset - 1 + period]:
            onset -= 1
        (x, y), (later_x, later_y) = self.places[half], self.places[half + period]
        return period, (later_x - x, later_y - y), onset


class Slicer:
    """An observer that cuts runs at random, and notes what the world is like at each cut."""

    def __init__(self, interpreter, random, longest):
        self.world, self.runner, self.random, self.longest = interpreter.world, interpreter.runner, random, longest
        self.next_cut, self.seen = 0, []

    def look(self, remaining):
        # Once nothing steps, the rest of a run may pass at once, and a cut with it.
        if remaining != 0 and self.runner.is_idle():
            return self.longest
        if self.world.tick >= self.next_cut:
            self.world.show_cells()
            self.seen.append(state_of(self.world))
            self.next_cut = self.world.tick + self.random.randint(1, self.longest)
        return self.next_cut - self.world.tick


def state_of(world):
    box, agents = bounding_box(world), crowd(world)
    cells = [window(world, field, box).tobytes() for field in world.outline.cells.values()]
    fields = [world.read(field, 0) for field in world.outline.world.fields.values()]
    for record, kind in zip(agents.records.tolist(), agents.kinds.tolist(), strict=True):
        fields += [world.read(field, record) for field in world.outline.owners[kind].fields.values()]
    return world.tick, box, hash(tuple(cells)), [column.tolist() for column in agents[1:]], fields


def go_eagerly(interpreter, seed=0):
    """Even short runs go by table, by tiles and by skips, and look for repeats by samples."""
    walkers = interpreter.runner.paths[0]
    walkers.worth_a_table, walkers.worth_tiles, walkers.worth_a_skip = 1, 0, 1
    if lookout := interpreter.runner.lookout:
        lookout.remembered, lookout.slow_tick, lookout.watched_tick = 1 + seed % 5, 9, 10 ** -(2 + seed % 4)


def eagerly(script, by_table=True, watch=None, **settings):
    """The interpreter after a run in which even short runs go by table, by tiles and by skips, or none does."""
    interpreter = Interpreter(output=io.StringIO(), **settings)
    go_eagerly(interpreter)
    interpreter.runner.paths[0].is_on = by_table
    if watch:
        interpreter.runner.observers.append(watch(interpreter))
    interpreter.run(script_of(script))
    return interpreter
