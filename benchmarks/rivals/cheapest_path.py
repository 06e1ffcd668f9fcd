"""The least cost from the top left of a grid of digits to the bottom right, by Dijkstra's method with `heapq`."""

import sys
from heapq import heappop, heappush


def least_cost(rows: list[list[int]]) -> int:
    width, height = len(rows[0]), len(rows)
    best, heap = [[sys.maxsize] * width for _ in rows], [(0, 0, 0)]
    while True:
        cost, x, y = heappop(heap)
        if (x, y) == (width - 1, height - 1):
            return cost
        if cost <= best[y][x]:
            for a, b in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)):
                if 0 <= a < width and 0 <= b < height and (total := cost + rows[b][a]) < best[b][a]:
                    best[b][a] = total
                    heappush(heap, (total, a, b))


print(least_cost([[*map(int, row)] for row in sys.stdin.read().split()]))
