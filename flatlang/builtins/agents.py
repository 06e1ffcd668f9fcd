"""What scripts ask of agents, and the kernel's verbs as primitives."""

from __future__ import annotations

from flatlang.base.comparing import stable_sort
from flatlang.base.subset import Fault, picked, prefetch
from flatlang.builtins.chance import choose
from flatlang.builtins.collections import collect, collect_if
from flatlang.kernel import motion, population
from flatlang.kernel.geometry import inside
from flatlang.kernel.grid import cell_to_read, place_of_cell
from flatlang.kernel.polling import POINT_BYTES, charge, check_length, poll
from flatlang.kernel.population import chain_through, count_living, count_on, handed_out, is_kind_on, is_older
from flatlang.kernel.ranks import ranked_agent
from flatlang.kernel.shared import *
from flatlang.kernel.stream import draw_below
from flatlang.language.primitives import PURE, Changes, Facts, Places, Reads, primitive
from flatlang.language.types import Point

# So many are sorted quickest by insertion.
SMALL_CROWD = 12
# Before this rank, to walk along a kind is quicker than its ranking.
NEAR_RANK = 8

POSING = Facts(reads=[Reads.POSE], changes=(), fails=False, places=Places.SEES)
PLACING = Facts(reads=[Reads.POSE, Reads.SHAPE], changes=(), fails=True, places=Places.GIVES)
COUNTING = Facts(reads=[Reads.POPULATION], changes=(), fails=False, places=Places.SEES)
MEETING = Facts(reads=[Reads.OCCUPANTS, Reads.SHAPE], changes=(), fails=True, places=Places.VISITS)
SEARCHING = Facts(reads=[Reads.OCCUPANTS, Reads.SHAPE, Reads.ALL_CELLS], changes=(), fails=True, places=Places.SEES)
NUMBERING = Facts(reads=[Reads.IDENTITY, Reads.NUMBER], changes=(), fails=False, places=Places.SEES)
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


def agent_at_rank(kind: int, rank: int) -> int:
    if rank >= NEAR_RANK and registers[TRYING] == 0:
        return handed_out(ranked_agent(kind, rank))
    agent = roster[kind * ROSTER_ROW + FIRST]
    for _ in range(rank):
        agent = agents[agent * RECORD + NEXT]
    return handed_out(agent)


@primitive(MEETING, "count({kind} at {point}) -> int")
def count_at(kind: int, p: Point) -> int:
    return count_on(kind, cell_to_read(p))


def is_any_at(kind: int, p: Point) -> bool:
    word: int = occupants[cell := cell_to_read(p)]
    if word >> TAG_SHIFT != MIXED:
        return word >> TAG_SHIFT == kind
    agent, link = chain_through(kind, cell)
    while agent != 0 and not is_kind_on(agent, kind, cell):
        agent = agents[agent * RECORD + link]
    return agent != 0


@primitive(MEETING, "{kind} at {point} -> list[agent]")
def agents_at(kind: int, p: Point) -> list[int]:
    found = crowd_at(kind, p)
    if len(found) > 1:
        note_order_seen(kind)
        sort_by_age(found)
    return found


def crowd_at(kind: int, p: Point) -> list[int]:
    """In no order."""
    found = list[int]()
    agent, link = chain_through(kind, cell := cell_to_read(p))
    while agent != 0:
        if is_kind_on(agent, kind, cell):
            found.append(handed_out(agent))
        agent = agents[agent * RECORD + link]
    return found


def sort_by_age(crowd: list[int]) -> None:
    if len(crowd) > SMALL_CROWD:
        by_age = list[tuple[int, int]]()
        for agent in crowd:
            by_age.append((number_of(agent), agent))
        by_age = stable_sort(by_age)
        for at in range(len(crowd)):
            crowd[at] = by_age[at][1]
        return
    for end in range(1, len(crowd)):
        agent, at = crowd[end], end
        while at > 0 and is_older(agent, crowd[at - 1]):
            crowd[at] = crowd[at - 1]
            at -= 1
        crowd[at] = agent


def note_order_seen(kind: int) -> None:
    registers[ORDER_SEEN] |= 1 << (kind % 63)


def lone_at(kind: int, p: Point) -> int:
    """The only agent of the kind there, 0 if there is none, or -1 if there may be several."""
    word = occupants[cell_to_read(p)]
    prefetch(agents, (word & AGENT_MASK) * RECORD + FIELDS)
    if word >> TAG_SHIFT == MIXED:
        return -1
    return handed_out(picked(word >> TAG_SHIFT == kind, word & AGENT_MASK, 0))


def collect_at(found: list[int], kind: int, p: Point) -> None:
    if (agent := lone_at(kind, p)) < 0:
        collect_crowd(found, kind, p)
    else:
        collect_if(found, agent != 0, agent)


def collect_crowd(found: list[int], kind: int, p: Point) -> None:
    for agent in agents_at(kind, p):
        collect(found, agent)


@primitive(MEETING, "{kind} at {list[point]} -> list[agent]")
def agents_among(kind: int, places: list[Point]) -> list[int]:
    found = list[int]()
    for p in places:
        poll()
        collect_at(found, kind, p)
    return found


@primitive(NUMBERING, "{agent}.number -> int")
def number_of(agent: int) -> int:
    return agents[agent * RECORD + SERIAL] + 1


@primitive(MEETING, "{point} in vacant -> bool")
def is_vacant(p: Point) -> bool:
    return inside(p) and occupants[cell_to_read(p)] == 0


@primitive(SEARCHING, "count(vacant) -> int")
def count_vacant() -> int:
    return width * height - count_living() + registers[STACKED]


@primitive(SEARCHING, "any(vacant) -> bool")
def has_vacancy() -> bool:
    return count_vacant() > 0


@primitive(SEARCHING, "vacant -> list[point]")
def vacant() -> list[Point]:
    check_length(count_vacant(), POINT_BYTES)
    found = list[tuple[int, int]]()
    for y in range(height - 1, -1, -1):
        for x in range(width):
            if occupants[y * width + x] == 0:
                found.append((x, y))
        charge(width)
    return found


@primitive(SEARCHING._replace(reads=[*SEARCHING.reads, Reads.RANDOM]))
def choose_vacant() -> Point:
    """It tries cells at random, for about as long as it would take to list them."""
    for _ in range(width * height // 16 + 1):
        poll()
        if occupants[cell := draw_below(width * height)] == 0:
            return place_of_cell(cell)
    if not has_vacancy():
        raise Fault("there is nothing to choose from: every cell has an agent\ntest `any(vacant)` first")
    return choose(vacant())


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
