"""What scripts ask of agents, and the kernel's verbs as primitives."""

from __future__ import annotations

from flatlang.kernel import motion, population
from flatlang.kernel.grid import cell_to_read
from flatlang.kernel.polling import charge
from flatlang.kernel.population import count_on, handed_out, is_older, kind_of
from flatlang.kernel.shared import *
from flatlang.kernel.sorting import sort_stretch
from flatlang.language.primitives import PURE, Changes, Facts, Places, Reads, primitive
from flatlang.language.types import Point

POSING = Facts(reads=[Reads.POSE], changes=(), fails=False, places=Places.SEES)
PLACING = Facts(reads=[Reads.POSE, Reads.SHAPE], changes=(), fails=True, places=Places.GIVES)
COUNTING = Facts(reads=[Reads.POPULATION], changes=(), fails=False, places=Places.SEES)
MEETING = Facts(reads=[Reads.OCCUPANTS, Reads.SHAPE], changes=(), fails=True, places=Places.VISITS)
TURNING = Facts(reads=[Reads.POSE, Reads.SHAPE], changes=[Changes.AGENTS], fails=True, places=Places.SEES)
MOVING_AGENT = Facts(reads=[Reads.POSE, Reads.SHAPE], changes=[Changes.AGENTS], fails=True, places=Places.VISITS)

primitive(POSING)(population.kind_of)
primitive(POSING)(motion.moves_of)
primitive(PLACING, "{agent}.here -> point")(population.place_of)
primitive(PLACING)(population.cell_of)
primitive(POSING, "{agent}.heading -> direction")(population.heading_of)
primitive(PLACING, "{agent}.ahead -> point")(motion.ahead_of)
primitive(COUNTING, "{agent}.alive -> bool")(population.is_alive)
primitive(COUNTING, "count({kind}) -> int")(population.count_of)
primitive(TURNING, "turn {int}")(motion.turn)
primitive(TURNING, "face {direction}")(motion.face)
primitive(MOVING_AGENT, "jump {point}")(motion.jump)
primitive(MOVING_AGENT, "move {direction} -> bool")(motion.advance)
primitive(MOVING_AGENT)(motion.move)
primitive(MOVING_AGENT)(motion.move_if_allowed)
primitive(MOVING_AGENT, "spawn {kind} at {point} -> agent")(population.create)
primitive(Facts(reads=(), changes=[Changes.AGENTS, Changes.LIFE], fails=False, places=Places.SEES), "remove")(
    population.remove
)
primitive(Facts(reads=[Reads.POPULATION], changes=(), fails=True, places=Places.SEES))(motion.send_text)


@primitive(COUNTING, "{kind} -> list[agent]")
def agents_of(kind: int) -> list[int]:
    found = list[int]()
    agent = roster[kind * ROSTER_ROW + FIRST]
    while agent != 0:
        found.append(handed_out(agent))
        agent = agents[agent * RECORD + NEXT]
        if len(found) & POLL_MASK == POLL_MASK:
            charge(POLL_MASK)
    return found


@primitive(MEETING, "count({kind} at {point}) -> int")
def count_at(kind: int, p: Point) -> int:
    return count_on(kind, cell_to_read(p))


@primitive(MEETING, "{kind} at {point} -> list[agent]")
def agents_at(kind: int, p: Point) -> list[int]:
    found = list[int]()
    cell = cell_to_read(p)
    agent = occupants[cell]
    while agent != 0:
        if kind_of(agent) == kind:
            found.append(handed_out(agent))
        agent = agents[agent * RECORD + BELOW]
    if len(found) > 1:
        registers[ORDER_SEEN] |= 1 << (kind % 63)
        sort_stretch(found, 0, len(found), is_older)
    return found


@primitive(PURE)
def asked(who: list[int], asker: int) -> list[int]:
    """The agents in the order that `ask` visits them."""
    order = list[int]()
    for agent in who:
        if agent != asker:
            order.append(agent)
    if len(order) < len(who):
        order.append(asker)
    return order
