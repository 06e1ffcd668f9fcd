"""`distances`, `shortest_path`, `regions` and the random choices, against plain Python."""

import heapq
from random import Random

import pytest
from support.running import finished

SCRIPT = """
param edges: list[list[int]] = [[0]]
param costs: list[list[int]] = [[0]]
world 1 by 1:
    var total = 0
    on tick: total = sum(distances(0, n -> edges[n], (a, b) -> costs[a][b]).values())
run 1
report total, steps = distances([0, 1], n -> edges[n]).items()
report least = distances(0, n -> edges[n], (a, b) -> costs[a][b] / 2).items()
report route = shortest_path(0, n -> edges[n], n -> n == 9, (a, b) -> costs[a][b])
report hops = shortest_path({0}, n -> edges[n], n -> n == 9)
report groups = regions(2..11, n -> edges[n])
"""


def settled(starts, edges, cost):
    """Each state with its cost and its path, in the order that a textbook's Dijkstra settles them."""
    heap, found, serial = [(0, at, [start]) for at, start in enumerate(starts)], {}, len(starts)
    while heap:
        spent, _, path = heapq.heappop(heap)
        if path[-1] not in found:
            found[path[-1]] = spent, path
            for other in edges[path[-1]]:
                heapq.heappush(heap, (spent + cost(path[-1], other), (serial := serial + 1), [*path, other]))
    return found


@pytest.mark.parametrize("seed", range(6))
def test_searches_on_random_graphs(seed, jit):
    random = Random(seed)
    edges = [random.sample(range(12), random.randint(1, 3)) for _ in range(12)]
    costs = [[random.randint(0, 3) for _ in range(12)] for _ in range(12)]
    by_cost, by_steps = settled([0], edges, lambda a, b: costs[a][b]), settled([0], edges, lambda a, b: 1)
    left, groups = [*range(2, 12)], []
    while left:
        groups.append([*settled(left[:1], [[n for n in row if n in left] for row in edges], lambda a, b: 1)])
        left = [n for n in left if n not in groups[-1]]
    assert finished(SCRIPT, params={"edges": edges, "costs": costs}, jit=jit and seed < 2).reports == {
        "total": sum(spent for spent, _ in by_cost.values()),
        "steps": [(state, spent) for state, (spent, _) in settled([0, 1], edges, lambda a, b: 1).items()],
        "least": [(state, spent / 2) for state, (spent, _) in by_cost.items()],
        "route": by_cost.get(9, (0, []))[1],
        "hops": by_steps.get(9, (0, []))[1],
        "groups": groups,
    }


@pytest.mark.parametrize(
    ("draw", "shares"),
    [
        ("best(0..3, n -> min(n, 1))", [0, 1 / 3, 1 / 3, 1 / 3]),
        ("choose(0..3, n -> n)", [0, 1 / 6, 2 / 6, 3 / 6]),
        ("sample(0..3, 3)[2]", [1 / 4] * 4),
    ],
)
def test_choices_are_as_likely_as_they_should_be(draw, shares):
    counts = finished(f"let counts = [0] * 4\nrepeat 4000: counts[{draw}] += 1\nreport counts").reports["counts"]
    # Four standard deviations.
    assert all(
        abs(count - 4000 * p) <= 4 * (4000 * p * (1 - p)) ** 0.5 for count, p in zip(counts, shares, strict=True)
    )
