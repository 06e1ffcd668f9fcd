"""A script that is held, looked at, changed and wound back. The expected values are worked out by hand."""

import pytest
from support.running import script_of
from support.takes import played, take_of, written

from flatlang.studio import changes, exports
from flatlang.studio.takes import CUT

COUNTER = """
param gain = 1
world 3 by 1:
    cell n: int
    on cell: here.n += gain
for round in 1..3:
    run 2
    print round, (0, 0).n
"""
WALKER = """
world 9 by 1:
    cell wall: bool
agent Robot:
    on "F": move east
    on move: if there.wall: cancel
let robot = spawn Robot at (0, 0)
send "FFFFFF" to robot
print robot.x
"""


def entry(text):
    return lambda take: changes.enter(take, text)


def edit(text):
    return lambda take: changes.edit(take, script_of(text))


def test_looking_leaves_a_run_as_it_is():
    script = (
        "world 1 by 1:\n    cell n: int\n    on cell: here.n = (here.n + 1) % 5\nrun until repeats\nprint tick, onset"
    )
    take = played(take_of(script), (2, entry("(0, 0).n")), (3, entry("sum(p.n for p in cells) * 2")))
    assert written(take) == "2\n6\n5 0\n"


@pytest.mark.usefixtures("eager")
def test_a_send_in_machine_code_goes_on_after_a_look_and_a_stroke():
    def paint(take):
        changes.paint(take, "wall", "true", [(5, 0), (99, 0)], True)

    assert written(played(take_of(WALKER), (2, entry("robot.x")), (2, paint))) == "2\n4\n"


def test_taking_over_a_send_ends_the_script():
    take = played(take_of(WALKER), (2, entry('send "F" to robot')), (3, entry("robot.x")))
    assert (written(take), written(take, "note")) == ("3\n", CUT + "\n")


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (entry("(0, 0).n = 100"), [101, 103]),
        (entry("let k = 50; (0, 0).n += k; gain = 2"), [55, 59]),
        (entry("(0, 0).n = 100; print 1 // 0"), [4, 6]),
        (edit(COUNTER.replace("+= gain", "*= 10")), [30, 3000]),
        (
            edit(
                "# A comment.\n"
                + COUNTER.replace("cell n: int", "cell n: int\n    cell m = 7").replace("+= gain", "+= here.m")
            ),
            [10, 24],
        ),
        (lambda take: changes.set_param(take, "gain", "5"), [8, 18]),
    ],
)
def test_a_loop_goes_on_after_a_change_and_plays_it_again(change, expected):
    take = played(take_of(COUNTER), (3, change))
    assert written(take) == "1 2\n2 {}\n3 {}\n".format(*expected)
    assert written(played(take.earlier(5))) == written(take)


def test_a_rule_that_is_declared_again_at_the_prompt_is_used_by_the_rest_of_the_run():
    script = "world 20 by 1\nagent A:\n    on step: move east\nlet a = spawn A at (0, 0)\nrun 5\nprint a.x"
    again = "agent A:\n    on step: repeat 3: move east"
    assert written(played(take_of(script), (2, entry(again)))) == "11\n"


def test_an_edit_of_the_statements_starts_again():
    with pytest.raises(changes.StartAgain):
        played(take_of(COUNTER), (3, edit(COUNTER.replace("run 2", "run 3"))))


def test_going_back_drops_later_entries_and_keeps_the_rules():
    take = played(
        take_of(COUNTER), (3, entry("(0, 0).n = 100")), (3, edit(COUNTER.replace("+= gain", "*= 10"))), last=3
    )
    assert written(played(take.earlier(1))) == "1 10\n2 1000\n3 100000\n"


def test_going_back_in_a_run_takes_back_what_it_printed_and_drew():
    script = "world 1 by 1:\n    on tick: print random(1000000); report t = tick\nrun 6"
    take = played(take_of(script), (4, lambda take: take.go_back_in_run(1)), (1, entry("tick")))
    straight = written(played(take_of(script))).split()
    assert written(take).split() == [straight[0], "1", *straight[1:]]
    assert take.session.curves["t"] == [(tick, tick) for tick in range(6)]


def test_ticks_go_on_after_the_script():
    take = played(take_of(COUNTER), last=10)
    assert (take.is_after_script, take.session.cells().tolist()) == (True, [[10, 10, 10]])


@pytest.mark.usefixtures("eager")
def test_a_long_loop_of_sends_shows_its_variables_as_they_are():
    script = 'world 1 by 1\nagent A:\n    on "R": turn right\nlet a = spawn A at (0, 0)\nlet sent = 0\n'
    script += 'repeat 60: sent += 1; send "R" to a'
    assert written(played(take_of(script), (50, entry("sent")))) == "50\n"


@pytest.mark.parametrize(("moment", "ticks"), [(0, 4), (2, 2), (6, 6)])
def test_an_export_is_of_the_run_so_far_or_before_the_first_step_of_the_whole_script(moment, ticks):
    take = played(take_of("world 1 by 1:\n    on tick: report square = tick * tick\nrun 4"), last=moment)
    rows = exports.recording_of(exports.replica(take), "csv", take).decode()
    assert rows.split() == ["tick,square", *(f"{tick},{tick * tick}" for tick in range(ticks))]
