"""The search for the lowest worst-case cost, when commands differ in cost or several states may be the true one.

A *belief* is the states that fit what has been seen, each with its *lead*: how much more it has cost than the cheapest.
A *choice* is a command that is safe in all of them, and it has an *outcome* for each place where the agent may be seen.
Beliefs are opened cheapest first, and now and then valued backwards from the won ones. Once no unopened belief
is as cheap to reach as the start's value, that value is the best. Equal costs are settled by the number of commands.
"""

from __future__ import annotations

from flatlang.base.subset import LARGEST, Fault, add, bits_of_real, nearest_real, real_of_bits, subtract
from flatlang.kernel.changes import Fingerprint, extended
from flatlang.kernel.polling import poll
from flatlang.kernel.population import cell_of
from flatlang.kernel.shared import *
from flatlang.kernel.sorting import is_less, sort_stretch
from flatlang.planning.kernel.agenda import Agenda, schedule, take_cheapest
from flatlang.planning.kernel.buffers import *
from flatlang.planning.kernel.scenery import load_scene, scene_after
from flatlang.planning.kernel.steps import (
    NO_PLAN,
    PLAN_FOUND,
    Obey,
    Test,
    is_seeker_lost,
    notice_what_counts,
    reason_to_stop,
    skip_tick,
    try_command,
)
from flatlang.planning.kernel.trials import (
    COMMAND_COUNT,
    COST_START,
    COST_WORD,
    MOST_PRICE,
    PRICE_SO_FAR,
    SCENE_COUNT,
    SEEKER,
    STATE_COUNT,
)

Price = tuple[int, int]  # a cost, and a number of commands
Sightings = list[tuple[int, int, int]]  # the agent's cell, a scene and its lead

# Leads must compare exactly, so a real cost is counted in so many parts of 1.
REAL_PARTS = 1e9

# ---- Places in `tallies`
BELIEF_COUNT, CHOICE_COUNT, OUTCOME_COUNT, WON_COUNT = 0, 1, 2, 3

# ---- A belief
BELIEVED_START, BELIEVED_END, GREATEST_LEAD = 0, 1, 2
REACHED_AT, VALUED_AT = 3, 5  # two prices
OUTCOMES_START, OUTCOMES_END = 7, 8  # those of its own choices
LAST_OUTCOME = 9  # of those that lead to it; outcome 0 is none
PROGRESS, BEST_CHOICE = 10, 11
BELIEF_WORDS = 12
UNOPENED, OPENED, WON = 0, 1, 2

# ---- A choice
CHOOSER, CHOSEN_COMMAND, FIRST_OUTCOME, OUTCOME_TOTAL, UNVALUED, WORST_PRICE = 0, 1, 2, 3, 4, 5
CHOICE_WORDS = 7

# ---- An outcome
OF_CHOICE, LEADS_TO, OUTCOME_COST, EARLIER_OUTCOME = 0, 1, 2, 3
OUTCOME_WORDS = 4


def price_in(table: memoryview, at: int) -> Price:
    return (table[at], table[at + 1])


def set_price(table: memoryview, at: int, price: Price) -> None:
    table[at] = price[0]
    table[at + 1] = price[1]


def belief_in(known: dict[Fingerprint, int], sightings: Sightings, start: int, end: int) -> tuple[int, int]:
    """The belief in this stretch of sorted sightings, and the cost that all of them have had."""
    least = LARGEST
    for at in range(start, end):
        if at + 1 == end or sightings[at + 1][1] != sightings[at][1]:
            least = min(least, sightings[at][2])
    first = trial[STATE_COUNT]
    if len(believed) < 2 * (first + end - start):
        grow("believed", 2 * (first + end - start))
    fingerprint, last, greatest = (0, 0), first, 0
    for at in range(start, end):
        _, scene, lead = sightings[at]
        if at + 1 == end or sightings[at + 1][1] != scene:
            set_price(believed, 2 * last, (scene, lead - least))
            fingerprint = extended(extended(fingerprint, scene), lead - least)
            last, greatest = last + 1, max(greatest, lead - least)
    if fingerprint in known:
        return (known[fingerprint], least)
    belief = tallies[BELIEF_COUNT]
    known[fingerprint] = belief
    tallies[BELIEF_COUNT] = belief + 1
    trial[STATE_COUNT] = last
    row = belief * BELIEF_WORDS
    if len(beliefs) < row + BELIEF_WORDS:
        grow("beliefs", row + BELIEF_WORDS)
    beliefs[row + BELIEVED_START] = first
    beliefs[row + BELIEVED_END] = last
    beliefs[row + GREATEST_LEAD] = greatest
    set_price(beliefs, row + REACHED_AT, (LARGEST, 0))
    return (belief, least)


