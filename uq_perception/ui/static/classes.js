// Each class's photos, to look at, rename and remove; and the classes that come built in.

import { $, NEVER, change, choosable, complain, counted, element, markChosen, onSubmit, request, say, spoken } from "./common.js";

const UPLOAD_PATIENCE_MS = 120000;

let uploadMb = Infinity;
const cards = new Map(); // by their content, so that typing in one outlasts a change to another

export function showClasses(library) {
  uploadMb = library.upload_mb;
  $("upload-limit").textContent = `One object in each photo, and ${uploadMb} MB at most.`;
  showBuiltIn(library);
  const taught = library.taught.map((one) => {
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

function showBuiltIn({ built_in: classes, base, folder, is_teachable: isTeachable }) {
  const source = isTeachable
    ? `These come from ${base}. Drop those that you do not use: they only give a stranger more to pass for.`
    : `These are trained into ${base}, which cannot be taught. The first lesson puts another model in its place.`;
  $("base").textContent = `${source} Your lessons are kept in ${folder}.`;
  const set = (isKept, names) => change(`classes/${isKept ? "restore" : "drop"}`, { names });
  $("built-in").replaceChildren(...classes.map(({ name, is_dropped: isDropped }) => {
    const box = element("input", { type: "checkbox", checked: !isDropped, disabled: !isTeachable });
    box.onchange = async () => { if (!await set(isDropped, [name])) box.checked = !isDropped; };
    return element("li", {}, element("label", {}, box, name));
  }));
  for (const [id, isKept] of [["drop-all", false], ["restore-all", true]]) {
    const names = classes.filter((one) => one.is_dropped === isKept).map(({ name }) => name);
    Object.assign($(id), { disabled: !isTeachable || !names.length, onclick: () => set(isKept, names) });
  }
}

/** Its buttons act only on what is selected, so none changes its meaning. */
function card({ name, photos }) {
  const chosen = new Set();
  const newName = element("input", { placeholder: "Another name", ariaLabel: "Another name", maxLength: 60, required: true });
  newName.setAttribute("list", "names");
  const all = element("button", { type: "button", className: "all" }, "Select all");
  const rename = element("button", {}, "Rename selected");
  const remove = element("button", { type: "button", className: "danger" }, "Remove selected");
  const form = element("form", { className: "row" },
    element("h2", {}, spoken(name), " ", element("span", { className: "quiet" }, counted(photos.length, "photo"))),
    all, newName, rename, remove);
  const pictures = element("div", { className: "pictures" }, ...photos.map((id) => choosable("photos", id, chosen, showChoice)));
  onSubmit(form, () => change("photos/rename", { ids: [...chosen], name: newName.value }));
  remove.onclick = () => change("photos/remove", { ids: [...chosen] });
  all.onclick = () => {
    for (const id of photos) chosen.add(id);
    showChoice();
  };

  function showChoice() {
    markChosen(pictures, chosen);
    rename.disabled = remove.disabled = newName.disabled = !chosen.size;
  }
  showChoice();
  const note = name === NEVER ? [element("p", { className: "quiet" }, "The robot leaves alone whatever looks like these.")] : [];
  return element("section", { className: "card" }, form, ...note, element("p", { className: "advice" }), pictures);
}

onSubmit($("upload"), async () => {
  const files = [...$("files").files];
  const large = files.find(({ size }) => size > uploadMb * 1e6);
  if (large) return complain(`the photo ${large.name} has over ${uploadMb} MB; scale it down`);
  const whole = { batch: `${Date.now()}-${Math.random()}`, count: files.length, name: $("upload-name").value };
  const send = async () => {
    for (const [row, file] of files.entries()) {
      say(`Sending photo ${row + 1} of ${files.length}, as ${whole.name}…`);
      await request(`upload?batch=${whole.batch}`, file, UPLOAD_PATIENCE_MS).catch((error) => {
        throw new Error(`no photo was added, because of ${file.name}: ${error.message}`);
      });
    }
  };
  if (await change("upload/name", whole, send)) $("upload").reset();
});
