"""Sweeps that are killed, stopped or meddled with."""

import json
import signal

import pytest
from support.sweeping import SQUARES, count_lines, is_over, squares, started_sweep, wait_for

import flatlang
from flatlang.base.diagnostics import FlatError


@pytest.fixture
def file(tmp_path):
    (tmp_path / "s.flat").write_text(SQUARES)
    return tmp_path / "s.flat"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.csv"


def test_a_sweep_resumes_after_a_kill_and_after_ctrl_c(file, out):
    words = [file, "--vary", "n=1..80", "--set", "turns=1e5", "--no-jit", "-o", out]
    for blow in (signal.SIGKILL, signal.SIGINT):
        before = count_lines(out)
        with started_sweep(*words, "-j", 2) as sweep:
            wait_for(lambda: count_lines(out) > before + 3)  # noqa: B023
            sweep.send_signal(blow)
            complaint = sweep.stderr.read()
            sweep.wait()
        assert count_lines(out) < 81
    assert (sweep.returncode, complaint) == (130, "stopped by Ctrl-C; the same command resumes the sweep\n")
    kept = count_lines(out) - 1
    with out.open("a") as half_written:
        half_written.write("79,100")
    with started_sweep(*words, "-j", 3) as sweep:
        assert sweep.communicate() == ("", f"{kept} of 80 runs were done before\n")
    assert out.read_text() == squares(range(1, 81), 100_000)


def test_an_endless_run_holds_up_no_row_and_leaves_no_orphan(file, out):
    numbers = [*range(100), -1, *range(100, 200)]
    with started_sweep(file, "--vary", "n=0..99,-1,100..199", "--set", "turns=0", "-j", 2, "-o", out) as sweep:
        wait_for(lambda: count_lines(out) == 201)
        with pytest.raises(FlatError, match="another sweep is writing"):
            flatlang.sweep(file, {"n": numbers}, params={"turns": 0}, output=out)
        workers = sweep.children()
        sweep.kill()
        wait_for(lambda: all(map(is_over, workers)))
    assert len(workers) == 2
    assert sorted(out.read_text().splitlines()) == sorted(squares(range(200), 0).splitlines())


def test_a_run_whose_worker_keeps_dying_gets_an_error_row(file):
    with started_sweep(file, "--vary", "n=-1,2", "--no-jit", "-j", 1) as sweep:
        # The second worker makes the short run, and then takes up the endless one again.
        first = wait_for(sweep.children)[0]
        first.kill()
        second = wait_for(lambda: [child for child in sweep.children() if child != first])[0]
        wait_for(lambda: second.cpu_times().user > 1.2)
        second.kill()
        rows, _ = sweep.communicate()
    assert rows == "n,seed,square,error\n-1,0,,the worker process died of signal 9\n2,0,4,\n"


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl"])
def test_a_file_that_is_cut_or_lacks_rows_is_mended(file, name):
    file.write_text('param t = ""\nreport same = t\n')
    out, texts = file.with_name(name), ["é", "=a", "'=a", "plain", 'two\n"lines"\nend']
    flatlang.sweep(file, {"t": texts}, output=out, workers=1)
    whole = out.read_bytes()
    without_one = b"".join(line for line in whole.splitlines(keepends=True) if b"plain" not in line)
    for damaged in (whole[:3], without_one[:-6]):
        out.write_bytes(damaged)
        flatlang.sweep(file, {"t": texts}, output=out, workers=1)
        assert out.read_bytes() == whole
    if name.endswith("jsonl"):
        assert [*map(json.loads, whole.splitlines())] == [{"t": t, "seed": 0, "same": t, "error": None} for t in texts]


def test_another_sweep_is_not_mixed_in(file, out):
    file.write_text("use tools\nlet given = read_all()\n" + SQUARES)
    file.with_name("tools.flat").write_text("let a = 1\n")
    settings = {"vary": {"n": "1,2"}, "params": {"turns": 10}, "output": out}
    flatlang.sweep(file, **settings, workers=1)
    changes = {"vary": {"n": "1,3"}, "params": {"turns": 11}, "seeds": 2, "input": "x", "timeout": 5}
    for name, value in changes.items():
        with pytest.raises(FlatError, match=f"a different .*--{name.replace('params', 'set')}"):
            flatlang.sweep(file, **settings | {name: value})
    flatlang.sweep(file, **settings | {"params": {"turns": "1e1"}}, workers=2, jit=False)
    for changed, words in ((file.with_name("tools.flat"), "different used file"), (file, "different script")):
        changed.write_text(changed.read_text() + "let b = 2\n" * (changed != file) + "# changed\n")
        with pytest.raises(FlatError, match=words):
            flatlang.sweep(file, **settings)
    assert out.read_text() == squares([1, 2], 10)


@pytest.mark.parametrize("name", ["out.csv", "out.csv.sweep", "index.html", "1.png"])
@pytest.mark.parametrize("contents", ["x", "mine\n" * 500], ids=["short", "long"])
def test_a_file_of_the_users_is_left_alone(file, out, name, contents):
    out.with_name(name).write_text(contents)
    with pytest.raises(FlatError, match="is not from a sweep"):
        flatlang.sweep(file, output=out, pictures=out.parent)
    assert out.with_name(name).read_text() == contents


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl"])
def test_a_file_that_was_replaced_or_edited_is_left_alone(file, name):
    out = file.with_name(name)
    flatlang.sweep(file, {"n": [3]}, output=out)
    for contents in ("mine", out.read_text().replace("9", "8")):
        out.write_text(contents)
        with pytest.raises(FlatError, match="is not from a sweep|is not as the sweep wrote it"):
            flatlang.sweep(file, {"n": [3]}, output=out)
        assert out.read_text() == contents
