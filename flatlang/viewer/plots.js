// Takes curves that share an axis, and leaves a plot of them with a cursor at one tick.

import { element } from "./elements.js";
import { uPlot } from "./vendor/libraries.js";

const HEIGHT = 150;
const DARK_SCHEME = matchMedia("(prefers-color-scheme: dark)");
const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 4 });

/** A line that breaks where time goes back, with a dot for a point that stands alone. */
function paths(plot, number) {
  const [ticks, values] = plot.data[number], stroke = new Path2D();
  ticks.forEach((tick, at) => {
    const [x, y] = [plot.valToPos(tick, "x", true), plot.valToPos(values[at], "y", true)];
    if (ticks[at - 1] <= tick) return stroke.lineTo(x, y);
    stroke.moveTo(x, y);
    if (!(tick < ticks[at + 1])) stroke.arc(x, y, devicePixelRatio, 0, 2 * Math.PI);
  });
  return { stroke };
}

function rangeOf(lists) {
  const numbers = lists.flat();
  return [Math.min, Math.max].map((pick) => numbers.reduce((a, b) => pick(a, b)));
}

export class Plot {
  #curves;
  #plot;
  #readings;
  #tick = 0;
  #ending = new AbortController();
  #cursor = element("div", { className: "cursor" });

  /** A curve has a `name`, `ticks` and `values`. A press or a drag calls `seek` with its tick. */
  constructor(parent, curves, span, seek) {
    const style = (name) => () => getComputedStyle(parent).getPropertyValue(name);
    const axis = {
      stroke: style("--faint"),
      font: "11px system-ui, sans-serif",
      grid: { stroke: style("--line"), width: 1 },
      ticks: { show: false },
      values: (_, marks) => marks.map(COMPACT.format),
    };
    const facets = [{ scale: "x", auto: false }, { scale: "y", auto: false }];
    const series = curves.map((_, at) => ({ stroke: style(`--curve-${at}`), width: 1.75, facets, paths }));
    this.#readings = curves.map(() => element("b"));
    const keys = curves.map(({ name }, at) =>
      element("span", { style: `--key: var(--curve-${at})` }, `${name} `, this.#readings[at])
    );
    const figure = element("figure", {}, element("figcaption", {}, ...keys));
    parent.append(figure);
    this.#plot = new uPlot(
      {
        mode: 2,
        width: figure.clientWidth,
        height: HEIGHT,
        legend: { show: false },
        cursor: { show: false },
        scales: { x: { time: false, auto: false }, y: { auto: false } },
        axes: [{
          ...axis,
          size: 24,
          space: 60,
          incrs: [...Array(57).keys()].map((n) => [1, 2, 5][n % 3] * 10 ** Math.floor(n / 3)),
        }, { ...axis, size: 48, space: 24 }],
        series: [{}, ...series],
        hooks: { draw: [() => this.mark(this.#tick)] },
      },
      [null, ...curves.map(({ ticks, values }) => [ticks, values])],
      figure,
    );
    this.#plot.over.append(this.#cursor);
    this.show(curves, span);
    for (const name of ["pointerdown", "pointermove"]) {
      this.#plot.over.addEventListener(name, (event) => event.buttons && seek(this.#plot.posToVal(event.offsetX, "x")));
    }
    const { signal } = this.#ending;
    const observer = new ResizeObserver(() => this.#plot.setSize({ width: figure.clientWidth, height: HEIGHT }));
    observer.observe(figure);
    DARK_SCHEME.addEventListener("change", () => this.#plot.redraw(), { signal });
    signal.addEventListener("abort", () => (observer.disconnect(), this.#plot.destroy(), figure.remove()));
  }

  remove() {
    this.#ending.abort();
  }

  /** The same curves, as they now are. The axis reaches at least over the ticks of `span`. */
  show(curves, span) {
    const [first, last] = rangeOf([span, ...curves.map((curve) => curve.ticks)]);
    const [min, max] = uPlot.rangeNum(...rangeOf(curves.map((curve) => curve.values)), 0.1, true);
    this.#curves = curves;
    this.#plot.batch(() => {
      this.#plot.setData([null, ...curves.map(({ ticks, values }) => [ticks, values])], false);
      this.#plot.setScale("x", { min: first, max: Math.max(last, first + 1) });
      this.#plot.setScale("y", { min, max });
    });
  }

  mark(tick) {
    this.#tick = tick;
    this.#cursor.style.left = `${this.#plot.valToPos(tick, "x")}px`;
    this.#curves.forEach(({ ticks, values }, number) => {
      const at = ticks.reduce((best, each, place) => each <= tick && !(each < ticks[best]) ? place : best, -1);
      const value = Number.isInteger(values[at]) ? values[at].toLocaleString("en") : +values[at]?.toPrecision(6);
      this.#readings[number].textContent = at < 0 ? "" : ticks[at] === tick ? value : `${value} at tick ${ticks[at]}`;
    });
  }
}
