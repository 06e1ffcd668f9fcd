"""The search when all is known: breadth first, cheapest first, by an estimate, or greedily.

A *price* is a cost as a whole number that sorts as the cost does. An *outlook* is a state's estimate, or AVOIDED.
Only the way back is kept for each state. The commands are found at the end, by trying them again along that way.
"""

from __future__ import annotations

from flatlang.base.subset import LARGEST, SMALLEST, Fault, bits_of_real, floor_real, prefetch, real_of_bits, subtract
from flatlang.kernel.polling import poll
from flatlang.kernel.population import is_alive
from flatlang.kernel.shared import *
from flatlang.planning.kernel.agenda import (
    BUNDLED,
    Agenda,
    Priority,
    add_state,
    free_bundle,
    take_bundle,
)
from flatlang.planning.kernel.buffers import *
from flatlang.planning.kernel.scenery import (
    FACTS_TOTAL,
    SCENE_WORDS,
    facts_of,
    scene_after,
    scene_print,
    store_scene,
)
from flatlang.planning.kernel.steps import (
    NO_PLAN,
    PLAN_FOUND,
    Estimate,
    Obey,
    Test,
    Tick,
    is_seeker_lost,
    notice_what_counts,
    reason_to_stop,
    try_command,
)
from flatlang.planning.kernel.trials import (
    COMMAND_COUNT,
    COST_START,
    COST_WORD,
    LOADED_SCENE,
    LOADED_TICK,
    MOST_PRICE,
    MOVER_COUNT,
    PRICE_SO_FAR,
    SEARCH_WORDS,
    SEEKER,
    STATE_COUNT,
    may_have_changed,
)
from flatlang.planning.kernel.visits import (
    PAGE_SHIFT,
    STATE_SCENE,
    VISIT_BITS,
    enter_state,
    page_home,
    state_in,
    visit_of,
)

# ---- Places in `trial`
HAS_FREE_STEPS, TIE_COUNT = SEARCH_WORDS + 5, SEARCH_WORDS + 6
LAST_MAJOR = SEARCH_WORDS + 7  # no state of a greater priority is worth opening
MOST_LENGTH = SEARCH_WORDS + 8  # of a way that costs MOST_PRICE
LAST_TICK = SEARCH_WORDS + 9  # after which the goal cannot hold

# ---- Manners. The first two give the first of equal plans.
BY_LENGTH, BY_COST, BY_ESTIMATE, GREEDILY = 0, 1, 2, 3

# ---- A word of `ways_back`: the visit before, or a tie, then the number of states on the way. It is 0 until reached.
TIED, WAY_SHIFT, IS_OPENED = 1 << 31, 32, 1 << 62
ORIGIN_BITS = (1 << WAY_SHIFT) - 1

# ---- Bits of a scene
GOAL_TESTED, GOAL_MET = 1 << STATE_SCENE, 2 << STATE_SCENE

AVOIDED = 1e300
GREATEST_ESTIMATE = 2.0**61
SLACK = 1e-9
ROUNDING = 1e-15  # as a share of a sum
TOO_HIGH = "\nlower it, or add `quickly` if any plan will do"
HIGH_AT_GOAL = "the estimate is too high: it is {:.12g} at a goal, where nothing is left to pay" + TOO_HIGH
FALLS_TOO_FAST = (
    "the estimate is too high: it fell from {:.12g} to {:.12g} at the command {!r}, which cost {:.12g}" + TOO_HIGH
)
RETRACED_BADLY = (
    "the same commands did not do the same again, so `plan` cannot give them\nhandlers must go by the world alone"
)


def length_in(mark: int) -> int:
    return (mark & (IS_OPENED - 1)) >> WAY_SHIFT


def holding_at(visit: int) -> int:
    return holdings[visit] if IS_MINIMIZING else 0


