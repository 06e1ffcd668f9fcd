"""Two of the models in Mesa: `python mesa_models.py NAME STEPS` prints the same figures as their scripts."""

import sys

from mesa import Model
from mesa.discrete_space import CellAgent, OrthogonalMooreGrid

SIDE = 200
WAYS = [(0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1)]


class Household(CellAgent):
    def __init__(self, model, group):
        super().__init__(model)
        self.group, self.cell = group, model.grid.select_random_empty_cell()

    def step(self):
        model, neighbours = self.model, list(self.cell.get_neighborhood(2).agents)
        alike = sum(other.group == self.group for other in neighbours)
        if alike < 0.7 * len(neighbours) or self.random.random() < 0.02:
            self.cell = model.grid.select_random_empty_cell()
        elif model.is_counting:
            model.stays += 1
            model.alike_seen += alike


class Schelling(Model):
    stays = alike_seen = 0

    def __init__(self):
        super().__init__(seed=1)
        self.grid = OrthogonalMooreGrid((SIDE, SIDE), torus=True, capacity=1, random=self.random)
        for number in range(SIDE * SIDE * 8 // 10):
            Household(self, number % 2)

    def step(self):
        self.agents.shuffle_do("step")

    def summary(self, samples):
        return self.stays / (len(self.agents) * samples), self.alike_seen / max(self.stays, 1)


class Animal(CellAgent):
    def __init__(self, model, energy, cell):
        super().__init__(model)
        self.energy, self.cell, self.way = energy, cell, self.random.randrange(8)

    def step(self):
        self.way = (self.way + self.random.randrange(3) - 1) % 8
        self.move_relative(WAYS[self.way])
        self.energy += self.meal() - 1
        if self.energy < 0:
            self.remove()
        elif self.random.random() < self.fertility:
            self.energy /= 2
            type(self)(self.model, self.energy, self.cell)


class Sheep(Animal):
    fertility = 0.04

    def meal(self):
        countdown, place = self.model.countdown, self.cell.coordinate
        if countdown[place]:
            return 0
        countdown[place] = 30
        return 4


class Wolf(Animal):
    fertility = 0.05

    def meal(self):
        if prey := [other for other in self.cell.agents if isinstance(other, Sheep)]:
            self.random.choice(prey).remove()
        return 20 if prey else 0


class WolvesAndSheep(Model):
    sheep_seen = wolves_seen = 0

    def __init__(self):
        super().__init__(seed=1)
        self.grid = OrthogonalMooreGrid((SIDE, SIDE), torus=True, random=self.random)
        self.countdown = self.rng.integers(30, size=(SIDE, SIDE)) * self.rng.integers(2, size=(SIDE, SIDE))
        for kind, count, energy in ((Sheep, 2400, 8), (Wolf, 1000, 40)):
            for _ in range(count):
                kind(self, self.random.randrange(energy), self.grid.all_cells.select_random_cell())

    def step(self):
        self.sheep_seen += len(self.agents_by_type[Sheep]) * self.is_counting
        self.wolves_seen += len(self.agents_by_type[Wolf]) * self.is_counting
        self.agents_by_type[Sheep].shuffle_do("step")
        self.agents_by_type[Wolf].shuffle_do("step")
        self.countdown -= self.countdown > 0

    def summary(self, samples):
        return self.sheep_seen / samples, self.wolves_seen / samples


if __name__ == "__main__":
    model, steps = {"schelling": Schelling, "wolf_sheep": WolvesAndSheep}[sys.argv[1]](), int(sys.argv[2])
    for tick in range(steps):
        model.is_counting = tick >= steps // 2
        model.step()
    print(*model.summary(steps - steps // 2))
