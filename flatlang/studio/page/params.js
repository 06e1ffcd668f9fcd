// A slider, a menu, a switch or a box for each param.

import { byId, element } from "../../viewer/elements.js";

const numberIn = (text) => Number(text.replaceAll("_", ""));

/** For a number with no range: a round one that has it near the middle. */
function rangeAround(number, isReal) {
  const size = Math.abs(number), power = 10 ** Math.floor(Math.log10(size || 1));
  const roomy = [2, 5, 10, 20].map((each) => +(each * power).toPrecision(1)).find((each) => each >= 2 * size);
  const high = isReal ? size > 0.1 && size < 1 ? 1 : roomy : Math.max(roomy, 10);
  return [number < 0 ? -high : 0, high];
}

function sliderFor({ name, type, range }, usual, choose) {
  const isReal = type === "real", [min, max] = range?.map(Number) ?? rangeAround(usual, isReal);
  const fine = 10 ** Math.floor(Math.log10((max - min) / 100 || 1));
  const step = isReal ? +fine.toPrecision(1) : max - min > 1000 && !(min % fine) ? fine : 1;
  const slider = element("input", { type: "range", min, max, step, ariaLabel: `${name}, on a slider` });
  slider.oninput = () => choose(slider.value);
  return slider;
}

/** Something that holds a value of this type as text. It calls `choose` with each new one. */
export function inputFor({ type, choices }, text, choose) {
  const options = choices.map((each) => element("option", {}, each));
  const made = type === "bool"
    ? element("input", { type: "checkbox", role: "switch" })
    : options.length
    ? element("select", {}, ...options)
    : element(text.includes("\n") ? "textarea" : "input", { spellcheck: false, wrap: "off", autocomplete: "off" });
  made.show = (text) => type === "bool" ? made.checked = text.toLowerCase() === "true" : made.value = text;
  made.onchange = () => choose(type === "bool" ? String(made.checked) : made.value);
  made.show(text);
  return made;
}

class ParamRow {
  #input;
  #slider;
  #revert;
  #param;

  constructor(param, send) {
    const { name, type, hint, isLive } = param, usual = numberIn(param.default);
    const choose = (text) => (this.#put(text), send(name, text));
    this.#input = Object.assign(inputFor(param, param.default, choose), { id: `param-${name}` });
    this.#slider = ["int", "real"].includes(type) && Math.abs(usual) < 1e15 ? sliderFor(param, usual, choose) : "";
    const title = `Back to ${param.default.slice(0, 40)}`, onclick = () => choose(null);
    this.#revert = element("button", { className: "revert quiet", title, ariaLabel: title, onclick }, "↺");
    const effect = isLive ? "It takes effect as the world runs." : "A change starts the script again.";
    this.row = element(
      "div",
      { className: `param ${type === "text" || type === "list" ? "wide" : ""}`, title: effect },
      element("label", { htmlFor: this.#input.id }, name),
      this.#revert,
      this.#input,
      this.#slider,
      hint && element("p", { className: "hint" }, hint.replaceAll("`", "")),
    );
  }

  show(param) {
    this.#param = param;
    // The world's answer may be to a value that the user has since left.
    if (![this.#input, this.#slider].includes(document.activeElement)) this.#put(param.given);
  }

  #put(given) {
    const text = given ?? this.#param.default;
    this.#input.show(text);
    if (this.#slider) this.#slider.value = numberIn(text);
    this.#revert.hidden = given === null;
  }
}

export function showParams(world) {
  let rows = new Map();
  const send = (name, text) => world.do("param", { name, text });
  world.on("params", ({ params }) => {
    const keys = params.map((param) => JSON.stringify({ ...param, given: null }));
    if (keys.join() !== [...rows.keys()].join()) {
      rows = new Map(keys.map((key, at) => [key, rows.get(key) ?? new ParamRow(params[at], send)]));
      byId("params").replaceChildren(...[...rows.values()].map((each) => each.row));
    }
    keys.forEach((key, at) => rows.get(key).show(params[at]));
    byId("params-section").hidden = !params.length;
  });
}
