"""The search for the lowest worst-case cost, when commands differ in cost or several states may be the true one.

A *belief* is the states that fit what has been seen, each with its *lead*: how much more it has cost than the cheapest.
A *choice* is a command that is safe in all of them, and it has an *outcome* for each place where the agent may be seen.
Beliefs are opened cheapest first, and now and then valued backwards from the won ones. Once no unopened belief
is as cheap to reach as the start's value, that value is the best. Equal costs are settled by the number of commands.
"""

from __future__ import annotations

from flatlang.base.subset import LARGEST, Fault, add, subtract
from flatlang.kernel.changes import Fingerprint, extended
from flatlang.kernel.polling import poll
from flatlang.kernel.population import cell_of, is_alive
from flatlang.kernel.shared import *
from flatlang.kernel.sorting import is_less, sort_stretch
from flatlang.planning.kernel.buffers import *
from flatlang.planning.kernel.search import (
    NO_PLAN,
    ORDER_MATTERS,
    OUT_OF_STATES,
    VISIT_STATE,
    VISIT_WORDS,
    Goal,
    Obey,
    is_order_seen,
    meets_goal,
    visit_of,
    visit_print,
)
from flatlang.planning.kernel.trials import (
    COMMAND_COUNT,
    COST_IS_STATE,
    COST_START,
    COST_WORD,
    MOST_STATES,
    SEEKER,
    STATE_COUNT,
    load_state,
    notice,
    print_sum,
)

Price = tuple[int, int]  # a cost, and a number of commands
Agenda = list[tuple[int, int, int]]  # a heap of prices, each with a belief
Sightings = list[tuple[int, int, int]]  # the agent's cell, a visit and its lead

# ---- Places in `tallies`
BELIEF_COUNT, BELIEVED_COUNT, CHOICE_COUNT, OUTCOME_COUNT, WON_COUNT = 0, 1, 2, 3, 4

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


def schedule(agenda: Agenda, price: Price, belief: int) -> None:
    entry, at = (price[0], price[1], belief), len(agenda)
    agenda.append(entry)
    while at > 0 and entry < agenda[(at - 1) >> 1]:
        agenda[at] = agenda[(at - 1) >> 1]
        at = (at - 1) >> 1
    agenda[at] = entry


def take_cheapest(agenda: Agenda) -> tuple[Price, int]:
    cost, length, belief = agenda[0]
    last, at = agenda.pop(), 0
    while (child := 2 * at + 1) < len(agenda):
        if child + 1 < len(agenda) and agenda[child + 1] < agenda[child]:
            child += 1
        if last < agenda[child]:
            break
        agenda[at] = agenda[child]
        at = child
    if len(agenda) > 0:
        agenda[at] = last
    return ((cost, length), belief)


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
    first = tallies[BELIEVED_COUNT]
    if len(believed) < 2 * (first + end - start):
        grow("believed", 2 * (first + end - start))
    fingerprint, last, greatest = (0, 0), first, 0
    for at in range(start, end):
        _, visit, lead = sightings[at]
        if at + 1 == end or sightings[at + 1][1] != visit:
            set_price(believed, 2 * last, (visit, lead - least))
            fingerprint = extended(extended(fingerprint, visit), lead - least)
            last, greatest = last + 1, max(greatest, lead - least)
    if fingerprint in known:
        return (known[fingerprint], least)
    belief = tallies[BELIEF_COUNT]
    known[fingerprint] = belief
    tallies[BELIEF_COUNT] = belief + 1
    tallies[BELIEVED_COUNT] = last
    row = belief * BELIEF_WORDS
    if len(beliefs) < row + BELIEF_WORDS:
        grow("beliefs", row + BELIEF_WORDS)
    beliefs[row + BELIEVED_START] = first
    beliefs[row + BELIEVED_END] = last
    beliefs[row + GREATEST_LEAD] = greatest
    set_price(beliefs, row + REACHED_AT, (LARGEST, 0))
    return (belief, least)


