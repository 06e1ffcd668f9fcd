"""The loops of a search."""

from flatlang.planning.kernel import buffers, search, strategy, trials

MODULES = (buffers, search, strategy, trials)
