// One line at the foot of the page, for what the user must know now.

import { byId, element } from "../../viewer/elements.js";

export function notify(words, label = "Dismiss", action = () => {}) {
  const button = element("button", { className: "worded", onclick: () => (dismiss(), action()) }, label);
  byId("notice").replaceChildren(element("span", {}, words[0].toUpperCase() + words.slice(1)), button);
  byId("notice").hidden = false;
}

export function dismiss() {
  byId("notice").hidden = true;
}
