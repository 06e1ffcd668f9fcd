"""What the kernel's files share: the layout of the buffers, and the names that each world fills in."""

from __future__ import annotations

from collections.abc import Callable

# ---- Places in `registers`
TICK = 0
RANDOM = 1
TICKING = 2
FUEL = 3  # loop turns until the host is asked whether to stop
DEPTH = 4
CHUNKS = 5  # in use, counting the blank chunk 0
RECENT_COLUMN, RECENT_ROW, RECENT_CHUNK = 6, 7, 8
UPDATING, UPDATING_X, UPDATING_Y = 9, 10, 11  # the cell that `on cell` is at
WATCHING = 12
CELLS_PRINT_A, CELLS_PRINT_B = 13, 14
JOURNAL_LENGTH = 15
HISTORY_LENGTH, HISTORY_BASE = 16, 17
STABLE, REPEATS, HIGHWAY, PERIOD, ONSET, DRIFT_X, DRIFT_Y = 18, 19, 20, 21, 22, 23, 24
SKIPS, UNWRITTEN = 25, 26  # how many highways and trees are kept, and their marked cells that no chunk holds yet
CENSUS = 27  # if not 0, a run of ticks stops when `census` gives something else
SLICE_OVER = 28  # a run of ticks is to stop once this tick is done
LAST_TOUCHED = 60  # one more than the agent that heads the chain of those changed on trial
KNOWING = 61  # something has been seen of the hidden fields, so ticks must be followed
TRYING = 62  # the host is following what happens, for the planner
ORDER_SEEN = 63  # a bit for each kind of which two on one cell have been put in order
ROW_KEY, DRAWS = 57, 58  # of the cell that `on cell` is at: its row's random key, and how many draws it has made
CHUNKS_KEPT = 59  # when blank ones were last dropped
SIGHT = 41  # how far from its cell `on cell` has looked
CLAIMED_MARGIN = 42  # how far from a cell in use every cell was last given a chunk
BULK_FUEL = 56  # what has been burnt since the last poll on large collections, rather than on turns
PHASE = 64  # of `on cell`, from 0
RETAINED = 65  # how many removed agents have been kept for a field's sake since the last collection
MARKED_COUNT = 66  # two more than the count of marked cells, while ticks keep it; or one of these
NOT_KEPT, NOT_COUNTED = 0, 1
ROWS_COUNTED = 67  # whether `row_marks` is kept along with that
STACKED = 68  # how many agents stand on another, if `occupants` is kept
REGISTERS = 69
LASTING_REGISTERS = (RANDOM, FUEL, BULK_FUEL, DEPTH, HISTORY_LENGTH, HISTORY_BASE)  # a new world keeps these

# ---- Bits of the WATCHING register
FOR_STABLE, FOR_REPEATS, FOR_JOURNAL = 1, 2, 4
FOR_SUPPOSE = 16  # it keeps a journal of the cells alone
FOR_SAMPLES = 32  # `history` holds only samples, and REPEATS tells which of them a tick has met, from 1
FOR_CYCLE = 8  # a repeat is a highway in place, if one agent steps

# ---- An agent's record in `agents`. Record 0 is no agent: it holds the world's own fields.
KIND, X, Y, HEADING = 0, 1, 2, 3
CELL = 4  # the number of the cell it stands on
ALIVE = 5
SERIAL = 6  # its place in spawn order
NEXT, PREVIOUS = 7, 8  # of its kind
ABOVE, BELOW = 9, 10  # on its cell
MOVES = 11  # changes whenever it moves or is removed
FLAGS = 12
FIELDS = 13

# What a hidden field holds on trial until its setting gives it a value.
UNSEEN = -(2**63)

# ---- Bits of FLAGS
PINNED = 1  # a variable may hold it, so its record is never used again
MOVING = 2  # its `on move` is running
TOUCHED = 4  # it may have changed on trial, and the bits from TOUCHED_LINK up go on with that chain
IN_A_FIELD = 8  # a field may hold it, so only a collection frees its record
REACHED = 16  # during a collection
TOUCHED_LINK = 8
REFERRED_TO = PINNED | IN_A_FIELD

# A word of `occupants` is tagged with its agent's kind, so that a look at a cell need not wait for a record.
TAG_SHIFT = 26
AGENT_MASK = (1 << TAG_SHIFT) - 1
MIXED = 63  # the tag of a cell with several agents, or with one whose kind's number is this high

# ---- Places in `roster`: four for all agents, then ROSTER_ROW for each kind
RECORDS, FREE, SERIALS, DYING = 0, 1, 2, 3
FIRST, LAST, COUNT = 0, 1, 2
ROSTER_ROW = 4

SPAWN_ORDER, READING_ORDER, RANDOM_ORDER = 0, 1, 2

# A loop whose turns are too quick for a poll in each calls `charge` when these bits of its index are all set.
POLL_MASK = 1023

