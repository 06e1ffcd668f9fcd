// CodeMirror, with the server's tokens, mistakes and completions. Nothing here knows the language.

import { byId, element } from "../../viewer/elements.js";
import * as cm from "../../viewer/vendor/editor.js";
import { ask } from "./connection.js";

const CHECK_MILLISECONDS = 250;

/** The server counts characters, and the browser counts the halves of some. This turns the first into the second. */
function offsetsIn(text) {
  const pairs = [...text.matchAll(/[\u{10000}-\u{10ffff}]/gu)].map((found, before) => found.index - before);
  return (offset) => Math.min(offset + pairs.findLastIndex((at) => at < offset) + 1, text.length);
}

const highlighted = cm.StateEffect.define();
const highlights = cm.StateField.define({
  create: () => cm.Decoration.none,
  update: (marks, { changes, effects }) => effects.find((each) => each.is(highlighted))?.value ?? marks.map(changes),
  provide: (field) => cm.EditorView.decorations.from(field),
});

/** A long line goes on under its own indent, so that the blocks can still be seen. */
const hangingIndents = cm.EditorView.decorations.of(({ state: { doc }, viewport }) => {
  const lines = [];
  for (let number = doc.lineAt(viewport.from).number; number <= doc.lineAt(viewport.to).number; number++) {
    const { from, text } = doc.line(number), style = `--hang: ${text.match(/^ */)[0].length + 2}ch`;
    lines.push(cm.Decoration.line({ attributes: { style } }).range(from));
  }
  return cm.Decoration.set(lines);
});

/** Keeps asking until the answer is for the view's latest text, with one question at a time. */
function follower(question, use) {
  let isAsking = false;
  return async (view) => {
    if (isAsking) return;
    isAsking = true;
    let doc;
    do {
      doc = view.state.doc;
      const text = doc.toString(), answer = await question(text).catch(() => null);
      if (answer && doc === view.state.doc) use(view, answer, offsetsIn(text));
    } while (doc !== view.state.doc);
    isAsking = false;
  };
}

const highlighter = () =>
  follower((text) => ask("highlight", { text }), (view, tokens, at) => {
    const marks = tokens.map(([from, to, name]) =>
      cm.Decoration.mark({ class: `token-${name}` }).range(at(from), at(to))
    );
    view.dispatch({ effects: highlighted.of(cm.Decoration.set(marks, true)) });
  });

