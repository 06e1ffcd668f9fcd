// Starts `page.html`: it plays the frames that the page holds.

import { byId } from "./elements.js";
import { exactBounds } from "./frames.js";
import { inspection, section } from "./inspector.js";
import { Plot } from "./plots.js";
import { Reels } from "./reels.js";
import { WorldView } from "./world_view.js";

class Player {
  #number = 0; // of the frame that is wanted
  #isLoading = false;
  #playing = null; // the request for the next frame

  constructor({ bounds, fps, ticks, reels, plots, results }) {
    Object.assign(this, { fps, ticks, last: ticks.length - 1, reels: new Reels(reels) });
    this.bounds = exactBounds(bounds);
    this.view = new WorldView(byId("world"));
    this.view.addEventListener(
      "paint",
      () => byId("inspector").replaceChildren(...inspection(this.view.frame, this.view.picked)),
    );
    byId("results").append(...results.length ? [section("Last reported", results)] : []);
    byId("plots").hidden = !plots.length;
    this.plots = plots.map((curves) => new Plot(byId("plots"), curves, ticks, (tick) => this.#seekTick(tick)));
    byId("scrubber").max = this.last;
  }

  /** Frames that are asked for while one is on its way are passed over. */
  async show(number) {
    byId("scrubber").value = this.#number = Math.min(Math.max(number, 0), this.last);
    if (this.#isLoading) return;
    this.#isLoading = true;
    for (let shown; shown !== this.#number;) {
      const frame = await this.reels.frame(shown = this.#number),
        words = `tick ${BigInt(frame.tick).toLocaleString("en")}`;
      this.view.show(frame, this.bounds);
      byId("tick").textContent = byId("scrubber").ariaValueText = words;
      for (const plot of this.plots) plot.mark(this.ticks[shown]);
    }
    this.#isLoading = false;
  }

  seek(number) {
    this.pause();
    this.show(number);
  }

  step(count) {
    this.seek(this.#number + count);
  }

  #seekTick(tick) {
    const distance = (at) => Math.abs(this.ticks[at] - tick);
    this.seek(this.ticks.reduce((best, _, at) => distance(at) < distance(best) ? at : best, this.#number));
  }

  toggle() {
    if (this.#playing) return this.pause();
    if (this.#number === this.last) this.show(0);
    let owed = 0, then = performance.now();
    const advance = (now) => {
      // A tab that comes back from hiding goes on from where it was.
      owed += Math.min(Math.max(now - then, 0), 250) / 1000 * this.fps * byId("speed").value;
      then = now;
      if (owed >= 1) this.show(this.#number + Math.floor(owed));
      owed %= 1;
      if (this.#number === this.last) this.pause();
      else this.#playing = requestAnimationFrame(advance);
    };
    this.#playing = requestAnimationFrame(advance);
    byId("play").ariaLabel = "Pause";
  }

  pause() {
    cancelAnimationFrame(this.#playing);
    this.#playing = null;
    byId("play").ariaLabel = "Play";
  }
}

const player = new Player(JSON.parse(byId("run").textContent));
await player.show(0);

const buttons = {
  "play": () => player.toggle(),
  "back": () => player.step(-1),
  "forward": () => player.step(1),
  "zoom-in": () => player.view.zoom(1.5),
  "zoom-out": () => player.view.zoom(1 / 1.5),
  "fit": () => player.view.fit(),
};
const keys = {
  " ": buttons.play,
  "ArrowLeft": buttons.back,
  "ArrowRight": buttons.forward,
  "PageUp": () => player.step(-Math.ceil(player.last / 10)),
  "PageDown": () => player.step(Math.ceil(player.last / 10)),
  "Home": () => player.seek(0),
  "End": () => player.seek(player.last),
};
for (const [id, action] of Object.entries(buttons)) byId(id).addEventListener("click", action);
byId("scrubber").addEventListener("input", (event) => player.seek(event.target.valueAsNumber));
addEventListener("keydown", (event) => {
  const isTaken = event.target.closest(event.key === " " ? "button, summary, select" : "select, pre");
  if (isTaken || event.ctrlKey || event.metaKey || event.altKey) return;
  if (!player.view.obey(event)) {
    if (!(event.key in keys)) return;
    keys[event.key]();
  }
  event.preventDefault();
});
