"""The Sokoban example, on levels as people save them."""

import json

import pytest
from support.running import CASES, EXAMPLES, needs_cases, printed, script_of

from flatlang import RunError

WAYS = {"l": -1, "r": 1, "u": -1j, "d": 1j}
LEVEL = " #####\n##   #\n# $# #\n# .@ #\n#  ###\n####\n"


def is_solution(level, moves):
    grid = {complex(x, y): mark for y, row in enumerate(level.splitlines()) for x, mark in enumerate(row)}
    (player,), boxes = [p for p in grid if grid[p] in "@+"], {p for p in grid if grid[p] in "$*"}
    for key in moves:
        player += (way := WAYS[key.lower()])
        assert grid[player] != "#" and key.isupper() == (player in boxes)
        if key.isupper():
            assert grid[player + way] != "#" and player + way not in boxes
            boxes ^= {player, player + way}
    return all(grid[box] in ".*+" for box in boxes)


@pytest.fixture(scope="module")
def sokoban():
    return script_of(EXAMPLES / "sokoban.flat")


@pytest.mark.parametrize(
    ("saved", "level"),
    [
        (LEVEL, 1),
        ("########\n# Mine #\n########\n\n" + LEVEL.replace("# #\n", "# # ; a note\n").replace("#  ###", "#  ###*"), 1),
        ("\ufeff; #1\r\n\r\n" + LEVEL.replace(" ", "-").replace("\n", " \r\n") + "Title: # 1 (easy)\r\n", 1),
        ("####\n#@*#\n####\n; 2\n_5#|2#3-#|#-$#-#|\n#-.@-#|#2-3#|2(2#)", 2),
    ],
)
def test_sokoban_reads_levels_as_they_are_saved(sokoban, saved, level):
    moves = printed(sokoban, input=saved, params={"level": level, "moves": True}, jit=False)
    assert moves == "ruullD\n" and is_solution(LEVEL, moves.strip())


@pytest.mark.parametrize(("saved", "words"), [("#####\n# $.#\n#####", "one player"), ("####\n#@.#\n####", "no box")])
def test_what_is_not_a_level_is_named(sokoban, saved, words):
    with pytest.raises(RunError, match=words):
        printed(sokoban, input=saved, jit=False)


@needs_cases
@pytest.mark.parametrize("level", [1, 9, 12])
def test_microban(sokoban, level):
    text = (CASES / "sokoban" / "published_microban.xsb").read_text()
    fewest = json.loads((CASES / "sokoban" / "made_fewest_moves.json").read_text())[str(level)]["moves"]
    assert printed(sokoban, input=text, params={"level": level}) == f"{fewest}\n"
    rows = text.partition(f"; {level}\n")[2].partition(";")[0].strip("\n")
    assert is_solution(rows, printed(sokoban, input=rows, params={"quick": True, "moves": True}).strip())
