"""Makes scripts with random `on cell` handlers, which print the whole world after each of a few runs."""

from flatlang.base.diagnostics import CheckError
from support.running import script_of

SHAPES = ["{} by {}", "{} by {}, wrap", "{} by {}, hex", "{} by {}, wrap, hex", "unbounded", "unbounded, hex"]

FIELDS = {
    "live": ("bool", "chance(0.4)"),
    "state": ("idle | busy | done", "choose([idle, busy, done])"),
    "level": ("-2..5", "random(8) - 2"),
    "age": ("0..300", "random(301)"),
    "mass": ("int", "random(1000) - 500"),
    "heat": ("real", "random()"),
    "wind": ("direction", "choose(directions)"),
    "sign": ("text", 'choose(["a", "b", " "])'),
    "goal": ("point", "(random(3), random(3))"),
}
DEFAULTS = {"live": "true", "state": "done", "level": "3", "mass": "-7", "heat": "0.5"}

# `{I}` is a whole number, `{B}` a bool, `{R}` a real, `{P}` a place, `{N}` neighbours and `{D}` a direction.
# `{q}` is a loop's own place. A form that names a field is used only if the world has it.
FORMS = {
    "I": "0|1|2|3|-1|7|100|bias|limit|{P}.level|{P}.age|{P}.mass|int({P}.state)|{P}.goal.x|int({B})|({I} + {I})|"
    "({I} - {I})|({I} * {I})|({I} // 3)|({I} % 5)|({I} % -3)|({I} // (2 * {I} + 1))|({I} & {I})|({I} ^ {I})|({I} >> 1)|"
    "min({I}, {I})|max({I}, {I}, 1)|abs({I})|sign({I})|({I} if {B} else {I})|count({q}.live for {q} in {N})|"
    "count({q}.state == busy for {q} in {N})|sum({q}.level for {q} in {N})|sum({q}.mass for {q} in {N} if {B})|"
    "max({q}.age for {q} in [here] + {N})|len({N})|table[{I} % 4]|long[{I} % 40]|costs.get({I}, 1)|twice({I})|"
    "round({R})|floor({R})|int({R})|({I} ** 2)|(1 << {I} % 4)|len([{q} for {q} in {N} if {q}.live])",
    "B": "{P}.live|{P}.state == busy|{P}.state != idle|{I} < {I}|{I} == {I}|{I} >= {I}|{R} > {R}|(not {B})|"
    "({B} and {B})|({B} or {B})|({B}) != ({B})|{I} in [2, 3]|{I} in table|{I} in 1..4|0 < {I} <= 4|{P}.inside|"
    'any({q}.live for {q} in {N})|all({q}.level < 4 for {q} in {N})|{P} in marked|{P}.sign == "a"|{P}.sign in "ab"|'
    "{P}.wind == east|{P}.goal == (1, 1)|is_odd({I})",
    "R": "0.5|rate|{P}.heat|({R} + {R})|({R} * 0.25)|({R} - {I})|({I} / 4)|sum({q}.heat for {q} in {N})|abs({R})|"
    "sqrt(abs({R}))|min({R}, {R})",
    "P": "here|here|here|(here + {D})|(here + {D})|(here - (1, 0))|(here + here.wind)|(here if {B} else here + {D})",
    "N": "here.around|here.sides|[here + east, here + west]",
    "D": "east|west|northeast|southeast|southwest|northwest",
}
BOUNDED_FORMS = {
    "I": "here.x|here.y|{P}.row|{P}.column|width|distance(here, (2, 1))|tick",
    "B": "here == (0, 0)|here in corners|{P} == (1, 1)",
    "P": "(here + {D} * 2)|(here + (3, -2))",
    "N": "(here + east).sides",
}
RANDOM_FORMS = {"I": "random(5)|random(1 + abs({I}))|choose([here] + {N}).level", "B": "chance(rate)|chance({R})"}
AGENT_FORMS = {"I": "count(Bug at {P})", "B": "any(Bug at {P})|any(any(Bug at {q}) for {q} in {N})"}
RISKY_FORMS = {"I": "(60 // {I})|table[{I}]|costs[{I}]|({I} * 4611686018427387904)", "R": "(1 / {R})|sqrt({R})"}
WRITES = (
    "here.live = {B}|here.state = busy|here.state = {P}.state|here.state = done if {B} else idle|"
    "here.level = {I} % 8 - 2|here.age = {I} % 301|here.mass = {I} % 2000 - 9|here.heat = max(-9.0, min({R}, 9.0))|"
    'here.wind = {P}.wind + right|here.sign = "a" if {B} else {P}.sign|here.goal = ({I} % 3, {P}.goal.x)'
)
RISKY_WRITES = 'here.level = {I}|here.age += 1|here.mass = {I} * here.mass|if {B} and {B}: fail("no")'
COMPOUNDS = (
    "if {B}:\n{S}|if {B}:\n{S}\nelif {B}:\n{S}\nelse:\n{S}|match {I}:\n 0, 1: {W}\n 2..4 if {B}: {W}\n else: {W}|"
    "if {B}: return|let {q} = 0\nfor p in {N}:\n if {B}: continue\n if p.live: {q} += 1\n if {q} > 2: break\n"
    " if {q} == 2 and {B}: return\nif {q} == 1: {W}|"
    "let {q} = 0\nfor d in directions:\n {q} += (here + d).level\n if {q} > 6: break\nif {q} > 3: {W}"
)
OPENING = """let table = [3, 0, 2, 5]
let long = [n * n % 7 for n in 0..39]
let costs = {0: 2, 1: 5, 3: -1}
let corners = [(0, 0), (2, 1)]
let limit = 3
let rate = 0.3
def twice(n: int) -> int:
    if n < 0: return 0
    return n + n
def is_odd(n: int) -> bool: return n % 2 == 1
"""


