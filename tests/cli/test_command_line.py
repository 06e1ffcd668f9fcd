"""`run`, `check`, `test` and `examples`, as processes."""

import json
import os
import select
import signal
import subprocess

import pytest
from click.testing import CliRunner
from support.running import EXAMPLES, FLATLANG, command

import flatlang
from flatlang.cli.main import commands


@pytest.fixture
def script(tmp_path):
    def write(text, name="script.flat"):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return write


def started(*arguments):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen([*FLATLANG, "run", *arguments], **pipes)


def test_langtons_ant_reaches_the_published_count():
    result = command("run", EXAMPLES / "langtons_ant.flat", "--set", "steps=1e6")
    assert (result.stdout.splitlines()[0], result.stderr, result.returncode) == ("black_cells = 114952", "", 0)


def test_params_take_the_type_of_their_default_and_json_comes_last(script):
    path = script(
        'param n = 1\nparam r = 0.5\nparam t = ""\nparam p = (0, 0)\nparam d = north\nparam b = false\nparam xs = [0]\n'
        'report n = 0\nprint "text"\nreport n, r, t, p, d, b, xs\n'
    )
    given = ["n=2.5e3", "r=2", 't={a}="é"', "p=3,-4", "d=West", "b=true", "xs=[1, 2]"]
    first, last = command("run", path, "--json", *(f"--set={each}" for each in given)).stdout.splitlines()
    assert first == "text"
    assert json.loads(last) == {"n": 2500, "r": 2.0, "t": '{a}="é"', "p": [3, -4], "d": "west", "b": True, "xs": [1, 2]}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--set", "step=1"], "did you mean `steps`?"),
        (["--set", "steps=0.5"], "takes a whole number"),
        (["--set", "steps=1,000"], "`000` looks like part of a number"),
        (["--timeout", "0"], "more than 0"),
        (["--timeout", "nan"], "more than 0"),
        (["--set", "steps"], "NAME=VALUE"),
        (["--max-memory", "lots"], "such as 500M"),
        (["--input", "missing.in"], "missing.in"),
    ],
)
def test_wrong_usage_exits_2(arguments, words):
    result = command("run", EXAMPLES / "langtons_ant.flat", *arguments)
    assert (result.returncode, result.stdout) == (2, "") and words in result.stderr


def test_an_error_keeps_earlier_output_and_quotes_the_input(script):
    result = command("run", script("while true: print 6 // read_int()\n"), input="2\n3 0\n1\n")
    assert (result.stdout, result.returncode) == ("3\n2\n", 1)
    assert result.stderr.startswith("error: division by zero") and "line 2: 3 0" in result.stderr


def test_one_seed_gives_one_run_in_every_process_and_on_both_paths(script):
    path = script(
        "world 9 by 9, wrap\nagent Ant in random order:\n    on step: move choose(directions)\n"
        "repeat 5: spawn Ant at (random(9), 0)\nrun 3000\nprint [ant.here for ant in Ant], random()\n"
    )

    def output(hashing, *options):
        return command("run", path, *options, env=os.environ | {"PYTHONHASHSEED": hashing}).stdout

    assert output("1", "--seed", "7") == output("2", "--seed", "7", "--no-jit") != output("1")


def test_output_is_flushed_before_a_read_waits(script):
    with started(script('print "ready"\nprint read_int() + 1\nprint read_line()\n')) as process:
        for given, answer in [(b"", b"ready\n"), (b"4\n", b"5\n"), (b"a b\n", b"a b\n")]:
            process.stdin.write(given)
            process.stdin.flush()
            assert select.select([process.stdout], [], [], 60)[0] and process.stdout.readline() == answer


@pytest.mark.parametrize("given", [b"", b"1\n"], ids=["waiting", "looping"])
def test_ctrl_c_ends_a_script_with_a_message(script, given):
    with started(script('print "ready"\nlet n = read_int()\nwhile true: pass\n')) as process:
        assert process.stdout.readline() == b"ready\n"
        process.stdin.write(given)
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130 and b"Ctrl-C" in process.stderr.read()


@pytest.mark.parametrize("given", [b"", b"1\n"], ids=["waiting", "looping"])
def test_a_time_limit_ends_a_script_with_its_own_status(script, tmp_path, given):
    path = script('world 1 by 1\nprint "ready"\nlet n = read_int()\nwhile true: pass\n')
    with started(path, "--timeout", "0.3", "-o", tmp_path / "a.txt") as process:
        process.stdin.write(given)
        process.stdin.flush()
        assert process.wait(60) == 124 and b"time limit of 0.3 s" in process.stderr.read()
        assert process.stdout.read() == b"ready\n" and not (tmp_path / "a.txt").exists()


