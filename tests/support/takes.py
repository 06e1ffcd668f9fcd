"""Plays a take of the studio under a test's orders, with no server."""

from contextlib import suppress
from pathlib import Path

from flatlang.session.preparing import prepare
from flatlang.studio.messages import Setup
from flatlang.studio.takes import Take
from flatlang.syntax.sources import source_of


class Over(Exception):
    pass


class Orders:
    """Each is a moment, and what to do to the take then. It ends when they are done and the script is."""

    def __init__(self, orders, last=None):
        self._orders, self._last = list(orders), last

    def attend(self, take):
        if self._orders and self._orders[0][0] <= take.moments:
            self._orders.pop(0)[1](take)
            return 0
        wanted = self._orders[0][0] if self._orders else self._last
        is_stuck = take.is_after_script and (wanted is None or not take.can_tick)
        if is_stuck or (wanted is not None and wanted <= take.moments):
            raise Over
        return 2**62 if wanted is None else wanted - take.moments

    def glance(self, take):
        return False


def take_of(text, **settings):
    setup = Setup(source_of(text, "test.flat"), Path(), **settings)
    return Take(setup, prepare(setup.source, Path()))


def played(take, *orders, last=None):
    with suppress(Over):
        take.play(Orders(orders, last))
    return take


def written(take, kind="output"):
    return "".join(piece.text for piece in take.printed.pieces if piece.kind == kind)