class Writer:
    def __init__(self, generator, fields, tables):
        self._generator, self._names, self._tables = generator, 0, tables
        self._absent = [f".{name}" for name in FIELDS if name not in fields]

    def written(self, kind, depth):
        forms = [form for table in self._tables if kind in table for form in table[kind].split("|")]
        forms = [form for form in forms if not any(name in form for name in self._absent)]
        if depth <= 0:
            forms = [form for form in forms if not any(f"{{{inner}}}" in form for inner in "IBRS")] or forms
        self._names += 1
        first, *parts = self._generator.choice(forms).replace("{q}", f"q{self._names}").split("{")
        for part in parts:
            first += (self.block(depth - 1) if part[0] == "S" else self.written(part[0], depth - 1)) + part[2:]
        return first

    def block(self, depth):
        kinds = [self._generator.choice("WC") if depth > 1 else "W" for _ in range(self._generator.randint(1, 2))]
        return "\n".join(" " + line for kind in kinds for line in self.written(kind, depth).split("\n"))


def generated_script(generator, shape, is_large):
    """One with no lost write, which the checker would refuse."""
    while True:
        try:
            script_of(source := _drafted_script(generator, shape, is_large))
            return source
        except CheckError as error:
            assert all("throw away" in diagnostic.title for diagnostic in error.diagnostics), source


def _drafted_script(generator, shape, is_large):
    is_bounded = "unbounded" not in shape
    fields = generator.sample(list(FIELDS), generator.randint(1, 4))
    is_random, is_risky, has_agents = (generator.random() < 0.3 for _ in range(3))
    tables = [FORMS, {"W": WRITES, "C": COMPOUNDS}, *[BOUNDED_FORMS] * is_bounded, *[RANDOM_FORMS] * is_random]
    tables += [RISKY_FORMS, {"W": RISKY_WRITES}] * is_risky + [AGENT_FORMS] * has_agents
    writer = Writer(generator, fields, tables)
    sizes = [(1027, 3), (70, 66), (33, 130)] if is_large else [(1, 4), (2, 2), (5, 1), (7, 5)]
    members = ["var bias: -3..3", *["on tick: bias = (bias + 4) % 7 - 3"] * (generator.random() < 0.2)]
    for name in fields:
        default = f" = {DEFAULTS[name]}" if name in DEFAULTS and generator.random() < 0.3 else ""
        members.append(f"cell {name}: {FIELDS[name][0]}{default}")
    for header in generator.choice([["on cell"], ["on cell", "on cell"], ["on cell", "then"]]):
        # Most rules must leave empty space alone, or an unbounded world would never get past its first tick.
        is_calm = generator.random() < (0.3 if is_bounded else 0.9)
        calm = " if not (here in marked or any(p in marked for p in here.sides)): return\n" * is_calm
        members.append(f"{header}:\n{calm}{writer.block(3)}")
    lines = [OPENING + f"world {shape.format(*generator.choice(sizes))}:"]
    lines += ["    " + line for member in members for line in member.split("\n")]
    filling = "; ".join(f"p.{name} = {FIELDS[name][1]}" for name in fields)
    place = "(random(width), random(height))" if is_bounded else "(random(9) - 4, 60 + random(9))"
    lines += [f"def scatter(p: point): {filling}", f"repeat 30: scatter({place})"]
    if has_agents:
        lines += [f"agent Bug:\n    on step:\n        here.{fields[0]} = (here + (1, 1)).{fields[0]}\n        move"]
        lines += [f"repeat 3: spawn Bug at {place} facing choose(directions)"]
    is_timeless = not is_random and "tick\n" not in "\n".join(lines).replace("on tick", "").replace("tick", "tick\n")
    for _ in range(3):
        verdict = generator.choice(["", "", "stable", "repeats"]) if is_timeless else ""
        lines.append(f"run {generator.randint(1, 6)}" + f" until {verdict}" * bool(verdict))
        lines.append("print tick, period\nfor p in marked: print p, " + ", ".join(f"p.{name}" for name in fields))
        lines.append(generator.choice(["limit += 1", "rate = 0.9", "table[1] += 1", f"scatter({place})", "bias = 2"]))
    return "\n".join(lines) + "\n"