def price_of(holding: int, length: int) -> int:
    if not IS_MINIMIZING:
        return length - 1
    if COST_IS_REAL:
        return bits_of_real(real_of_bits(holding) - real_of_bits(trial[COST_START]))
    return subtract(holding, trial[COST_START])


def amount_of(price: int) -> float:
    return real_of_bits(price) if COST_IS_REAL else float(price)


def outlook_place(state: int, visit: int) -> int:
    return state >> STATE_SCENE if OUTLOOK_BY_SCENE else visit


def look_out(state: int, holding: int, avoid: Test, estimate: Estimate) -> float:
    """The estimate need make no sense in a state to avoid, even if that is the start."""
    is_avoided = avoid(trial[SEEKER])
    if CLAUSES_ACT:
        enter_state(state, holding)
    if is_avoided:
        return AVOIDED
    outlook = min(estimate(trial[SEEKER]), GREATEST_ESTIMATE)
    if CLAUSES_ACT:
        enter_state(state, holding)
    return (outlook if SEARCH_MANNER == GREEDILY else max(outlook, 0.0)) + 0.0


def outlook_of(state: int, visit: int, holding: int, avoid: Test, estimate: Estimate) -> float:
    """The world is in that state. No outlook is -0.0, so with its sign flipped none is stored as 0."""
    at = outlook_place(state, visit)
    if len(outlooks) <= at:
        enlarge("outlooks", at + 1)
    if outlooks[at] == 0:
        outlook = look_out(state, holding, avoid, estimate)
        outlooks[at] = bits_of_real(outlook) ^ SMALLEST
    return real_of_bits(outlooks[at] ^ SMALLEST)


def is_goal(state: int, goal: Test) -> bool:
    at = (state >> STATE_SCENE) * SCENE_WORDS + FACTS_TOTAL
    if GOAL_BY_SCENE and scenes[at] & GOAL_TESTED != 0:
        return scenes[at] & GOAL_MET != 0
    is_met = goal(trial[SEEKER]) and not is_seeker_lost()
    if GOAL_BY_SCENE:
        scenes[at] |= GOAL_TESTED | GOAL_MET * int(is_met)
    return is_met


def priority_of(price: int, length: int, outlook: float) -> Priority:
    bits = bits_of_real(outlook)
    if SEARCH_MANNER == GREEDILY:
        return (bits if bits >= 0 else bits ^ LARGEST, 0)
    if SEARCH_MANNER != BY_ESTIMATE:
        return (price, length * trial[HAS_FREE_STEPS])
    if COST_IS_REAL:
        return (bits_of_real(real_of_bits(price) + outlook), bits)
    return (min(price, LARGEST >> 1) - int(floor_real(SLACK - outlook)), bits)


def add_tie(visit: int, origin: int) -> None:
    tie = trial[TIE_COUNT]
    trial[TIE_COUNT] = tie + 1
    if len(ties) <= tie:
        enlarge("ties", tie + 1)
    ties[tie] = (ways_back[visit] & ORIGIN_BITS) << 31 | origin
    ways_back[visit] = ways_back[visit] & ~ORIGIN_BITS | TIED | tie


def is_better_way(visit: int, origin: int, price: int, length: int) -> bool:
    if SEARCH_MANNER == BY_LENGTH:
        return False
    mark = ways_back[visit]
    old = price_of(holding_at(visit), length_in(mark))
    if SEARCH_MANNER == BY_COST and price == old:
        if length == length_in(mark):
            add_tie(visit, origin)
        return length < length_in(mark)
    return price < old and (mark & IS_OPENED == 0 or REOPENS)


def note_winner(winners: list[int], visit: int, price: int, length: int, outlook: float) -> None:
    if SEARCH_MANNER == BY_ESTIMATE and outlook > SLACK:
        raise Fault(HIGH_AT_GOAL, outlook)
    if (price, length) != (trial[MOST_PRICE], trial[MOST_LENGTH]):
        while len(winners) > 0:
            winners.pop()
    winners.append(visit)
    trial[MOST_PRICE] = price
    trial[MOST_LENGTH] = length
    trial[LAST_MAJOR] = price if SEARCH_MANNER == BY_COST else price - 1 if SEARCH_MANNER == BY_ESTIMATE else SMALLEST


