"""Takes a call of a primitive and leaves its usual case written out, since CPython pays dearly for a call.

Every other case still goes to the primitive, so the errors are the primitive's own.
"""

import ast
from functools import cache
from typing import Any

from flatlang.base.limits import COLLECTION_LENGTH
from flatlang.base.subset import LARGEST, parse_python

# Machine code must hear of an edit to a list or dict that it holds a copy of.
UNHELD = "(not held or id(a) not in held)"
ROOMY = f"len(a) < {COLLECTION_LENGTH}"
MODEST = "len(a) < LONG_COLLECTION"
FITS = "(x := {}).bit_length() < 64"
BOTH_FIT = "(x := a[0] {0} b[0]).bit_length() < 64 and (y := a[1] {0} b[1]).bit_length() < 64"
ON_THE_WORLD = "BOUNDED and 0 <= a[0] < width and 0 <= a[1] < height"
FEW_PLACES = f"0 <= b < 63 and {FITS.format('a << b')}"

# For each primitive, with the arguments a, b and c: the usual case, and what it gives or does then.
USUAL_CASES = {
    "add": (FITS.format("a + b"), "x"),
    "subtract": (FITS.format("a - b"), "x"),
    "multiply": (FITS.format("a * b"), "x"),
    "shift_left": (FEW_PLACES, "x"),
    "shift_right": ("b >= 0", "a >> b"),
    "floor_divide": ("b > 0", "a // b"),
    "modulo": ("b > 0", "a % b"),
    "absolute": (f"a >= -{LARGEST}", "abs(a)"),
    "finite": ("abs(a) < 1e308", "a"),
    "add_points": (BOTH_FIT.format("+"), "(x, y)"),
    "subtract_points": (BOTH_FIT.format("-"), "(x, y)"),
    "step_of": ("True", "(STEP_X[a], STEP_Y[a])"),
    "in_range": ("True", "b[0] <= a <= b[1]"),
    "item_at": ("0 <= b < len(a)", "a[b]"),
    "set_item": (f"0 <= b < len(a) and {UNHELD}", "a[b] = c"),
    "collect": (ROOMY, "a.append(b)"),
    "append": (f"{ROOMY} and {UNHELD}", "a.append(b)"),
    "pop": (f"a and {UNHELD}", "a.pop()"),
    "pop_at": (f"0 <= b < len(a) and {UNHELD}", "a.pop(b)"),
    "joined": ("len(a) + len(b) < SHORT_COLLECTION", "a + b"),
    "stretch": ("0 <= b[0] <= b[1] < len(a) and b[1] - b[0] < SHORT_COLLECTION", "a[b[0] : b[1] + 1]"),
    "backwards": (MODEST, "a[::-1]"),
    "gathered": (MODEST, "[*a]"),
    "values_of": (MODEST, "[*a.values()]"),
    "range_items": ("a[1] - a[0] < LONG_COLLECTION", "[*range(a[0], a[1] + 1)]"),
    "index_of": ("type(b) is not list and type(b) is not dict and len(a) < SHORT_COLLECTION and b in a", "a.index(b)"),
    "in_order": ("0 < len(a) < 32 and type(a[0]) is not list", "sorted(a)"),
    "look_up": ("(x := a.get(b)) is not None", "x"),
    "look_up_or": ("True", "a.get(b, c)"),
    "insert": (f"0 <= b <= len(a) < LONG_COLLECTION and {UNHELD}", "a.insert(b, c)"),
    "extend": (f"len(a) + len(b) < LONG_COLLECTION and {UNHELD}", "a.extend(b)"),
    "of_length": ("len(a) == b", "a"),
    "add_member": (UNHELD, "a[b] = None"),
    "discard": (UNHELD, "a.pop(b, None)"),
    "put": (UNHELD, "a[b] = c"),
    "int_of_text": ("a.isdigit() and a.isascii() and len(a) < 19", "int(a)"),
    "direction": ("(x := ways_by_name.get(a)) is not None and (x & 3 or not HEX)", "x"),
    "inside": (ON_THE_WORLD, "True"),
    "cell_to_read": (ON_THE_WORLD, "a[1] * width + a[0]"),
    "cell_to_write": (ON_THE_WORLD, "a[1] * width + a[0]"),
    "repeated_text": ("b < SHORT_COLLECTION > len(a)", "a * b"),
    "tail": ("0 <= b <= len(a) < SHORT_COLLECTION", "a[b:]"),
    "copied": (MODEST, "a[:]"),
    "stripped": ("True", "a.strip()"),
    "upper": ("True", "a.upper()"),
    "lower": ("True", "a.lower()"),
    "split_words": ("len(a) < SHORT_COLLECTION", "a.split()"),
    "split_at": ("b", "a.split(b)"),
    "has_input": ("cursor[READ_AT] < cursor[SOLID_END]", "True"),
    "code_of": ("len(a) == 1", "ord(a)"),
}


@cache
def _parsed(template: str) -> ast.Module:
    return parse_python(template)


def filled(template: str, **parts: ast.expr | str) -> list[ast.stmt]:
    """Our own Python, with each of these names replaced by another name or by a tree."""

    def copied(node: Any) -> Any:
        if isinstance(node, list):
            return [*map(copied, node)]
        if isinstance(node, ast.Name) and node.id in parts:
            part = parts[node.id]
            return ast.Name(part, node.ctx) if isinstance(part, str) else part
        if not isinstance(node, ast.AST):
            return node
        return type(node)(*[copied(getattr(node, field)) for field in node._fields])

    body: list[ast.stmt] = copied(_parsed(template).body)
    return body


def inlined(primitive: str, arguments: list[ast.expr], prefix: str, is_orderly: bool) -> ast.stmt:
    """An `Expr`, unless the primitive assigns. `is_orderly` says that no argument can change a variable."""
    test, outcome = USUAL_CASES[primitive]
    parts: dict[str, ast.expr | str] = {"x": "kept_x", "y": "kept_y"}
    bindings = []
    for letter, argument in zip("abc", arguments, strict=False):
        if isinstance(argument, ast.Constant) or (is_orderly and isinstance(argument, ast.Name)):
            parts[letter] = argument
        else:
            parts |= {letter: prefix + letter, f"given_{letter}": argument}
            bindings.append(f"({letter} := given_{letter}) is not None")
    test, otherwise = " and ".join([*bindings, test]), f"{primitive}({', '.join('abc'[: len(arguments)])})"
    template = (
        f"if {test}: {outcome}\nelse: {otherwise}" if " = " in outcome else f"({outcome}) if {test} else {otherwise}"
    )
    return filled(template, **parts)[0]
