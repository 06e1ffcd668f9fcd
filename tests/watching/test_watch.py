"""`--watch`, `show` and the progress line, through a pseudo-terminal."""

import shlex

import pytest
from support.running import FLATLANG
from support.terminals import Terminal

WALKER = "use trail\nworld unbounded\nagent A follows trail:\n    on step: move east\nspawn A at (0, 0)\n"


@pytest.fixture
def start(tmp_path):
    terminals = []

    def started(script, options="", before="exec"):
        (tmp_path / "a.flat").write_text(script)
        terminals.append(Terminal(f"{before} {shlex.join(FLATLANG)} run a.flat {options}", tmp_path))
        return terminals[-1]

    yield started
    for terminal in terminals:
        terminal.child.close(force=True)


def test_pause_step_speed_zoom_pan_and_quit(start, tmp_path):
    terminal = start(WALKER + "run", "--watch -o a.txt")
    terminal.sees(r"tick [1-9].*speed 8/s")
    terminal.child.send("+")
    terminal.sees("speed 16/s")
    terminal.child.send(" ")
    tick = int(terminal.sees(r"tick (\d+).*paused")[1])
    terminal.child.send("...")
    terminal.sees(rf"tick {tick + 3} .*paused")
    terminal.child.send("aooo")
    terminal.sees(r"(?s)▲.*zoom 1:4")
    terminal.child.send("\x1b[A" * 6)
    terminal.sees(r"\A[^▲]*\Z")
    terminal.child.send("f")
    terminal.sees("▲")
    terminal.child.send("q")
    assert terminal.exit_status() == 0
    assert (tmp_path / "a.txt").read_text() == "#" * (tick + 3) + "^\n"


def test_watching_with_piped_input_and_output(start, tmp_path):
    terminal = start(WALKER + 'run read_int()\nprint "at {tick}"', "--watch > out", before="echo 2 |")
    terminal.sees("finished.*at 2")
    terminal.child.send("q")
    assert terminal.exit_status() == 0
    assert (tmp_path / "out").read_text() == "at 2\n"


def test_a_watched_script_may_not_read_the_keyboard(start):
    terminal = start(WALKER + "run read_int()", "--watch")
    assert terminal.exit_status() == 1
    terminal.sees("--input FILE")


def test_a_long_run_shows_progress_and_takes_it_away(start):
    spinner = "world 3 by 1\nagent A:\n    on step: turn right * random(2)\nspawn A at (0, 0)\nshow\nrun 1e15"
    terminal = start(spinner)
    terminal.sees(r"(?s)▲.*tick [\d,]+ .* 0% .* left")
    terminal.child.sendintr()
    assert terminal.exit_status() == 130
    assert "0%" not in terminal.sees(r"(?s).*Ctrl-C.*")[0]
