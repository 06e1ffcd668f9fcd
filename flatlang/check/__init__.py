"""A tree to a typed program: names, types, and what each piece of code reads and writes."""

from flatlang import builtins as builtins  # fills the registry
