// The selected object: why it is accepted or flagged, and the form that teaches it.

import { $, NEVER, change, counted, element, onSubmit, request, spoken } from "./common.js";

const MEANINGS = {
  unknown: "It is unlike everything that the robot may grasp.",
  wrong_size: "It has the shape of a known class, but not its size.",
  ambiguous: "It is not clear which class it is.",
  cut_off: "It is not in full view. Move it, or the camera.",
  glare: "Too much of it is blown out. Shorten the exposure.",
  blurred: "It is blurred. Hold the camera still.",
  invalid: "The engine gave no number. Run uq-perception doctor.",
};

let current = null; // its shot, its box, and the object that the model found there, if any
let explained = ""; // what the explanation on the page is about
let isAsking = false;
let classes = [];
let lastTaught = null;

export const levelOf = ([reason]) =>
  !reason ? "ok" : ["unknown", "wrong_size"].includes(reason) ? "error" : "warning";

export function showLibrary(library) {
  classes = library.classes;
  const names = classes.map(({ name }) => name).filter((name) => name !== NEVER);
  $("names").replaceChildren(...names.map((value) => element("option", { value })));
  showAdvice();
}

export function showSelection(selection) {
  current = selection;
  $("hint").hidden = Boolean(selection);
  $("selection").hidden = !selection;
  if (!selection) {
    explained = "";
    lastTaught = null;
    $("name").value = "";
    $("why").replaceChildren();
    return showAdvice();
  }
  const { shot, object, box } = selection;
  for (const button of $("teach").querySelectorAll("button")) button.disabled = !box;
  const [level, verdict, meaning] = verdictOf(object, box);
  Object.assign($("verdict"), { className: level, textContent: verdict });
  $("meaning").textContent = meaning;
  const subject = box && JSON.stringify([shot.model, verdict, box.map((at) => Math.round(at / 16))]);
  if (subject && subject !== explained && !isAsking) explain(subject, shot, box);
}

function verdictOf(object, box) {
  if (!box) return ["note", "Out of view", "Put it back where it was, or select it again."];
  if (!object) return ["note", "Your box", "The robot can learn it, but acts only on what its finder finds."];
  const { label, reasons } = object;
  if (!reasons.length) return ["ok", `Accepted as ${label}`, "If that is wrong, give it its right name."];
  return [levelOf(reasons), `Flagged: ${reasons[0].replace("_", " ")}`, MEANINGS[reasons[0]] ?? ""];
}

async function explain(subject, shot, box) {
  isAsking = true;
  explained = subject;
  const parts = await request("explain", { shot: shot.id, box })
    .then(explanation, (error) => [element("p", { className: "quiet" }, error.message)]);
  if (explained === subject) $("why").replaceChildren(...parts);
  setTimeout(() => { isAsking = false; }, 500); // each costs the robot's processor all passes
}

function explanation({ tests, votes, passes_used: used, nearest }) {
  const rows = tests.filter(({ limit, passed }) => limit !== null || !passed).map(({ name, value, limit, passed }) =>
    element("tr", { className: passed ? "" : "error" },
      element("td", {}, name),
      element("td", {}, limit === null ? "" : `${value ?? "none"} ${passed ? "≤" : ">"} ${limit}`),
      element("td", {}, passed ? "passes" : "fails")));
  const chips = votes.map(({ label, probability }) => element("li", {}, `${label} ${Math.round(100 * probability)}%`));
  const photos = nearest.map(({ label, distance, photo }) => element("li", {},
    photo ? element("img", { src: `api/photos/${photo}`, alt: "" }) : element("span", { className: "absent" }, "built in"),
    element("div", {}, spoken(label)),
    element("div", { className: "quiet" }, distance.toFixed(2))));
  return [
    element("h3", {}, "Tests"), element("table", {}, ...rows),
    element("h3", {}, `Votes of the passes (the first ${used} decided)`), element("ul", { className: "chips" }, ...chips),
    ...(photos.length ? [element("h3", {}, "Nearest examples, and how far"), element("ul", { className: "nearest" }, ...photos)] : []),
  ];
}

function showAdvice() {
  const taught = classes.find(({ name }) => name.toLowerCase() === lastTaught?.toLowerCase());
  $("advice").textContent = !taught?.photos.length ? "" : [
    `${spoken(taught.name)} has ${counted(taught.photos.length, "photo")}.`,
    ...taught.advice.map((advice) => `It ${advice}.`),
    "Turn the object, and teach it again to add a view.",
  ].join(" ");
}

async function teach(name) {
  if (current?.box && await change("teach", { shot: current.shot.id, box: current.box, name })) {
    lastTaught = name.trim();
    showAdvice();
  }
}

onSubmit($("teach"), () => teach($("name").value));
$("never").onclick = () => teach(NEVER);
