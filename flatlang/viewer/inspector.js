// Takes a frame and a block of it, and leaves the fields of that cell and its agents, or else those of the world.

import { element } from "./elements.js";
import { kindsOf, placeOf, valuesOf } from "./frames.js";

const DIRECTIONS = ["north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest"];
const MOST_AGENTS = 6;

function fieldsOf(table, row) {
  return [...table.columns].filter(([title]) => !title.startsWith("#")).map(([title, { type, names, values }]) => {
    // A real is kept to four digits.
    return [title, names[values[row]] ?? String(type === "f8" ? +values[row].toPrecision(4) : values[row])];
  });
}

export function section(title, fields) {
  const rows = fields.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]);
  return element("div", {}, element("h3", {}, title), element("dl", {}, ...rows));
}

function agentsOn(frame, row, column) {
  return kindsOf(frame).flatMap(([kind, table]) => {
    const [rows, columns, numbers, headings] = ["#row", "#column", "#", "#heading"].map((each) =>
      valuesOf(table, each)
    );
    const there = [...rows.keys()].filter((at) => rows[at] === row && columns[at] === column);
    return there.map((at) => () =>
      section(`${kind} ${numbers[at]}`, [["heading", DIRECTIONS[headings[at]]], ...fieldsOf(table, at)])
    );
  });
}

export function inspection(frame, block) {
  const cells = frame.tables.get("#cell"), inside = valuesOf(cells, "#inside"), [row, column] = block ?? [];
  const isKept = row >= 0 && row < frame.rows && column >= 0 && column < frame.columns,
    at = row * frame.columns + column;
  if (!block || (inside && !(isKept && inside[at]))) {
    const counts = kindsOf(frame).map(([kind, table]) => [kind, table.rows.toLocaleString("en")]);
    const hint = element("p", { className: "hint" }, "Point at a cell to see its fields.");
    const fields = [...counts, ...fieldsOf(frame.tables.get("#world"), 0)];
    return fields.length ? [section("World", fields), hint] : [hint];
  }
  const place = `(${placeOf(frame, row, column).join(", ")})`, agents = agentsOn(frame, row, column);
  const title = frame.step === 1n ? `Cell ${place}` : `${frame.step} by ${frame.step} cells from ${place}`;
  const more = agents.length > MOST_AGENTS ? [element("p", {}, `and ${agents.length - MOST_AGENTS} more`)] : [];
  const cell = isKept ? section(title, fieldsOf(cells, at)) : section(`${title} is blank`, []);
  return [cell, ...agents.slice(0, MOST_AGENTS).map((made) => made()), ...more];
}