/** `preamble` gives the script that the text follows, if it is not one itself. */
function shared(key, preamble = () => "") {
  const highlight = highlighter();
  async function complete({ state, pos, explicit }) {
    const before = state.sliceDoc(0, pos), begun = before.slice(-100).match(/[\p{L}\p{N}_]*$/u)[0];
    if (!explicit && (begun ? /^\d/.test(begun) : !/[^\d.]\.$/.test(before.slice(-2)))) return null;
    const offset = [...preamble() + before].length;
    const words = await ask("complete", { key: key(), text: preamble() + state.doc, offset }).catch(() => []);
    const options = words.filter(([label]) => label !== begun || explicit).map(([label, detail]) => ({
      label,
      detail,
    }));
    return { from: pos - begun.length, options };
  }
  return [
    highlights,
    cm.history(),
    cm.drawSelection(),
    cm.bracketMatching(),
    cm.closeBrackets(),
    cm.indentUnit.of("    "),
    cm.indentService.of((context, position) => {
      const { text } = context.lineAt(position, -1);
      return context.lineIndent(position, -1) + (/^[^#]*:\s*(#.*)?$/.test(text) ? context.unit : 0);
    }),
    // Enter ends a line far more often than it picks a word, so only Tab or an arrow chooses one.
    cm.autocompletion({ override: [complete], icons: false, selectOnOpen: false }),
    cm.tooltips({ parent: document.body }),
    cm.keymap.of([{ key: "Tab", run: acceptFirst }, ...cm.closeBracketsKeymap, ...cm.historyKeymap]),
    cm.keymap.of(cm.defaultKeymap.filter(({ key }) => key !== "Mod-Enter")),
    cm.EditorState.languageData.of(() => [{ commentTokens: { line: "#" }, closeBrackets: { brackets: [..."([{"] } }]),
    cm.EditorView.updateListener.of(({ docChanged, view }) => docChanged && highlight(view)),
  ];
}

function acceptFirst(view) {
  return cm.acceptCompletion(view) || (cm.moveCompletionSelection(true)(view) && cm.acceptCompletion(view));
}

/** Words between backticks are code. */
function prose(text) {
  return text.split("`").map((part, at) => at % 2 ? element("code", {}, part) : part);
}

/** It sends "edit" when its text has changed. */
export class Editor extends EventTarget {
  key = ""; // of the document
  #view = new cm.EditorView({ parent: byId("editor") });
  #mistakes = [];
  #failure = null; // of the run
  #timer;
  #check = follower((text) => ask("check", { key: this.key, text }), (_, mistakes) => {
    this.#mistakes = mistakes;
    this.#mark();
  });

  get text() {
    return this.#view.state.doc.toString();
  }

  /** As an edit, which can be undone. */
  set text(insert) {
    const changes = { from: 0, to: this.#view.state.doc.length, insert };
    this.#view.dispatch({ changes, annotations: cm.isolateHistory.of("full") });
  }

  open(key, doc) {
    const extensions = [
      shared(() => this.key),
      cm.lineNumbers(),
      cm.EditorView.lineWrapping,
      hangingIndents,
      cm.highlightActiveLine(),
      cm.keymap.of([cm.indentWithTab, ...cm.searchKeymap, ...cm.lintKeymap]),
      cm.EditorView.contentAttributes.of({ "aria-label": "The script. Escape and then Tab leaves it." }),
      cm.EditorView.updateListener.of(({ docChanged }) => docChanged && this.#edited()),
    ];
    [this.key, this.#mistakes] = [key, []];
    this.#view.setState(cm.EditorState.create({ doc, extensions }));
    highlighter()(this.#view);
    this.#check(this.#view);
  }

  #edited() {
    this.#failure = null;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#check(this.#view), CHECK_MILLISECONDS);
    this.dispatchEvent(new Event("edit"));
  }

  showFailure(failure) {
    if (failure === this.#failure) return;
    this.#failure = failure;
    this.#mark();
  }

  #mark() {
    const at = offsetsIn(this.text), view = this.#view;
    const problems = this.#mistakes.length || !this.#failure ? this.#mistakes : [this.#failure];
    const marks = problems.map(({ span: [from, to], title, advice = [] }) => ({
      from: at(from),
      to: at(to),
      severity: "error",
      message: title,
      renderMessage: () => element("div", {}, ...[title, ...advice].map((each) => element("p", {}, ...prose(each)))),
    }));
    view.dispatch(cm.setDiagnostics(view.state, marks));
    const [first] = marks, verdict = byId("verdict"), more = marks.length > 1 ? ` (and ${marks.length - 1} more)` : "";
    verdict.classList.toggle("problem", !!first);
    verdict.disabled = !first;
    if (!first) return verdict.replaceChildren("No mistakes");
    const { title, advice = [] } = problems[0];
    verdict.replaceChildren(
      element("span", {}, `Line ${view.state.doc.lineAt(first.from).number}: `, ...prose(title), more),
      element("span", { className: "hint" }, ...prose(advice.at(-1) ?? "")),
    );
    verdict.onclick = () => {
      view.dispatch({ selection: { anchor: Math.min(first.from, view.state.doc.length) }, scrollIntoView: true });
      view.focus();
    };
  }
}

/** The REPL's line. Enter opens another if the entry is not complete, and Up and Down recall earlier ones. */
export function openPrompt(editor, enter) {
  const earlier = [];
  let recalled = 0;
  const show = (view, insert) =>
    view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert }, selection: { anchor: insert.length } });
  function submit(view) {
    const text = view.state.doc.toString();
    if (text.trim()) {
      recalled = earlier.push(text.trim());
      enter(text.trim());
    }
    show(view, "");
    return true;
  }
  const isInBlock = ({ state: { doc } }) => /:\s*$/.test(doc.line(1).text) && doc.line(doc.lines).text.trim();
  const recall = (step) => (view) => {
    const { doc, selection } = view.state;
    if (doc.lineAt(selection.main.head).number !== (step < 0 ? 1 : doc.lines) || !earlier.length) return false;
    recalled = Math.min(Math.max(recalled + step, 0), earlier.length);
    show(view, earlier[recalled] ?? "");
    return true;
  };
  const extensions = [
    cm.keymap.of([
      { key: "Enter", run: (view) => !isInBlock(view) && submit(view) },
      { key: "ArrowUp", run: recall(-1) },
      { key: "ArrowDown", run: recall(1) },
    ]),
    shared(() => editor.key, () => `${editor.text}\n`),
    cm.placeholder("Ask or change the world, as in the REPL"),
    cm.EditorView.contentAttributes.of({ "aria-label": "An entry" }),
  ];
  new cm.EditorView({ parent: byId("prompt"), extensions });
}
