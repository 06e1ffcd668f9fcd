"""Ordinary script code, as a whole process, beside the same steps in plain Python."""

import sys
from random import Random

from benchmarks.measure import FLATLANG, Result, process, row, scratch

SEARCH = """
let steps = {(0, 0): 0}
let queue = [(0, 0)]
while len(queue) > 0:
    let p = queue.pop(0)
    for way in cardinals:
        let q = p + way
        if 0 <= q.x < 1000 and 0 <= q.y < 1000 and (q.x * q.y) % 7 != 3 and q not in steps:
            steps[q] = steps[p] + 1
            queue.append(q)
print len(steps), max(steps.values())
"""
SEARCH_IN_PYTHON = """
from collections import deque
steps, queue = {(0, 0): 0}, deque([(0, 0)])
while queue:
    p = queue.popleft()
    for dx, dy in ((0, 1), (1, 0), (0, -1), (-1, 0)):
        q = x, y = p[0] + dx, p[1] + dy
        if 0 <= x < 1000 and 0 <= y < 1000 and x * y % 7 != 3 and q not in steps:
            steps[q] = steps[p] + 1
            queue.append(q)
print(len(steps), max(steps.values()))
"""

TABLE = """
let a = [n * n % 11 for n in 1..2500]
let b = [n * n * n % 13 for n in 1..2500]
let above = [0] * (len(b) + 1)
for x in a:
    let row = [0]
    for j in 0..len(b) - 1:
        row.append(above[j] + 1 if x == b[j] else max(row[j], above[j + 1]))
    above = row
print above[-1]
"""
TABLE_IN_PYTHON = """
a = [n * n % 11 for n in range(1, 2501)]
b = [n * n * n % 13 for n in range(1, 2501)]
above = [0] * (len(b) + 1)
for x in a:
    row = [0]
    for j in range(len(b)):
        row.append(above[j] + 1 if x == b[j] else max(row[j], above[j + 1]))
    above = row
print(above[-1])
"""

TALLY = """
let tally: dict[int, int] = {}
while has_input():
    let n = read_int()
    tally[n] = tally.get(n, 0) + 1
print len(tally), max(tally.values())
"""
TALLY_IN_PYTHON = """
import sys
tally = {}
for line in sys.stdin:
    n = int(line)
    tally[n] = tally.get(n, 0) + 1
print(len(tally), max(tally.values()))
"""

LINES = TALLY.replace("[int, ", "[text, ").replace("read_int()", "strip(read_line())")

WRITING = """
let out = ""
for n in 1..200_000:
    out += "{n % 10},"
    print n, n * n
print out
"""
WRITING_IN_PYTHON = """
parts = []
for n in range(1, 200_001):
    parts.append(f"{n % 10},")
    print(n, n * n)
print("".join(parts))
"""

PAIRS = {
    "breadth-first search of 1000 by 1000, with a dict and a queue": (SEARCH, SEARCH_IN_PYTHON),
    "longest common subsequence of two lists of 2,500": (TABLE, TABLE_IN_PYTHON),
    "reading and tallying 1e6 numbers": (TALLY, TALLY_IN_PYTHON),
    "reading 1e6 lines and tallying them as texts": (LINES, TALLY_IN_PYTHON.replace("int(line)", "line.strip()")),
    "printing 2e5 lines and growing a text": (WRITING, WRITING_IN_PYTHON),
    "the same, with 2e6 lines": (WRITING.replace("200_", "2_000_"), WRITING_IN_PYTHON.replace("200_", "2_000_")),
}


@row
def scripts() -> list[Result]:
    random, results = Random(0), []
    numbers = scratch("numbers.in", "".join(f"{random.randrange(10**5)}\n" for _ in range(10**6)))
    for work, (ours, theirs) in PAIRS.items():
        side = process([*FLATLANG, "run", scratch("script.flat", ours)], numbers, repeats=2)
        rival = process([sys.executable, scratch("script.py", theirs)], numbers, repeats=2)
        results.append(Result(work, side, "plain Python", rival, 1))
    return results
