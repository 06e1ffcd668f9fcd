"""Makes well-typed scripts at random. They end, but may well end in a run-time error."""

import re

SCALARS = ["int", "real", "bool", "text", "point", "direction", "tone"]
TYPES = [*SCALARS, "list[int]", "list[point]", "list[text]", "dict[int, text]"]
WRITTEN = {"tone": "pale | mid | dark"}

LITERALS = {
    "int": ["0", "1", "2", "3", "-1", "7", "-5", "64", "1000", "tick", "width"],
    "real": ["0.5", "-1.25", "3.0", "0.1"],
    "bool": ["true", "false"],
    "text": ['"a"', '"R"', '"é"', '"LRF"', '"two words"'],
    "point": ["(0, 0)", "(1, 2)", "(2, 1)", "(1, 1)"],
    "direction": ["east", "west", "northeast", "southwest"],
    "tone": ["pale", "mid", "dark"],
    "list[int]": ["[1, 2, 3]", "[5]", "list(0..3)"],
    "list[point]": ["[(0, 1), (1, 0)]", "(1, 1).sides"],
    "list[text]": ['["F", "L"]'],
    "dict[int, text]": ['{1: "x", 2: "yz"}'],
}
EXTREMES = {"int": ["9223372036854775807", "-9223372036854775808", "4e18"], "real": ["1.0e300"], "text": ['""']}

# <type> stands for a value of that type, and <type:name> for one that may use the new name.
FORMS = {
    "int": [
        *(f"(<int> {sign} <int>)" for sign in "+-*&|^+-"),
        *["(<int> // (<int> | 1))", "(<int> % (<int> | 1))", "(<int> // 3)", "(<int> % 4)", "(<int> >> (<int> & 127))"],
        *[
            "(<int> << (<int> & 7))",
            "(9 // <int>)",
            "<list[int]>[<int> % 3]",
            "(<int> ** (<int> & 3))",
            "(-<int>)",
            "(~<int>)",
            "abs(<int>)",
            "sign(<real>)",
        ],
        *["min(<int>, <int>)", "max(<int>, <int>)", "round(<real>)", "int(<real>)", "int(<bool>)", "int(<tone>)"],
        *["len(<text>)", "len(<list[int]>)", "len(<dict[int, text]>)", "<point>.x", "<point>.row", "<point>.level"],
        *["<list[int]>[0]", "<list[int]>[-1]", "distance(<point>, <point>)", "count(Ant at <point>)", "count(Bug)"],
        *["sum(<int:int> for $ in <list[int]>)", "count(<bool:point> for $ in <point>.around)", "count(marked)"],
        *["max(<int:int> for $ in 0..2)", "random(5)", "twice(<int>)", "score", "sum($.energy for $ in Ant)"],
    ],
    "real": [
        *(f"(<real> {sign} <real>)" for sign in "+-*"),
        *["(<int> / 4)", "(<real> / 0.3)", "(<real> // 0.7)", "(<real> % -1.5)", "sqrt(abs(<real>))", "random()"],
        *["(<real> + <int>)", "<point>.heat", "min(<real>, <real>)", "(abs(<real>) ** 0.5)"],
    ],
    "bool": [
        *(f"(<{type}> {sign} <{type}>)" for type in ("int", "real", "text", "tone") for sign in ("<", "==", ">=")),
        *["(<bool> and <bool>)", "(<bool> or <bool>)", "(not <bool>)", "(<int> < <int> <= <int>)", "chance(0.5)"],
        *["(<point> != <point>)", "(<int> in <list[int]>)", "(<text> in <text>)", "(<int> in <dict[int, text]>)"],
        *["(<int> in -2..<int>)", "<point>.inside", "<point>.lit", "any(Bug at <point>)", "(<bool> ^ <bool>)"],
        *["all(<bool:text> for $ in <text>)", "(<list[int]> == <list[int]>)", "(<point> in marked)"],
    ],
    "text": [
        *["(<text> + <text>)", '(<text> + "x")[0]', "<text>[0..]", "upper(<text>)", "letter(<direction>)"],
        *["text(<int>)", "text(<list[point]>)", "text(<real>)", "join(<list[text]>)", "<point>.label"],
        *['<dict[int, text]>.get(<int>, "?")', "min(<list[text]>)", "chr(97 + <int> % 26)"],
    ],
    "point": [
        *["(<int> % 3, <int> % 3)", "(<point> + <direction>)", "(<point> - <point>)", "sign(<point>)"],
        *["(<point> * 2)", "choose(<list[point]> + [(0, 0)])"],
    ],
    "direction": ["(<direction> + right)", "(<direction> - back * (<int> % 9))", "choose(directions)"],
    "tone": ["<point>.tone"],
    "list[int]": [
        *["[<int>, <int>]", "[<int:int> for $ in <list[int]>]", "(<list[int]> + <list[int]>)", "sorted(<list[int]>)"],
        *["shuffle(<list[int]>)", "reversed(<list[int]>)", "(<list[int]> * 2)", "<list[int]>[0..0]"],
    ],
    "list[point]": ["<point>.sides", "[$ for $ in <list[point]> if <bool:point>]", "[$.here for $ in Ant]", "marked"],
    "list[text]": ["[<text>, <text>]", 'split(<text> + " z")', 'sorted(<text> + "b")'],
    "dict[int, text]": ["{<int>: <text>, <int>: <text>}"],
}
AGENT_FORMS = {"int": ["energy"], "point": ["here", "ahead"], "direction": ["heading"], "bool": ["alive"]}

