"""Takes a live world and leaves copies of its agents and cells, as Python takes them."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from flatlang.base.diagnostics import Diagnostic, RunError, did_you_mean, listing
from flatlang.engine import views
from flatlang.engine.world import World
from flatlang.kernel.shared import SERIAL
from flatlang.language.outline import Field
from flatlang.language.types import DIRECTIONS, TEXT, kinds_in
from flatlang.language.values import exported
from flatlang.session.state import Session

if TYPE_CHECKING:
    from collections.abc import Collection

    from numpy.typing import NDArray


@dataclass(frozen=True)
class Agent:
    """An agent as it was when asked for. A field that holds an agent gives its name, or None if it has none yet."""

    kind: str
    number: int  # its place in spawn order, from 1
    x: int
    y: int
    heading: str
    alive: bool
    fields: dict[str, Any] = field(hash=False)


def stored_value(world: World, field: Field, record: int) -> Any:
    """As `World.read` gives it, but 0 for an agent that has not been given."""
    if field.is_list or not kinds_in(field.type):
        return world.read(field, record)
    start = record * world.kernel.RECORD
    return world.value_of(field.type, [world.kernel.agents[start + at] for at in world.records.words_of(field)])


def number_of(world: World, record: int) -> int:
    serial: int = world.kernel.agents[record * world.kernel.RECORD + SERIAL]
    return serial + 1


def agent_in(interpreter: Session, record: int) -> Agent:
    world, kernel = interpreter.world, interpreter.world.kernel
    kind = world.outline.owners[kernel.kind_of(record)]

    def name_of(held: int) -> str | None:
        return interpreter.console.name_of(held) if held else None

    fields = {
        name: exported(stored_value(world, each, record), each.type, name_of) for name, each in kind.fields.items()
    }
    (x, y), heading = kernel.place_of(record), DIRECTIONS[kernel.heading_of(record)]
    return Agent(kind.name, number_of(world, record), x, y, heading, kernel.is_alive(record), fields)


def living_agents(interpreter: Session, kind: str | None) -> list[Agent]:
    if kind is not None:
        check_known("kind of agent", kind, interpreter.world.outline.kinds)
    living = views.living(interpreter.world)
    found = (agent_in(interpreter, agent.record) for agent in living if kind in (None, agent.kind.name))
    return sorted(found, key=lambda agent: agent.number)


def cell_field(world: World, name: str | None) -> Field:
    cells = world.outline.cells
    if name is None and not cells:
        raise RunError(Diagnostic("the world has no cell field", help="declare one, as in `cell color: 0..3`"))
    name = next(iter(cells)) if name is None else name
    check_known("cell field", name, cells)
    return cells[name]


def array_of(world: World, name: str | None) -> NDArray[Any]:
    import numpy

    field, box = cell_field(world, name), views.bounding_box(world)
    world.budget.reserve(box.width * box.height * 8 * len(world.layout.slots_of(field)))
    if field.type.items:
        return _objects(world, field, box)
    values = views.window(world, field, box)
    if field.type == TEXT:
        codes, ranks = numpy.unique(values, return_inverse=True)
        values = numpy.array([*map(world.texts.text, codes.tolist())])[ranks].reshape(values.shape)
    return values


def _objects(world: World, field: Field, box: views.Box) -> NDArray[Any]:
    """Each cell's tuple or list."""
    import numpy

    def name_of(held: int) -> str | None:
        return f"{world.outline.owners[world.kernel.kind_of(held)].name} {number_of(world, held)}" if held else None

    planes = [views.plane(world, field, box, word=word) for word in range(len(world.layout.slots_of(field)))]
    rows = numpy.stack(planes, axis=-1).reshape(-1, len(planes)).tolist()
    values = (exported(world.value_of(field.type, codes), field.type, name_of) for codes in rows)
    return numpy.fromiter(values, object, len(rows)).reshape(box.height, box.width)


def check_known(what: str, name: str, known: Collection[str]) -> None:
    if name not in known:
        hint = did_you_mean(name, known) or (f"the script has {listing(known)}" if known else "")
        raise RunError(Diagnostic(f"there is no {what} called `{name}`", help=hint))
