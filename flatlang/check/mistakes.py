"""How the checker gives up on one statement, and its hints for habits brought from other languages."""

from collections.abc import Iterable

from flatlang.base.diagnostics import Diagnostic, Span
from flatlang.language.types import Type
from flatlang.syntax import tree


class Mistake(Exception):
    def __init__(self, title: str, span: Span, help: str = "", label: str = "", notes: Iterable[str] = ()) -> None:
        super().__init__(title)
        self.diagnostic = Diagnostic(title, span, label, list(notes), help)


class Undeclared(Mistake):
    """A name that a later entry of a live script may still declare."""


class UnknownType(Mistake):
    """It needs a type that code further on may tell."""


class AlreadyReported(Exception):
    """The statement leans on one whose mistake is already reported."""


TYPE_WORDS = {
    "int": "a whole number",
    "real": "a real number",
    "bool": "true or false",
    "nothing": "nothing",
    "?": "a value of no known type",
}


def described(type: Type) -> str:
    if type.name == "enum":
        return f"one of `{type}`"
    if type.name == "agent":
        return f"an agent of the kind `{type}`"
    return TYPE_WORDS.get(type.name) or (f"a `{type}`" if type.items else f"a {type}")


def counted(arguments: int) -> str:
    return f"{arguments or 'no'} argument{'' if arguments == 1 else 's'}"


def declared_twice(name: tree.Name, first: Span, hint: str = "", note: str = "") -> Mistake:
    notes = [note or f"it is first declared on line {first.line}"]
    return Mistake(f"`{name.value}` is declared twice", name.span, hint or "give one of them another name", notes=notes)


def called(call: tree.CallExpr) -> str:
    """The name of the function or the method."""
    return (call.callee.name if isinstance(call.callee, tree.AttributeExpr) else call.callee).text


def count_arguments(call: tree.CallExpr, *allowed: int, form: str = "") -> list[tree.Expr]:
    """Gives the arguments, if their number is allowed."""
    if len(call.arguments) not in allowed:
        word = called(call)
        wanted = counted(allowed[-1]) if len(allowed) == 1 else f"{allowed[0]} to {allowed[-1]} arguments"
        hint = f"write `{word}({form})`" if form or allowed == (0,) else f"see `{word}` in the reference"
        if form == "xs" and any(isinstance(each, tree.ShortFunctionExpr) for each in call.arguments):
            hint = f"give it a generator, as in `{word}(x > 0 for x in xs)`"
        hint += "; a plain power is `a ** b`" * (word == "pow")
        hint += "; it reads only base 10" * (word == "int" and len(call.arguments) == 2)
        raise Mistake(f"`{word}` takes {wanted}, and has {len(call.arguments)} here", call.span, hint)
    return call.arguments


# What does the work of Python's methods on a list, a set or a dict called `{0}`.
METHOD_HABITS = {
    "sort": "write `{0} = sorted({0})`",
    "reverse": "write `{0} = reversed({0})`",
    "copy": "copy it with `list(...)`, `set(...)` or a comprehension",
    "clear": "assign an empty one to `{0}`",
    "count": "write `count(each == value for each in {0})`",
    "add": "a list has `append`, and `{{}}` is a dict; an empty set is `set()`",
    "popleft": "write `{0}.pop(0)`",
    "appendleft": "write `{0}.insert(0, value)`",
    "setdefault": "write `if key not in {0}: {0}[key] = ...` first",
    **dict.fromkeys(["union", "intersection", "difference"], "sets have the operators `|`, `&` and `-`"),
}
TEXT_HABITS = {
    "count": "write `count(each == letter for each in {0})`, or `len(split({0}, part)) - 1`",
    "startswith": "write `len({0}) >= len(start) and {0}[0..len(start) - 1] == start`",
    "endswith": "write `len({0}) >= len(end) and {0}[len({0}) - len(end)..] == end`",
}
NO_NULL = "there is no null; use a bool, or an empty list"
HABITS = {
    "use": "name a standard rule or a file after it, as in `use life`",
    "True": "write `true`",
    "False": "write `false`",
    "None": NO_NULL,
    "null": NO_NULL,
    "nobody": NO_NULL,
    "range": "write a range as `0..4`, with both ends included, or use `repeat 5:`",
    "str": 'put the value in a text: `"{value}"`',
    "float": "write `real`",
    "input": "read with `read_line()`, `read_word()` or `read_int()`",
    **dict.fromkeys(
        ["heapq", "heappush", "heappop"], "write `heap_push(xs, v)` and `heap_pop(xs)`, or see `shortest_path`"
    ),
    "deque": "a list is a queue, with `xs.append(v)` and `xs.pop(0)`; or see `distances`",
    **dict.fromkeys(["defaultdict", "Counter"], "use a dict, and read it with `d.get(key, 0)`"),
    **dict.fromkeys(["tuple", "frozenset"], "a list or a set cannot be a key; use a tuple `(a, b, c)`, or `text(xs)`"),
    **dict.fromkeys(["map", "filter"], "write a comprehension, such as `[f(x) for x in xs if x > 0]`"),
    "dict": "write `{}`, or a comprehension such as `{k: v for k, v in pairs}`",
    "inf": "no number is infinite; write a large one, such as `1e18`",
    "hypot": "write `sqrt(x * x + y * y)`, or `norm(p)` for a point",
    "this": "write `self`",
    "myself": "name the asker before the `ask`: `let asker = self`",
    "fd": "write `move`",
    "forward": "write `move`",
    "bk": "write `move heading + back`",
    "rt": "write `turn right`",
    "lt": "write `turn left`",
    "die": "write `remove`",
    "stop": "write `return`, or `break` in a loop",
    "ticks": "write `tick`",
    "patches": "write `cells`; their fields are declared in the world's block, as in `cell grass: bool`",
    "turtles": "declare a kind with its fields, as in `agent Ant: var energy = 0`, and use its name",
    "neighbors": "write `here.around` for eight, or `here.sides` for four",
    "neighbours": "write `here.around` for eight, or `here.sides` for four",
    "xcor": "write `here.x`",
    "ycor": "write `here.y`",
    "up": "write `north`",
    "down": "write `south`",
    "randint": "`random(n)` gives 0 to n - 1",
    "math": "leave out `math.`: `exp`, `log`, `sin`, `sqrt`, `gcd`, `pi` and the like are built in",
    "statistics": "leave out `statistics.`: `mean` is built in",
    **dict.fromkeys(["gauss", "normalvariate"], "write `normal(mean, deviation)`"),
    "expovariate": "write `exponential(mean)`; the mean is 1 / rate",
    **dict.fromkeys(["ln", "log2", "log10"], "`log(x)` is the natural logarithm; divide by `log(base)` for another"),
    **dict.fromkeys(["atan", "asin", "acos"], "find the angle with `atan2(y, x)`"),
    **dict.fromkeys(["radians", "degrees"], "half a turn is `pi` radians, and 180 degrees"),
    **dict.fromkeys(["average", "avg"], "write `mean`"),
    "length": "write `len`",
    "_": "the arm for every other value is `else:`",
}