def reach_state(
    agenda: Agenda,
    winners: list[int],
    state: int,
    visit: int,
    origin: int,
    way: tuple[int, int, int],
    outlook: float,
    goal: Test,
) -> None:
    """The best way so far to the state that the world is in."""
    holding, price, length = way
    trial[STATE_COUNT] += int(ways_back[visit] == 0)
    ways_back[visit] = length << WAY_SHIFT | origin
    if IS_MINIMIZING:
        holdings[visit] = holding
    if TICK_IS_LENGTH:
        registers[TICK] = loaded[LOADED_TICK] + length - 1
    if is_goal(state, goal):
        note_winner(winners, visit, price, length, outlook)
    else:
        add_state(agenda, priority_of(price, length, outlook), state)


def open_state(
    agenda: Agenda, winners: list[int], state: int, goal: Test, avoid: Test, estimate: Estimate, obey: Obey, tick: Tick
) -> None:
    origin = visit_of(state)
    if ways_back[origin] & IS_OPENED != 0:
        return
    ways_back[origin] |= IS_OPENED
    held, length = holding_at(origin), length_in(ways_back[origin]) + 1
    paid, expected, outlook = price_of(held, length - 1), 0.0, 0.0
    trial[PRICE_SO_FAR] = paid
    if SEARCH_MANNER == BY_ESTIMATE:
        expected = real_of_bits(outlooks[outlook_place(state, origin)] ^ SMALLEST)
    is_disturbed = True
    for mover in range(trial[MOVER_COUNT]):
        for command in range(trial[COMMAND_COUNT]):
            if is_disturbed:
                enter_state(state, held)
            if not is_alive(movers[mover]) or trial[LAST_MAJOR] == SMALLEST:
                break
            holding = try_command(movers[mover], command, obey, tick)
            is_disturbed = may_have_changed()
            if not is_disturbed:
                continue
            change = notice_what_counts()
            price = price_of(holding, length)
            if is_seeker_lost() or (price, length) > (trial[MOST_PRICE], trial[MOST_LENGTH]):
                continue
            if TICK_COUNTS and registers[TICK] > trial[LAST_TICK]:
                continue
            following = state_in(state >> STATE_SCENE if change == (0, 0) else scene_after(change))
            if following == state:
                continue
            agents[trial[COST_WORD]] = holding
            visit = visit_of(following)
            if LOOKS_OUT:
                outlook = outlook_of(following, visit, holding, avoid, estimate)
                if outlook == AVOIDED:
                    continue
                if SEARCH_MANNER == BY_ESTIMATE and expected - outlook > amount_of(price) - amount_of(paid) + SLACK:
                    check_fall(expected, outlook, amount_of(paid), amount_of(price), command)
            if ways_back[visit] == 0 or is_better_way(visit, origin, price, length):
                trial[HAS_FREE_STEPS] |= int(price == paid)
                reach_state(agenda, winners, following, visit, origin, (holding, price, length), outlook, goal)


def check_fall(before: float, after: float, paid: float, total: float, command: int) -> None:
    if before != AVOIDED and before - after > total - paid + SLACK + (total + before) * ROUNDING:
        raise Fault(FALLS_TOO_FAST, before, after, text_of(plan_keys[command]), total - paid)


