"""Where a viewer looks: it follows the whole world until the user pans or zooms."""

from __future__ import annotations

from flatlang.base.subset import LARGEST, SMALLEST
from flatlang.engine import views
from flatlang.engine.views import Box
from flatlang.engine.world import World
from flatlang.language.types import Point
from flatlang.pictures.sketch import whole_box
from flatlang.pictures.terminal import CLOSE_UP, Camera, cells_in_view, zoom_to_fit

# One press of a key moves the view by this part of itself.
PAN_SHARE = 6
FARTHEST_ZOOM = 2**56


class Steering:
    def __init__(self, world: World) -> None:
        self._world = world
        self._camera: Camera | None = None
        self._zoom: int | None = None  # the user's
        self._centre: Point | None = None  # the user's
        self.subject = 0  # the record of an agent to keep in view

    def fit(self) -> None:
        self._camera = self._zoom = self._centre = None

    def track(self) -> None:
        """Goes close up on the next living agent."""
        records = views.crowd(self._world).records.tolist()
        if records:
            following = records.index(self.subject) + 1 if self.subject in records and self._zoom is not None else 0
            self.subject, self._zoom, self._centre = records[following % len(records)], self._zoom or CLOSE_UP, None

    def pan(self, east: int, north: int) -> None:
        if self._camera:
            box, self._zoom = self._camera
            x, y = self._centre or _centre_of(box)
            self._centre = (x + east * -(-box.width // PAN_SHARE), y + north * -(-box.height // PAN_SHARE))

    def zoom(self, inward: bool) -> None:
        if self._camera:
            zoom = self._camera.zoom if self._zoom is None else self._zoom
            self._zoom = zoom // 2 if inward else min(max(zoom * 2, 1), FARTHEST_ZOOM)

    def camera(self, columns: int, rows: int) -> Camera:
        """It stays still for as long as what it follows is in view."""
        world, hexagonal, last = self._world, self._world.outline.hex, self._camera
        if self._zoom is None:
            wanted = whole_box(world)
            zoom = zoom_to_fit(wanted, columns, rows, hexagonal)
        else:
            zoom = self._zoom
        width, height = cells_in_view(zoom, columns, rows, hexagonal)
        if self._centre:
            return self._aimed(self._centre, width, height, zoom)
        if self._zoom is not None:
            wanted = self._around_subject(width, height) or whole_box(world)
        if last and last.box[2:] == (width, height) and last.box.joined(wanted) == last.box:
            return last
        return self._aimed(_centre_of(wanted), width, height, zoom)

    def _around_subject(self, width: int, height: int) -> Box | None:
        kernel = self._world.kernel
        if not (self.subject and kernel.is_alive(self.subject)):
            return None
        x, y = kernel.place_of(self.subject)
        across, up = width // PAN_SHARE, height // PAN_SHARE
        return Box(x + y // 2 * self._world.outline.hex - across, y - up, 2 * across + 1, 2 * up + 1)

    def _aimed(self, centre: Point, width: int, height: int, zoom: int) -> Camera:
        x, y = (min(max(number, SMALLEST), LARGEST) for number in centre)
        self._camera = Camera(Box(x - width // 2, y - height // 2, width, height), zoom)
        return self._camera


def _centre_of(box: Box) -> Point:
    return box.left + box.width // 2, box.bottom + box.height // 2
