"""Takes a pattern file and leaves the text of the script that it stands for."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from flatlang.base import limits
from flatlang.base.diagnostics import printable
from flatlang.base.subset import Fault
from flatlang.golly import rules
from flatlang.golly.macrocell import Macrocell
from flatlang.golly.pattern import Pattern
from flatlang.golly.reading import text_of
from flatlang.golly.rle import sparse_rle_text
from flatlang.golly.rule_files import essentials, read_tree
from flatlang.golly.rules import LONGEST_NAME, Edges


class PatternScript(NamedTuple):
    uses: str
    params: str
    world: str
    table_file: str

    def __str__(self) -> str:
        return f"{self.uses}\n{self.params}\n{self.world}\nrun generations\nreport population = count(marked)\n"


def script_of(
    pattern: Pattern,
    given: str | None,
    folders: Sequence[Path],
    is_varied: bool = False,
    has_params: bool = True,
    wrapping: str = "wrap",
) -> PatternScript:
    """A rule that is `given` keeps the pattern's edges, unless it names its own."""
    (own_rule, own_edges), (rule, given_edges) = rules.split_rule(pattern.rule), rules.split_rule(given or "")
    rule = rule or own_rule or rules.LIFE
    if len(rule) > LONGEST_NAME or not re.fullmatch(r"[\w+/=,.@-]+", rule):
        raise Fault("`{}` is not the name of a rule", printable(rule[:LONGEST_NAME]))
    family, edges = rules.family_of(rule), rules.edges_of(given_edges or own_edges)
    if is_varied and (family == rules.TABLE or given_edges):
        raise Fault("a sweep can vary a rule within its family, but not among tables or edges\nsweep once for each")
    if (reach := rules.range_of(rule)) > limits.CELL_SIGHT:
        raise Fault("the rule `{}` has the range {}, which is past the limit of {}", rule, reach, limits.CELL_SIGHT)
    if not edges and family == "larger_than_life" and re.search(r"(?i),b0+\.|^[0-9]+,0+,", rule):
        raise Fault("the rule `{0}` has B0, which needs edges\ngive it some, as in `{0}:T100,100`", rule)
    if edges and family == "larger_than_life":
        edges = Edges(edges.shape, max(edges.width, 2 * reach), max(edges.height, 2 * reach))
    family = "life_with_b0" if family in ("life", "life_like") and is_varied else family
    file = _table_file(rule, folders) if family == rules.TABLE else None
    table = _table(file) if file else ""
    is_hex = bool(re.search(r"(?i)neighborhood\s*:\s*hex", table)) if file else rules.is_hexagonal(rule)
    seams = ", " + ("wrap" if given_edges else wrapping)
    shape = f"{edges.width} by {edges.height}{seams * (edges.shape == 'T')}" if edges else "unbounded"
    # The param will hold just what was given, which may say more than a standard rule takes.
    spec = "rule" if given in (None, rule) and has_params and not file else f'"{rule}"'
    world = [
        f"world {shape}{', hex' * is_hex} follows {family}({spec}{f', {_raw(table)}' * bool(file)})\n",
        "is_inverted = true\n" * (family == "life_with_b0" and pattern.generation % 2),
        f"place_pattern({_raw(_cells_text(pattern, bool(edges)))})\n",
    ]
    params = f'param rule = "{rule}"\n' * (not file or given is not None) + "param generations = 0\n"
    return PatternScript(f"use {family}\n", params, "".join(world), str(file or ""))


def file_text(path: Path) -> str:
    with path.open("rb") as file:
        data = file.read(limits.COLLECTION_LENGTH + 1)
    if len(data) > limits.COLLECTION_LENGTH:
        raise Fault("the file is longer than the limit of {:,} bytes", limits.COLLECTION_LENGTH)
    return text_of(data)


def _table_file(rule: str, folders: Sequence[Path]) -> Path:
    for folder in folders:
        if (file := folder / f"{rule.replace('/', '_')}.rule").is_file():
            return file
    title = "the rule `{0}` is of no family that flatlang knows, and there is no table `{0}.rule`"
    raise Fault(title + "\nput its table beside the pattern, or name the table's folder with `--rules DIR`", rule)


def _table(file: Path) -> str:
    text = file_text(file)
    try:
        read_tree(text)
    except Fault as fault:
        raise Fault("in {}, " + fault.template, file, *fault.values) from None
    return essentials(text).replace('"', "'")


def _raw(text: str) -> str:
    return '"""\n' + "".join(f"    {line}\n" for line in text.split("\n") if line) + '"""'


def _cells_text(pattern: Pattern, is_bounded: bool) -> str:
    """With its place and without its rule, which the script now says."""
    if isinstance(pattern, Macrocell):
        return "[M2]\n" + pattern.text
    if not (text := pattern.text):
        xs, ys, states = pattern.cells()
        text = sparse_rle_text((0, 0), ys, xs, states).partition("\n")[2]
    x, y = pattern.origin(is_bounded)
    return f"#CXRLE Pos={x},{y}\n" * bool(x or y) + text