def load_believed(belief: int, at: int, is_priced: bool) -> int:
    """Gives what the field to minimize then holds. Unless it is state, a stored state has 0 for it."""
    load_state(visits[believed[2 * at] * VISIT_WORDS + VISIT_STATE])
    if trial[COST_WORD] == 0 or trial[COST_IS_STATE] != 0:
        return agents[trial[COST_WORD]]
    spent = add(beliefs[belief * BELIEF_WORDS + REACHED_AT], believed[2 * at + 1]) if is_priced else 0
    agents[trial[COST_WORD]] = add(trial[COST_START], spent)
    return agents[trial[COST_WORD]]


def is_won(belief: int, goal: Goal, is_priced: bool) -> bool:
    for at in range(beliefs[belief * BELIEF_WORDS + BELIEVED_START], beliefs[belief * BELIEF_WORDS + BELIEVED_END]):
        load_believed(belief, at, is_priced)
        if not meets_goal(goal):
            return False
    return True


def sight(sightings: Sightings, belief: int, command: int, obey: Obey, is_priced: bool) -> bool:
    """Tries the command in each state of the belief. False if the agent may be lost."""
    agent = cast[trial[SEEKER]]
    for at in range(beliefs[belief * BELIEF_WORDS + BELIEVED_START], beliefs[belief * BELIEF_WORDS + BELIEVED_END]):
        before, cost = load_believed(belief, at, is_priced), 1
        obey(agent, text_of(plan_keys[command]))
        if trial[COST_WORD] != 0:
            after = agents[trial[COST_WORD]]
            agents[trial[COST_WORD]] = after * trial[COST_IS_STATE]
            if after < before:
                title = "the field to minimize fell from {} to {} at the command {!r}\nit must only grow"
                raise Fault(title, before, after, text_of(plan_keys[command]))
            cost = subtract(after, before) if is_priced else 1
        fingerprint = print_sum(visit_print(believed[2 * at]), notice())
        if not is_alive(agent):
            return False
        sightings.append((cell_of(agent), visit_of(fingerprint), add(believed[2 * at + 1], cost)))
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


def open_belief(known: dict[Fingerprint, int], belief: int, goal: Goal, obey: Obey, is_priced: bool) -> None:
    row = belief * BELIEF_WORDS
    if is_won(belief, goal, is_priced):
        beliefs[row + PROGRESS] = WON
        tallies[WON_COUNT] += 1
        return
    beliefs[row + PROGRESS] = OPENED
    beliefs[row + OUTCOMES_START] = tallies[OUTCOME_COUNT]
    for command in range(trial[COMMAND_COUNT]):
        sightings = list[tuple[int, int, int]]()
        if sight(sightings, belief, command, obey, is_priced):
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


def best_strategy(goal: Goal, obey: Obey, is_priced: bool) -> tuple[int, int]:
    """From the visits so far. Gives the cost and the work done. Unless `is_priced`, each command costs 1."""
    known, agenda, sightings = dict[tuple[int, int], int](), list[tuple[int, int, int]](), list[tuple[int, int, int]]()
    for visit in range(trial[STATE_COUNT]):
        sightings.append((0, visit, 0))
    tallies[OUTCOME_COUNT] = 1
    belief_in(known, sightings, 0, len(sightings))
    set_price(beliefs, REACHED_AT, (0, 0))
    schedule(agenda, (0, 0), 0)
    bound, next_valuing = (LARGEST, 0), 0
    while len(agenda) > 0 and (agenda[0][0], agenda[0][1]) <= bound:
        if tallies[BELIEVED_COUNT] > trial[MOST_STATES]:
            return (OUT_OF_STATES, tallies[BELIEVED_COUNT])
        belief = take_cheapest(agenda)[1]
        if beliefs[belief * BELIEF_WORDS + PROGRESS] == UNOPENED:
            open_belief(known, belief, goal, obey, is_priced)
        reach_onwards(agenda, belief)
        if registers[ORDER_SEEN] != 0 and is_order_seen():
            return (ORDER_MATTERS, tallies[BELIEVED_COUNT])
        if tallies[WON_COUNT] > 0 and bound[0] == LARGEST and tallies[BELIEVED_COUNT] >= next_valuing:
            bound, next_valuing = value_beliefs(), 2 * tallies[BELIEVED_COUNT]
        poll()
    cost = value_beliefs()[0]
    return (NO_PLAN if cost == LARGEST else cost, tallies[BELIEVED_COUNT])
