"""The stepping engine, in the Python subset that `flatlang.native` translates.

These files are not imported. Each world runs them in one namespace of its own (see `engine/namespace.py`), so they
import one another only for the type checker, and a name means one thing across all of them.
"""
