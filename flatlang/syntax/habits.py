"""What people write out of habit from Python, Logo, NetLogo and C, and what to write instead.

A pattern is matched against a line that failed to parse, with its texts blanked out, and counts only if it covers the
place of the failure. Its group `at` is pointed at, and any named group can be quoted in the title and the help.
"""

from flatlang.syntax.tokens import RESERVED

Habit = tuple[str, str, str]

# Where a statement starts.
START = r"(?:^|(?<=: )|(?<=; ))"
RESERVED_NAME = ("`{at}` is a reserved word, so it cannot be a name", "choose another name, such as `my_{at}`")
BLOCK_HELP = "end the line with `:` and indent the block below it"

BLOCK_HABITS: list[Habit] = [
    (r"^(?P<at>ifelse(?:-value)?)\b.*", "there is no `{at}`", "write `if CONDITION:` and its block, then `else:`"),
    (
        r"^(?P<at>\w+-own) *\[.*",
        "there is no `{at}`",
        "declare `var NAME = 0` in an `agent`, or `cell NAME: int` in the `world`",
    ),
    (r"^(?P<at>globals) *\[.*", "there is no `globals`", "declare each with `var NAME = 0` in the `world` block"),
    (r"^(?P<at>breed) *\[.*", "there is no `breed`", "declare a kind of agent with `agent Sheep:`"),
    (r'^(?:repeat|ask|if|while)\b[^:\[]*[\w)"](?<!\bin) +(?P<at>\[)[^:]*$', "a block does not go in `[ ]`", BLOCK_HELP),
    (r"^(?:else|suppose) *(?P<at>\{)", "a block does not go in `{{ }}`", BLOCK_HELP),
    (
        r'^(?:repeat|ask|if|elif|while|for|def|agent|rule|world|on|match)\b.*?[\w)"](?<!\bin) *(?P<at>\{)',
        "a block does not go in `{{ }}`",
        BLOCK_HELP,
    ),
]

