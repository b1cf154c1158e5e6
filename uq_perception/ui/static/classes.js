// Each class's photos, to look at, rename and remove; and the classes that come built in.

import { $, NEVER, change, choosable, complain, counted, element, markChosen, onSubmit, request, say, showMarks, spoken } from "./common.js";

const UPLOAD_PATIENCE_MS = 120000;
const SCALED_WIDTH = 1920;

let uploadMb = Infinity;
const cards = new Map(); // by their content, so that typing in one outlasts a change to another

export function showClasses(library) {
  uploadMb = library.upload_mb;
  $("upload-limit").textContent = "One object in each photo. Name photos of the bare table _table.";
  showBuiltIn(library);
  const taught = library.taught.map((one) => {
    const key = JSON.stringify([one.name, one.photos]);
    if (!cards.has(key)) cards.set(key, card(one));
    cards.get(key).querySelector(".advice").textContent = one.advice.map((text) => `It ${text}.`).join(" ");
    return cards.get(key);
  });
  for (const [key, one] of cards) if (!taught.includes(one)) cards.delete(key);
  const empty = element("p", { className: "quiet" }, "No lessons yet. Name an object under Watch, or add photos above.");
  const wanted = taught.length ? taught : [empty];
  // A card that stays is not moved, or whoever types in it would lose the focus.
  for (const one of [...$("taught").children]) if (!wanted.includes(one)) one.remove();
  wanted.forEach((one, row) => {
    if ($("taught").children[row] !== one) $("taught").insertBefore(one, $("taught").children[row] ?? null);
  });
  showMarks($("taught"), library.marks);
  $("conflicts").replaceChildren(...library.conflicts.map(conflict));
}

function conflict({ name, bans }) {
  const text = `${name} cannot be told from something that is never to be grasped, so the robot leaves both. `
    + "Teach more photos of both, leave it so, or lift that ban.";
  const lift = element("button", { className: "danger", onclick: () => change("photos/remove", { ids: bans }) }, "Lift that ban");
  return element("div", { className: "row" }, element("p", {}, text), ...(bans.length ? [lift] : []));
}

export function showTuning({ is_running: isRunning, remark }) {
  $("tune").disabled = isRunning;
  Object.assign($("tuning"), { className: remark?.[0] ?? "", textContent: remark?.[1] ?? "" });
}

/** A phone's photo may be far larger than the robot needs. */
async function smallEnough(file) {
  if (file.size <= uploadMb * 1e6) return file;
  const picture = await createImageBitmap(file, { resizeWidth: SCALED_WIDTH, resizeQuality: "high" }).catch(() => {
    throw new Error(`it has over ${uploadMb} MB; scale it down`);
  });
  const canvas = new OffscreenCanvas(picture.width, picture.height);
  canvas.getContext("2d").drawImage(picture, 0, 0);
  return canvas.convertToBlob({ type: "image/jpeg", quality: 0.95 });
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
  const note = name === NEVER ? [element("p", { className: "quiet" }, "The robot leaves alone whatever looks like these. To remove or rename a photo lifts its ban.")] : [];
  return element("section", { className: "card" }, form, ...note, element("p", { className: "advice" }), pictures);
}

onSubmit($("upload"), async () => {
  const files = [...$("files").files];
  const whole = { batch: `${Date.now()}-${Math.random()}`, count: files.length, name: $("upload-name").value };
  const send = async () => {
    for (const [row, file] of files.entries()) {
      say(`Sending photo ${row + 1} of ${files.length}, as ${whole.name}…`);
      await smallEnough(file).then((photo) => request(`upload?batch=${whole.batch}`, photo, UPLOAD_PATIENCE_MS)).catch((error) => {
        throw new Error(`no photo was added, because of ${file.name}: ${error.message}`);
      });
    }
  };
  if (await change("upload/name", whole, send)) $("upload").reset();
});

$("tune").onclick = () => change("tune");
