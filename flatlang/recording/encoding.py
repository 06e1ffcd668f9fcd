"""Takes stills one after another, and leaves each as its changes from the one before. `viewer/frames.js` reads them.

A frame is the length of its header in four bytes, the header as JSON, and the bytes of its tables in the header's
order. A table starts with a bit for each row that it had before, set if the row stays; new rows start as zeros. A
column is a bit for each row, set if it changes, and then what to add to each byte of those rows. A colour's bytes
come together, and a number's come plane by plane, which is how each compresses best. Bits go from the lowest.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy

from flatlang.engine import views
from flatlang.pictures.scene import Scales, colored
from flatlang.recording.stills import Column, StillFrame, Table, narrowed

if TYPE_CHECKING:
    from flatlang.engine.views import Array


class Shades:
    """Numbers colours, while a byte has enough numbers for them. A colour keeps its number for as long as it can."""

    def __init__(self) -> None:
        self._known = numpy.zeros(0, numpy.uint32)
        self._numbers = numpy.zeros(1 << 24, numpy.int8)  # only the pages that are touched take memory
        self._rest = 0  # frames for which it does not try, after one with too many

    @property
    def palette(self) -> Array:
        return numpy.resize(self._known, 256).view(numpy.uint8).reshape(-1, 4)[:, :3].copy()

    def of(self, colors: Array) -> Array | None:
        if (rest := self._rest) > 0:
            self._rest = rest - 1
            return None
        # Four bytes are read at each colour, and the last is dropped.
        packed = numpy.ndarray(len(colors), "<u4", colors.tobytes() + b"\0", strides=(3,)) & 0xFFFFFF
        numbers: Array = self._numbers.take(packed)
        fresh = packed[numpy.resize(self._known, 256).take(numbers.view(numpy.uint8)) != packed]
        if len(self._known) and not len(fresh):
            return numbers
        known = numpy.concatenate([self._known, numpy.unique(fresh if len(self._known) else packed)])
        known = known if len(known) <= 256 else numpy.unique(packed)
        if len(known) > 256:
            self._rest = 30
            return None
        self._known, self._numbers[known] = known, numpy.arange(len(known)).astype(numpy.int8)
        numbers[:] = self._numbers.take(packed)
        return numbers


class FrameEncoder:
    """Its first frame needs no other. A table or a column whose name starts with `#` is none of the script's."""

    def __init__(self) -> None:
        self._tables: dict[str, Table] = {}
        self._palette = numpy.zeros((256, 3), numpy.uint8)
        self._shades = Shades()

    def encode(self, still: StillFrame, scales: Scales) -> bytes:
        # The browser works out which agents show.
        sketch = still.sketch
        scene = colored(replace(sketch, agents=sketch.agents.picked(numpy.arange(0))), scales)
        colors = scene.colors.reshape(-1, 3)
        key, cells = self._field_that_gives(colors, still), dict(still.cells)
        if not key:
            shades = self._shades.of(colors)
            key, self._palette = ("", self._palette) if shades is None else ("#shade", self._shades.palette)
            cells[key or "#color"] = Column(colors if shades is None else shades)
        for name, plane in (("#inside", sketch.inside), ("#label", sketch.labels)):
            cells |= {} if plane is None else {name: Column(narrowed(plane.ravel()))}
        tables = {"#cell": cells, "#world": still.world, "#palette": {"#color": Column(self._palette)}}
        tables |= {kind: _agents(still, kind) for kind in still.agents}
        parts = [part for name, table in tables.items() for part in _changes(table, self._tables.get(name, {}))]
        header = {
            "tick": str(still.tick),
            "left": str(sketch.box.left),
            "top": str(sketch.box.top),
            "step": str(sketch.step),
            "columns": scene.colors.shape[1],
            "hex": sketch.hex,
            "ground": scene.ground,
            "paletteKey": key,
            "tables": [
                [name, _rows(table), [[title, _type(values), names] for title, (values, names) in table.items()]]
                for name, table in tables.items()
            ],
        }
        self._tables, text = tables, json.dumps(header, separators=(",", ":")).encode()
        return b"".join([len(text).to_bytes(4, "little"), text, *(part.tobytes() for part in parts)])

    def _field_that_gives(self, colors: Array, still: StillFrame) -> str:
        """Most often a cell's colour follows from a field of one byte, and then only the palette need be sent."""
        inside = still.sketch.inside
        cells = slice(None) if inside is None or inside.all() else inside.ravel()
        for name, (values, _) in still.cells.items():
            if values.itemsize == 1:
                keys, palette = values[cells].view(numpy.uint8), self._palette.copy()
                palette.view("V3")[keys] = colors[cells].view("V3")
                if numpy.array_equal(palette.take(keys, axis=0), colors[cells]):
                    self._palette = palette
                    return name
        return ""


def _agents(still: StillFrame, kind: str) -> Table:
    sketch = still.sketch
    agents = sketch.agents.picked(sketch.agents.kinds == still.kinds[kind])
    rows, columns, _ = views.blocks_of(agents.xs, agents.ys, sketch.box, sketch.step, sketch.hex)
    looks = {"row": rows, "column": columns, "heading": agents.headings, "shape": agents.shapes, "label": agents.labels}
    table = {f"#{name}": Column(narrowed(values)) for name, values in looks.items()}
    return {**table, "#color": Column(agents.colors), **still.agents[kind]}


def _rows(table: Table) -> int:
    return next((len(column.values) for column in table.values()), 0)


def _type(values: Array) -> str:
    return "rgb" if values.ndim == 2 else values.dtype.str[1:]


def _bytes_of(values: Array) -> Array:
    found: Array = numpy.ascontiguousarray(values).view(numpy.uint8)
    return found.reshape(-1, 3 if values.ndim == 2 else values.itemsize)


def _changes(table: Table, before: Table) -> Iterator[Array]:
    rows = _rows(table)
    if "#" in table and "#" in before:
        stays = numpy.isin(before["#"].values.astype(int), table["#"].values.astype(int))
    else:
        stays = numpy.full(_rows(before), _rows(before) == rows)
    yield numpy.packbits(stays, bitorder="little")
    for name, (values, _) in table.items():
        added = _bytes_of(values).copy()
        if name in before and _type(before[name].values) == _type(values):
            old = _bytes_of(before[name].values)
            old = old if stays.all() else old.compress(stays, axis=0)
            added[: len(old)] -= old
        is_color = values.ndim == 2
        changed = (
            added[:, 0] | added[:, 1] | added[:, 2] if is_color else added.view(f"u{values.itemsize}")[:, 0]
        ) != 0
        yield numpy.packbits(changed, bitorder="little")
        added = added.take(numpy.flatnonzero(changed), axis=0)
        yield added if is_color else added.T
