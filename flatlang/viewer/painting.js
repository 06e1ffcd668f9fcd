// Takes a frame and where it lies on a canvas, and paints it, as `pictures/image.py` would.

import { kindsOf, valuesOf } from "./frames.js";

export const HEX_PITCH = Math.sqrt(3) / 2;
// The sides of a cell, in CSS pixels, from which it has room for each of these.
const HEXAGONS = 5, SHAPES = 6, LINES = 9, LETTERS = 13, COUNTS = 18;
// On smaller cells, this many agents are drawn larger than a cell.
const FEW_AGENTS = 12, MARKER = 15;
// Where there is no room for shapes, this many are drawn as pixels of the cells' image.
const MANY_AGENTS = 1000;
const [ARROW, DOT, SQUARE, NONE] = [0, 1, 2, 3];
const ARROW_CORNERS = [[0, -0.8], [0.66, 0.68], [0, 0.32], [-0.66, 0.68]];
const HEX_CORNERS = [[0, -2], [1, -1], [1, 1], [0, 2], [-1, 1], [-1, -1]].map(([x, y]) => [x, y / Math.sqrt(3)]);
const SQUARE_CORNERS = [[-1, -1], [1, -1], [1, 1], [-1, 1]];
const HEX_DEGREES = [0, 30, 90, 150, 0, 210, 270, 330];
const DARK = "#0e0f12", LIGHT = "#f4f1e8", CROWD = "rgb(176 38 255 / 0.4)", LINE = "rgb(110 115 130 / 0.22)";

/** Where a frame's blocks are: the canvas's x and y of its top left corner, and a block's width. */
export class Layout {
  constructor(frame, x, y, size) {
    Object.assign(this, { frame, x, y, size, pitch: size * (frame.hex ? HEX_PITCH : 1) });
    this.isStaggered = frame.hex && frame.step === 1n;
    this.topParity = Number(frame.top & 1n);
  }

