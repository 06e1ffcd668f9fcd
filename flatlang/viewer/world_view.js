// A canvas that shows whatever frame it is given, and pans, zooms and picks a cell by pointer, by touch and by key.

import { HEX_PITCH, Layout, Painter } from "./painting.js";

const LARGEST_CELL = 200, LARGEST_FITTED_CELL = 64, FARTHEST_OUT = 1 / 4, MARGIN = 12, CLICK_PIXELS = 5;
const KEY_ZOOM = 1.5, KEY_PAN = 60;
const PAN_KEYS = { w: [0, 1], a: [1, 0], s: [0, -1], d: [-1, 0] };
const ARROW_KEYS = { ArrowUp: [0, -1], ArrowLeft: [-1, 0], ArrowDown: [0, 1], ArrowRight: [1, 0] };

/**
 * It sends "paint" when `frame` or `picked` may have changed, and "choose" at a click on `picked`.
 * While `isBrush`, a drag sends "stroke" with its blocks as the `detail`, and only another button pans.
 */
export class WorldView extends EventTarget {
  frame = null;
  /** The row and column of the frame that are under the pointer, or null. */
  picked = null;
  /** Gives the row and column of a frame to ring, if any. */
  ringed = () => null;
  isBrush = false;
  #canvas;
  #painter = new Painter();
  #bounds;
  #camera = null; // once the user has moved it: the canvas's x and y of the bounds' corner, and a cell's width
  #pointer = null;
  #pressed = new Map();
  #dragged = 0; // pixels, since the press
  #isDue = false;

