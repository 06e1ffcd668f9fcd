"""Plain Python versions of the gallery's rules, which share nothing with flatlang. Places are (x, y), with y up."""

from collections import Counter

SQUARE = [(0, 1), (1, 0), (0, -1), (-1, 0)]  # clockwise from north
HEX = [(1, 0), (1, -1), (0, -1), (-1, 0), (-1, 1), (0, 1)]  # clockwise from east
ARROWS = dict(zip("URDL", SQUARE, strict=True))
CODES = {4: {1: 0, 2: 1, 4: 2, 8: -1}, 6: {1: 0, 2: -1, 4: 1, 8: -2, 16: 2, 32: 3}}
LETTERS = {4: "NESW", 6: "ABCDEF"}


def plus(place, step):
    return place[0] + step[0], place[1] + step[1]


def turmites(table, ways, steps):
    """The cells that are not blank. A table's turn is a sum of codes, or a text of letters."""
    grid, living, sides = {}, [((0, 0), 0, 0)], len(ways)
    for _ in range(steps):
        moved = []
        for place, heading, state in living:
            grid[place], turn, state = table[state][grid.get(place, 0)]
            if isinstance(turn, str):
                headings = [LETTERS[sides].index(letter) for letter in turn]
            else:
                headings = [(heading + by) % sides for code, by in CODES[sides].items() if turn & code]
            moved += [(plus(place, ways[new]), new, state) for new in headings]
        crowd = Counter(place for place, _, _ in moved)
        living = [turmite for turmite in moved if crowd[turmite[0]] == 1]
    return {place: color for place, color in grid.items() if color}


def ants(turns, ways, starts, steps):
    """The cells that are not blank, and the ants' places. A turn is a number of ways clockwise."""
    grid, places, headings = {}, list(starts), [0] * len(starts)
    for _ in range(steps):
        for ant, place in enumerate(places):
            color = grid.get(place, 0)
            headings[ant] = (headings[ant] + turns[color]) % len(ways)
            grid[place] = (color + 1) % len(turns)
            places[ant] = plus(place, ways[headings[ant]])
    return {place: color for place, color in grid.items() if color}, places


def generation(live, wrap=lambda place: place):
    around = [(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y]
    counts = Counter(wrap(plus(place, step)) for place in live for step in around)
    return {place for place, count in counts.items() if count == 3 or (count == 2 and place in live)}


def tiles_of(drawing):
    rows = drawing.split()
    return {(x, len(rows) - 1 - y): glyph for y, row in enumerate(rows) for x, glyph in enumerate(row)}


def distances(start, successors):
    found, queue = {start: 0}, [start]
    for state in queue:
        for successor in successors(state):
            if successor not in found:
                found[successor] = found[state] + 1
                queue.append(successor)
    return found
