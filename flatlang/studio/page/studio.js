// Starts the page, and joins its parts to the world.

import { byId, element } from "../../viewer/elements.js";
import { ask, World } from "./connection.js";
import { Editor, openPrompt } from "./editor.js";
import { Filing } from "./filing.js";
import { fillGallery } from "./gallery.js";
import { dismiss, notify } from "./notice.js";
import { showParams } from "./params.js";
import { showPrinted, showReports } from "./results.js";
import { Stage } from "./stage.js";

const world = new World(), editor = new Editor(), filing = new Filing(editor), stage = new Stage(world);
/** What the world last said of itself. */
const state = { text: null, failure: null, isBusy: false, isPlaying: false, isFinished: false };

// ---- The gallery and the bench

function showBench() {
  [byId("gallery").hidden, byId("bench").hidden] = [true, false];
}

async function showGallery() {
  world.do("pause");
  await fillGallery(open);
  [byId("gallery").hidden, byId("bench").hidden] = [false, true];
  byId("resume").hidden = !filing.document;
  byId("resume").textContent = `Back to ${filing.document?.name}`;
  byId("filter").focus();
}

async function open(kind, name) {
  const described = await ask("open", { kind, name }).catch((error) => notify(error.message));
  if (!described) return;
  showBench();
  filing.open(described);
  stage.forget();
  showState();
  byId("run").focus();
}

// ---- Time

function showState() {
  const word = state.isBusy ? "Stop" : state.isPlaying ? "Pause" : "Run", isApplied = editor.text === state.text;
  const status = state.failure ? "stopped" : state.isFinished && !state.isPlaying ? "finished" : "";
  byId("run").dataset.word = byId("run").lastChild.textContent = word;
  byId("status").textContent = state.isBusy ? "working…" : status;
  byId("step").ariaDisabled = !state.canTick && isApplied;
  byId("back").ariaDisabled = !state.canGoBack;
  byId("apply").classList.toggle("primary", !isApplied && state.text !== null);
  editor.showFailure(isApplied && state.failure?.span ? state.failure : null);
}

function apply() {
  world.do("apply", { text: editor.text });
}

/** It is the script in the editor that the user means to run. */
const applying = (then) => () => {
  if (editor.text !== state.text) world.do("apply", { text: editor.text, then });
  else if (then) world.do(then);
};

const actions = {
  "run": () => state.isBusy ? world.do("stop") : state.isPlaying ? world.do("pause") : applying("run")(),
  "step": applying("step"),
  "back": () => world.do("back"),
  "reset": () => world.do("reset", { text: editor.text }),
  apply,
  "save": () => (filing.save(), applying()()),
  "shuffle": () => world.do("seed", { text: String(Math.floor(Math.random() * 1e6)) }),
  "zoom-in": () => stage.view.zoom(1.5),
  "zoom-out": () => stage.view.zoom(1 / 1.5),
  "fit": () => stage.view.fit(),
  "to-gallery": () => showGallery().catch((error) => notify(error.message)),
  "resume": showBench,
};
for (const [id, action] of Object.entries(actions)) byId(id).addEventListener("click", action);
byId("speed").onchange = ({ target }) => world.do("speed", { speed: Number(target.value) || null });
byId("seed").onchange = ({ target }) => world.do("seed", { text: target.value });
byId("input").onchange = ({ target }) => world.do("input", { text: target.value });
byId("formats").onclick = ({ target }) => {
  if (!target.closest("button")) return;
  world.do("export", { format: target.closest("button").value });
  byId("formats").hidePopover();
};

// ---- Keys

/** What is typed in a box takes effect when the box is left. */
function takeTyping() {
  const box = document.activeElement;
  if (box.matches("input, textarea")) (box.blur(), box.focus());
}
addEventListener("beforeunload", takeTyping);

const commit = () => document.activeElement.matches("textarea") || apply();

const CONTROL_KEYS = { s: actions.save, Enter: commit };
const ALT_KEYS = { KeyR: actions.run, Period: actions.step, Comma: actions.back, Digit0: actions.reset };
const WORLD_KEYS = {
  " ": actions.run,
  ArrowRight: actions.step,
  ArrowLeft: actions.back,
  Backspace: () => world.do("undo"),
};

addEventListener("keydown", (event) => {
  const isControl = event.ctrlKey || event.metaKey, isOnWorld = event.target === byId("world");
  if (byId("bench").hidden || byId("bench").inert || (isControl && event.altKey)) return;
  let action = isControl ? CONTROL_KEYS[event.key] : event.altKey ? ALT_KEYS[event.code] : null;
  if (isOnWorld && isControl && event.key === "z") action = WORLD_KEYS.Backspace;
  if (isOnWorld && !isControl && !event.altKey) action = stage.obey(event) ? () => {} : WORLD_KEYS[event.key];
  if (!action) return;
  event.preventDefault();
  takeTyping();
  action();
});

function divideAt(percent) {
  byId("divider").ariaValueNow = Math.round(Math.min(Math.max(percent, 24), 56) * 10) / 10;
  byId("bench").style.setProperty("--script", `${byId("divider").ariaValueNow}%`);
}
Object.assign(byId("divider"), {
  onpointerdown: ({ target, pointerId }) => target.setPointerCapture(pointerId),
  onpointermove: ({ buttons, clientX }) => buttons && divideAt(100 * clientX / innerWidth),
  onkeydown: ({ target, key }) => divideAt(+target.ariaValueNow + ({ ArrowLeft: -2, ArrowRight: 2 }[key] ?? 0)),
});

// ---- What the world says

for (const kind of ["state", "busy", "applied"]) world.on(kind, (news) => (Object.assign(state, news), showState()));
world.on("failure", (failure) => (state.failure = failure.title ? failure : null, showState()));
world.on("state", ({ speed }) => {
  byId("speed").selectedIndex = [...byId("speed").options].findIndex(({ value }) => Number(value) === (speed ?? 0));
});
world.on("setup", ({ seed, input }) => {
  byId("seed").value = seed;
  if (document.activeElement !== byId("input")) byId("input").value = input;
});
world.on("tools", ({ readsInput }) => byId("input-section").hidden = !readsInput);
world.on("file", ({ format }, bytes) => {
  const href = URL.createObjectURL(new Blob([bytes]));
  element("a", { href, download: filing.document.name.replace(/(\.flat)?$/, `.${format}`) }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
});
world.on("ended", () => {
  Object.assign(state, { isBusy: false, isPlaying: false });
  showState();
  notify("The world had to be ended. Your script is as it was.", "Start it again", actions.reset);
});
world.on("lost", () => notify("The studio cannot be reached. Your text is kept in this browser."));
world.on("replaced", () => {
  byId("bench").inert = byId("gallery").inert = true;
  filing.close();
  notify("The studio is now open in another tab.", "Use it here", () => location.reload());
});
world.on("connected", dismiss);
editor.addEventListener("edit", showState);
showParams(world);
showPrinted(world);
showReports(world);
openPrompt(editor, (text) => world.do("enter", { text }));

const described = await ask("document").catch((error) => (notify(error.message), {}));
if (described.key) {
  showBench();
  filing.open(described);
} else await showGallery();
world.connect();
