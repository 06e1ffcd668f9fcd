"""A user's jobs, in Chromium."""

import io

import pytest
from PIL import Image
from support.browsers import chromium

MODEL = """\
param gain: 1..9 = 1
param tint: red | blue = red
world 5 by 3:
    cell n: int
    cell wall: bool
    on tick: report total = sum(p.n for p in cells)
    on cell: here.n += gain
    on draw: paint("#ff0000" if tint == red else "#0000ff")
agent Robot:
    on "L": move west
    on "R": move east
    on move: if there.wall: cancel
spawn Robot at (0, 1)
repeat 2: run 3
print "<b>", (0, 0).n
"""
CELL = 64  # pixels


@pytest.fixture(scope="module")
def page(studio):
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        page.set_default_timeout(30_000)
        page.goto(studio.address)
        yield page


@pytest.fixture
def tab(page, studio):
    studio.file.write_text(MODEL)
    page.click("#to-gallery")
    page.evaluate("localStorage.clear()")
    with page.expect_response("**/ask/open"):
        page.click("#files :text-is('model.flat')")
    page.wait_for_selector('#bench:has(#back[aria-disabled="true"]):has(#param-gain) #tick:text-is("tick 0")')
    yield page
    assert page.page_errors() == []


def press(tab, button, tick):
    tab.click(f"#{button}")
    tab.wait_for_selector(f'#tick:text-is("tick {tick}")')


def prints(tab, entry, expected):
    tab.fill("#prompt .cm-content", entry)
    tab.keyboard.press("Enter")
    tab.wait_for_selector(f'#printed .entry:has-text("{entry}") + .output:last-child:text-is("{expected}")')


def write(tab, text):
    tab.click("#editor .cm-content")
    tab.keyboard.press("ControlOrMeta+a")
    tab.keyboard.insert_text(text)


def click_cell(tab, x, y):
    box = tab.locator("#world").bounding_box()
    tab.mouse.click(box["x"] + box["width"] / 2 + (x - 2) * CELL, box["y"] + box["height"] / 2 - (y - 1) * CELL)


def exported(tab, format):
    tab.click("#export")
    with tab.expect_download() as download:
        tab.click(f"#formats [value={format}]")
    assert download.value.suggested_filename == f"model.{format}"
    return download.value.path().read_bytes()


def test_a_modeller_steps_slides_edits_and_exports(tab):
    press(tab, "step", 1)
    tab.get_by_label("gain, on a slider").fill("5")
    press(tab, "step", 2)
    press(tab, "step", 3)
    press(tab, "back", 2)
    prints(tab, "(0, 0).n", 6)
    write(tab, MODEL.replace("+= gain", "*= 2"))
    tab.keyboard.press("ControlOrMeta+Enter")
    tab.select_option("#param-tint", "blue")
    press(tab, "run", 6)
    tab.wait_for_selector('#printed :text("<b> 96")')
    tab.wait_for_selector('figcaption b:text-is("720")')
    picture = Image.open(io.BytesIO(tab.locator("#world").screenshot())).convert("RGB")
    assert picture.getpixel((picture.width // 2, picture.height // 2)) == (0, 0, 255)
    assert exported(tab, "csv") == b"tick,total\n0,0\n1,15\n2,90\n3,180\n4,360\n5,720\n"
    assert Image.open(io.BytesIO(exported(tab, "gif"))).n_frames == 2  # red, then blue
    assert b'"ticks":[0,1,2,3,4,5,6]' in exported(tab, "html")
    assert Image.open(io.BytesIO(exported(tab, "png"))).format == "PNG"


def test_a_pupil_inspects_paints_and_drives(tab):
    click_cell(tab, 0, 1)
    tab.wait_for_selector('#inspector h3:text-is("Robot 1")')
    tab.click("label:text-is('Paint')")
    tab.get_by_label("Field to paint").select_option("wall")
    click_cell(tab, 3, 1)
    tab.click("label:text-is('Drive')")
    for _ in range(4):
        tab.press("#world", "ArrowRight")
    prints(tab, "first(Robot).here", "(2, 1)")
    tab.wait_for_selector('#inspector h3:text-is("Cell (2, 1)")')
    tab.press("#world", "Backspace")
    tab.press("#world", "ArrowLeft")
    prints(tab, "first(Robot).x", 1)


def test_mistakes_are_marked_words_completed_and_an_endless_loop_stopped(tab):
    write(tab, 'let sheep = "🐑🐑"; print shepe\n')
    tab.wait_for_selector('.cm-lintRange-error:text-is("shepe")')
    assert "did you mean sheep?" in tab.inner_text("#verdict")
    assert tab.inner_text("#editor .token-text") == '"🐑🐑"'
    write(tab, "let going = true\nwhile goi")
    tab.keyboard.type("n")
    tab.click('.cm-tooltip-autocomplete li:has-text("going")', delay=100)
    tab.keyboard.type(": pass")
    tab.keyboard.press("ControlOrMeta+Enter")
    tab.click('#run:has-text("Stop")')
    tab.wait_for_selector('#status:text-is("stopped")')
    prints(tab, "going", "true")


def test_no_text_is_lost(tab, studio):
    write(tab, "print 1\n")
    studio.file.write_text("print 2\n")
    tab.reload()
    tab.wait_for_selector("#changed")
    assert tab.inner_text("#editor .cm-content").strip() == "print 1"
    for answer, stored in ("Cancel", "print 2\n"), ("Replace the file", "print 1\n"):
        tab.keyboard.press("ControlOrMeta+s")
        tab.click(f"#conflict :text-is('{answer}')")
        tab.wait_for_selector("#unsaved", state="visible" if answer == "Cancel" else "hidden")
        assert studio.file.read_text() == stored


def test_what_is_typed_counts_before_its_box_is_left(tab):
    tab.click("label:text-is('Paint')")
    tab.get_by_label("Field to paint").select_option("n")
    tab.get_by_label("Value to paint").fill("42")
    click_cell(tab, 2, 1)
    prints(tab, "(2, 1).n", 42)
    write(tab, 'param way = east\nparam gain = 1\nworld 5 by 3\nprint "got", gain, read_all()\n')
    tab.keyboard.press("Alt+0")
    tab.wait_for_selector("#param-way")
    assert tab.locator("#params label").all_inner_texts() == ["way", "gain"]
    tab.fill("#param-gain", "7")
    tab.keyboard.press("Alt+0")
    tab.wait_for_selector('#printed :text("got 7")')
    tab.fill("#input", "kept")
    tab.reload()
    pytest.importorskip("playwright.sync_api").expect(tab.locator("#input")).to_have_value("kept", timeout=30_000)
