"""Makes scripts at random whose handlers are drawn from the registry of primitives, so that none is left out.

Each script uses only a few forms, or nearly all would meet an obstacle and never come to a fast path.
"""

import re
from functools import cache
from itertools import product

from flatlang import builtins as builtins
from flatlang.analysis.effects import SCRIPT_ONLY
from flatlang.check.drawing import DRAWING
from flatlang.language.primitives import PRIMITIVES, spellings_of

SHAPES = {
    "bounded": "from MAP",
    "large": "40 by 35",
    "torus": "from MAP, wrap",
    "large torus": "33 by 34, wrap",
    "tiny torus": "2 by 1, wrap",
    "cylinder": "from MAP, wrap x",
    "hex cylinder": "4 by 3, wrap y, hex",
    "hex": "5 by 4, hex",
    "hex torus": "4 by 5, wrap, hex",
    "unbounded": "unbounded",
    "unbounded hex": "unbounded, hex",
}
MODES = ["walker", "walker", "crowd", "cells", "cells"]
MAPS = ['["001000", "000200", "000000", "000100"]', '["200000", "000010", "000000", "000000"]']
# Each script variable has these values in turn. Some are equal without being the same.
VARIABLES = {
    "n": ("int", ["2", "3", "2"]),
    "r": ("real", ["0.0", "-0.0", "1.5"]),
    "p": ("point", ["(1, 0)", "(0, 0)", "(0, 1)"]),
    "t": ("text", ['"R"', '"1"', '"L"']),
    "xs": ("list[int]", ["[2, 1]", "[1, 2]", "[1, 2, 0]"]),
    "rs": ("list[real]", ["[0.0, -0.0]", "[-0.0, 0.0]", "[0.5]"]),
    "d": ("dict[int, int]", ["{1: 0, 2: 1}", "{2: 1, 1: 0}", "{0: 2, 1: 1}"]),
}
LEAVES = {
    "int": ["0", "1", "1", "2", "3", "(-1)", "90", "here.color", "here.color", "level", "5e18"],
    "real": ["0.5", "(-0.0)", "2.0", "(-1.25)", "here.heat"],
    "bool": ["true", "false", "here.lit"],
    "text": ['"1"', '"2"', '"1"', '"2"', '"R"', '"e"', '"3 4"'],
    "point": ["here", "here", "here", "(0, 0)", "(4, 0)", "(1, 1)", "(0, -1)"],
    "direction": ["east", "west", "northeast", "southwest"],
    "range": ["(0..1)", "(1..3)", "(0..0)"],
    "enum": ["here.tone"],
    "kind": ["Ant", "Ant", "Rock"],
    "agent": ["first(Ant)"],
}
OWN_LEAVES = {"int": ["state"], "point": ["ahead"], "direction": ["heading"], "agent": ["self"] * 3}
# What has no entry of its own in the registry. `$` is a new name, which `{type:$}` may use as an item of T.
SYNTAX = [
    *(f"{{T}} {sign} {{T}} -> bool" for sign in ("==", "!=")),
    *(f"{{{type}}} {sign} {{{type}}} -> bool" for type in ("int", "real", "text", "list[T]") for sign in ("<", ">=")),
    *(f"{{real}} {sign} {{real}} -> real" for sign in "+-*"),
    *(f"{{int}} {sign} {{int}} -> int" for sign in "&|^"),
    *("{bool} and {bool} -> bool", "{bool} or {bool} -> bool", "not {bool} -> bool", "{T} if {bool} else {T} -> T"),
    *(
        "{point}.x -> int",
        "{point}.color -> int",
        "{point}.lit -> bool",
        "{point}.heat -> real",
        "({int}, {int}) -> point",
    ),
    *(
        "{point} + {direction} -> point",
        "{int}..{int} -> range",
        "{T} in {list[T]} -> bool",
        "{K} in {dict[K, V]} -> bool",
    ),
    *("[{T}, {T}] -> list[T]", "[$ for $ in {list[T]} if {bool:$}] -> list[T]", "list({dict[K, V]}) -> list[K]"),
    *("list({range}) -> list[int]", "list({text}) -> list[text]", "first({list[T]}) -> T", "first({dict[K, V]}) -> K"),
    *("sum({int:$} for $ in {list[T]}) -> int", "any({bool:$} for $ in {list[T]}) -> bool", "len({list[T]}) -> int"),
    *("min({list[T]}) -> T", "max({int}, {int}) -> int", "min({real}, {real}) -> real", "same({T}) -> T"),
    *(
        "({T}, {int}, {bool})[0] -> T",
        "({T}, {real}) < ({T}, {real}) -> bool",
        "set({list[T]}) -> set[T]",
        "list({set[T]}) -> list[T]",
    ),
    *(
        "{T} in {set[T]} -> bool",
        *(f"{{set[T]}} {sign} {{set[T]}} -> set[T]" for sign in "|&-"),
        "sample({list[T]}, {int}) -> list[T]",
    ),
    *(f"{word}({{list[T]}}, $ -> {{int:$}}) -> T" for word in ("min", "max", "best", "choose")),
    *(
        "sorted({list[T]}, $ -> {real:$}) -> list[T]",
        "heap_pop({list[T]} + []) -> T",
        "len(regions({list[T]}, $ -> {list[T]:$})) -> int",
    ),
    *("{point}.color = ({int}) % 3", "{point}.lit = {bool}", "level = {int} % 4"),
]
ITEMS = ["int", "point", "real", "text", "agent"]
# Ways from a value to a whole number. Any value can go by its text.
MEASURES = {
    "int": ["$"],
    "bool": ["int($)"],
    "real": ["int($ * 4)"],
    "point": ["$.x + 2 * $.y", "$.color", "$.color", "int($.inside)", "len($.sides)"],
    "direction": ["$.x", "(here + $).color"],
    "list[int]": ["len($)", "sum($[0..min(len($), 1) - 1])"],
    "list[point]": ["len($)", "sum(q.color for q in $)"],
    "list[agent]": ["len($)"],
}
DIGEST = "def digest(words: text) -> int: return sum(ord(words[i]) * (i + 1) for i in 0..len(words) - 1)"
HOLE = re.compile(r"\{(?:\w+: )?([^{}:]+?)(:\$)?\}")


