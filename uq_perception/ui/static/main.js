// Asks the server how things stand, for as long as the page is in view. The server holds all
// state, so any number of pages agree.

import { showClasses, showTuning } from "./classes.js";
import { $, change, element, isSilence, request, say } from "./common.js";
import { showRegion } from "./region.js";
import { refreshReview, reviewKey } from "./review.js";
import { showLibrary } from "./selection.js";
import { forgetFrames, showFrame, wantedFrame } from "./watch.js";

const PERIOD_MS = 200;
const LOST_AFTER_MS = 3000;
const PATIENCE_MS = 20000; // a slow answer is still an answer, once the page is marked as lost
const REVIEW_EVERY = 10; // polls
const TABS = ["watch", "review", "classes"];

let shown = {};
let polls = 0;
let askedCaution = null; // until the robot says that it has it
let heardAt = performance.now();

const tab = () => TABS.find((name) => location.hash === `#${name}`) ?? "watch";
const cautions = [...$("caution").elements];

function showTab() {
  for (const main of document.querySelectorAll("main")) main.hidden = main.dataset.tab !== tab();
  for (const link of document.querySelectorAll("nav a")) {
    link.setAttribute("aria-current", link.hash === `#${tab()}` ? "page" : "false");
  }
  if (tab() !== "watch") forgetFrames({ unlessPaused: true });
  refreshReview(tab() === "review");
}

function showControls({ progress, health = [], undo, caution, may_hand_over: mayHandOver, may_give_up: mayGiveUp }) {
  if ($("progress").textContent !== progress.text) {
    Object.assign($("progress"), { className: progress.level, textContent: progress.text });
  }
  if (JSON.stringify(health) !== JSON.stringify(shown.health)) {
    $("health").replaceChildren(...health.map(({ level, text }) => element("li", { className: level }, text)));
  }
  const undoes = undo ? `Undo ${undo.description}` : "Nothing to undo";
  if ($("undo").textContent !== undoes) $("undo").textContent = undoes;
  $("undo").disabled = !undo;
  $("use").hidden = !mayHandOver;
  $("caution").disabled = !caution;
  $("give-up").hidden = !mayGiveUp;
  if (askedCaution && caution === askedCaution) {
    $("caution-state").textContent = `The robot's caution is now ${caution}.`;
    askedCaution = null;
  }
  for (const input of cautions) input.checked = input.value === (askedCaution ?? caution);
}

async function askForCaution(level) {
  askedCaution = level;
  $("caution-state").textContent = `Waiting for the robot to take ${level}…`;
  const isSaved = await change("caution", { level });
  setTimeout(() => {
    if (askedCaution !== level) return;
    askedCaution = null;
    $("caution-state").textContent = `The robot has not taken ${level}.`;
  }, isSaved ? PATIENCE_MS : 0);
}

function showLost(text) {
  showControls({ progress: { level: "error", text } });
  forgetFrames();
  shown = { run: shown.run };
}

async function refresh() {
  const askedAt = performance.now();
  const state = await request(`state?${wantedFrame()}`, undefined, PATIENCE_MS);
  heardAt = performance.now();
  if (shown.run && state.run !== shown.run) {
    forgetFrames();
    say("The page's server was started again.");
  }
  const hasChanged = state.revision !== shown.revision;
  if (hasChanged) {
    const library = await request("library", undefined, PATIENCE_MS);
    showClasses(library);
    showLibrary(library);
  }
  if (hasChanged || polls++ % REVIEW_EVERY === 0) refreshReview(tab() === "review");
  if (tab() === "watch") await showFrame(state, askedAt, PATIENCE_MS);
  showRegion(state.region ?? []);
  showTuning(state.tuning);
  showControls(state);
  shown = state;
}

async function poll() {
  try {
    if (!document.hidden) await refresh();
  } catch (error) {
    showLost(isSilence(error) ? "The page has lost its server, and keeps trying." : error.message);
    heardAt = performance.now();
  }
  setTimeout(poll, PERIOD_MS);
}

setInterval(() => {
  if (performance.now() - heardAt > LOST_AFTER_MS) showLost("The page's server does not answer. Nothing here is live.");
}, PERIOD_MS);

$("undo").onclick = () => change("undo", { number: shown.undo?.number });
$("give-up").onclick = () => change("forget-missing");
$("use").onclick = () => change("use");
for (const input of cautions) input.onchange = () => askForCaution(input.value);
addEventListener("hashchange", showTab);
addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || tab() !== "review") return;
  if (event.target.matches("input")) {
    if (event.key === "Escape") event.target.blur();
  } else if (reviewKey(event.key)) {
    event.preventDefault();
  }
});
showTab();
poll();
