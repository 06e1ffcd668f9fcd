"""The replay page. Those tests that need a browser skip without Chromium."""

import io
import json
import re

import pytest
from PIL import Image
from support.browsers import chromium
from support.running import finished, script_of

from flatlang.api import Interpreter
from flatlang.base import limits
from flatlang.recording.page import Page
from flatlang.recording.stills import still_of

HOSTILE = "</script><img src=x onerror=document.title=1><!-- $title"
# A sheep is born each tick on the west edge, walks east eating, and leaves at the far one.
MEADOW = f"""
# {HOSTILE}
world 5 by 3:
    cell grass: tall "#00ff00" | eaten "#0000ff"
    cell note = "{HOSTILE}"
    var born = 0
    on tick:
        report flock = count(Sheep)
        born += 1
        spawn Sheep(weight = born / 3) at (0, 1) facing east
agent Sheep:
    var weight = 0.0
    var steps = 0
    on edge: remove
    on step: here.grass = eaten; steps += 100; move
    on draw: paint("red"); shape("square")
run 120
report words = "{HOSTILE}"
"""


def page_of(script, **settings):
    live = Interpreter(output=io.StringIO(), jit=False)
    page = Page(live, HOSTILE, script, **settings)
    with page.recorder.following():
        live.run(script_of(script))
    return page.contents()


def test_a_page_drops_frames_to_keep_to_its_size(monkeypatch):
    monkeypatch.setattr(limits, "REPLAY_BYTES", 175_000)
    noise = "world 20 by 20:\n    cell r: real\n    on cell: here.r = random(1000) / 7\nrun 60"
    page = page_of(noise)
    ticks = json.loads(re.search(rb'id="run">(.*?)</script>', page)[1])["ticks"]
    assert len(page) <= 175_000 < len(page_of(noise, every=1))
    assert (ticks[0], ticks[-1]) == (0, 60) and 5 < len(ticks) < 40


def test_lists_of_one_length_keep_their_own_items():
    script = "world 3 by 1:\n    cell pile: list[int, 4]\nagent Snake:\n    var body: list[point, 4] = [here]\n"
    still = still_of(finished(script + "for p in cells: p.pile = [7, p.x % 2]; spawn Snake at p"))
    piles, bodies = (
        [names[at] for at in values] for values, names in (still.cells["pile"], still.agents["Snake"]["body"])
    )
    assert (piles, bodies) == (["[7, 0]", "[7, 1]", "[7, 0]"], ["[(0, 0)]", "[(1, 0)]", "[(2, 0)]"])


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def opened(browser, tmp_path):
    context, troubles = browser.new_context(viewport={"width": 900, "height": 600}, offline=True), []
    tab = context.new_page()
    tab.set_default_timeout(20_000)
    tab.on("pageerror", troubles.append)
    tab.on("console", troubles.append)

    def open_page(script):
        (path := tmp_path / "run.html").write_bytes(page_of(script))
        tab.goto(path.as_uri())
        return at_tick(tab, 0)

    yield open_page
    context.close()
    assert troubles == []


def at_tick(tab, tick, *keys):
    for key in keys:
        tab.keyboard.press(key)
    tab.wait_for_selector(f'#tick:text-is("tick {tick:,}")')
    return tab


def pointed(tab, title, *keys):
    """The inspector's words, once it has this title."""
    for key in keys:
        tab.keyboard.press(key)
    tab.wait_for_selector(f'#inspector h3:text-is("{title}")')
    return " ".join(tab.inner_text("#inspector").split())


def point_at(tab, across, down):
    """From the middle of the canvas."""
    box = tab.locator("#world").bounding_box()
    tab.mouse.move(box["width"] / 2 + across, box["height"] / 2 + down)


def test_a_user_steps_scrubs_inspects_and_zooms(opened):
    tab = at_tick(opened(MEADOW), 3, "ArrowRight", "ArrowRight", "ArrowRight")
    picture = Image.open(io.BytesIO(tab.locator("#world").screenshot())).convert("RGB")
    x, y = picture.width // 2, picture.height // 2
    assert [picture.getpixel(place) for place in [(x, y), (x - 64 - 29, y), (x + 64, y)]] == [
        (255, 0, 0),
        (0, 0, 255),
        (0, 255, 0),
    ]
    point_at(tab, 0, 0)
    sheep = "Sheep 1 heading east weight 0.3333 steps 200"
    assert pointed(tab, "Sheep 1") == f"Cell (2, 1) grass tall note {HOSTILE} {sheep}"
    assert tab.inner_text("figcaption") == "flock 3"

    # Backwards, and across the joint of two reels.
    for tick in (119, 101, 99):
        tab.locator("#scrubber").fill(str(tick))
        assert f"weight {(tick - 2) / 3:.4g} steps 200" in pointed(at_tick(tab, tick), f"Sheep {tick - 2}")
    plot, cursor = tab.locator(".u-over").bounding_box(), tab.locator(".cursor").bounding_box()
    assert (cursor["x"] - plot["x"]) / plot["width"] == pytest.approx(99 / 120, abs=0.01)

    pointed(tab, "Cell (3, 1)", "Shift+ArrowRight")
    pointed(tab, "Cell (2, 1)", "+", "+")
    tab.mouse.down()
    point_at(tab, 64, 144)
    tab.mouse.up()
    point_at(tab, 0, 0)
    pointed(tab, "Cell (2, 2)")
    at_tick(tab, 120, "End", "ArrowLeft", "ArrowLeft", " ")

    assert HOSTILE in tab.inner_text("pre") and HOSTILE in tab.inner_text("#results")
    assert (tab.title(), tab.locator("img").count(), tab.locator("pre .k").first.inner_text()) == (HOSTILE, 0, "world")
    tab.set_viewport_size({"width": 360, "height": 700})
    tab.wait_for_function("() => document.documentElement.scrollWidth <= 360")
    tab.emulate_media(color_scheme="dark")
    background = tab.evaluate("getComputedStyle(document.body).backgroundColor")
    assert max(map(int, re.findall(r"\d+", background))) < 64


def test_a_far_place_on_unbounded_hex_is_exact(opened):
    far = 10**17 + 1
    script = f"world unbounded, hex:\n    cell n: int\nlet p = ({far}, -7)\np.n = {far}\nfor q in p.sides: q.n = 5"
    tab = opened(script)
    point_at(tab, -8, 0)
    assert pointed(tab, f"Cell ({far}, -7)").endswith(f"n {far}")
    point_at(tab, 24, -55)
    assert pointed(tab, f"Cell ({far}, -6)").endswith("n 5")
