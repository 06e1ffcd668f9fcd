// The open document: its draft in the browser's storage, saving it, and changes that are made to its file elsewhere.

import { byId } from "../../viewer/elements.js";
import { ask } from "./connection.js";
import { notify } from "./notice.js";

const LOOK_MILLISECONDS = 2000, CHANGED_ELSEWHERE = 409;

function answerOf(dialog) {
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue), { once: true }));
}

export class Filing {
  /** As the server describes it, with the text and version that the editor's text started from. */
  document = null;
  #editor;
  #dismissed = ""; // a version that the user does not want to hear of again
  #isKept = true; // whether the draft is in storage
  #saving = Promise.resolve();

  constructor(editor) {
    this.#editor = editor;
    editor.addEventListener("edit", () => this.#keep());
    byId("take-theirs").onclick = () => this.#load();
    setInterval(() => document.hidden || this.#look(), LOOK_MILLISECONDS);
    addEventListener("focus", () => this.#look());
    addEventListener("beforeunload", (event) => this.#isKept || event.preventDefault());
  }

  get #isEdited() {
    return this.#editor.text !== this.document.text;
  }

  /** A draft goes on from the version that it started from, so that saving it cannot pass over a later one. */
  open(described) {
    const draft = JSON.parse(localStorage.getItem(described.key));
    const hasDraft = draft && draft.text !== described.text;
    this.document = { ...described, version: hasDraft ? draft.version : described.version };
    this.#editor.open(described.key, described.text);
    if (hasDraft) this.#editor.text = draft.text;
    byId("changed").hidden = true;
    this.#keep();
    this.#look();
  }

  /** Another tab now keeps the draft. */
  close() {
    this.document = null;
  }

  #keep() {
    const { key, name, version } = this.document, isEdited = this.#isEdited;
    try {
      if (isEdited) localStorage.setItem(key, JSON.stringify({ text: this.#editor.text, version }));
      else localStorage.removeItem(key);
      this.#isKept = true;
    } catch {
      this.#isKept = false; // it is too long for the storage
    }
    byId("name").textContent = name;
    byId("unsaved").hidden = !isEdited;
    document.title = `${isEdited ? "• " : ""}${name} - flatlang studio`;
  }

  async #look() {
    await this.#saving;
    const known = this.document;
    const now = known?.hasFile && await ask("document", { version: known.version }).catch(() => null);
    await this.#saving;
    if (!now || known !== this.document || now.key !== known.key) return;
    if (now.text === this.#editor.text) this.#adopt(now);
    byId("changed").hidden = [this.document.version, this.#dismissed, "absent"].includes(now.version);
    byId("ignore-theirs").onclick = () => (this.#dismissed = now.version, byId("changed").hidden = true);
  }

  #adopt(described) {
    if (described.key !== this.document.key) localStorage.removeItem(this.document.key);
    this.document = described;
    this.#editor.key = described.key;
    byId("changed").hidden = true;
    this.#keep();
  }

  async #load() {
    const described = await ask("document").catch((error) => notify(error.message));
    if (described?.key !== this.document.key) return;
    this.#editor.text = described.text;
    this.#adopt(described);
  }

  /** One save waits for another, whose version it needs. */
  save() {
    if (document.querySelector("dialog[open]")) return;
    this.#saving = this.#saving.then(() => this.document.hasFile ? this.#saveOver(this.document) : this.#saveAsNew())
      .catch((error) => notify(`Not saved: ${error.message}. Your text is kept in this browser.`));
  }

  async #write(fields) {
    this.#adopt(await ask("save", { key: this.document.key, text: this.#editor.text, version: "", ...fields }));
  }

  async #saveOver({ version }) {
    try {
      await this.#write({ version });
    } catch (error) {
      if (error.status !== CHANGED_ELSEWHERE) throw error;
      const theirs = await ask("document"), answer = await answerOf(byId("conflict"));
      if (answer === "replace") await this.#saveOver(theirs);
      if (answer === "load") await this.#load();
    }
  }

  async #saveAsNew() {
    byId("new-name").value = this.document.name;
    byId("naming-folder").textContent = `In ${this.document.folder}`;
    byId("naming-problem").textContent = "";
    while (!this.document.hasFile && await answerOf(byId("naming"))) {
      await this.#write({ name: byId("new-name").value })
        .catch((error) => byId("naming-problem").textContent = error.message.replaceAll("`", ""));
    }
  }
}
