import sys

full: set[tuple[int, int]] = set()
for line in sys.stdin:
    points = [[int(n) for n in point.split(",")] for point in line.split(" -> ")]
    for (x1, y1), (x2, y2) in zip(points, points[1:], strict=False):
        full |= {(x, y) for x in range(min(x1, x2), max(x1, x2) + 1) for y in range(min(y1, y2), max(y1, y2) + 1)}
lowest = max(y for _, y in full)
x, y, grains = 500, 0, 0
while y <= lowest and (500, 0) not in full:
    free = [to for to in (x, x - 1, x + 1) if (to, y + 1) not in full]
    if free:
        x, y = free[0], y + 1
    else:
        full.add((x, y))
        x, y, grains = 500, 0, grains + 1
print(grains)