PYTHON: list[Habit] = [
    (r"(?P<at>'(?P<inside>[^']*)'?)", "a text goes in double quotes", 'write `"{inside}"`'),
    (r'\b(?P<at>f)"', "a text needs no `f`", "delete the `f`; every text fills in `{{...}}`"),
    (
        r"^(?P<at>import|from) +\w.*",
        "there is no `import`",
        "functions such as `sqrt`, `exp` and `random` are built in; `use NAME` brings in a rule or a file",
    ),
    (r"^(?P<at>class) +(?P<name>\w+).*", "there is no `class`", "declare a kind of agent with `agent {name}:`"),
    (
        r"\b(?P<at>lambda) +(?P<name>\w+) *: *(?P<value>[^,()]*(?:\([^()]*\)[^,()]*)*)",
        "there is no `lambda`",
        "write `{name} -> {value}`, with no `key=` before it",
    ),
    (
        r"\b(?P<at>lambda)\b[^:]*:",
        "there is no `lambda`",
        "write such as `(a, b) -> a + b`",
    ),
    (
        r"(?<![\w)])(?P<at>\( *\)) *->",
        "a short function needs a parameter",
        "give it one that it ignores, as in `_ -> 1`, or pass the name of a `def`",
    ),
    (
        r"\b(?:min|max|sorted)\(.*, *(?P<at>key *=)(?!=)",
        "a key is given without `key=`",
        "write such as `min(xs, p -> p.x)`",
    ),
    (
        r"\bsorted\(.*, *(?P<at>reverse *=)(?!=)",
        "`sorted` has no `reverse=`",
        "write `reversed(sorted(xs))`, or sort by `x -> -x`",
    ),
    (
        r"\w\[[^\[\]{:]*(?P<at>:)",
        "a slice is written with `..`",
        "write `t[1..2]`, which includes both ends, or `t[1..]`",
    ),
    (r"\bprint *(?P<at>\(\))", "`print` takes no brackets", "write `print` alone for an empty line"),
    (
        r"\bprint *\(.*, *(?P<at>end|sep) *=",
        "`print` has no `{at}`",
        "build the line as one text, with `join(xs, separator)` or `+`, and print that",
    ),
    (
        r"^(?:def|rule)\b.*?\w *(?P<at>=)(?!=)[^:]*\)",
        "a parameter has no default",
        "delete the default, and pass the value in each call",
    ),
    (
        r"(?:\w\(|\w\(.*, *)(?P<at>\w+ *=)(?!=)",
        "arguments have no names",
        "pass the values in order; to compare, write `==`",
    ),
    (
        r"^(?P<at>case) +\S.*",
        "an arm of `match` needs no `case`",
        "write the value alone, as in `1:`, and `else:` for the rest",
    ),
    (r"\b(?P<at>is +not)\b", "there is no `is not`", "write `!=`"),
    (r"(?<= )(?P<at>is) ", "there is no `is`", "write `==`"),
    (
        r"^(?P<at>try|except|finally)\b[^=]*:",
        "there is no `{at}`",
        "an error stops the script, so test first with `if`",
    ),
    (
        r"^(?P<at>raise|assert) +\S",
        "there is no `{at}`",
        "write `expect CONDITION`, which stops the script if it is false",
    ),
    (
        START + r"(?P<at>del) +(?P<name>[\w.]+)\[(?P<key>[^;]+)\]",
        "there is no `del`",
        "write `{name}.pop({key})`",
    ),
    (START + r"(?P<at>yield) +\S", "there is no `yield`", "append each value to a list, and `return` that"),
    (
        r"(?:\blet|\bfor|,) *(?P<at>\*\w+)(?=.*(?:=| in ))",
        "no name takes the rest",
        "write `xs[1..]` for all but the first",
    ),
    (r"\[ *(?P<at>\.\.)", "a slice needs its start", "write such as `xs[0..1]`, which includes both ends"),
    (r"\blet +(?P<at>\[(?P<names>[^\]]*)\])", "names unpack without `[ ]`", "write `let {names} = ...`"),
    (r"^(?P<at>global|nonlocal) +\w", "there is no `{at}`", "delete this line; a function sees the script's variables"),
    (r"(?P<at>\\)$", "a backslash does not join lines", "put the expression in brackets, which may run over lines"),
    (r"(?<![\w.)\]])(?P<at>\.\d+)", "a real needs a digit before its dot", "write `0{at}`"),
    (r"(?<![\w.])(?P<at>\d+\.)(?![\w.]) *", "a real needs a digit after its dot", "write `{at}0`"),
    (r"(?P<at>:=)", "there is no `:=`", "write `let NAME = VALUE` in a statement of its own"),
]

LOGO: list[Habit] = [
    (
        START + r"(?P<at>fd|forward) +(?P<count>[^;]+)",
        "there is no `{at}`",
        "`move` goes one cell; write `repeat {count}: move`",
    ),
    (
        START + r"(?P<at>bk|back|backward) +(?P<count>\w[^;]*)",
        "there is no verb `{at}`",
        "write `repeat {count}: move heading + back`",
    ),
    (
        START + r"(?P<at>rt|right) +(?P<angle>\w[^;]*)",
        "there is no verb `{at}`",
        "write `turn right`, or `turn {angle}`",
    ),
    (
        START + r"(?P<at>lt|left) +(?P<angle>\w[^;]*)",
        "there is no verb `{at}`",
        "write `turn left`, or `turn -{angle}`",
    ),
    (START + r"(?P<at>setxy|setpos|goto) +\w.*", "there is no `{at}`", "write `jump (x, y)`"),
    (
        r"^(?P<at>create-\w+|crt|sprout|hatch) +(?P<count>\w+).*",
        "there is no `{at}`",
        "declare `agent Turtle`, then write `repeat {count}: spawn Turtle at (0, 0)`",
    ),
    (
        r"^(?P<at>to(?:-report)?) +(?P<name>\w+).*",
        "a function is declared with `def`",
        "write `def {name}():` and indent its block; it needs no `end`",
    ),
    (
        START + r"(?P<at>set) +(?P<name>[\w.]+) +(?:= *)?(?P<value>[^;]+)",
        "there is no `set`",
        "write `{name} = {value}`",
    ),
    (
        r'\b(?P<word>let|param) +(?P<name>\w+) +(?P<at>[\w"(\[][^;=]*)$',
        "expected `=` before the value",
        "write `{word} {name} = {at}`",
    ),
    (r"^(?P<at>;).*", "a comment starts with `#`", "write `#` in place of `;`"),
    (
        r"\bturn +(?P<at>(?:right|left) +(?P<angle>\d+))",
        "`turn` takes one angle",
        "write `turn right` or `turn left`, or degrees clockwise: `turn {angle}`, `turn -{angle}`",
    ),
    (r"\bmove +(?P<way>\w+) +(?P<at>\d+)", "`move` goes one cell", "write `repeat {at}: move {way}`"),
    (r"(?<= )(?P<at>mod) ", "there is no `mod`", "write `%`"),
    (
        r"\bask +\w+ +(?P<at>with)\b",
        "there is no `with`",
        "test inside the block, as in `ask Sheep: if energy > 0: move`",
    ),
    (r"\w(?P<at>\?)", "a name cannot hold `?`", "delete it; a name holds letters, digits and `_`"),
    (r"\b(?:let|var|cell|def|param|agent|rule) +(?P<at>\w+-\w+)", "a name cannot hold `-`", "join its words with `_`"),
]

