"""The typed face of a world's namespace. Code outside the kernel reaches the kernel through it, so mypy can check."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from flatlang.builtins import agents as agent_queries
    from flatlang.builtins import chance, drawing, numbers, places
    from flatlang.kernel import changes, geometry, grid, motion, ordering, polling, population, ranks, stream, time
    from flatlang.language.outline import MapRow


class Kernel:
    """Its attributes are the very entries of the namespace. `kernel/shared.py` says what each buffer holds."""

    def __init__(self, names: dict[str, Any]) -> None:
        self.__dict__ = names

    registers: memoryview
    cells: memoryview
    cell_words: memoryview
    occupants: memoryview
    cursor: memoryview
    input_codes: memoryview
    chunk_places: memoryview
    directory: memoryview
    agents: memoryview
    roster: memoryview
    queue: memoryview
    letters: memoryview
    journal: memoryview
    history: memoryview
    subjects: memoryview
    coats: memoryview
    labels: memoryview
    shapes: memoryview
    width: int
    height: int
    map_rows: tuple[MapRow, ...]
    turns: int  # of the script's own loops, which count upwards on CPython
    pausing: bool  # a loop that was handed to machine code is to come back
    RECORD: int
    AROUND: tuple[int, ...]
    ACTIVE: tuple[int, ...]
    SETTLES: bool
    UPDATES_CELLS: bool
    COMMANDS_HEARD: bool
    STENCILLED: bool
    write_out_skips: Callable[[], None]
    printing: Callable[[str], object]
    is_repeating: Callable[[], bool]
    lose_track: Callable[[], None]
    tell_commands: Callable[[int], None]
    supposing: Callable[[bool], Any]

    # From the script
    main: Callable[[], Any]
    start_world: Callable[[], None]
    on_glyph: Callable[[str, tuple[int, int]], None]
    on_tick: Callable[[], None]
    step_agent: Callable[[int], None]
    settle_agent: Callable[[int], None]

    if TYPE_CHECKING:
        agents_of = staticmethod(agent_queries.agents_of)
        shuffled = staticmethod(chance.shuffled)
        shuffled_ranks = staticmethod(chance.shuffled_ranks)
        blank_print = staticmethod(changes.blank_print)
        note_repeat = staticmethod(changes.note_repeat)
        remember = staticmethod(changes.remember)
        whole_print = staticmethod(changes.whole_print)
        start_comparing = staticmethod(changes.start_comparing)
        draw_subjects = staticmethod(drawing.draw_subjects)
        beside = staticmethod(geometry.beside)
        inside = staticmethod(geometry.inside)
        wrapped = staticmethod(geometry.wrapped)
        add_chunk = staticmethod(grid.add_chunk)
        claim_chunk = staticmethod(grid.claim_chunk)
        cell_in_chunk = staticmethod(grid.cell_in_chunk)
        cell_to_read = staticmethod(grid.cell_to_read)
        cell_to_write = staticmethod(grid.cell_to_write)
        cell_total = staticmethod(grid.cell_total)
        word_total = staticmethod(grid.word_total)
        find_chunk = staticmethod(grid.find_chunk)
        place_of_cell = staticmethod(grid.place_of_cell)
        jump = staticmethod(motion.jump)
        send_letters = staticmethod(motion.send_letters)
        send_text = staticmethod(motion.send_text)
        within = staticmethod(numbers.within)
        forget_ranks = staticmethod(ranks.forget_ranks)
        line_up = staticmethod(ordering.line_up)
        count_marked = staticmethod(places.count_marked)
        marked = staticmethod(places.marked)
        step_of = staticmethod(places.step_of)
        check_length = staticmethod(polling.check_length)
        poll = staticmethod(polling.poll)
        blank_record = staticmethod(population.blank_record)
        count_of = staticmethod(population.count_of)
        create = staticmethod(population.create)
        heading_of = staticmethod(population.heading_of)
        index_everyone = staticmethod(population.index_everyone)
        is_alive = staticmethod(population.is_alive)
        is_deserted = staticmethod(population.is_deserted)
        kind_of = staticmethod(population.kind_of)
        pin = staticmethod(population.pin)
        place_of = staticmethod(population.place_of)
        recycle = staticmethod(population.recycle)
        remove = staticmethod(population.remove)
        remove_everyone = staticmethod(population.remove_everyone)
        touch = staticmethod(population.touch)
        mix = staticmethod(stream.mix)
        census = staticmethod(time.census)
        finish_tick = staticmethod(time.finish_tick)
        never = staticmethod(time.never)
        run_tick = staticmethod(time.run_tick)
        run_ticks = staticmethod(time.run_ticks)
