"""Takes a rule as Golly names it, and leaves its edges, and the standard rule that can run it."""

import re
from typing import NamedTuple

from flatlang.base.diagnostics import printable
from flatlang.base.subset import Fault
from flatlang.golly.pattern import number

LIFE = "B3/S23"
LONGEST_NAME = 200
MAP = r"MAP(?:[\w+/]{86}|[\w+/]{22}|[\w+/]{6})(?:==)?"
# The first that fits. Any other name is that of a table.
FAMILIES = {
    "life": r"(?i)b[0-9]*[/_]?s[0-9]*|s[0-9]*/?b[0-9]*|[0-9]*/[0-9]*",
    "life_generations": rf"{MAP}/[0-9]+|(?i:[-0-9a-z]*[/_][-0-9a-z]*[/_][cg]?[0-9]+[hv]?)",
    "life_like": rf"{MAP}|(?i:(?:[bs]?(?:[0-9][-aceijknqrtwyz]*+)*+[/_]?){{2}}[hv]?)",
    "wolfram": r"(?i)w[0-9]+",
    "larger_than_life": r"(?i)r[0-9]+,.*|[0-9]+(?:,[0-9]+){4}",
}
TABLE = "rule_table"
VON_NEUMANNS = ("jvn29", "nobili32", "hutton32")
OTHER_EDGES = {"K": "a Klein bottle", "C": "a cross-surface", "S": "a sphere"}
KNOWN_EDGES = "\nit has the open plane, and a plane or a torus of a fixed size, as in `:P30,20` and `:T30,20`"


class Edges(NamedTuple):
    shape: str  # P or T
    width: int
    height: int

    def __str__(self) -> str:
        return f":{self.shape}{self.width},{self.height}"


def split_rule(written: str) -> tuple[str, str]:
    """The rule, and its edges without their colon."""
    rule, _, edges = "".join(written.split()).partition(":")
    return LIFE if rule.lower() == "life" else rule, edges


def edges_of(written: str) -> Edges | None:
    """None stands for the open plane."""
    found = re.fullmatch(r"([PT])([0-9]+)(?:,([0-9]+))?", written.upper())
    sides = [number(each or found[2]) for each in found.groups()[1:]] if found else []
    if not written or sides == [0, 0]:
        return None
    if found and all(sides):
        return Edges(found[1], *sides)
    if found:
        name = "an endless tube" if found[1] == "T" else "an endless strip"
    elif re.match(r"(?i)T.*[+-]", written):
        name = "a torus with a shift"
    else:
        name = OTHER_EDGES.get(written[0].upper(), "a kind of grid")
    raise Fault("the edges `:{}` are {}, which flatlang does not have" + KNOWN_EDGES, printable(written[:40]), name)


def family_of(rule: str) -> str:
    if rule.lower() in VON_NEUMANNS:
        raise Fault("the rule `{}` is one of Golly's JvN rules, which flatlang does not have", rule)
    family = next((name for name, form in FAMILIES.items() if re.fullmatch(form, rule)), TABLE)
    if family not in ("life", "life_like"):
        return family
    # The first bit of a MAP is for no live cell at all.
    if re.match(r"MAP[g-z0-9+/]", rule) or (not rule.startswith("MAP") and "0" in _parts(rule)[0]):
        return "life_with_b0"
    return "life_like" if "_" in rule else family


def _parts(rule: str) -> tuple[str, ...]:
    """Birth, survival, the number of states and the neighbourhood's letter, of Life and Generations."""
    found = re.fullmatch(
        r"([bs]?)([^bs/_]*?)(?:[/_]|(?=[bs])|(?=[hv]?$))([bs]?)([^bs/_]*?)(?:[/_][cg]?([0-9]+))?([hv]?)", rule.lower()
    )
    if not found:
        return "", rule
    halves = (found[2], found[4]) if found[1] == "b" or found[3] == "s" else (found[4], found[2])
    return *halves, found[5] or "2", found[6]


def is_table_name(rule: str) -> bool:
    return len(rule) <= LONGEST_NAME and rule.lower() not in ("life", *VON_NEUMANNS) and family_of(rule) == TABLE


def is_hexagonal(rule: str) -> bool:
    if rule.startswith("MAP"):
        return bool(re.fullmatch(r"MAP[\w+/]{22}(==)?(/[0-9]+)?", rule))
    return family_of(rule).startswith("life") and rule[-1] in "hH"


def range_of(rule: str) -> int:
    """How far a cell looks."""
    found = re.match(r"(?i)r?([0-9]+),", rule)
    return number(found[1]) if found else 1


def usual_spelling(rule: str) -> str:
    """Two rules that have the same are one rule."""
    if len(rule) > LONGEST_NAME or rule.lower() in VON_NEUMANNS or rule.startswith("MAP") or is_table_name(rule):
        return rule.rstrip("=")
    if not family_of(rule).startswith("life"):
        return re.sub(",C[01],", ",C2,", rule.upper())
    born, survives, *rest = _parts(rule)
    counts = [
        sorted({"".join(sorted(each)) for each in re.findall(r"[0-9][-a-z]*", half)}) for half in (born, survives)
    ]
    return f"{counts} {rest}"