C: list[Habit] = [
    (r"^(?P<at>//|/\*).*", "a comment starts with `#`", "write `#` in place of `{at}`"),
    (r"(?P<at>//) *(?:\w+ +\w.*|$)", "a comment starts with `#`", "write `#` in place of `//`, which divides"),
    (r"^(?P<at>else +if|elseif|elsif)\b.*", "there is no `{at}`", "write `elif`"),
    (r"(?P<at>&&)", "there is no `&&`", "write `and`"),
    (r"(?P<at>\|\|)", "there is no `||`", "write `or`"),
    (r"(?P<at>!)(?!=)", "there is no `!`", "write `not`"),
    (r"\bfor *(?P<at>\().*;.*", "`for` walks a range or a list", "write `for i in 0..2:`; both ends are included"),
    (r"(?P<name>[\w.]+)(?P<at>(?P<sign>[+-])(?P=sign)) *(?=$|[;)])", "there is no `{at}`", "write `{name} {sign}= 1`"),
    (r"(?P<at>(?P<sign>[=!]=)=)", "there is no `{at}`", "write `{sign}`"),
    (r"(?P<at><>)", "there is no `<>`", "write `!=`"),
    (r"[(,] *(?:\w+|\([\w, ]+\)) *(?P<at>=>)", "there is no `=>`", "write `->` for a function, or `>=` to compare"),
    (r"(?P<at>=(?P<sign>[<>]))", "there is no `{at}`", "write `{sign}=`"),
    (r" (?P<at>\?) .*:", "there is no `? :`", "write `a if CONDITION else b`"),
    (r"^(?:if|elif|while|for)\b.* (?P<at>then|do)\b", "a block opens with `:`", "write `:` in place of `{at}`"),
    (
        r"^(?P<at>switch)\b.*[:{]",
        "there is no `switch`",
        "write `match VALUE:`, with an arm such as `1:` for each case",
    ),
    (r"^(?P<at>function|func|fn|void) +(?P<name>\w+)", "a function is declared with `def`", "write `def {name}():`"),
    (
        r"^(?P<at>int|float|double|bool|string|const) +(?P<name>\w+)",
        "a variable is declared with `let`",
        "write `let {name} = VALUE`; its type is inferred",
    ),
    (r"\b(?P<at>0[xXbo][0-9a-fA-F]+)", "numbers are written in decimal", "write its value in the digits 0 to 9"),
]

