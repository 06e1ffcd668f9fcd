"""Translates the engine's Python subset to machine code. It knows no grids. `machine.Machine` is the one door.

The subset trusts its code where Python would check: an index is in range, a key is present, a divisor is not zero, a
stored value fits its buffer, and plain `+`, `-`, `*` and `<<` stay within 64 bits.
"""
