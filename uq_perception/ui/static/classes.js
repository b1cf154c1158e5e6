// Each class's photos, to look at, rename and remove.

import { $, change, choosable, complain, counted, element, markChosen, onSubmit, spoken } from "./common.js";

let uploadMb = Infinity;
const cards = new Map(); // by their content, so that typing in one outlasts a change to another

export function showClasses({ classes, base, folder, upload_mb: limit }) {
  uploadMb = limit;
  $("upload-limit").textContent = `One object in each photo, and ${limit} MB at most.`;
  $("base").textContent = `These come from ${base}. Your lessons are kept in ${folder}.`;
  $("built-in").replaceChildren(...classes.filter(({ photos }) => !photos.length)
    .map(({ name, advice }) => element("li", { title: advice.join("; ") }, spoken(name))));
  const taught = classes.filter(({ photos }) => photos.length).map((one) => {
    const key = JSON.stringify([one.name, one.photos]);
    if (!cards.has(key)) cards.set(key, card(one));
    cards.get(key).querySelector(".advice").textContent = one.advice.map((text) => `It ${text}.`).join(" ");
    return cards.get(key);
  });
  for (const [key, one] of cards) if (!taught.includes(one)) cards.delete(key);
  const empty = element("p", { className: "quiet" }, "No lessons yet. Name an object under Watch, or add photos above.");
  const isAsShown = taught.length && taught.length === $("taught").children.length
    && taught.every((one, row) => one === $("taught").children[row]);
  if (!isAsShown) $("taught").replaceChildren(...(taught.length ? taught : [empty]));
}

function card({ name, photos }) {
  const chosen = new Set();
  const ids = () => (chosen.size ? [...chosen] : photos);
  const newName = element("input", { placeholder: "Another name", ariaLabel: "Another name", maxLength: 60, required: true });
  newName.setAttribute("list", "names");
  const rename = element("button");
  const remove = element("button", { type: "button", className: "danger", onclick: () => change("photos/remove", { ids: ids() }) });
  const form = element("form", { className: "row" },
    element("h2", {}, spoken(name), " ", element("span", { className: "quiet" }, counted(photos.length, "photo"))),
    newName, rename, remove);
  onSubmit(form, () => change("photos/rename", { ids: ids(), name: newName.value }));
  const pictures = element("div", { className: "pictures" }, ...photos.map((id) => choosable("photos", id, chosen, showChoice)));

  function showChoice() {
    markChosen(pictures, chosen);
    rename.textContent = `Rename ${chosen.size || "all"}`;
    remove.textContent = `Remove ${chosen.size || "all"}`;
  }
  showChoice();
  return element("section", { className: "card" }, form, element("p", { className: "advice" }), pictures);
}

onSubmit($("upload"), async () => {
  const files = [...$("files").files];
  const large = files.find(({ size }) => size > uploadMb * 1e6);
  if (large) return complain(`the photo ${large.name} has over ${uploadMb} MB; scale it down`);
  for (const file of files) {
    if (!await change(`upload?name=${encodeURIComponent($("upload-name").value)}`, file)) {
      return $("problem").append(` That was ${file.name}; those after it were not added.`);
    }
  }
  $("upload").reset();
});
