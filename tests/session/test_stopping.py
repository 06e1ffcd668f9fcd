"""A stopped run leaves whole ticks, and no operation is too long to be stopped."""

import io

import pytest

import flatlang
from flatlang.base import limits
from flatlang.engine import pacing, watchdog
from flatlang.session import timeline

# The second miner never ends the tick STUCK, and says so by a report. By then the first has had its turn.
STUCK = 16
MINE = f"""
    world 2 by 1:
        var asked = 0
        var ticks = 0
        on tick: ticks += 1
    agent Miner:
        var shifts = 0
        var luck = 0
        on step:
            while ticks > {STUCK} and x == 1: report stuck = true
            shifts += 1
            luck = luck * 3 + random(3)
            report last = ticks - 1
    for i in 0..1: spawn Miner at (i, 0)
    def counted() -> bool:
        asked += 1
        return false
    def run_with_odds(ticks, odds):
        run ticks until chance(odds)
"""
RUNS = [
    "run TICKS",
    "run TICKS until tick > 1000",
    "run TICKS until chance(1e-9)",
    "run TICKS until counted()",
    "run_with_odds(TICKS, 1e-9)",
    "repeat TICKS: run 1",
    "for i in 1..TICKS // 4: run 4 until random(1000 * i) < 0",
    "run 3 until chance(1e-9); reset; for i in 0..1: spawn Miner at (i, 0)\nrun TICKS",
]


def mine(jit=True):
    script = flatlang.Interpreter(output=io.StringIO(), jit=jit)
    script.execute(MINE)
    script.console.on_report.append(lambda fresh: "stuck" in fresh and script.stop())
    return script


def miners(script):
    return [miner.fields for miner in script.agents()]


@pytest.fixture(params=["unmarked", "marked", "large"])
def marking(request, monkeypatch):
    monkeypatch.setattr(timeline, "PATIENCE_SECONDS", 0)
    monkeypatch.setattr(timeline, "MARK_SECONDS", 1000 if request.param == "unmarked" else 0)
    if request.param == "large":
        monkeypatch.setattr(limits, "UNDO_BYTES", 0)


@pytest.mark.parametrize("run", RUNS)
def test_a_tick_that_is_stopped_is_taken_back_with_all_that_it_drew_and_reported(run, marking):
    stopped, whole = mine(), mine()
    with pytest.raises(flatlang.Interrupted, match=f"the world is at tick {STUCK}"):
        stopped.execute(run.replace("TICKS", "100"))
    whole.execute(run.replace("TICKS", str(STUCK)))
    assert (stopped.tick, stopped.reports["last"]) == (STUCK, STUCK - 1)
    assert [fields["shifts"] for fields in miners(stopped)] == [STUCK, STUCK]
    assert miners(stopped) == miners(whole)
    for expression in ("asked", "random(1e9)"):
        assert stopped.evaluate(expression) == whole.evaluate(expression)
    assert stopped.console.output.getvalue().count(f"last = {STUCK - 1}\n") == 2


def test_a_condition_may_both_draw_and_wait_for_a_verdict(marking):
    script = flatlang.Interpreter(output=io.StringIO())
    script.execute(MINE.replace("random(3)", "1"))
    script.console.on_report.append(lambda fresh: "stuck" in fresh and script.stop())
    with pytest.raises(flatlang.Interrupted):
        script.execute("run until stable or counted() or chance(1e-9)")
    assert ([fields["shifts"] for fields in miners(script)], script.evaluate("asked")) == ([STUCK, STUCK], STUCK)


def test_what_was_done_between_two_runs_is_kept(marking, jit):
    script = mine(jit)
    with pytest.raises(flatlang.Interrupted):
        script.execute("repeat 100:\n    ask Miner: shifts += 100\n    run 1")
    assert [fields["shifts"] for fields in miners(script)] == [STUCK + 100 * (STUCK + 1)] * 2
    script.back(3)
    assert [fields["shifts"] for fields in miners(script)] == [STUCK - 3 + 100 * (STUCK - 2)] * 2


def test_a_time_limit_takes_back_half_a_tick_too(jit):
    script = flatlang.Interpreter(jit=jit)
    script.execute(MINE.replace("report stuck = true", "pass").replace("report last = ticks - 1", "pass"))
    script.execute(f"run {STUCK - 1}")
    with pytest.raises(flatlang.Interrupted, match="time limit"):
        script.execute("run 100 until chance(1e-9)", timeout=0.5)
    assert [fields["shifts"] for fields in miners(script)] == [script.tick] * 2


def test_a_run_stops_at_the_end_of_the_tick_if_that_comes_soon(monkeypatch):
    monkeypatch.setattr(timeline, "PATIENCE_SECONDS", 1000)
    script = mine()
    script.console.on_report.append(lambda _: script.tick == 3 and script.stop())
    with pytest.raises(flatlang.Interrupted):
        script.execute("run 100")
    assert script.tick in (4, 5)
    assert [fields["shifts"] for fields in miners(script)] == [script.tick] * 2


