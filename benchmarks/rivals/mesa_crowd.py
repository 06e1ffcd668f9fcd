"""The ants of crowd.c in Mesa: `python mesa_crowd.py ANTS TICKS` prints the count of black cells."""

import sys

from mesa import Agent, Model
from mesa.space import MultiGrid

SIDE = 512
STEPS = [(0, 1), (1, 0), (0, -1), (-1, 0)]


class Ant(Agent):
    heading = 0

    def step(self):
        (x, y), black = self.pos, self.model.black
        self.heading = (self.heading + (3 if black[x][y] else 1)) % 4
        black[x][y] = not black[x][y]
        dx, dy = STEPS[self.heading]
        self.model.grid.move_agent(self, (x + dx, y + dy))


class Crowd(Model):
    def __init__(self, ants):
        super().__init__()
        self.grid = MultiGrid(SIDE, SIDE, torus=True)
        self.black = [[False] * SIDE for _ in range(SIDE)]
        for number in range(ants):
            self.grid.place_agent(Ant(self), (37 * number % SIDE, 101 * number // 7 % SIDE))

    def step(self):
        self.agents.do("step")


if __name__ == "__main__":
    model = Crowd(int(sys.argv[1]))
    for _ in range(int(sys.argv[2])):
        model.step()
    print(sum(map(sum, model.black)))
