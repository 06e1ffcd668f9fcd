"""Which moments a recording keeps, and the GIF that is made of them."""

import io
from itertools import pairwise
from math import gcd
from types import SimpleNamespace

import numpy
import pytest
from click.testing import CliRunner
from PIL import Image, ImageSequence
from support.running import script_of

from flatlang.api import Interpreter
from flatlang.base import limits
from flatlang.cli import run
from flatlang.recording.animation import Animation
from flatlang.recording.recorder import Recorder

RED = (255, 0, 0)
FIELD = ':\n    cell tile: blank "." "#00f" | spot "o" "#ff0000"\n'
BLINKER = 'use life\nworld 5 by 5 follows life("B3/S23")\nfor x in 1..3: (x, 2).live = true\n'
PAINTER = (
    f"world 1000 by 1{FIELD}agent Painter:\n    on step: here.tile = spot; move east\nlet p = spawn Painter at (0, 0)\n"
)


def frames_of(script, **settings):
    interpreter = Interpreter(output=io.StringIO(), jit=False)
    animation = Animation(interpreter, **settings)
    with animation.recorder.following():
        interpreter.run(script_of(script))
    gif = Image.open(io.BytesIO(animation.contents()))
    return [numpy.asarray(frame.convert("RGB")).astype(int) for frame in ImageSequence.Iterator(gif)]


def ticks_of(runs, every=None):
    live = Interpreter(jit=False)
    recorder = Recorder(live, lambda: SimpleNamespace(tick=live.tick, nbytes=0), 30, every)
    with recorder.following():
        live.run(script_of(f"world 1 by 1:\n    on tick: pass\n{runs}"))
    return [frame.tick for frame in recorder.frames()]


@pytest.mark.parametrize("run", ["run 999", "run until p.x == 999", "run 1e12 until p.x == 999", "repeat 333: run 3"])
def test_frames_are_spread_over_the_whole_run(run):
    frames = frames_of(PAINTER + run, scale=1)
    painted = [(frame[0, :, 2] < 200).mean() for frame in frames]
    assert limits.ANIMATION_FRAMES // 3 <= len(frames) <= limits.ANIMATION_FRAMES
    assert painted == pytest.approx(numpy.linspace(0, 1, len(frames)), abs=0.04)


@pytest.mark.parametrize("sending", ['send "RRRRR" to p', 'repeat 5: send "R" to p'])
def test_each_command_is_a_frame(sending):
    script = f"use arrows\nworld 6 by 2\nagent P follows arrows\nlet p = spawn P at (0, 0)\n{sending}"
    assert len(frames_of(script)) == 6


def test_the_camera_is_steady_as_a_world_grows():
    script = (
        f"world unbounded{FIELD}(0, 0).tile = spot\nagent A:\n    on step: move southwest\nspawn A at (-1, -1)\nrun 9"
    )
    assert len({(frame == RED).all(axis=-1).tobytes() for frame in frames_of(script)}) == 1


@pytest.mark.parametrize("form", ["run {}", "run until tick == {}", "repeat {}: run 1", "run 50; run {} - 50"])
@pytest.mark.parametrize("count", [60, 240, 480, 720, 2000])
def test_frames_fall_in_step_with_no_period(form, count):
    ticks = ticks_of(form.format(count))
    gaps = [later - earlier for earlier, later in pairwise(ticks[:-1])]
    assert (ticks[0], ticks[-1], gcd(*gaps)) == (0, count, 1)
    assert all(gap % 2 for gap in gaps) and max(gaps) - min(gaps) <= 2 and 9 <= len(ticks) <= 30


def test_a_blinker_blinks():
    frames = frames_of(BLINKER + "run 240", scale=1)
    assert len(frames) > 100 and len({frame.tobytes() for frame in frames}) == 2


def test_every_is_exact_and_stays_a_multiple(monkeypatch):
    assert ticks_of("run 100", every=2) == [*range(0, 101, 2)]
    assert ticks_of("run 4; run 7", every=5) == [0, 5, 10, 11]
    monkeypatch.setattr(limits, "CHOSEN_FRAMES", 10)
    assert {tick % 7 for tick in ticks_of("run until tick == 700", every=7)} == {0}


@pytest.mark.parametrize("type", ["int", "real"])
def test_a_field_that_rises_everywhere_grows_lighter(type):
    frames = frames_of(f"world 2 by 2:\n    cell heat: {type}\n    on cell: here.heat += 1\nrun 9", scale=1)
    lightness = [frame[0, 0] @ (3, 6, 1) for frame in frames]
    assert len(frames) == 10 and lightness == sorted(set(lightness))


def test_the_options_set_pace_and_size(tmp_path):
    (script := tmp_path / "blinker.flat").write_text(BLINKER + "run 12")
    words = [script, "-o", tmp_path / "a.gif", "-o", tmp_path / "a.png", "--every=3", "--fps=4", "--scale=7"]
    assert CliRunner().invoke(run.command, [*map(str, words)]).exit_code == 0
    with Image.open(tmp_path / "a.gif") as gif, Image.open(tmp_path / "a.png") as png:
        assert gif.size == png.size == (35, 35)
        assert [frame.info["duration"] for frame in ImageSequence.Iterator(gif)] == [250] * 5
    assert "is for a `.png` or `.gif`" in CliRunner().invoke(run.command, [str(script), "--scale=2"]).output