def handler_primitives():
    return [name for name, entry in PRIMITIVES.items() if not set(entry.effects) & {*SCRIPT_ONLY, *DRAWING}]


@cache
def forms():
    """Each as its primitive's name, its phrase, its type, and what T stands for in it."""
    written = [("", form) for form in SYNTAX]
    written += [
        (name, each) for name in handler_primitives() if spellings_of(name) for each in PRIMITIVES[name].spellings
    ]
    found = []
    for (name, form), item in product(written, ITEMS):
        if "plan" not in form and (item == "int" or re.search(r"\bT\b", form)):
            phrase, _, type = re.sub(r"\b[KV]\b", "int", re.sub(r"\bT\b", item, form)).rpartition(
                " -> " if " -> " in form else "\0"
            )
            found.append((name, phrase, type, item) if phrase else (name, type, "", item))
    return found


class Handlers:
    """`focus` is a primitive that the script is sure to use."""

    def __init__(self, random, focus=None, modes=MODES):
        self.random, self.serial = random, 0
        self.shape, self.mode = random.choice([*SHAPES]), random.choice(modes)
        # Only a world without agents is hashed.
        self.is_deserted = self.mode == "deserted"
        if self.is_deserted:
            self.shape, self.mode = random.choice([each for each in SHAPES if "unbounded" in each]), "cells"
        names = [focus or random.choice(sorted({form[0] for form in forms()}))] + [""] * random.randint(1, 5)
        names += random.sample(sorted({form[0] for form in forms()}), random.randint(0, 3))
        self.forms = [random.choice([form for form in forms() if form[0] == name]) for name in names]

    def value(self, type, scope, depth):
        random = self.random
        leaves = LEAVES.get(type, []) + OWN_LEAVES.get(type, []) * (self.mode != "cells")
        leaves = leaves + [name for name, known in scope.items() if known == type] * 3
        if depth > 0 and (fitting := [form for form in self.forms if form[2] == type]) and random.random() < 0.6:
            return f"({self.filled(random.choice(fitting), scope, depth - 1)})"
        if leaves and (not type.startswith("list") or random.random() < 0.6):
            return random.choice(leaves)
        if type.startswith("list"):
            return f"[{', '.join(self.value(type[5:-1], scope, depth - 1) for _ in range(random.randint(1, 3)))}]"
        makers = [form for form in forms() if form[2] == type and f"{{{type}}}" not in form[1]]
        return f"({self.filled(random.choice(makers), scope, depth - 1)})"

    def filled(self, form, scope, depth=2):
        self.serial += 1
        name = f"v{self.serial}"
        phrase = HOLE.sub(
            lambda hole: self.value(hole[1], scope | ({name: form[3]} if hole[2] else {}), depth), form[1]
        )
        return phrase.replace("$", name)

    def statements(self, scope):
        """Each value has a say in what happens."""
        random, lines = self.random, []
        for form in [*self.forms[:0:-1][: random.randint(0, 2)], self.forms[0]]:
            phrase, name = self.filled(form, scope), f"v{self.serial}_"
            if not form[2]:
                lines.append(f"if {self.value('bool', scope, 2)}: {phrase}")
                continue
            lines.append(f"let {name} = {phrase}")
            scope = scope | {name: form[2]}
            measures = MEASURES.get(form[2], []) * 3 + ["digest(text($))"]
            lines.append(random.choice(self.outcomes()).replace("$", f"({random.choice(measures).replace('$', name)})"))
        return lines

    def outcomes(self):
        common = ["here.color = (here.color + $) % 3", "here.lit = $ % 2 == 1", "here.heat = $ % 5 / 2"]
        if self.mode == "cells":
            return [
                each.replace(
                    "here.",
                    "if here.color > 0: here.",
                    self.is_deserted or ("unbounded" in self.shape and self.random.random() < 0.7),
                )
                for each in common
            ]
        own = ["total += $", "total += $", "state = (state + $) % 3", "if $ % 2 == 0: turn left", "sum_all += $"]
        return [*common, *own, "total += $; total -= 5e18; total += 5e18; total += 5e18; total -= 5e18"][
            : 8 + (self.random.random() < 0.3)
        ]

    def script(self):
        random, scope = self.random, {name: type for name, (type, _) in VARIABLES.items()}
        lines = [f"let {name} = {values[0]}" for name, (_, values) in VARIABLES.items()]
        lines += [DIGEST, "def same(value): return value", f"world {SHAPES[self.shape].replace('MAP', MAPS[0])}:"]
        world = [
            "cell color: 0..2",
            "cell lit: bool",
            "cell heat: real",
            "cell tone: pale | dark",
            "var level = 1",
            "var sum_all = 0",
        ]
        ant = ["var state: 0..2", "var total = 0"]
        if self.mode == "cells":
            world += ["on cell:", *("    " + line for line in self.statements(scope))]
            world += random.choice([[], [], ["on tick: level = 3 - level"], ["on tick: level = min(level + 1, 3)"]])
        else:
            walk = random.choice(
                [
                    "move",
                    "if not move: turn right",
                    "turn right if here.color == 0 else left; here.color = (here.color + 1) % 2; move",
                ]
            )
            ant += ["on step:", *("    " + line for line in [*self.statements(scope), walk])]
            if random.random() < 0.3:
                ant += [
                    f"on {random.choice(['enter', 'edge', 'settle', 'move'])}:",
                    *("    " + line for line in self.statements(scope)),
                ]
        if self.mode == "crowd" and random.random() < 0.4:
            aims = ["clock += tick", "clock += random(3); print clock", "sum_all += 1", "level = tick % 3"]
            aims += ["print sum_all", "print (1, 0).color, count(marked)", "print [each.x for each in Ant]", "show"]
            world += ["var clock = 0", f"on tick: {random.choice(aims)}"]
        lines += ["    " + line for line in world] + ["agent Rock", "agent Ant:"] + ["    " + line for line in ant]
        at = "(30 + {}, 30)" if "unbounded" in self.shape else "({}, 0)"
        start = ["ask spawn Ant at (0, 0): remove"] * random.randint(0, 1) + [f"{at.format(1)}.color = 2"]
        start += [f"spawn Ant at {at.format(rank % 2)}" for rank in range(3 if self.mode == "crowd" else 1)]
        start += [f"spawn Rock at {at.format(1)}"] * (random.random() < 0.15)
        start = (
            [f"({x}, {y}).color = {1 + x % 2}" for x, y in [(31, 30), (0, 0), (-1, 0)]] if self.is_deserted else start
        )
        lines += start
        for turn in range(3):
            lines += [self.run(), "print tick, level, sum_all, random(99)"]
            lines += [
                f"{name} = {values[(turn + 1) % 3]}"
                for name, (_, values) in VARIABLES.items()
                if turn == 0 or random.random() < 0.3
            ][:: random.choice([1, 1, -1])][random.choice([0, 3, 6]) :]
            if "MAP" in SHAPES[self.shape] and random.random() < 0.4:
                lines += [f"reset from {MAPS[(turn + 1) % 2]}", *start]
        return "\n".join(lines) + "\n"

    def run(self):
        random = self.random
        if self.mode == "cells":
            return f"run {1 if 'unbounded' in self.shape or 'large' in self.shape else random.randint(1, 4)}"
        if self.mode == "walker" and random.random() < 0.04:
            return random.choice(["run 4500", "run 4500 until highway; print highway, period, drift, onset"])
        if random.random() < 0.1:
            return f"run 150 until {random.choice(['repeats', 'stable'])}; print stable, repeats, period, onset"
        return f"run {random.randint(1, 60)}" + random.choice(
            ["", "", "", " until first(Ant).state == 2", " until count(Ant) > 3"]
        )
