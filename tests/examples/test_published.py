"""The published figures that are quick to reach. `python -m benchmarks.published` reproduces all of them."""

import pytest
from support.running import needs_cases

from benchmarks.published import COUNTS, FIGURES, differences, read_figures


def quick(figures):
    """Langton's ant is quick at any length, because its highway is skipped."""
    chosen = [figure for figure in figures if figure["steps"] <= 10**7 or figure["steps"] == 10**18]
    return [pytest.param(figure, id=f"{figure['what'][:24]}-{figure['spec']}") for figure in chosen]


@needs_cases
@pytest.mark.parametrize("figure", quick(read_figures(FIGURES) if FIGURES.is_file() else []))
def test_published_figure(figure):
    assert differences(figure) == {}


@pytest.mark.parametrize("figure", quick(COUNTS))
def test_count_of_cells(figure):
    assert differences(figure) == {}


def test_a_wrong_figure_is_noticed():
    wrong = {**COUNTS[0], "steps": 4, "expected": {"population": 5}}
    assert differences(wrong) == {"population": 4}
