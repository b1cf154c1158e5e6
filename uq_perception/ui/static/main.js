// Asks the server how things stand, for as long as the page is in view. The server holds all
// state, so any number of pages agree.

import { showClasses } from "./classes.js";
import { $, change, element, request } from "./common.js";
import { refreshReview, reviewKey } from "./review.js";
import { showLibrary } from "./selection.js";
import { forgetFrames, showFrame, wantedFrame } from "./watch.js";

const PERIOD_MS = 200;
const REVIEW_EVERY = 10; // polls
const TABS = ["watch", "review", "classes"];

let shown = {};
let polls = 0;

const tab = () => TABS.find((name) => location.hash === `#${name}`) ?? "watch";

function showTab() {
  for (const main of document.querySelectorAll("main")) main.hidden = main.dataset.tab !== tab();
  for (const link of document.querySelectorAll("nav a")) {
    link.setAttribute("aria-current", link.hash === `#${tab()}` ? "page" : "false");
  }
  refreshReview(tab() === "review");
}

function showRemarks(progress, health) {
  if ($("progress").textContent !== progress.text) {
    Object.assign($("progress"), { className: progress.level, textContent: progress.text });
  }
  if (JSON.stringify(health) === JSON.stringify(shown.health)) return;
  $("health").replaceChildren(...health.map(({ level, text }) => element("li", { className: level }, text)));
}

async function refresh() {
  const state = await request(`state?${wantedFrame()}`);
  const hasChanged = state.revision !== shown.revision;
  if (hasChanged) {
    const library = await request("library");
    showClasses(library);
    showLibrary(library);
  }
  if (hasChanged || polls++ % REVIEW_EVERY === 0) refreshReview(tab() === "review");
  if (tab() === "watch") await showFrame(state);
  showRemarks(state.progress, state.health);
  Object.assign($("undo"), { disabled: !state.undo, title: state.undo ? `Undo ${state.undo.description}` : "" });
  shown = state;
}

async function poll() {
  try {
    if (!document.hidden) await refresh();
  } catch (error) {
    const text = error instanceof TypeError ? "The page has lost its server, and keeps trying." : error.message;
    showRemarks({ level: "error", text }, []);
    forgetFrames();
    shown = {};
  }
  setTimeout(poll, PERIOD_MS);
}

$("undo").onclick = () => change("undo", { number: shown.undo?.number });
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