# Forms of flatlang itself that are easy to get slightly wrong.
NEAR_MISSES: list[Habit] = [
    (
        r"\.(?P<at>remove)\((?P<item>[^()]+)\)",
        "`remove` is a verb, not a method",
        "a set has `s.discard({item})`, and a list `xs.pop(index(xs, {item}))`",
    ),
    (
        r"\bplan +(?P<at>spawn)\b",
        "a `spawn` cannot stand straight after `plan`",
        "put it in brackets, or keep its agent in a `let` first",
    ),
    (
        r"\b(?P<at>minimizing) +(?:self\b|[(\d]|\w+ *[-+*/.(])",
        "`minimizing` takes the bare name of a field",
        "declare `var cost = 0`, add to it in the handlers, and write `minimizing cost`",
    ),
    (
        r"\buntil\b.*(?P<at>,) *(?:minimizing|avoiding|estimating|within) +\S",
        "no comma stands before a clause of `plan`",
        "delete the comma",
    ),
    (
        r"(?P<who>\w+)\.(?P<at>move|turn|face|jump|remove)\b(?! *=)",
        "`{at}` is a verb, not a method",
        "write `ask {who}: {at}`, followed by what the verb takes",
    ),
    (rf"^(?:var|cell|hidden|param|agent|rule) +(?P<at>{'|'.join(sorted(RESERVED))})\b", *RESERVED_NAME),
    (
        r"^use +(?P<name>\w+)(?P<at>\(.*)",
        "`use` takes only a name",
        "write `use {name}`, and give the arguments after `follows`",
    ),
    (r'^use +(?P<at>"_*"|\w+\.flat)', "`use` takes a bare name", "write `use name` for the file `name.flat`"),
    (
        r"^(?:world|reset) +(?P<at>(?P<width>\d+) *(?:[x*,]| ) *(?P<height>\d+)).*",
        "a size is written with `by`",
        "write `{width} by {height}`",
    ),
    (
        r"^(?P<at>world) *(?::|$)",
        "this `world` has no size",
        "write `world 10 by 10`, `world unbounded` or `world from MAP`",
    ),
    (r"^world\b[^,]*? (?P<at>wrap|hex)\b", "an option of the world follows a comma", "write `, {at}`"),
    (
        r"^(?P<at>cell|hidden) +(?=\w+ *(?:[:=]|$))",
        "a `{at}` field belongs to a declaration",
        "indent it straight under a `world`, `agent` or `rule` line that ends in `:`",
    ),
    (
        r"^(?P<at>var) +(?=[^\W\d])",
        "`var` declares a field, straight under a `world`, `agent` or `rule` line",
        "for a variable, write `let`",
    ),
    (
        r'^(?P<at>on) +(?=(?:\w+|"_*") *:)',
        "a handler belongs to a declaration",
        "indent it straight under a `world`, `agent` or `rule` line that ends in `:`",
    ),
    (r"^(?P<at>def|world)(?= +\w)", "`{at}` cannot stand inside this block", "move it to the top level of the script"),
    (
        r"^(?P<at>agent|rule|use|param) +(?=[^\W\d])",
        "`{at}` cannot stand inside a block",
        "move it to the top level of the script",
    ),
    (r"^def +(?P<at>\w+) *(?::|$)", "a function needs brackets, even with no parameters", "write `def {at}():`"),
    (r"^(?P<at>then) *:", "this `then` follows no `on cell`", "put it straight after that block, indented as `on` is"),
    (r"^(?P<at>order) +(?=[^\W\d])", "`order` belongs to the world", "indent it straight under the `world` line"),
    (r"^on +\w+ *(?P<at>\(.*?\))", "a handler takes no brackets", "delete `{at}`"),
    (r"\b(?P<at>spawn +\w+)(?:\([^()]*\))? *(?:$|;|facing\b)", "`spawn` needs a place", "write `{at} at (0, 0)`"),
    (r"\b(?:at|jump) +(?P<at>-?[\w.]+ *, *-?[\w.]+)", "a point goes in brackets", "write `({at})`"),
    (
        r'\bsend +(?P<what>"_*"|\w++)(?! +to\b) *(?P<at>\w+|$)',
        "`send` needs `to` and an agent",
        "write `send {what} to AGENT`",
    ),
    (r"\b(?:repeat|run) +\w+ +(?P<at>times|ticks|steps)\b", "a count stands alone", "delete `{at}`"),
    (r"\bfor +\w+ +in +\w+ +(?P<at>to)\b", "a range is written with `..`", "write `1..10`; both ends are included"),
    (r"\blet +(?P<at>\w+) *(?:: *\w+ *)?$", "`{at}` needs a value", "write `let {at} = VALUE`"),
]

HABITS = NEAR_MISSES + LOGO + C + PYTHON
