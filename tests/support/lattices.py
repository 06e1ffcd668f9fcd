"""Places worked out by brute force, from the reference's words alone."""

import math
from itertools import product
from typing import NamedTuple

SQUARE = {"north": (0, 1), "northeast": (1, 1), "east": (1, 0), "southeast": (1, -1)}
SQUARE |= {"south": (0, -1), "southwest": (-1, -1), "west": (-1, 0), "northwest": (-1, 1)}
HEX = {"east": (1, 0), "southeast": (1, -1), "southwest": (0, -1), "west": (-1, 0)}
HEX |= {"northwest": (-1, 1), "northeast": (0, 1)}


class Lattice(NamedTuple):
    size: tuple | None
    wraps: str = ""
    hex: bool = False

    def __str__(self):
        wrap = {"": "", "xy": ", wrap"}.get(self.wraps, f", wrap {self.wraps}")
        return f"world {'{} by {}'.format(*self.size) if self.size else 'unbounded'}{wrap}{', hex' * self.hex}"

    @property
    def ways(self):
        return HEX if self.hex else SQUARE

    @property
    def cells(self):
        return [(x, y) for y in reversed(range(self.size[1])) for x in range(self.size[0])]

    def cell(self, p):
        """None off the world."""
        if not self.size:
            return p
        p = tuple(at % side if axis in self.wraps else at for at, side, axis in zip(p, self.size, "xy", strict=True))
        return p if all(0 <= at < side for at, side in zip(p, self.size, strict=True)) else None

    def reached(self, p, offsets):
        return [cell for cell in dict.fromkeys(self.cell((p[0] + x, p[1] + y)) for x, y in offsets) if cell]

    def norm(self, p):
        return math.sqrt(p[0] ** 2 + p[1] ** 2 + p[0] * p[1] * self.hex)

    def steps(self, p):
        return max(abs(p[0]), abs(p[1]), abs(p[0] + p[1])) if self.hex else abs(p[0]) + abs(p[1])

    def box(self, r):
        return [(x, y) for y in range(r, -r - 1, -1) for x in range(-r, r + 1)]

    def around(self, p, r):
        offsets = [each for each in self.box(r) if not self.hex or self.steps(each) <= r]
        return [cell for cell in self.reached(p, offsets) if cell != self.cell(p)]

    def within(self, p, r):
        return self.reached(p, [each for each in self.box(int(r * 1.2) + 1) if self.norm(each) <= r])

    def ray(self, p, way, most=99):
        x, y = self.ways[way]
        return [cell for cell in self.reached(p, [(x * n, y * n) for n in range(1, most + 1)]) if cell != self.cell(p)]

    def ways_between(self, p, q):
        most = 6 if self.wraps == "xy" else 20
        turns = [
            [n * self.size[at] for n in range(-most, most + 1)] if axis in self.wraps else [0]
            for at, axis in enumerate("xy")
        ]
        return [(q[0] - p[0] + x, q[1] - p[1] + y) for x, y in product(*turns)]

    def offset(self, p, q):
        return max(self.ways_between(p, q), key=lambda way: (-self.norm(way), way))

    def distance(self, p, q):
        return min(map(self.steps, self.ways_between(p, q)))

    def toward(self, p, q):
        def bearing(x, y):
            return math.atan2(y * math.sqrt(0.75), x + y / 2) if self.hex else math.atan2(y, x)

        wanted = bearing(*self.offset(p, q))
        return min(
            self.ways, key=lambda way: round(abs(math.remainder(bearing(*self.ways[way]) - wanted, math.tau)), 9)
        )
