"""The loops of a search."""

from flatlang.planning.kernel import agenda, buffers, scenery, search, steps, strategy, trials, visits

MODULES = (agenda, buffers, scenery, search, steps, strategy, trials, visits)
