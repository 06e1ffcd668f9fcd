"""Takes an outline and leaves the source of its field accessors and command readers.

Only numbers and names of our own go into this text. What a script wrote reaches it as constants.
"""

from collections.abc import Iterator
from dataclasses import replace

from flatlang.language.outline import Field, Kind, Outline
from flatlang.language.types import INT, TEXT, Type, kinds_in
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
    was_marked = KEEPS_COUNT and is_marked(holder)
    if WATCHED and registers[WATCHING] != 0:
        word = (holder * CELL_BYTES + BYTE_{slot}) >> 3
        before = cell_words[word]
        {place} = stored
        note_change(word, before, cell_words[word])
    else:
        {place} = stored
    if KEEPS_COUNT and registers[MARKED_COUNT] > NOT_COUNTED:
        registers[MARKED_COUNT] += (change := int(is_marked(holder)) - int(was_marked))
        if BOUNDED and registers[ROWS_COUNTED] != 0:
            row_marks[holder // width] += change
"""

CELL_EXTRAS = """
def draft_{symbol}(holder: int, value: {type}) -> None:
    {check}
    {drafts}
"""

# The length is written first, since that tells whatever watches the holder. Words that are not in use hold 0.
LIST_ACCESSORS = """
def len_{symbol}(holder: int) -> int:
    return read_{length}(holder)

def item_{symbol}(holder: int, index: int) -> {item}:
    at = index * {width}
    return {decoded}

def item_at_{symbol}(holder: int, index: int) -> {item}:
    return item_{symbol}(holder, position(index, read_{length}(holder)))

def in_{symbol}(value: {item}, holder: int) -> bool:
    length = read_{length}(holder)
    charge(length)
    for index in range(length):
        if item_{symbol}(holder, index) == value:
            return True
    return False

def read_{symbol}(holder: int) -> list[{item}]:
    items = list[{item}]()
    for index in range(read_{length}(holder)):
        items.append(item_{symbol}(holder, index))
    charge(len(items))
    return items

def set_item_{symbol}(holder: int, length: int, index: int, value: {item}) -> None:
    at = position(index, length) * {width}
    write_{length}(holder, length)
    {stores}

def append_{symbol}(holder: int, length: int, value: {item}) -> None:
    insert_{symbol}(holder, length, length, value)

def insert_{symbol}(holder: int, length: int, index: int, value: {item}) -> None:
    at = (length if index == length else position(index, length)) * {width}
    check_room(length + 1, ROOM_{upper}, NAME_{upper})
    write_{length}(holder, length + 1)
    for later in range(length * {width} - 1, at - 1, -1):
        write_word_{symbol}(holder, later + {width}, word_{symbol}(holder, later))
    {stores}
    charge(length * {width} - at)

def pop_{symbol}(holder: int, length: int) -> None:
    pop_at_{symbol}(holder, length, -1)

def pop_at_{symbol}(holder: int, length: int, index: int) -> None:
    at, end = position(index, length) * {width}, length * {width}
    write_{length}(holder, length - 1)
    for later in range(at + {width}, end + {width}):
        write_word_{symbol}(holder, later - {width}, word_{symbol}(holder, later) if later < end else 0)
    charge(end - at)
"""

# A phase may have drafted a longer list than the cell holds, so a draft clears all the room.
LIST_WRITER = """
def {verb}_{symbol}(holder: int, items: list[{item}]) -> None:
    check_room(len(items), ROOM_{upper}, NAME_{upper})
    used = {used}
    {verb}_{length}(holder, len(items))
    for at in range(len(items) * {width}, used * {width}):
        {verb}_word_{symbol}(holder, at, 0)
    for index in range(len(items)):
        at, value = index * {width}, items[index]
        {stores}
    charge(len(items))
"""

RECORD_WORDS = """
def word_{symbol}(holder: int, at: int) -> int:
    return agents[holder * RECORD + START_{upper} + at]

def write_word_{symbol}(holder: int, at: int, code: int) -> None:
    agents[holder * RECORD + START_{upper} + at] = code
"""

CELL_WORDS = """
def word_{symbol}(holder: int, at: int) -> int:
    return cell_words[{word}] ^ {mask}

def write_word_{symbol}(holder: int, at: int, code: int) -> None:
    word, stored = {word}, code ^ {mask}
    before = cell_words[word]
    cell_words[word] = stored
    if WATCHED and registers[WATCHING] != 0:
        note_change(word, before, stored)

def draft_word_{symbol}(holder: int, at: int, code: int) -> None:
    draft_words[{word}] = code ^ {mask}
"""


def python_object(type: Type) -> object:
    return eval(python_type(type))  # made of our own words, never of the script's


def glue(outline: Outline, constants: dict[str, object]) -> str:
    accessors = [source for field in outline.fields for source in _accessors(field, constants)]
    accessors.append("\n    ".join(["\ndef reach_from_cell(holder: int) -> None:", *_reaches(outline), "pass\n"]))
    return "".join(accessors + [_command_reader(kind, constants) for kind in outline.kinds.values()])


def _reaches(outline: Outline) -> Iterator[str]:
    for field in outline.cells.values():
        if kinds_in(field.type) and field.is_list:
            words = f"len_{field.symbol}(holder) * {field.item_words}"
            yield f"for at in range({words}): reach(word_{field.symbol}(holder, at))"
        elif kinds_in(field.type):
            yield from (f"reach({_cell_code(slot)})" for slot in range(field.slot, field.slot + field.words))


def _cell_code(slot: int) -> str:
    return f"({CELL_WORD.format(buffer='values', slot=slot)} ^ MASK_{slot}) + LOW_{slot}"


def _accessors(field: Field, constants: dict[str, object]) -> Iterator[str]:
    constants[name := f"NAME_{field.symbol.upper()}"] = field.name
    if field.is_list:
        yield from _list_accessors(field, constants)
        return
    slots, codes = range(field.slot, field.slot + field.words), encoded(field.type, "value")
    check = f"within(value, {', '.join(field.bound_names)}, {name})" if field.ranged else "pass"
    common = {"symbol": field.symbol, "type": python_type(field.type), "check": check}
    common["touch"] = "" if field.owner == "cell" else "if WATCHED: touch(holder)"
    if field.owner == "cell":
        stored = {slot: f"({code} - LOW_{slot}) ^ MASK_{slot}" for slot, code in zip(slots, codes, strict=True)}
        words = [*map(_cell_code, slots)]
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


def _list_accessors(field: Field, constants: dict[str, object]) -> Iterator[str]:
    symbol, upper, [item] = field.symbol, field.symbol.upper(), field.type.items
    length = replace(field, name=f"len({field.name})", type=INT)
    common = {"symbol": symbol, "upper": upper, "length": length.symbol}
    common |= {"item": python_type(item), "width": str(field.item_words)}

    def stores(verb: str) -> str:
        codes = enumerate(encoded(item, "value"))
        return "; ".join(f"{verb}_word_{symbol}(holder, at + {at}, {code})" for at, code in codes)

    yield from _accessors(length, constants)
    words = (f"word_{symbol}(holder, at + {at})" for at in range(field.item_words))
    yield LIST_ACCESSORS.format(**common, decoded=decoded(item, words, held="handed_out({})"), stores=stores("write"))
    yield LIST_WRITER.format(**common, verb="write", used=f"len_{symbol}(holder)", stores=stores("write"))
    if field.owner == "cell":
        word, mask = f"holder * (CELL_BYTES >> 3) + START_{upper} + at", f"MASKS_{upper}[min(at, MASKED_{upper})]"
        yield CELL_WORDS.format(**common, word=word, mask=mask)
        yield LIST_WRITER.format(**common, verb="draft", used=f"ROOM_{upper}", stores=stores("draft"))
    else:
        yield RECORD_WORDS.format(**common)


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
