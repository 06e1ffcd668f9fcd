// The world on its canvas, with the tools that inspect, paint and drive it.

import { byId, element } from "../../viewer/elements.js";
import { blockOf, Decoder, exactBounds, kindsOf, placeOf, valuesOf } from "../../viewer/frames.js";
import { inspection } from "../../viewer/inspector.js";
import { WorldView } from "../../viewer/world_view.js";
import { inputFor } from "./params.js";

const ARROWS = { ArrowUp: "up", ArrowDown: "down", ArrowLeft: "left", ArrowRight: "right" };
const SIGNS = { up: "↑", down: "↓", left: "←", right: "→" };
const FIRST_VALUES = { int: "1", real: "1", text: "#", point: "(1, 1)" };

const hint = (words) => element("span", { className: "hint" }, words);

/** The kind, number and block of each agent that passes the test. */
function* agentsOf(frame, test) {
  for (const [kind, table] of kindsOf(frame)) {
    const [numbers, rows, columns] = ["#", "#row", "#column"].map((title) => valuesOf(table, title));
    for (let at = 0; at < table.rows; at++) {
      if (test(kind, numbers[at], rows[at], columns[at])) {
        yield { kind, number: numbers[at], block: [rows[at], columns[at]] };
      }
    }
  }
}

export class Stage {
  view = new WorldView(byId("world"));
  #world;
  #decoder;
  #count = 0; // of the frames that have come
  #latest = null; // that is yet to be shown
  #detailed; // the latest frame that has the values of fields
  #chosen = null; // an agent's `kind` and `number`, or a `place`
  #tool = "inspect";
  #tools = { brushes: [], keys: {} };
  #brush = {}; // its `field`, and the `text` of its value
  #stroke = new Map();

