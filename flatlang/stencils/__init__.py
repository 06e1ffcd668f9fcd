"""Takes `on cell` and leaves a stencil: the same rule as straight code over a row of cells, fit for vector lanes.

tracing.py runs the typed tree on terms in place of values, and rows.py writes the terms out. rule.py is the door.
"""
