"""Every limit of the language. Each is stated once more, for users, in docs/reference.md."""

# A map pasted into a script is the largest thing a source holds.
SOURCE_CHARACTERS = 20_000_000

# The checker and CPython's compiler both recurse over the tree.
TREE_DEPTH = 400

# Of one `if` or `match`. Each is nested in the one before it.
BRANCHES = 2000

# Functions and moves inside one another. Native frames for this many fit a thread's usual stack.
CALL_DEPTH = 10_000

# Cells of a bounded world: the occupancy index and pictures count them in 32 bits.
WORLD_CELLS = 2**31 - 1

# Of `around` and `within`. Four times its square fits a whole number.
RADIUS = 1_000_000_000

# How far from `here` an `on cell` may look in an unbounded world: half a chunk.
CELL_SIGHT = 32

# Agents that are alive or still held by a variable.
AGENTS = 50_000_000

# States that one `plan` may visit. Scenes are numbered in 26 bits.
PLAN_STATES = 50_000_000

# Cells of an unbounded world, beyond those already touched, that one `plan` may spread over.
PLAN_CELLS = 2**22

# Combinations of `hidden` values that the planner keeps apart.
HIDDEN_SETTINGS = 4096

# States of a lone agent, and pairs of a state and a cell's contents, that `highway` keeps apart.
WALKER_CASES = 100_000

# Items of one list, and characters of one text.
COLLECTION_LENGTH = 200_000_000

# Cells of a picture that spells each one out: a piped `show`, .txt and .cells.
SPELLED_CELLS = 50_000_000

# Live cells of a pattern that is read or written. They are sorted in memory.
PATTERN_CELLS = 50_000_000

# Cells along a side of its box. Golly edits no pattern that is wider.
PATTERN_SIDE = 10**9

# Live cells of a Life 1.05 or 1.06 file, which are read one by one.
LISTED_CELLS = 2_000_000

# Numbers in the tree that a rule table comes to, and transitions of a table with its symmetries written out.
RULE_TREE = 2_000_000
RULE_TRANSITIONS = 200_000

# A world that is kept as a tree is at most 2 to this power cells wide, so that sums of a few coordinates still fit.
QUADTREE_LEVELS = 61

# Pixels along a side of a .png, and of a .gif. A larger world is zoomed out.
PICTURE_SIDE = 2048
ANIMATION_SIDE = 560

# Pixels of a .png whose scale is given, and of each frame of such a .gif.
SCALED_PIXELS = 64_000_000
SCALED_FRAME_PIXELS = 5_000_000

# Frames of a .gif, of a replay page, and of either with `--every`. A long run has at least a third as many.
ANIMATION_FRAMES = 180
REPLAY_FRAMES = 1800
CHOSEN_FRAMES = 3000

# Cells along a side of a replay page's world, before it is zoomed out.
REPLAY_SIDE = 1024

# A replay page of up to 100 by 100 cells, and of any world.
REPLAY_BYTES = 5_000_000
LARGEST_REPLAY_BYTES = 25_000_000

# Values of one `--vary` that are kept in memory: those of a list or a file. A lone range or pattern is not kept.
LISTED_VALUES = 1_000_000

# Characters of a `--vary` pattern with its repeats written out, and steps in making its automaton.
PATTERN_PLACES = 2000
PATTERN_WORK = 500_000

# Entries that `:undo` and `:back` remember, and the bytes that they may keep beyond one copy of the world.
UNDO_ENTRIES = 100
UNDO_BYTES = 128 * 2**20

# The default of --max-memory, as a share of the machine's memory.
MEMORY_SHARE = 0.5


# In one tick of an agent that steps by a table, or whose highway is to be proved.
WALKER_TURNS = 20_000
WALKER_VISITS = 200
WALKER_REACH = 1000
# With slices of a bounded length, counters that step by no more than this cannot overflow unnoticed.
WALKER_COUNT = 1 << 20
