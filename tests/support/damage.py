"""A Hypothesis strategy that takes good input and leaves it slightly broken."""

from hypothesis import strategies as st


@st.composite
def damaged(draw, pieces, debris):
    """The pieces joined, after a few runs of them are cut out or replaced by debris."""
    pieces = list(pieces)
    for _ in range(draw(st.integers(1, 4))):
        at = draw(st.integers(0, len(pieces)))
        pieces[at : at + draw(st.sampled_from([0, 1, 2, 9]))] = draw(st.lists(st.sampled_from(debris), max_size=2))
    return "".join(pieces)
