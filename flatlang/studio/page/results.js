// What the script gives: its printed output, and its reports.

import { byId, element } from "../../viewer/elements.js";
import { section } from "../../viewer/inspector.js";
import { Plot } from "../../viewer/plots.js";

const KEPT_CHARACTERS = 200_000;

export function showPrinted(world) {
  const pane = byId("printed");
  let size = 0;
  world.on("printed", ({ pieces, isWhole }) => {
    const isAtEnd = isWhole || pane.scrollTop + pane.clientHeight > pane.scrollHeight - 20;
    if (isWhole) size = (pane.replaceChildren(), 0);
    for (const [className, text] of pieces) {
      if (pane.lastChild?.className === className && className === "output") pane.lastChild.append(text);
      else pane.append(element("span", { className }, text));
      size += text.length;
    }
    while (size > KEPT_CHARACTERS) {
      const oldest = pane.firstChild.childNodes.length > 1 ? pane.firstChild.firstChild : pane.firstChild;
      size -= oldest.textContent.length;
      oldest.remove();
    }
    if (isAtEnd || pieces.some(([kind]) => kind !== "output")) pane.scrollTop = pane.scrollHeight;
    // An error is read from its first line.
    if (pieces.at(-1)?.[0] === "error") pane.scrollTop = pane.lastChild.offsetTop - 8;
  });
}

export function showReports(world) {
  let shown = [], shownNames = "";
  world.on("reports", ({ plots, results }) => {
    const names = JSON.stringify(plots.map((curves) => curves.map((curve) => curve.name)));
    byId("reports-section").hidden = !plots.length && !results.length;
    if (names !== shownNames) {
      shown.forEach((plot) => plot.remove());
      [shown, shownNames] = [plots.map((curves) => new Plot(byId("plots"), curves, [], () => {})), names];
    }
    plots.forEach((curves, at) => {
      shown[at].show(curves, []);
      shown[at].mark(Math.max(...curves.map((curve) => curve.ticks.at(-1))));
    });
    byId("results").replaceChildren(results.length ? section("", results) : "");
  });
}
