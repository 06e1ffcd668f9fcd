"""Takes an outline and leaves the source of its field accessors and command readers.

Only numbers and names of our own go into this text. What a script wrote reaches it as constants.
"""

from collections.abc import Iterator

from flatlang.language.outline import Field, Kind, Outline
from flatlang.language.types import TEXT, Type
from flatlang.language.values import decoded, encoded, python_type

ACCESSORS = """
def read_{symbol}(holder: int) -> {type}:
    return {decoded}

def write_{symbol}(holder: int, value: {type}) -> None:
    {check}
    {touch}
    {stores}
"""

# A text that grows in a field is never spelled out.
TEXT_ACCESSORS = """
def read_code_{symbol}(holder: int) -> int:
    return {word}

def write_code_{symbol}(holder: int, value: int) -> None:
    {touch}
    {store}
"""

CELL_WORD = "{buffer}_{slot}[holder * STRIDE_{slot} + OFFSET_{slot}]"

CELL_STORE = """
def store_{slot}(holder: int, stored: int) -> None:
    if STENCILLED and registers[TICKING] != 0:
        note_written(holder)
    if WATCHED and registers[WATCHING] != 0:
        word = (holder * CELL_BYTES + BYTE_{slot}) >> 3
        before = cell_words[word]
        {place} = stored
        note_change(word, before, cell_words[word])
    else:
        {place} = stored
"""

CELL_EXTRAS = """
def draft_{symbol}(holder: int, value: {type}) -> None:
    {check}
    {drafts}
"""


def python_object(type: Type) -> object:
    return eval(python_type(type))  # made of our own words, never of the script's


def glue(outline: Outline, constants: dict[str, object]) -> str:
    accessors = [source for field in outline.fields for source in _accessors(field, constants)]
    return "".join(accessors + [_command_reader(kind, constants) for kind in outline.kinds.values()])


def _accessors(field: Field, constants: dict[str, object]) -> Iterator[str]:
    constants[name := f"NAME_{field.symbol.upper()}"] = field.name
    slots, codes = range(field.slot, field.slot + field.words), encoded(field.type, "value")
    check = f"within(value, {', '.join(field.bound_names)}, {name})" if field.ranged else "pass"
    common = {"symbol": field.symbol, "type": python_type(field.type), "check": check}
    common["touch"] = "" if field.owner == "cell" else "if WATCHED: touch(holder)"
    if field.owner == "cell":
        stored = {slot: f"({code} - LOW_{slot}) ^ MASK_{slot}" for slot, code in zip(slots, codes, strict=True)}
        words = [f"({CELL_WORD.format(buffer='values', slot=slot)} ^ MASK_{slot}) + LOW_{slot}" for slot in slots]
        stores = [f"store_{slot}(holder, {stored[slot]})" for slot in slots]
        drafts = [f"{CELL_WORD.format(buffer='drafts', slot=slot)} = {stored[slot]}" for slot in slots]
        yield from (CELL_STORE.format(slot=slot, place=CELL_WORD.format(buffer="values", slot=slot)) for slot in slots)
        yield CELL_EXTRAS.format(**common, drafts="; ".join(drafts))
    else:
        words = [f"agents[holder * RECORD + FIELDS + {slot}]" for slot in slots]
        stores = [f"{word} = {code}" for word, code in zip(words, codes, strict=True)]
        if field.hidden:
            words = [f"hidden_word(holder, {field.slot})"]
    value = decoded(field.type, iter(words), held=f"held_agent({{}}, {name})")
    yield ACCESSORS.format(**common, decoded=value, stores="; ".join(stores))
    if field.type == TEXT:
        yield TEXT_ACCESSORS.format(**common, word=words[0], store=stores[0].replace(codes[0], "value"))


def _command_reader(kind: Kind, constants: dict[str, object]) -> str:
    lines = [f"def read_command_{kind.number}(codes, at: int, length: int) -> tuple[str, int]:", "code = codes[at]"]
    ignores_case = len({command.lower() for command in kind.commands}) == len(kind.commands)
    for number, command in enumerate(sorted(kind.commands, key=len, reverse=True)):
        constants[key := f"COMMAND_{kind.number}_{number}"] = command
        tests = [f"at + {len(command)} <= length"] if len(command) > 1 else []
        for at, letter in enumerate(command):
            forms = {letter, letter.lower(), letter.upper()} if ignores_case else {letter}
            place = f"codes[at + {at}]" if at else "code"
            tests.append(f"({' or '.join(f'{place} == {ord(form)}' for form in sorted(forms) if len(form) == 1)})")
        lines.append(f"if {' and '.join(tests)}: return ({key}, {len(command)})")
    # A kind with only `on command` takes any character.
    lines.append(f"return (chr(code), {0 if kind.commands else 'int(not is_separator(code))'})")
    return "\n" + "\n    ".join(lines) + "\n"