def fetch_ahead(start: int, end: int) -> None:
    """A large search mostly waits for memory, so it asks for what a whole bundle needs at once."""
    for at in range(start, end):
        prefetch(scenes, (bundles[at] >> STATE_SCENE) * SCENE_WORDS)
        prefetch(page_table, page_home(bundles[at] >> PAGE_SHIFT))
    for at in range(start, end):
        visit = visit_of(bundles[at])
        prefetch(ways_back, visit)
        if IS_MINIMIZING:
            prefetch(holdings, visit)
        if LOOKS_OUT:
            prefetch(outlooks, outlook_place(bundles[at], visit))
        prefetch(scene_facts, facts_of(bundles[at] >> STATE_SCENE)[0])


def steps_left(winners: list[int]) -> dict[int, int]:
    """For each visit on a best way to one of them."""
    left, waiting = dict[int, int](), list[tuple[int, int]]()
    for visit in winners:
        waiting.append((visit, 0))
    while len(waiting) > 0:
        link, steps = waiting.pop()
        if link & TIED != 0:
            waiting.append((ties[link ^ TIED] >> 31, steps))
            waiting.append((ties[link ^ TIED] & VISIT_BITS, steps))
        elif link != 0 and link not in left:
            left[link] = steps
            waiting.append((ways_back[link] & ORIGIN_BITS, steps + 1))
        poll()
    return left


def retrace(route: list[int], state: int, left: dict[int, int], obey: Obey, tick: Tick) -> None:
    """Takes the first step each time that keeps to a best way, and leaves the price in PRICE_SO_FAR.

    It goes through scenes of its own, since in a stored one two agents that are alike may have changed places.
    """
    held, steps, step = trial[COST_START], left[visit_of(state)], 0
    while len(route) < steps:
        if step == trial[MOVER_COUNT] * trial[COMMAND_COUNT]:
            raise Fault(RETRACED_BADLY)
        enter_state(state, held)
        agent = movers[step // trial[COMMAND_COUNT]]
        step += 1
        if not is_alive(agent):
            continue
        holding = try_command(agent, (step - 1) % trial[COMMAND_COUNT], obey, tick)
        change = notice_what_counts()
        if is_seeker_lost():
            continue
        scene = scene_after(change)
        visit = visit_of(state_in(scene))
        is_nearer = visit in left and left[visit] == steps - len(route) - 1
        if is_nearer and price_of(holding, 0) <= price_of(holding_at(visit), 0):
            route.append(step - 1)
            scene = trial[LOADED_SCENE] if change == (0, 0) else store_scene(scene_print(scene))
            state, held, step = state_in(scene), holding, 0
        poll()
    trial[PRICE_SO_FAR] = price_of(held, steps + 1)


def best_route(goal: Test, avoid: Test, estimate: Estimate, obey: Obey, tick: Tick) -> tuple[int, list[int]]:
    """From the world as it is. Gives how it ended, and each step as its mover times the commands, plus its command."""
    agenda, winners, route = list[tuple[int, int, int]](), list[int](), list[int]()
    start, held = state_in(scene_after(notice_what_counts())), trial[COST_START]
    first, outlook = visit_of(start), 0.0
    if LOOKS_OUT:
        outlook = outlook_of(start, first, held, avoid, estimate)
    reach_state(agenda, winners, start, first, 0, (held, 0, 1), 0.0 if outlook == AVOIDED else outlook, goal)
    while (reason := reason_to_stop()) == 0 and len(agenda) > 0 and agenda[0][0] <= trial[LAST_MAJOR]:
        major = agenda[0][0]
        bundle, end = take_bundle(agenda)
        fetch_ahead(bundle + BUNDLED, end)
        for at in range(bundle + BUNDLED, end):
            if SEARCH_MANNER == GREEDILY and len(agenda) > 0 and agenda[0][0] < major:
                add_state(agenda, (major, 0), bundles[at])
            else:
                open_state(agenda, winners, bundles[at], goal, avoid, estimate, obey, tick)
            poll()
        free_bundle(bundle)
    if reason != 0 or len(winners) == 0:
        return (reason if reason != 0 else NO_PLAN, route)
    retrace(route, start, steps_left(winners), obey, tick)
    return (PLAN_FOUND, route)