def test_a_time_limit_that_is_not_reached_changes_nothing(script):
    result = command("run", script("print sum(ints(read_all()))"), "--timeout", 100, input="1\n" * 100_000)
    assert (result.returncode, result.stdout) == (0, "100000\n")


def test_errors_are_utf_8_whatever_the_locale(script):
    assert "é→" in command("run", script('fail("é→")'), env=os.environ | {"PYTHONIOENCODING": "cp1252"}).stderr


def test_a_closed_pipe_ends_quietly(script):
    with started(script("for n in 1..1e9: print n\n")) as process:
        assert process.stdout.readline() == b"1\n"
        process.stdout.close()
        assert process.stderr.read() == b""


def test_a_closed_pipe_does_not_cost_the_files(script, tmp_path):
    process = started(script("world 2 by 1\nfor n in 1..1e4: print n"), "-o", tmp_path / "a.txt")
    process.stdout.close()
    assert (process.stderr.read(), process.wait(), (tmp_path / "a.txt").read_text()) == (b"", 0, "..\n")


def test_check_reports_independent_mistakes_together_and_runs_nothing(script):
    good, bad = script('print "ran"\n', "good.flat"), script('print nope\nprint 1 + "a"\n', "bad.flat")
    assert command("check", good).returncode == 0
    result = command("check", good, bad)
    assert (result.stdout, result.returncode, result.stderr.count("error:")) == ("", 1, 2)


def test_test_tells_right_answers_from_wrong(script, tmp_path):
    script('print read_int(), "# prints: no"  # prints: 5 # prints: no\n', "right.flat")
    script("5", "right.in")
    script("print 1  # prints: 2\n", "wrong_line.flat")
    script("print 1  # prints: 1\nprint 2\n", "wrong_extra.flat")
    script("print 1  # error: division\nprint 1 // 0\n", "wrong_place.flat")
    script("expect false\n", "wrong_expect.flat")
    script("print 1\n", "wrong_file.flat")
    script("2\n", "wrong_file.out")
    result = command("test", tmp_path)
    assert (result.returncode, result.stdout.splitlines()[-1]) == (1, "1 passed, 5 failed")
    assert f"ok   {tmp_path / 'right.flat'}" in result.stdout


def test_examples_are_listed_and_printed():
    assert "langtons_ant" in command("examples").stdout
    assert command("examples", "grid_ant").stdout == (EXAMPLES / "grid_ant.flat").read_text("utf-8")
    assert "did you mean `grid_ant`?" in command("examples", "grid_ants").stderr


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("help run", 0, "Run a script"),
        ("swep", 2, "did you mean `sweep`?"),
        ("run meadow", 2, "did you mean `meadow.flat`?"),
        ("run examples/life.flat", 2, "`flatlang examples life`"),
        ("--seed 1 run", 2, "comes before its options"),
        ("check .", 0, ""),
        ("test .", 0, "1 passed"),
    ],
)
def test_first_tries(script, tmp_path, monkeypatch, arguments, status, words):
    script("print 1", "meadow.flat")
    script("1\r\n  \r\n\r\n", "meadow.out")
    monkeypatch.chdir(tmp_path)
    result = CliRunner().invoke(commands, arguments)
    assert result.exit_code == status and words in result.output


@pytest.mark.parametrize("ending", ["\n", "\r"])
def test_piped_entries_in_any_line_ending(ending):
    assert CliRunner().invoke(commands, "repl", input=f"# a comment{ending}1 + 1{ending}").output == "2\n"


def test_piped_entries_in_another_encoding_are_named():
    result = CliRunner().invoke(commands, "repl", input='1\nprint "café"\n'.encode("cp1252"))
    assert result.stdout == "1\n" and "line 2 of <stdin> is not UTF-8" in str(result.exception)


def test_closed_streams_do_no_harm(script, tmp_path):
    path = script("world 2 by 1\nprint read_all()")
    assert command("run", path, "-o", tmp_path / "a.txt", preexec_fn=lambda: os.closerange(0, 3)).returncode == 0
    assert (tmp_path / "a.txt").read_text() == "..\n"


def test_version():
    assert flatlang.__version__ in command("--version").stdout


def test_ctrl_c_while_the_json_line_waits_for_its_reader(tmp_path):
    (script := tmp_path / "long.flat").write_text('report long = "a" * 1_000_000')
    with subprocess.Popen(
        [*FLATLANG, "run", script, "--json"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        assert process.stdout.read(1) == b"{"
        process.send_signal(signal.SIGINT)
        assert (process.wait(60), process.stderr.read()) == (130, b"error: stopped by Ctrl-C\n")