  constructor(canvas) {
    super();
    this.#canvas = canvas;
    new ResizeObserver(() => this.#paint()).observe(canvas);
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.#pressed.set(event.pointerId, [event.offsetX, event.offsetY]);
      this.#dragged = 0;
      this.#pointAt([event.offsetX, event.offsetY]);
      if (this.#isStroke(event)) this.#stroke(this.#pointer, this.#pointer);
    });
    canvas.addEventListener("click", () => this.isBrush || this.#dragged > CLICK_PIXELS || this.choose());
    canvas.addEventListener("pointermove", (event) => this.#drag(event));
    for (const name of ["pointerup", "pointercancel"]) {
      canvas.addEventListener(name, (event) => this.#pressed.delete(event.pointerId));
    }
    // A finger has no hover, so its cell stays picked.
    canvas.addEventListener("pointerleave", (event) => event.pointerType === "touch" || this.#pointAt(null));
    canvas.addEventListener("dblclick", () => this.isBrush || this.fit());
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
      this.zoom(Math.exp(-pixels / (event.ctrlKey ? 100 : 400)), [event.offsetX, event.offsetY]);
    }, { passive: false });
  }

  /** `bounds` is what `fit` shows, in cells: `left` and `top` as BigInts, `width` and `height`. */
  show(frame, bounds) {
    if (this.#camera) {
      this.#camera.x += Number(bounds.left - this.#bounds.left) * this.#camera.cell;
      this.#camera.y += Number(this.#bounds.top - bounds.top) * this.#camera.cell * this.#pitch;
    }
    [this.frame, this.#bounds] = [frame, bounds];
    this.#paint();
  }

  clear() {
    this.frame = this.picked = this.#camera = null;
    this.#canvas.width = 0;
  }

  /** Does what a click does, where the pointer or the keys have picked. */
  choose() {
    if (!this.frame || !this.#pointer) return;
    this.picked = this.#layout().blockAt(...this.#pointer);
    if (this.isBrush) this.#stroke(this.#pointer, this.#pointer);
    else this.dispatchEvent(new Event("choose"));
    this.repaint();
  }

  fit() {
    this.#camera = null;
    this.repaint();
  }

  pan(across, down) {
    if (!this.frame) return;
    const { x, y, cell } = this.#camera ?? this.#fitted();
    this.#camera = { x: x + across, y: y + down, cell };
    this.repaint();
  }

  zoom(factor, [aboutX, aboutY] = this.#middle) {
    if (!this.frame) return;
    const { x, y, cell } = this.#camera ?? this.#fitted();
    const wanted = Math.min(Math.max(cell * factor, this.#fitted().cell * FARTHEST_OUT), LARGEST_CELL);
    this.#camera = { x: aboutX + (x - aboutX) * wanted / cell, y: aboutY + (y - aboutY) * wanted / cell, cell: wanted };
    this.repaint();
  }

  /** Gives whether the key is one of its own. */
  obey({ key, shiftKey }) {
    if (key === "+" || key === "=") this.zoom(KEY_ZOOM);
    else if (key === "-") this.zoom(1 / KEY_ZOOM);
    else if (key === "f" || key === "0") this.fit();
    else if (key === "Escape") this.#pointAt(null);
    else if (key in PAN_KEYS) this.pan(...PAN_KEYS[key].map((way) => way * KEY_PAN));
    else if (key in ARROW_KEYS && shiftKey) this.#movePick(...ARROW_KEYS[key]);
    else return false;
    return true;
  }

  get #middle() {
    return [this.#canvas.clientWidth / 2, this.#canvas.clientHeight / 2];
  }

  get #pitch() {
    return this.frame.hex ? HEX_PITCH : 1;
  }

  #fitted() {
    const [x, y] = this.#middle, spare = this.frame.hex ? 0.5 : 0;
    const [width, height] = [this.#bounds.width + spare, this.#bounds.height * this.#pitch];
    const room = Math.min(2 * (x - MARGIN) / width, 2 * (y - MARGIN) / (height + spare), LARGEST_FITTED_CELL);
    // Cells of a few pixels look uneven unless each has as many.
    const pixels = room * devicePixelRatio,
      cell = pixels > 4 && pixels < 12 ? Math.floor(pixels) / devicePixelRatio : room;
    return { x: Math.round(x - width * cell / 2), y: Math.round(y - height * cell / 2), cell };
  }

  #layout() {
    const { x, y, cell } = this.#camera ?? this.#fitted(), { left, top, step } = this.frame;
    const [across, down] = [Number(left - this.#bounds.left), Number(this.#bounds.top - top) * this.#pitch];
    return new Layout(this.frame, x + across * cell, y + down * cell, cell * Number(step));
  }

  #pointAt(pointer) {
    this.#pointer = pointer;
    this.repaint();
  }

  #movePick(across, down) {
    const layout = this.#layout(), [row, column] = layout.blockAt(...this.#pointer ?? this.#middle);
    const place = this.#pointer ? layout.centre(row + down, column + across) : layout.centre(row, column);
    const held = place.map((at, axis) => Math.min(Math.max(at, MARGIN), 2 * this.#middle[axis] - MARGIN));
    if (held.some((at, axis) => at !== place[axis])) this.pan(held[0] - place[0], held[1] - place[1]);
    this.#pointAt(held);
  }

  #drag(event) {
    const now = [event.offsetX, event.offsetY], before = this.#pressed.get(event.pointerId);
    if (before && this.#isStroke(event)) {
      this.#stroke(before, now);
      this.#pressed.set(event.pointerId, now);
    } else if (before && (this.#dragged += Math.hypot(now[0] - before[0], now[1] - before[1])) > CLICK_PIXELS / 2) {
      const other = [...this.#pressed].find(([id]) => id !== event.pointerId)?.[1];
      const reach = ([x, y]) => Math.hypot(x - other[0], y - other[1]) || 1;
      if (other) this.zoom(reach(now) / reach(before), other);
      else this.pan(now[0] - before[0], now[1] - before[1]);
      this.#pressed.set(event.pointerId, now);
    }
    this.#pointAt(now);
  }

  #isStroke(event) {
    return this.isBrush && this.frame && event.buttons === 1 && this.#pressed.size === 1;
  }

  #stroke([x, y], [toX, toY]) {
    const layout = this.#layout(), count = Math.ceil(2 * Math.hypot(toX - x, toY - y) / layout.size) || 1;
    const at = (share) => layout.blockAt(x + (toX - x) * share, y + (toY - y) * share);
    const detail = Array.from({ length: count + 1 }, (_, number) => at(number / count));
    this.dispatchEvent(new CustomEvent("stroke", { detail }));
  }

  repaint() {
    if (!this.#isDue) requestAnimationFrame(() => this.#isDue && this.#paint());
    this.#isDue = true;
  }

  #paint() {
    const canvas = this.#canvas, { clientWidth: width, clientHeight: height } = canvas;
    this.#isDue = false;
    if (!this.frame || Math.min(width, height) <= 2 * MARGIN) return;
    const size = { width: Math.round(width * devicePixelRatio), height: Math.round(height * devicePixelRatio) };
    if (canvas.width !== size.width || canvas.height !== size.height) Object.assign(canvas, size);
    const pen = canvas.getContext("2d"), layout = this.#layout();
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    this.#painter.paint(pen, layout, width, height);
    this.picked = this.#pointer && layout.blockAt(...this.#pointer);
    for (const [strokeStyle, lineWidth] of this.picked ? [["black", 4], ["white", 2]] : []) {
      layout.traceBlock(pen, ...this.picked, 1);
      Object.assign(pen, { strokeStyle, lineWidth }).stroke();
    }
    const ringed = this.ringed(this.frame);
    for (const [strokeStyle, lineWidth] of ringed ? [["black", 5], ["#ffd23f", 2.5]] : []) {
      layout.traceBlock(pen, ...ringed, Math.max(2, 6 - layout.size / 2));
      Object.assign(pen, { strokeStyle, lineWidth }).stroke();
    }
    this.dispatchEvent(new Event("paint"));
  }
}
