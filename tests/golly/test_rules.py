"""Random rules of each family on random soups, and Golly's own collection, against `bgolly`."""

import base64
import random

import pytest
from support.bgolly import GOLLY, assert_agrees, golly_populations, needs_golly, opened, sample, soup
from support.running import FACTOR, IS_LONG

from flatlang.base.diagnostics import FlatError
from flatlang.golly.rule_files import SYMMETRIES
from flatlang.stencils.driver import rule_of

pytestmark = needs_golly
LETTERS = ["", "ce", "ceaikn", "ceaiknjqry", "ceaiknjqrytwz", "ceaiknjqry", "ceaikn", "ce", ""]


def counts(draw, most=8, least=0):
    return "".join(str(count) for count in range(least, most + 1) if draw.random() < 0.4)


def hensel(draw, least=0):
    terms = ((n, draw.sample(LETTERS[n], len(LETTERS[n]) // 2)) for n in range(least, 9) if draw.random() < 0.8)
    return "".join(f"{n}{draw.choice(['', '-']) * bool(letters)}{''.join(letters)}" for n, letters in terms)


def bits(draw, first=255, size=None):
    data = draw.randbytes(size or draw.choice([64, 16, 4]))
    return "MAP" + base64.b64encode(bytes([data[0] & first]) + data[1:]).decode().rstrip("=")


def larger(draw):
    reach = draw.randint(1, 3)
    low, high = (sorted(draw.choices(range(1, 2 * reach * reach + 2), k=2)) for _ in "SB")
    limits = f"S{low[0]}..{low[1]},B{high[0]}..{high[1]}"
    return f"R{reach},C{draw.choice([0, 3, 5])},M{draw.randint(0, 1)},{limits},N{draw.choice('MNC')}"


FAMILIES = {
    "life": lambda draw: f"B{counts(draw, least=1)}/S{counts(draw)}",
    "older spelling": lambda draw: f"{counts(draw)}/{counts(draw)}",
    "B0": lambda draw: f"B0{counts(draw, least=1)}/S{counts(draw, 7)}",
    "B0 and S8": lambda draw: f"b0{counts(draw, least=1)}s{counts(draw, 7)}8",
    "hex": lambda draw: f"B{counts(draw, 6)}/S{counts(draw, 6)}H",
    "von Neumann": lambda draw: f"B{counts(draw, 4)}/S{counts(draw, 4)}V",
    "Hensel": lambda draw: f"B{hensel(draw)}{draw.choice('/_')}S{hensel(draw)}",
    "MAP": bits,
    "Generations": lambda draw: (
        f"{counts(draw, 4)}/{counts(draw, 4, 1)}/{draw.randint(2, 9)}{draw.choice(['', 'H', 'V'])}"
    ),
    "Generations, Hensel": lambda draw: f"{hensel(draw)}/{hensel(draw, 1)}/4",
    "Generations, MAP": lambda draw: bits(draw, 127) + "/3",
    "Larger than Life": larger,
    "Wolfram": lambda draw: f"W{2 * draw.randrange(128)}",
}


@pytest.mark.parametrize("seed", range(FACTOR))
@pytest.mark.parametrize("family", sample(FAMILIES, 3))
def test_a_random_rule(tmp_path, family, seed):
    draw = random.Random(f"{family} {seed}")
    edges = draw.choice([":T15,12", ":P16,13", ":T14,11", *[""] * 2 * (FACTOR > 1)])
    assert_agrees(soup(tmp_path / "soup.rle", FAMILIES[family](draw) + edges, seed=seed), 5)


@pytest.mark.parametrize("size", [64, 16, 4])
@pytest.mark.parametrize(("first", "states"), [(127, ""), (255, ""), (127, "/3")])
def test_each_size_of_map(tmp_path, size, first, states):
    assert_agrees(soup(tmp_path / "soup.rle", bits(random.Random(first), first, size) + states + ":T15,12"), 3)


@pytest.mark.parametrize(
    "lines",
    [
        "var a={1,0}\nvar b={1,0}\n1,a,b,0,0,a",
        "var a={2,0,1}\nvar b={a}\n1,a,b,a,b,b",
        "var a=1\nvar b = 0, 2\n0,a,b,0,0,2 a birth",
    ],
)
def test_variables_and_remarks_as_people_write_them(tmp_path, lines):
    heading = "@RULE Drawn\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:permute\n"
    (tmp_path / "Drawn.rule").write_text(heading + lines + "\n")
    assert_agrees(soup(tmp_path / "soup.rle", "Drawn:T15,12", 3), 3)


SIZES = {"vonNeumann": 4, "Moore": 8, "hexagonal": 6, "oneDimensional": 2}
TABLES = [(name, symmetry) for name in SIZES for symmetry in ("none", "permute", *SYMMETRIES[name.lower()])]


@pytest.mark.parametrize("seed", range(FACTOR))
@pytest.mark.parametrize(("neighbours", "symmetry"), sample(TABLES[::-1], 8))
def test_a_random_table(tmp_path, neighbours, symmetry, seed):
    draw, size = random.Random(f"{symmetry} {seed}"), SIZES[neighbours]
    lines = [f"@RULE Drawn\n@TABLE\nn_states:3\nneighborhood:{neighbours}\nsymmetries:{symmetry}"]
    lines += [
        draw.choice(["var a={1,2}\nvar b={2,0}", "var a={2,1}\nvar b={0,2}"]),
        *(f"var any{n}={{0,a}}" for n in range(size)),
    ]
    for _ in range(8):
        ring = [draw.choice(["0", "1", "2", "a", "b", *[f"any{n}"] * (size - 1)]) for n in range(size)]
        ring[draw.randrange(size)] = draw.choice("12a")
        lines.append(",".join([draw.choice("012b"), *ring, draw.choice("012" + "a" * ("a" in ring))]))
    (tmp_path / "Drawn.rule").write_text("\n".join(lines) + "\n")
    assert_agrees(soup(tmp_path / "soup.rle", "Drawn:T15,12", 3, seed), 4)


@pytest.mark.parametrize(
    "rule", sample(["B2-a/S12", "B03/S23", "345/2/4H", "W30", "WireWorld", "R5,C3,M1,S34..58,B34..45,NC", "Perrier"], 4)
)
def test_each_family_has_vector_rows(tmp_path, rule):
    world = opened(soup(tmp_path / "soup.rle", rule), rules=GOLLY / "Rules").world
    assert rule_of(world.code).stencil(world.names)


SAMPLE = ["wolfram22.mc", "Langtons-Ant.rle"]
COLLECTION = [file for file in sorted(GOLLY.glob("Patterns/**/*.*")) if file.suffix not in (".lua", ".zip")]
# It has millions of cells, far apart.
COLLECTION = [file for file in COLLECTION if file.name != "Goucher-replicator.mc.gz"]


@pytest.mark.parametrize("file", [each for each in COLLECTION if IS_LONG or each.name in SAMPLE], ids=lambda f: f.name)
def test_gollys_collection(file):
    try:
        world = opened(file, rules=GOLLY / "Rules")
    except FlatError as error:
        assert file.name not in SAMPLE and ("flatlang does not have" in str(error) or "the limit" in str(error))
        return
    expected = golly_populations(file, 30 if IS_LONG else 3, GOLLY / "Rules")
    world.execute(f"run {len(expected) - 1}")
    assert world.evaluate("count(marked)") == expected[max(expected)]
