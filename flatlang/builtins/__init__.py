"""The built-in functions, values and operators, by topic. To import this is to fill the registry of primitives.

Each world gets a copy of these files' functions, as it does of the kernel's: see `engine/namespace.py`.
"""

from flatlang.builtins import (
    agents,
    areas,
    chance,
    collections,
    drawing,
    input,
    mathematics,
    numbers,
    patterns,
    picking,
    places,
    plans,
    reading,
    script,
    texts,
    time,
)

TOPICS = (
    agents,
    areas,
    chance,
    collections,
    drawing,
    input,
    mathematics,
    numbers,
    patterns,
    picking,
    places,
    plans,
    reading,
    script,
    texts,
    time,
)
