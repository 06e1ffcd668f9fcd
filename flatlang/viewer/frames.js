// Takes the bytes that `recording/encoding.py` writes, from a page or live, and leaves frames. That file has the format.

const ARRAYS = { rgb: Uint8Array, i1: Int8Array, i2: Int16Array, i4: Int32Array, f8: Float64Array };
const NO_TABLE = { rows: 0, columns: new Map() };

/** A frame is never changed once it is given. Its `tables` have the cells, the world and each kind of agent. */
export class Decoder {
  #tables = new Map();
  #bytes;
  #at = 0;

  /** Gives the frame that starts at this offset, and where it ends. It must be the one after the last. */
  decode(bytes, offset = 0) {
    [this.#bytes, this.#at] = [bytes, offset];
    const length = this.#take(4).reduceRight((sum, byte) => sum * 256 + byte, 0);
    const header = JSON.parse(new TextDecoder().decode(this.#take(length)));
    const tables = new Map(header.tables.map(([name, rows, columns]) => [name, this.#table(name, rows, columns)]));
    const [left, top, step] = [header.left, header.top, header.step].map(BigInt);
    const rows = tables.get("#cell").rows / header.columns;
    this.#tables = tables;
    return [{ ...header, left, top, step, rows, tables, colors: colorsOf(tables, header.paletteKey) }, this.#at];
  }

  #take(count) {
    return this.#bytes.subarray(this.#at, this.#at += count);
  }

  /** The rows whose bits are set. */
  #chosen(rows) {
    const bits = this.#take(Math.ceil(rows / 8)), found = new Int32Array(rows);
    let count = 0;
    for (let at = 0; at < bits.length; at++) {
      for (let rest = bits[at]; rest; rest &= rest - 1) found[count++] = 8 * at + 31 - Math.clz32(rest & -rest);
    }
    return found.subarray(0, count);
  }

  #table(name, rows, headings) {
    const before = this.#tables.get(name) ?? NO_TABLE, staying = this.#chosen(before.rows), columns = new Map();
    for (const [title, type, names] of headings) {
      const size = type === "rgb" ? 3 : ARRAYS[type].BYTES_PER_ELEMENT;
      const bytes = new Uint8Array(rows * size), old = before.columns.get(title);
      if (old?.type === type && staying.length === before.rows) bytes.set(old.bytes);
      else if (old?.type === type) copyRows(bytes, old.bytes, staying, size);
      const changed = this.#chosen(rows);
      addToRows(bytes, this.#take(changed.length * size), changed, size, type === "rgb");
      columns.set(title, { type, names, bytes, values: new ARRAYS[type](bytes.buffer) });
    }
    return { rows, columns };
  }
}

function copyRows(bytes, old, rows, size) {
  for (let at = 0; at < rows.length; at++) {
    for (let byte = 0; byte < size; byte++) bytes[at * size + byte] = old[rows[at] * size + byte];
  }
}

function addToRows(bytes, added, rows, size, isTogether) {
  const rowStride = isTogether ? size : 1, byteStride = isTogether ? 1 : rows.length;
  for (let byte = 0; byte < size; byte++) {
    for (let at = 0; at < rows.length; at++) bytes[rows[at] * size + byte] += added[at * rowStride + byte * byteStride];
  }
}

function colorsOf(tables, key) {
  if (!key) return valuesOf(tables.get("#cell"), "#color");
  const keys = tables.get("#cell").columns.get(key).bytes, palette = valuesOf(tables.get("#palette"), "#color");
  const colors = new Uint8Array(3 * keys.length);
  for (let at = 0; at < keys.length; at++) {
    const from = 3 * keys[at], to = 3 * at;
    colors[to] = palette[from];
    colors[to + 1] = palette[from + 1];
    colors[to + 2] = palette[from + 2];
  }
  return colors;
}

export function valuesOf(table, title) {
  return table.columns.get(title)?.values;
}

/** Pairs of a kind's name and its table. */
export function kindsOf(frame) {
  return [...frame.tables].filter(([name]) => !name.startsWith("#"));
}

/** The row and column of a place. They may be outside the frame. */
export function blockOf(frame, [x, y]) {
  return [frame.top - y, x + (frame.hex ? y >> 1n : 0n) - frame.left].map((cells) =>
    Math.floor(Number(cells) / Number(frame.step))
  );
}

/** Takes `bounds` as JSON has them. */
export function exactBounds(bounds) {
  return { ...bounds, left: BigInt(bounds.left), top: BigInt(bounds.top) };
}

/** The x and y of a block's top left cell. On hex, a frame's columns are staggered. */
export function placeOf(frame, row, column) {
  const y = frame.top - BigInt(row) * frame.step;
  return [frame.left + BigInt(column) * frame.step - (frame.hex ? y >> 1n : 0n), y];
}
