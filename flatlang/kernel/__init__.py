"""The stepping engine, in the Python subset that `flatlang.native` translates.

Each world gets a copy of these files' functions in a namespace of its own (see `engine/namespace.py`), so a name means
one thing across all of them. `shared.py` is their header: it declares the names that only such a namespace has.
"""