ANYWHERE = ["print <int>, <text>", "print <real>, <bool>, <point>", "print <list[int]>, <tone>, <direction>"]
CHANGES = [
    *["score = <int> % 1000", "(<int> % 3, 1).level = <int> % 4", "(1, <int> % 3).tone = <tone>"],
    *["(2, 2).label = <text>", "(0, 1).heat = <real>", "(0, 2).lit = <bool>"],
    "if count(Ant) < 9: spawn Ant(energy = <int> % 9) at (<int> % 3, 0) facing <direction>",
]
ACTS = ["turn right", "face <direction>", "energy += <int> % 5", "here.level = <int> % 4", "here.lit = not here.lit"]
RISKY_ACTS = ["move", "move <direction>", "if not move: turn left", "jump (1, <int> % 3)", "if <bool>: remove"]
SHAPES = ["3 by 4", "4 by 3, wrap", "unbounded", "3 by 3, hex", "5 by 3, wrap, hex"]


class Generator:
    def __init__(self, random):
        self.random, self.serial = random, 0

    def name(self):
        self.serial += 1
        return f"v{self.serial}"

    def value(self, type, scope, depth=2):
        random = self.random
        if depth > 0 and random.random() < 0.7:
            form = random.choice(FORMS[type] + [f"(<{type}> if <bool> else <{type}>)"])
            return self.fill(form, scope, depth - 1)
        if random.random() < 0.04 and type in EXTREMES:
            return f"({random.choice(EXTREMES[type])})"
        named = [name for name, known in scope.items() if known == type]
        named += AGENT_FORMS.get(type, []) if "self" in scope else []
        chosen = random.choice(named if named and random.random() < 0.6 else LITERALS[type])
        return f"({chosen})" if chosen.startswith("-") else chosen

    def fill(self, form, scope, depth=2):
        name = self.name()

        def filled(hole):
            return self.value(hole[1], scope | ({name: hole[2]} if hole[2] else {}), depth)

        return re.sub(r"<([a-z][a-z\[\], ]*)(?::([a-z]+))?>", filled, form.replace("$", name))

    def block(self, scope, simple, depth=2):
        scope, lines = dict(scope), []
        for _ in range(self.random.randint(1, 3)):
            lines += self.statement(scope, simple, depth)
        return ["    " + line for line in lines]

    def statement(self, scope, simple, depth):
        random, name = self.random, self.name()
        roll = random.random() * (1 if depth else 0.7)
        own = [each for each in scope if each.startswith("v")]
        if roll < 0.4:
            return [self.fill(random.choice(simple), scope)]
        if roll < 0.6 or (roll < 0.7 and not own):
            type = random.choice(TYPES)
            line = f"let {name} = {self.value(type, scope)}"
            scope[name] = type
            return [line]
        if roll < 0.7:
            target = random.choice(own)
            return [f"{target} = {self.value(scope[target], scope)}"]

        def nested(head, extra=(), more=()):
            return [self.fill(head, scope), *self.block(scope | dict(extra), [*simple, *more], depth - 1)]

        leaving = ["if <bool>: break", "if <bool>: continue"]
        if roll < 0.8:
            return nested("if <bool>:") + (nested("else:") if random.random() < 0.5 else [])
        if roll < 0.9:
            type, source = random.choice([("int", "0..<int> % 4"), ("point", "<point>.sides"), ("text", '"ab"')])
            return nested(f"for i{name} in {source}:", {f"i{name}": type}, leaving)
        if roll < 0.95 or CHANGES[0] not in simple:
            arms = nested("0, 1 if <bool>:") + nested("2..9:") + nested("else:")
            return [self.fill("match <int>:", scope), *("    " + line for line in arms)]
        return [
            random.choice(["ask Ant:", "ask Ant at (1, 0):"]),
            *self.block(scope | {"self": "Ant"}, [*ANYWHERE, *ACTS, "if <bool>: remove"], depth - 1),
        ]

    def handler(self, head, scope, simple):
        return ["    " + line for line in [f"{head}:", *self.block(scope, simple)]]

    def script(self):
        random, me = self.random, {"self": "Ant", "limit": "int", "table": "list[int]"}
        shape = random.choice(SHAPES)
        lines = ["let limit = 3", "let table = [4, 5, 6]", "def twice(n: int) -> int: return n * 2", f"world {shape}:"]
        lines += ["    cell level: 0..3", f"    cell tone: {WRITTEN['tone']} = mid", "    cell lit: bool"]
        lines += ["    cell heat: real", "    cell label: text", "    var score = 0"]
        lines += self.handler("on tick", {}, ANYWHERE + CHANGES) if random.random() < 0.4 else []
        if random.random() < 0.4 and shape != "unbounded":
            writes = ["here.level = <int> % 4", "here.lit = <bool>", "here.tone = <tone>", "here.heat = <real>"]
            # No write is then certain, so the checker takes none for lost.
            lines += self.handler("on cell", {"here": "point"}, [f"if here.inside: {write}" for write in writes])
        order = random.choice(["", "", " in reading order", " in random order"])
        lines += ["agent Bug", f"agent Ant{order}:", "    var energy = 3"]
        lines += self.handler("on step", me, ANYWHERE + CHANGES + ACTS + RISKY_ACTS * 2)
        lines += self.handler('on "F"', me, ACTS + RISKY_ACTS) + self.handler('on "L"', me, ANYWHERE + ACTS)
        for event, extra in (("move", "if <bool>: cancel"), ("enter", "if <bool>: remove"), ("edge", "turn back")):
            if random.random() < 0.3:
                lines += self.handler(f"on {event}", me | {"way": "direction"}, [*ANYWHERE, *ACTS, extra])
        lines += self.handler("on settle", me, ACTS + RISKY_ACTS) if random.random() < 0.2 else []
        lines += ["spawn Bug at (1, 1)", "spawn Ant at (1, 0)", "spawn Ant at (2, 2) facing west", "run 2"]
        running = ["run 2", "run 3 until <bool>", 'send "FLF" to Ant', "suppose: run 2; print score"]
        scope = {}
        for _ in range(3):
            lines += self.statement(scope, ANYWHERE + CHANGES + running, 2)
        lines.append("print tick, score, random(1000), [text(a.here) + text(a.energy) + text(a.heading) for a in Ant]")
        lines.append('print ["{p} {p.level} {p.tone} {p.lit} {p.heat} {p.label}" for p in marked]')
        return "\n".join(lines) + "\n"