def load_believed(belief: int, at: int, is_priced: bool) -> int:
    """Gives what the field to minimize then holds."""
    load_scene(believed[2 * at])
    if IS_MINIMIZING and not COST_IS_STATE:
        spent = add(beliefs[belief * BELIEF_WORDS + REACHED_AT], believed[2 * at + 1]) if is_priced else 0
        if COST_IS_REAL:
            agents[trial[COST_WORD]] = bits_of_real(real_of_bits(trial[COST_START]) + float(spent) / REAL_PARTS)
        else:
            agents[trial[COST_WORD]] = add(trial[COST_START], spent)
    return agents[trial[COST_WORD]]


def cost_between(before: int, after: int) -> int:
    if not COST_IS_REAL:
        return subtract(after, before)
    parts = (real_of_bits(after) - real_of_bits(before)) * REAL_PARTS
    if parts >= float(LARGEST):
        raise Fault("this cost is too large for a plan with `hidden` fields\ncount in larger units")
    return int(nearest_real(parts))


def is_won(belief: int, goal: Test, is_priced: bool) -> bool:
    for at in range(beliefs[belief * BELIEF_WORDS + BELIEVED_START], beliefs[belief * BELIEF_WORDS + BELIEVED_END]):
        load_believed(belief, at, is_priced)
        if not goal(trial[SEEKER]) or is_seeker_lost():
            return False
    return True


def sight(sightings: Sightings, belief: int, command: int, avoid: Test, obey: Obey, is_priced: bool) -> bool:
    """Tries the command in each state of the belief. False if the agent may be lost, or meet what it must avoid."""
    agent = trial[SEEKER]
    for at in range(beliefs[belief * BELIEF_WORDS + BELIEVED_START], beliefs[belief * BELIEF_WORDS + BELIEVED_END]):
        before = load_believed(belief, at, is_priced)
        after = try_command(agent, command, obey, skip_tick)
        if is_seeker_lost():
            return False
        cost = cost_between(before, after) if is_priced and IS_MINIMIZING else 1
        sightings.append((cell_of(agent), scene_after(notice_what_counts()), add(believed[2 * at + 1], cost)))
        agents[trial[COST_WORD]] = after
        if avoid(agent):
            return False
        poll()
    return True


def add_choice(known: dict[Fingerprint, int], sightings: Sightings, belief: int, command: int) -> None:
    choice, first = tallies[CHOICE_COUNT], tallies[OUTCOME_COUNT]
    if len(choices) < (choice + 1) * CHOICE_WORDS or len(outcomes) < (first + len(sightings)) * OUTCOME_WORDS:
        grow("choices", (choice + 1) * CHOICE_WORDS)
        grow("outcomes", (first + len(sightings)) * OUTCOME_WORDS)
    sort_stretch(sightings, 0, len(sightings), is_less)
    start, outcome = 0, first
    for end in range(1, len(sightings) + 1):
        if end == len(sightings) or sightings[end][0] != sightings[start][0]:
            following, cost = belief_in(known, sightings, start, end)
            outcomes[outcome * OUTCOME_WORDS + OF_CHOICE] = choice
            outcomes[outcome * OUTCOME_WORDS + LEADS_TO] = following
            outcomes[outcome * OUTCOME_WORDS + OUTCOME_COST] = cost
            outcomes[outcome * OUTCOME_WORDS + EARLIER_OUTCOME] = beliefs[following * BELIEF_WORDS + LAST_OUTCOME]
            beliefs[following * BELIEF_WORDS + LAST_OUTCOME] = outcome
            start, outcome = end, outcome + 1
    choices[choice * CHOICE_WORDS + CHOOSER] = belief
    choices[choice * CHOICE_WORDS + CHOSEN_COMMAND] = command
    choices[choice * CHOICE_WORDS + FIRST_OUTCOME] = first
    choices[choice * CHOICE_WORDS + OUTCOME_TOTAL] = outcome - first
    tallies[CHOICE_COUNT] = choice + 1
    tallies[OUTCOME_COUNT] = outcome


def open_belief(
    known: dict[Fingerprint, int], belief: int, goal: Test, avoid: Test, obey: Obey, is_priced: bool
) -> None:
    row = belief * BELIEF_WORDS
    if is_won(belief, goal, is_priced):
        beliefs[row + PROGRESS] = WON
        tallies[WON_COUNT] += 1
        return
    beliefs[row + PROGRESS] = OPENED
    beliefs[row + OUTCOMES_START] = tallies[OUTCOME_COUNT]
    for command in range(trial[COMMAND_COUNT]):
        sightings = list[tuple[int, int, int]]()
        if sight(sightings, belief, command, avoid, obey, is_priced):
            add_choice(known, sightings, belief, command)
    beliefs[row + OUTCOMES_END] = tallies[OUTCOME_COUNT]


def reach_onwards(agenda: Agenda, belief: int) -> None:
    cost, length = price_in(beliefs, belief * BELIEF_WORDS + REACHED_AT)
    for outcome in range(
        beliefs[belief * BELIEF_WORDS + OUTCOMES_START], beliefs[belief * BELIEF_WORDS + OUTCOMES_END]
    ):
        following = outcomes[outcome * OUTCOME_WORDS + LEADS_TO]
        row, price = following * BELIEF_WORDS, (add(cost, outcomes[outcome * OUTCOME_WORDS + OUTCOME_COST]), length + 1)
        if price < price_in(beliefs, row + REACHED_AT):
            set_price(beliefs, row + REACHED_AT, price)
            schedule(agenda, (add(price[0], beliefs[row + GREATEST_LEAD]), price[1]), following)


