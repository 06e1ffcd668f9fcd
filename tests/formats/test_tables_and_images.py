"""Worlds from tables as people save them, and from images."""

import io

import pytest
from PIL import Image
from support.running import printed

from flatlang.base.diagnostics import FlatError


def cells(field, read, given):
    script = f"world from {read}(): cell v: {field}\nprint width, [p.v for p in cells]"
    return printed(script, input=given, jit=False).rstrip()


@pytest.mark.parametrize(
    "table",
    [
        "1,20,3\n4,5,-6",
        "\ufeff1;20;3\r\n4;5;-6\r\n\r\n",
        '"1","20","3"\n"4", "5" ,-6\n',
        "\n  1  20   3 \n  4   5  -6\n",
        "1\t20\t3\t\n4\t5\t-6\t\n\t\t\t\n",
        ",,,\n1,20,3.0,\n4,5,-6,\n,,,\n",
        "sep=;\n1;20;3\n4, 5 ;-6\n",
    ],
)
def test_forms_of_a_table(table):
    assert cells("int", "read_table", table) == "3 [1, 20, 3, 4, 5, -6]"


@pytest.mark.parametrize(
    ("field", "table", "words"),
    [
        ("int", "Heights\n1,2\n", "title"),
        ("int", "2024\n1,2\n3,4\n", "title"),
        ("text", "My maze,\na,b\nc,d\n", "title"),
        ("int", "1,2\n\n3,4\n", "blank line"),
        ("int", "1,2\n,\n3,4\n", "row 2 of the table is empty"),
        ("real", "1,5;2\n", "dot before a fraction"),
        ("int", '"1,000",2\n', "thousands"),
        ("0..9", "1,2\n3,10\n", "row 2, column 2"),
        ("real", "1,nan\n", "column 2"),
        ("text", '"a,b\n', "quote"),
        ("int", "", "empty"),
    ],
)
def test_a_message_names_the_cause(field, table, words):
    with pytest.raises(FlatError, match=words):
        cells(field, "read_table", table)


@pytest.mark.parametrize(
    ("field", "table", "values"),
    [
        ("bool", "# . 1 0 TRUE false", "true, false, true, false, true, false"),
        ("real", "1,-.5,2e3,,1", "1.0, -0.5, 2000.0, 0.0, 1.0"),
        ('a "1" | b | c', "1 c 2 b", "a, c, c, b"),
        ("text", 'deep water,"a,""b"""', '"deep water", "a,\\"b\\""'),
    ],
)
def test_items_are_read_as_the_field(field, table, values):
    assert cells(field, "read_table", table).endswith(f" [{values}]")


def test_blocks_follow_one_another():
    assert printed("print read_table(), read_table()", input="a b\n\nc\n") == '[["a", "b"]] [["c"]]\n'


def saved(image, format="PNG"):
    image.save(file := io.BytesIO(), format)
    return file.getvalue()


IMAGE = Image.frombytes("RGB", (2, 2), bytes([250, 10, 13, 0, 0, 0, 20, 240, 10, 255, 255, 255]))
GREYS = list(IMAGE.convert("L").tobytes())


@pytest.mark.parametrize(
    ("field", "values"),
    [
        ("int", GREYS),
        ("real", [grey / 255 for grey in GREYS]),
        ("1..10", [1 + round(grey * 9 / 255) for grey in GREYS]),
        ("bool", "[true, true, false, false]"),
        ('fire "#f00" | grass "g" "#00c000" | black | white', "[fire, black, grass, white]"),
    ],
)
@pytest.mark.parametrize("format", ["PNG", "GIF", "BMP"])
def test_pixels(field, values, format):
    assert cells(field, "read_image", saved(IMAGE, format)) == f"2 {values}"


def test_deep_and_clear_pixels():
    assert cells("int", "read_image", saved(Image.new("I;16", (1, 1), 0x8080))) == "1 [128]"
    assert cells("int", "read_image", saved(Image.new("RGBA", (1, 1)))) == "1 [255]"


def test_images_that_do_not_serve(monkeypatch):
    for field, given, words in [
        ("int", b"1,2\n", "not an image"),
        ("int", saved(IMAGE)[:50], "damaged"),
        ("a | b", saved(IMAGE), "enum with colours"),
    ]:
        with pytest.raises(FlatError, match=words):
            cells(field, "read_image", given)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 3)
    with pytest.raises(FlatError, match="limit of 3 pixels"):
        cells("int", "read_image", saved(IMAGE))
