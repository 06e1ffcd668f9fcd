// The page of examples and of the user's own files.

import { byId, element } from "../../viewer/elements.js";
import { ask } from "./connection.js";

function card({ name, summary, hasPicture }, open) {
  const picture = hasPicture ? element("img", { src: `thumbnails/${name}.png`, alt: "" }) : element("i");
  const title = element("b", {}, name.replaceAll("_", " "));
  const words = element("span", {}, summary.replaceAll("`", ""));
  return element("button", { className: "card", onclick: () => open("example", name) }, picture, title, words);
}

/** `open` takes a kind of thing and its name. */
export async function fillGallery(open) {
  const { examples, files, folder } = await ask("gallery");
  const chip = (name) => element("button", { className: "worded", onclick: () => open("file", name) }, name);
  byId("examples").replaceChildren(...examples.map((example) => card(example, open)));
  byId("files").replaceChildren(...files.map(chip));
  byId("folder").textContent = folder;
  byId("own").hidden = !files.length;
  byId("new").onclick = () => open("new", "");
  byId("filter").value = "";
  byId("filter").oninput = ({ target }) => {
    for (const each of document.querySelectorAll("#examples > *, #files > *")) {
      each.hidden = !each.textContent.toLowerCase().includes(target.value.trim().toLowerCase());
    }
  };
}
