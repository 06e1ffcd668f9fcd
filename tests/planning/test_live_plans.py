"""Plans at the edges: saved, and watched from a terminal."""

import shlex

from support.living import live
from support.running import FLATLANG, printed
from support.terminals import Terminal

PAIR = """
use arrows
world 4 by 2:
    var paid = 0.0
agent Bot follows arrows:
    on enter: paid += 0.5
let a, b = (spawn Bot at (0, 0)), (spawn Bot at (1, 1))
let both = plan Bot until a.x == 1 and b.x == 0 minimizing paid
let none = [plan a until x == 9]
"""


def test_a_plan_is_saved_whole(tmp_path):
    live(PAIR).save(path := tmp_path / "saved.flat")
    said = printed(path.read_text() + "print both, both.cost, none[0].found, none[0].states")
    assert said == '[(Bot 1, "R"), (Bot 2, "L")] 1.0 false 8\n'


def test_a_long_search_shows_its_progress_and_stops(tmp_path):
    script = 'world 1 by 1\nagent A:\n var n = 0\n on "a": n += 1\nprint plan (spawn A at (0, 0)) until n < 0'
    (tmp_path / "long.flat").write_text(script)
    terminal = Terminal(f"exec {shlex.join(FLATLANG)} run --no-jit long.flat", tmp_path)
    terminal.sees(r"plan: [\d,]+ states +[\d,]+/s +cost [\d,]+ +\d+ MB")
    terminal.child.sendintr()
    terminal.sees(r"(?s)stopped by Ctrl-C.*had visited [\d,]+ states.*`estimating`")
    assert terminal.exit_status() != 0