  constructor(world) {
    const { view } = this;
    this.#world = world;
    world.on("afresh", () => [this.#decoder, this.#count] = [new Decoder(), 0]);
    world.on("frame", (message, bytes) => this.#receive(this.#decoder.decode(bytes)[0], message));
    world.on("no world", () => this.#showNothing());
    world.on("tools", (tools) => (this.#tools = tools, this.#offer()));
    view.ringed = (frame) => this.#blockChosen(frame);
    view.addEventListener("paint", () => this.#inspect());
    view.addEventListener("choose", () => this.#choose(view.picked));
    view.addEventListener("stroke", ({ detail }) => this.#paint(detail));
    byId("world").addEventListener("pointerup", () => this.#stroke.clear());
    byId("tools").addEventListener("change", ({ target }) => target.name === "tool" && this.#use(target.value));
    // Arrows on a tool's button choose the next tool, but after a click they are meant for the world.
    byId("tools").addEventListener("pointerup", ({ target }) => {
      if (target.closest(".segments")) setTimeout(() => byId("world").focus());
    });
  }

  /** For another script. */
  forget() {
    this.#chosen = null;
    this.view.fit();
    document.querySelector("[name=tool]").checked = true;
    this.#use("inspect");
  }

  #receive(frame, { bounds, hasFields, commands }) {
    if (hasFields) this.#detailed = frame;
    this.#count++;
    if (!this.#latest) requestAnimationFrame(() => this.#show());
    this.#latest = { frame, bounds: exactBounds(bounds), commands };
  }

  #show() {
    const isFirst = !this.view.frame;
    this.#world.do("shown", { count: this.#count });
    if (!this.#latest) return;
    const { frame, bounds, commands } = this.#latest, counts = [["tick", BigInt(frame.tick)], ["command", commands]];
    const shown = counts.filter(([word, count]) => count || (word === "tick" && !commands));
    this.view.show(frame, bounds);
    this.#latest = null;
    byId("tick").textContent = shown.map(([word, count]) => `${word} ${count.toLocaleString("en")}`).join(", ");
    byId("no-world").hidden = true;
    if (this.#tool === "drive" && (isFirst || !this.#driven)) this.#offer();
  }

  #showNothing() {
    this.#latest = null;
    this.view.clear();
    byId("no-world").hidden = false;
    byId("tick").textContent = "";
    byId("inspector").replaceChildren();
  }

  // ---- Inspecting

  #blockChosen(frame) {
    const chosen = this.#chosen;
    if (!chosen || chosen.place) return chosen && blockOf(frame, chosen.place);
    return agentsOf(frame, (kind, number) => number === chosen.number && kind === chosen.kind).next().value?.block;
  }

  #choose([row, column]) {
    const { frame } = this.view, before = this.#blockChosen(frame);
    const there = [...agentsOf(frame, (_, __, ...block) => block[0] === row && block[1] === column)];
    const agent = there.findLast(({ kind }) => kind in this.#tools.keys) ?? there.at(-1);
    const isAgain = before?.[0] === row && before[1] === column && this.#tool !== "drive";
    this.#chosen = isAgain ? null : agent ?? { place: placeOf(frame, row, column) };
    if (this.#tool === "drive") this.#offer();
  }

  #inspect() {
    const frame = this.#detailed ?? this.view.frame, block = this.#blockChosen(frame), chosen = this.#chosen;
    const picked = this.view.picked && blockOf(frame, placeOf(this.view.frame, ...this.view.picked));
    const gone = chosen && !block
      ? [element("p", { className: "hint" }, `${chosen.kind} ${chosen.number} is gone.`)]
      : [];
    byId("inspector").replaceChildren(...gone, ...inspection(frame, block ?? picked));
  }

  // ---- Tools

  #use(tool) {
    this.#tool = byId("world").dataset.tool = tool;
    this.view.isBrush = tool === "paint";
    this.#offer();
    this.view.repaint();
  }

  #offer() {
    const options = { inspect: () => [], paint: () => this.#brushOptions(), drive: () => this.#keyOptions() };
    byId("tool-options").replaceChildren(...options[this.#tool]());
  }

  #brushOptions() {
    const { brushes } = this.#tools, field = brushes.find(({ name }) => name === this.#brush.field) ?? brushes[0];
    if (!field) return (this.#brush = {}, [hint("The world has no cell field.")]);
    if (
      field.name !== this.#brush.field || this.#brush.text === null ||
      (field.choices.length && !field.choices.includes(this.#brush.text))
    ) {
      const text = field.choices[1] ?? field.range?.[1] ?? FIRST_VALUES[field.type] ?? "";
      this.#brush = { field: field.name, text };
    }
    const choose = (text) => this.#brush.text = text;
    const value = inputFor({ ...field, type: "" }, this.#brush.text, choose);
    // A stroke starts before the box is left.
    value.oninput = value.onchange;
    const names = inputFor({ choices: brushes.map(({ name }) => name) }, field.name, (name) => {
      this.#brush = { field: name, text: null };
      this.#offer();
      byId("tool-options").firstChild.focus();
    });
    [names.ariaLabel, value.ariaLabel] = ["Field to paint", "Value to paint"];
    return [names, "=", value];
  }

  #paint(blocks) {
    const places = blocks.map((block) => placeOf(this.view.frame, ...block).map(String));
    const fresh = places.filter((place) => !this.#stroke.has(`${place}`) && this.#stroke.set(`${place}`));
    const isFirst = fresh.length === this.#stroke.size;
    // The view of an unbounded world follows what is marked, and would slide from under the brush.
    if (!valuesOf(this.view.frame.tables.get("#cell"), "#inside")) this.view.pan(0, 0);
    if (fresh.length && this.#brush.field) this.#world.do("paint", { ...this.#brush, places: fresh, starts: isFirst });
  }

  get #driven() {
    return this.#chosen?.kind in this.#tools.keys && this.view.frame && this.#blockChosen(this.view.frame) &&
      this.#chosen;
  }

  #keyOptions() {
    const { frame } = this.view, { keys } = this.#tools;
    if (!Object.keys(keys).length) return [hint('No agent has commands, such as on "F": move.')];
    this.#chosen = this.#driven || (frame && agentsOf(frame, (kind) => kind in keys).next().value) || this.#chosen;
    if (!this.#driven) return [hint("There is no agent to drive.")];
    const { kind, number } = this.#chosen,
      first = new Map(Object.entries(keys[kind]).reverse().map(([a, b]) => [b, a]));
    const button = (command) => {
      const key = SIGNS[first.get(command)] ?? first.get(command);
      const label = key.toLowerCase() === command.toLowerCase() ? command : `${key} ${command}`;
      const onclick = () => (this.#send(command), byId("world").focus());
      return element("button", { className: "worded", title: `Send ${command}`, onclick }, label);
    };
    this.view.repaint();
    return [element("span", {}, `${kind} ${number}`), ...[...new Set(Object.values(keys[kind]))].map(button)];
  }

  #send(command) {
    this.#world.do("drive", { kind: this.#chosen.kind, number: this.#chosen.number, command });
  }

  /** Gives whether the key is one of its own. */
  obey(event) {
    const keys = this.#tool === "drive" && this.#driven ? this.#tools.keys[this.#chosen.kind] : {};
    const command = event.shiftKey && event.key in ARROWS ? null : keys[ARROWS[event.key] ?? event.key];
    if (command) this.#send(command);
    else if (event.key === "Enter") (this.view.choose(), this.#stroke.clear());
    else if (event.key === "Escape") (this.#chosen = null, this.view.obey(event));
    else return !!this.view.frame && this.view.obey(event) || (event.key in ARROWS && this.#tool === "drive");
    return true;
  }
}
