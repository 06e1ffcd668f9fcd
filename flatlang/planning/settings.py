"""The ways that a world with hidden fields may be."""

from dataclasses import dataclass

from flatlang.language.outline import Outline

# (agent, 0) is an agent's pose and (agent, 1 + slot) a word of its fields. (-1 - slot, cell) is a number of a cell.
Address = tuple[int, int]
# One way that the world may be: the hidden fields that it gives, and whatever else differs from the true world.
Setting = dict[Address, int]


@dataclass(frozen=True)
class Knowledge:
    """The settings that fit all that has been seen, and the true world when they were kept. It is never changed."""

    settings: list[Setting]
    truth: Setting
    outline: Outline
    layout: object