def test_a_second_stop_does_not_wait_for_the_replay(monkeypatch):
    monkeypatch.setattr(timeline, "MARK_SECONDS", 1000)
    script, guarding = mine(), watchdog.Watchdog.guarding

    def stopped_again(self, timeout=None):
        return guarding(self, 0 if script.tick == STUCK else timeout)

    monkeypatch.setattr(watchdog.Watchdog, "guarding", stopped_again)
    with pytest.raises(flatlang.Interrupted, match="the next is half done"):
        script.execute("run 100")
    assert [fields["shifts"] for fields in miners(script)] == [STUCK + 1, STUCK]


@pytest.mark.parametrize("loop", ["while true", "for i in 1..1e15"])
def test_a_stopped_loop_keeps_its_variables_in_step_with_the_world(loop, jit, monkeypatch):
    monkeypatch.setattr(watchdog, "PATIENCE_SECONDS", 1000 * jit)
    script = flatlang.Interpreter(jit=jit)
    script.execute("world 1 by 1:\n    var turns = 0\nlet total = 0\nlet last = [0]")
    with pytest.raises(flatlang.Interrupted):
        script.execute(f"{loop}:\n    turns += 1; total += 1; last[0] = total", timeout=1)
    assert script.evaluate("[total, last[0]]") == [script.evaluate("turns")] * 2


def test_long_texts_are_read_in_pieces_as_they_are_whole():
    script = flatlang.Interpreter()
    script.execute('world 1 by 1\nlet t = "-123-45 6x" * 20000')
    assert script.evaluate("ints(t)") == [-123, -45, 6] * 20000
    assert script.evaluate("split(t)") == ("-123-45 6x" * 20000).split()
    assert script.evaluate('angles("R2L1R" * 20000)') == script.evaluate('angles("R2L1R")') * 20000


def test_a_long_text_is_the_same_whether_given_whole_or_joined(jit):
    script = flatlang.Interpreter(jit=jit)
    script.execute("""
        world 1 by 1:
            var whole = "ab" * 50000
            var joined = "ab" * 10000
            var is_same = false
            on tick: joined += "ab" * 10000; is_same = whole == joined
        run 4
    """)
    assert script.evaluate("is_same")


# Each of these would take hours.
HUGE = {
    "lists": "let a = [[[[0] * 3000] * 3000] * 3000] * 3000; let b = [[[[0] * 3000] * 3000] * 3000] * 3000",
    "dicts": "let a = [[{1: [0] * 1e5}] * 1e5] * 1e5; let b = [[{1: [0] * 1e5}] * 1e5] * 1e5",
    "texts": 'let n = 1e5; let a = [["a" * n] * 1e5] * 1e5; let b = [["a" * n] * 1e5] * 1e5',
}
ENDLESS = [(kind, each) for kind in HUGE for each in ("a == b", "index([b], a)")]
ENDLESS += [("lists", each) for each in ("a != b", "a in [b]", "a < b", "len(sorted([a, b]))", "len(max(a, b))")]
ENDLESS += [("lists", each) for each in ("[(a, 1)] == [(b, 1)]", "(1, a) < (1, b)", "len(sorted([(a, 1), (b, 1)]))")]


@pytest.mark.parametrize(("kind", "expression"), ENDLESS)
def test_an_operation_on_a_huge_shared_value_can_be_stopped(kind, expression, jit):
    script = flatlang.Interpreter(jit=jit)
    script.execute(f'{HUGE[kind]}\nworld 1 by 1\nagent A:\n    on "G": print {expression}')
    with pytest.raises(flatlang.Interrupted, match="time limit"):
        script.execute('send "G" to spawn A at (0, 0)', timeout=0.3)


@pytest.mark.parametrize("way", ["print a", "report a", "print len(text(a))", "a"])
def test_writing_out_a_huge_shared_value_can_be_stopped(way):
    script = flatlang.Interpreter()
    script.execute(HUGE["lists"])
    with pytest.raises(flatlang.Interrupted, match="time limit"):
        (script.evaluate if way == "a" else script.execute)(way, timeout=0.1)


def test_a_sum_over_a_range_stops_without_walking_it_again():
    with pytest.raises(flatlang.Interrupted, match="time limit"):
        flatlang.Interpreter().execute("print max(1..1e15)", timeout=0.8)


@pytest.mark.parametrize("ends", [(1, 9), (-(2**63), 2**63 - 1)])
def test_a_walk_goes_on_after_the_turns_that_machine_code_took(ends):
    next(walk := iter(range(*ends)))
    pacing._skip(walk, 3)
    pacing._skip(walk, 1)
    assert next(walk) == ends[0] + 5


def test_the_states_of_a_run_that_was_taken_back_are_not_repeats(jit):
    script = flatlang.Interpreter(jit=jit)
    script.execute("world 1 by 1:\n    var n = 0\n    on tick: n = (n + 1) % 7")
    for _ in range(2):
        script.execute("run until repeats; let found = (tick, period)")
        assert script.evaluate("found") == (7, 7)
        script.undo()