  #shift(row) {
    return this.isStaggered ? ((this.topParity + row) & 1) / 2 : 0;
  }

  centre(row, column) {
    return [this.x + (column + 0.5 + this.#shift(row)) * this.size, this.y + (row + 0.5) * this.pitch];
  }

  /** The row and column whose centre is nearest. They may be outside the frame. */
  blockAt(x, y) {
    const middle = Math.floor((y - this.y) / this.pitch);
    const near = [middle, middle - 1, middle + 1].map((row) => {
      const column = Math.floor((x - this.x) / this.size - this.#shift(row)), [across, down] = this.centre(row, column);
      return { block: [row, column], distance: Math.hypot(across - x, down - y) };
    });
    return near.reduce((best, each) => each.distance < best.distance ? each : best).block;
  }

  traceBlock(pen, row, column, swelling = 0) {
    trace(pen, this.isStaggered ? HEX_CORNERS : SQUARE_CORNERS, ...this.centre(row, column), this.size / 2 + swelling);
  }

  /** The first and the past-the-last row and column on a canvas of this size. */
  inView(width, height) {
    const [top, left] = this.blockAt(0, 0),
      [bottom, right] = this.blockAt(width, height),
      { rows, columns } = this.frame;
    return [Math.max(top - 1, 0), Math.min(bottom + 2, rows), Math.max(left - 1, 0), Math.min(right + 2, columns)];
  }
}

function trace(pen, corners, x, y, half, degrees = 0) {
  const [sin, cos] = [Math.sin, Math.cos].map((part) => part(degrees * Math.PI / 180) * half);
  pen.beginPath();
  for (const [across, down] of corners) pen.lineTo(x + across * cos - down * sin, y + across * sin + down * cos);
  pen.closePath();
}

const HALF_OF_CROWD = 0xff7f1358;
const pixelOf = (colors, at) => colors[3 * at] | colors[3 * at + 1] << 8 | colors[3 * at + 2] << 16 | 255 << 24;
const css = (colors, at) => `rgb(${colors[3 * at]} ${colors[3 * at + 1]} ${colors[3 * at + 2]})`;
const inkOn = (colors, at) => 3 * colors[3 * at] + 6 * colors[3 * at + 1] + colors[3 * at + 2] > 1400 ? DARK : LIGHT;

function write(pen, text, x, y, size, color) {
  Object.assign(pen, { font: `600 ${size}px ui-monospace, monospace`, textAlign: "center", textBaseline: "middle" });
  pen.fillStyle = color;
  pen.fillText(text, x, y + size / 16);
}

export class Painter {
  #pixels = document.createElement("canvas");
  #pixelsOf = [];
  #data = null;

  paint(pen, layout, width, height) {
    const { frame, size } = layout, cells = frame.tables.get("#cell"), view = layout.inView(width, height);
    const { colors } = frame, inside = valuesOf(cells, "#inside"), labels = valuesOf(cells, "#label");
    const isSwarm = size < HEXAGONS && kindsOf(frame).reduce((sum, [, table]) => sum + table.rows, 0) > MANY_AGENTS;
    const eachInView = (action) => {
      for (let row = view[0]; row < view[1]; row++) {
        for (let column = view[2], at = row * frame.columns + column; column < view[3]; column++, at++) {
          if (!inside || inside[at]) action(row, column, at);
        }
      }
    };
    pen.clearRect(0, 0, width, height);
    pen.fillStyle = css(frame.ground, 0);
    if (!inside) pen.fillRect(0, 0, width, height);
    Object.assign(pen, { strokeStyle: LINE, lineWidth: 1, lineJoin: "round" });
    if (layout.isStaggered && size >= HEXAGONS) {
      eachInView((row, column, at) => {
        layout.traceBlock(pen, row, column, 0.4);
        pen.fillStyle = css(colors, at);
        pen.fill();
      });
      if (size >= LINES) paintHexLines(pen, layout, inside, width, height);
    } else {
      pen.imageSmoothingEnabled = size * devicePixelRatio < 1;
      pen.drawImage(
        this.#image(frame, inside, isSwarm),
        layout.x,
        layout.y,
        frame.columns * size,
        frame.rows * layout.pitch,
      );
      if (size >= LINES && frame.step === 1n) paintLines(pen, layout, inside ? view : null, width, height);
    }
    const crowds = isSwarm ? new Map() : crowdsOf(frame);
    if (labels && size >= LETTERS) {
      eachInView((row, column, at) => {
        if (!labels[at] || crowds.has(at)) return;
        write(pen, String.fromCodePoint(labels[at]), ...layout.centre(row, column), size * 0.62, inkOn(colors, at));
      });
    }
    for (const crowd of crowds.values()) {
      const [x, y] = layout.centre(crowd.row, crowd.column),
        side = Math.max(size, crowds.size > FEW_AGENTS ? 1.5 : MARKER);
      if (x > -side && y > -side && x < width + side && y < height + side) paintAgent(pen, frame, crowd, x, y, side);
    }
  }

  #image(frame, inside, withAgents) {
    if (this.#pixelsOf[0] === frame && this.#pixelsOf[1] === withAgents) return this.#pixels;
    const { colors, columns: width, rows: height } = frame;
    if (this.#data?.width !== width || this.#data.height !== height) {
      this.#data = new ImageData(width, height);
      Object.assign(this.#pixels, { width, height });
    }
    const pixels = new Uint32Array(this.#data.data.buffer);
    for (let at = 0; at < pixels.length; at++) pixels[at] = !inside || inside[at] ? pixelOf(colors, at) : 0;
    if (withAgents) paintSwarm(pixels, frame);
    this.#pixels.getContext("2d").putImageData(this.#data, 0, 0);
    this.#pixelsOf = [frame, withAgents];
    return this.#pixels;
  }
}

function paintSwarm(pixels, frame) {
  const lasts = new Int32Array(pixels.length); // the number of the agent that shows on each
  for (const [, table] of kindsOf(frame)) {
    const [rows, columns, numbers, shapes, colors] = ["#row", "#column", "#", "#shape", "#color"].map((title) =>
      valuesOf(table, title)
    );
    for (let at = 0; at < table.rows; at++) {
      const block = rows[at] * frame.columns + columns[at], last = lasts[block];
      if (shapes[at] === NONE) continue;
      if (numbers[at] > last) [lasts[block], pixels[block]] = [numbers[at], pixelOf(colors, at)];
      if (last && frame.step === 1n) pixels[block] = (pixels[block] >> 1 & 0x7f7f7f) + HALF_OF_CROWD;
    }
  }
}

function paintHexLines(pen, layout, inside, width, height) {
  const [top, left] = layout.blockAt(0, 0), [bottom, right] = layout.blockAt(width, height), { columns } = layout.frame;
  for (let row = top - 1; row <= bottom + 1; row++) {
    for (let column = left - 1; column <= right + 1; column++) {
      if (inside && !(column >= 0 && column < columns && inside[row * columns + column])) continue;
      layout.traceBlock(pen, row, column);
      pen.stroke();
    }
  }
}

/** With no `view`, they go all over the canvas. */
function paintLines(pen, layout, view, width, height) {
  const { x, y, size } = layout, [first, last] = [layout.blockAt(0, 0), layout.blockAt(width, height)];
  const [top, bottom, left, right] = view ?? [first[0], last[0] + 1, first[1], last[1] + 1];
  pen.fillStyle = LINE;
  for (let row = top + 1; row < bottom; row++) {
    pen.fillRect(x + left * size, Math.round(y + row * size), (right - left) * size, 1);
  }
  for (let column = left + 1; column < right; column++) {
    pen.fillRect(Math.round(x + column * size), y + top * size, 1, (bottom - top) * size);
  }
}

/** For each block that has agents: the last to be spawned, and how many there are. */
function crowdsOf(frame) {
  const crowds = new Map();
  for (const [, table] of kindsOf(frame)) {
    const [rows, columns, numbers] = ["#row", "#column", "#"].map((title) => valuesOf(table, title));
    const [shapes, labels] = [valuesOf(table, "#shape"), valuesOf(table, "#label")];
    for (let at = 0; at < table.rows; at++) {
      if (shapes[at] === NONE && !labels[at]) continue;
      const block = rows[at] * frame.columns + columns[at], known = crowds.get(block);
      const agent = { table, at, row: rows[at], column: columns[at], number: numbers[at] };
      const shown = known?.number > agent.number ? known : agent;
      shown.count = frame.step === 1n ? (known?.count ?? 0) + 1 : 1;
      crowds.set(block, shown);
    }
  }
  return crowds;
}

function paintAgent(pen, frame, { table, at, count }, x, y, side) {
  const colors = valuesOf(table, "#color"), half = side / 2, hasRoom = side >= LETTERS;
  if (count > 1 && side >= SHAPES && side < COUNTS) {
    for (const shift of [side / 6, -side / 6]) {
      paintAgent(pen, frame, { table, at, count: 1 }, x + shift, y - shift, side);
    }
    return;
  }
  pen.fillStyle = css(colors, at);
  if (side < SHAPES) {
    pen.fillRect(x - half, y - half, side, side);
    if (count > 1) Object.assign(pen, { fillStyle: CROWD }).fillRect(x - half, y - half, side, side);
    return;
  }
  const [heading, shape, label] = ["#heading", "#shape", "#label"].map((title) => valuesOf(table, title)[at]);
  const disc = (across, down, radius) => (pen.beginPath(), pen.arc(across, down, radius, 0, 2 * Math.PI));
  Object.assign(pen, { strokeStyle: DARK, lineWidth: Math.max(side / 10, 1.5) });
  if (shape === ARROW) trace(pen, ARROW_CORNERS, x, y, half, frame.hex ? HEX_DEGREES[heading] : 45 * heading);
  else if (shape === SQUARE) trace(pen, SQUARE_CORNERS, x, y, half * 0.75);
  else if (shape === DOT || !hasRoom) disc(x, y, half * 0.75);
  else pen.beginPath();
  pen.stroke();
  pen.fill();
  if (label && hasRoom) {
    const ink = shape === NONE ? css(colors, at) : inkOn(colors, at);
    write(pen, String.fromCodePoint(label), x, y, side * (shape === ARROW ? 0.42 : 0.6), ink);
  }
  if (count > 1) {
    disc(x + half / 2, y - half / 2, half / 2);
    Object.assign(pen, { fillStyle: LIGHT, lineWidth: 2 }).stroke();
    pen.fill();
    write(pen, count < 10 ? count : "+", x + half / 2, y - half / 2, half * 0.9, DARK);
  }
}