CHUNK_SHIFT = 6
CHUNK_SIDE = 1 << CHUNK_SHIFT
CHUNK_MASK = CHUNK_SIDE - 1
CHUNK_CELLS = CHUNK_SIDE * CHUNK_SIDE

# ---- Fixed for a world, and built into its machine code
BOUNDED: bool
WRAP_X: bool
WRAP_Y: bool
HEX: bool
INDEXED: bool  # whether `occupants` is kept
WATCHED: bool  # whether any code needs to know which cells change
KEEPS_COUNT: bool  # whether ticks keep MARKED_COUNT
HIDING: bool  # whether what is seen of hidden fields must be kept
CELLS_HOLD_AGENTS: bool
UPDATES_CELLS: bool
PHASES: int
UPDATES_AT_RANDOM: bool
UPDATES_BY_PLACE: bool  # whether `on cell` can tell one place from another
FARTHEST_SIGHT: int  # how far from `here` it may ever look
NUMBERED: bool  # whether a tick may go by agents' numbers
STENCILLED: bool  # whether `on cell` takes the fast path
STENCIL_MAY_STICK: bool  # whether that may leave a tick to the plain engine
SETTLES: bool
COMMANDS_HEARD: bool  # whether an animation follows each command
CELL_BYTES: int
RECORD: int  # words in an agent's record
KINDS: int  # one more than the last kind's number
ACTIVE: tuple[int, ...]  # for each kind, whether it steps or settles
ORDERS: tuple[int, ...]
STAGES: tuple[int, ...]  # for each kind: the agents of one stage all go before those of the next
STAGE_COUNT: int
CROWDS: tuple[int, ...]  # for each kind, the first with its stage and its order
SOLE_KIND: int  # the only active kind, or 0
LONE_KIND: int  # the same, if it goes in spawn order
STEP_X: tuple[int, ...]
STEP_Y: tuple[int, ...]
SIDES: tuple[int, ...]  # directions, clockwise
AROUND: tuple[int, ...]

width: int
height: int
map_rows: tuple[str | tuple[int | float | bool | str, ...], ...]

# ---- Buffers
registers: memoryview
cells: memoryview  # bytes; each cell has CELL_BYTES of them, all zero while it is blank
cell_words: memoryview  # the same, eight at a time
draft_words: memoryview  # what `on cell` writes, laid out as the cells are
draft_bytes: memoryview
occupants: memoryview  # for each cell, 0 or the agent that came last, under a tag
chunk_places: memoryview  # for each chunk, its column and row
directory: memoryview  # a hash table of chunk numbers
agents: memoryview
roster: memoryview
queue: memoryview  # the agents of this tick, in order
ranking: memoryview  # see ranks.py
row_marks: memoryview  # how many marked cells each row has
letters: memoryview  # the text of a `send`
journal: memoryview  # for each write, the number of its word and the bits that changed
history: memoryview  # the fingerprint of each state of this run
seen: memoryview  # a hash table over `history`

# ---- Buffers for `on draw`, which a world gets when it is first drawn
brush: memoryview[float]
known_colors: memoryview  # pairs of a text's code and its colour, by the low bits of the code
standard_scale: memoryview  # colours, from low to high
subjects: memoryview  # what is to be drawn: agents, or all the xs of cells and then all their ys
coats: memoryview  # for each, red, green, blue and cover
labels: memoryview  # for each, a character's code or 0
shapes: memoryview

# ---- From the host
grow: Callable[[str, int], None]  # makes a buffer at least this many items long; new items are zero
poll_host: Callable[[], None]
write_out_chunk: Callable[[int, int], int]  # gives 0 unless a skipped highway or a tree reaches it
write_out_skips: Callable[[], None]
edited: Callable[[object], None]
edited_at: Callable[[object, object], None]  # afterwards, if all other items are as they were
stop_noting: Callable[[], None]
reserve: Callable[[int], None]  # raises if this many more bytes would pass the limit
unknown_command: Callable[[int, str], None]
tell_commands: Callable[[int], None]
text_code: Callable[[str], int]
text_of: Callable[[int], str]
read_unseen: Callable[[int, int], None]
obey_observed: Callable[[int, str, Callable[[int, str], None]], None]
tick_observed: Callable[[], None]

# ---- From the input
cursor: memoryview
input_codes: memoryview  # the text that has been fetched, with `?` for all that is not ASCII
has_more_input: Callable[[], bool]
read_any_int: Callable[[], int]

# ---- From the script
on_tick: Callable[[], None]
on_cell: Callable[[tuple[int, int], int, int], None]
step_agent: Callable[[int], None]
settle_agent: Callable[[int], None]
draw_cell: Callable[[tuple[int, int]], None]
reach_from_cell: Callable[[int], None]
draw_agent: Callable[[int], None]

# ---- From a fast path for `on cell`, while STENCILLED
update_by_stencil: Callable[[int], bool]
lose_track: Callable[[], None]
