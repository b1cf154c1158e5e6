// The selected object: what the robot will do with it, and the form that teaches it.

import { $, NEVER, TABLE, change, counted, element, onSubmit, request, spoken } from "./common.js";
import { verdictOf } from "./verdicts.js";

let current = null; // its shot, its box, and the object that the model found there, if any
let explained = ""; // what the explanation on the page is about
let isAsking = false;
let classes = [];
let lastTaught = null;

export function showLibrary({ taught, built_in: builtIn }) {
  classes = taught;
  const names = new Set([...taught, ...builtIn].map(({ name }) => name).filter((name) => ![NEVER, TABLE].includes(name)));
  $("names").replaceChildren(...[...names].map((value) => element("option", { value })));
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
  const { shot, flagging, object, box } = selection;
  for (const button of $("teach").querySelectorAll("button")) button.disabled = !box;
  const { level, title, meaning } = described(shot, object, box);
  Object.assign($("verdict"), { className: level, textContent: title });
  $("meaning").textContent = meaning;
  const subject = box && JSON.stringify([shot.model, flagging, meaning, box.map((at) => Math.round(at / 16))]);
  if (subject && subject !== explained && !isAsking && $("figures").open) explain(subject, shot, box);
}

function described(shot, object, box) {
  if (!shot?.size || shot.error) return { level: "note", title: "No result just now", meaning: "The notes on this page say why." };
  if (!box) return { level: "note", title: "Out of view", meaning: "Put it back where it was, or select it again." };
  const drawn = "The robot does not find this by itself. Name it, and then tune the finder, under Classes.";
  return object ? verdictOf(object) : { level: "note", title: "Your box", meaning: drawn };
}

async function explain(subject, shot, box) {
  isAsking = true;
  explained = subject;
  const parts = await request("explain", { shot: shot.id, box })
    .then(explanation, (error) => {
      if (explained === subject) setTimeout(() => { explained = ""; }, 1000); // and so ask again
      return [element("p", { className: "quiet" }, error.message)];
    });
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
    "Next, turn it or move it into other light, and teach it again.",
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
$("bare").onclick = () => teach(TABLE);