def value_choice(agenda: Agenda, choice: int, price: Price) -> None:
    """One more of its outcomes is known to have this price."""
    row = choice * CHOICE_WORDS
    if price < price_in(choices, row + WORST_PRICE):
        price = price_in(choices, row + WORST_PRICE)
    set_price(choices, row + WORST_PRICE, price)
    choices[row + UNVALUED] -= 1
    if choices[row + UNVALUED] == 0:
        chooser = choices[row + CHOOSER] * BELIEF_WORDS
        best = price_in(beliefs, chooser + VALUED_AT)
        if price < best or (price == best and choice < beliefs[chooser + BEST_CHOICE]):
            beliefs[chooser + BEST_CHOICE] = choice
        if price < best:
            set_price(beliefs, chooser + VALUED_AT, price)
            schedule(agenda, price, choices[row + CHOOSER])


def value_beliefs() -> Price:
    """The start's value, if unopened beliefs are taken as lost."""
    agenda = list[tuple[int, int, int]]()
    for choice in range(tallies[CHOICE_COUNT]):
        choices[choice * CHOICE_WORDS + UNVALUED] = choices[choice * CHOICE_WORDS + OUTCOME_TOTAL]
        set_price(choices, choice * CHOICE_WORDS + WORST_PRICE, (0, 0))
    for belief in range(tallies[BELIEF_COUNT]):
        row = belief * BELIEF_WORDS
        is_over = beliefs[row + PROGRESS] == WON
        set_price(beliefs, row + VALUED_AT, (beliefs[row + GREATEST_LEAD] if is_over else LARGEST, 0))
        if is_over:
            schedule(agenda, price_in(beliefs, row + VALUED_AT), belief)
    while len(agenda) > 0:
        price, belief = take_cheapest(agenda)
        outcome = beliefs[belief * BELIEF_WORDS + LAST_OUTCOME]
        while outcome != 0 and price == price_in(beliefs, belief * BELIEF_WORDS + VALUED_AT):
            row = outcome * OUTCOME_WORDS
            value_choice(agenda, outcomes[row + OF_CHOICE], (add(price[0], outcomes[row + OUTCOME_COST]), price[1] + 1))
            outcome = outcomes[row + EARLIER_OUTCOME]
        poll()
    return price_in(beliefs, VALUED_AT)


def sure_commands() -> list[int]:
    """Up to and including the first that has several outcomes."""
    commands, belief, is_sure = list[int](), 0, True
    while is_sure and beliefs[belief * BELIEF_WORDS + PROGRESS] != WON:
        row = beliefs[belief * BELIEF_WORDS + BEST_CHOICE] * CHOICE_WORDS
        commands.append(choices[row + CHOSEN_COMMAND])
        is_sure = choices[row + OUTCOME_TOTAL] == 1
        belief = outcomes[choices[row + FIRST_OUTCOME] * OUTCOME_WORDS + LEADS_TO]
    return commands


def best_strategy(goal: Test, avoid: Test, obey: Obey, is_priced: bool) -> tuple[int, list[int]]:
    """From the scenes so far. Gives how it ended and the sure commands. Unless `is_priced`, each command costs 1."""
    known, agenda, sightings = dict[tuple[int, int], int](), list[tuple[int, int, int]](), list[tuple[int, int, int]]()
    for scene in range(1, trial[SCENE_COUNT]):
        sightings.append((0, scene, 0))
    tallies[OUTCOME_COUNT] = 1
    belief_in(known, sightings, 0, len(sightings))
    set_price(beliefs, REACHED_AT, (0, 0))
    schedule(agenda, (0, 0), 0)
    most = trial[MOST_PRICE] if is_priced else LARGEST
    bound, next_valuing = (LARGEST, 0), 0
    while len(agenda) > 0 and (agenda[0][0], agenda[0][1]) <= bound and agenda[0][0] <= most:
        price, belief = take_cheapest(agenda)
        trial[PRICE_SO_FAR] = price[0]
        if beliefs[belief * BELIEF_WORDS + PROGRESS] == UNOPENED:
            open_belief(known, belief, goal, avoid, obey, is_priced)
        reach_onwards(agenda, belief)
        if (reason := reason_to_stop()) != 0:
            return (reason, list[int]())
        if tallies[WON_COUNT] > 0 and bound[0] == LARGEST and trial[STATE_COUNT] >= next_valuing:
            bound, next_valuing = value_beliefs(), 2 * trial[STATE_COUNT]
        poll()
    cost = value_beliefs()[0]
    trial[PRICE_SO_FAR] = cost
    return (NO_PLAN, list[int]()) if cost == LARGEST or cost > most else (PLAN_FOUND, sure_commands())
