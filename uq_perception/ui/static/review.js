// The queue of flagged crops, to name or dismiss many at a time.

import { $, NEVER, change, choosable, counted, element, markChosen, onSubmit, request, showMarks } from "./common.js";

const chosen = new Set();
let groups = null;
let isAsking = false;

export async function refreshReview(isOpen) {
  if (isAsking) return;
  isAsking = true;
  if (isOpen && !groups) $("queue-note").textContent = "Sorting the crops by likeness…";
  const queue = await request(`review?grouped=${isOpen}`).catch(() => null); // the poll says why
  isAsking = false;
  if (!queue) return;
  Object.assign($("waiting"), { textContent: queue.waiting, hidden: !queue.waiting });
  if (!isOpen) return;
  const shown = queue.groups.flat().length;
  $("queue-note").textContent = !queue.waiting
    ? "Nothing to review. A node that has crop_folder set saves each new flagged object here."
    : `${counted(queue.waiting, "flagged crop")}${shown < queue.waiting ? `, of which these are the newest ${shown}` : ""}.`;
  if (JSON.stringify(queue.groups) !== JSON.stringify(groups)) show(queue.groups);
  showMarks($("groups"), queue.marks);
}

function show(newGroups) {
  const focused = document.activeElement.dataset.id;
  groups = newGroups;
  for (const id of chosen) if (!groups.flat().includes(id)) chosen.delete(id);
  $("groups").replaceChildren(...groups.map((ids, row) => element("section", { className: "card" },
    element("div", { className: "row" },
      element("h2", {}, ids.length > 1 ? `${ids.length} that look alike` : "One of a kind"),
      element("button", { onclick: () => chooseGroup(row) }, "Select")),
    element("div", { className: "pictures" }, ...ids.map((id) => choosable("crops", id, chosen, showChoice))))));
  crops().find((crop) => crop.dataset.id === focused)?.focus({ preventScroll: true });
  showChoice();
}

const crops = () => [...$("groups").querySelectorAll("[data-id]")];

function showChoice() {
  markChosen($("groups"), chosen);
  $("chosen").textContent = `${chosen.size} selected`;
  for (const button of $("sort").querySelectorAll("button")) button.disabled = !chosen.size;
}

function chooseGroup(row) {
  if (!groups?.[row]) return;
  chosen.clear();
  for (const id of groups[row]) chosen.add(id);
  const first = crops().find((crop) => chosen.has(crop.dataset.id));
  first.focus({ preventScroll: true });
  first.scrollIntoView({ block: "center" });
  showChoice();
}

async function settle(action, name) {
  if (chosen.size && await change(`crops/${action}`, { ids: [...chosen], name })) {
    $("crop-name").value = "";
    $("crop-name").blur();
    show(groups.map((ids) => ids.filter((id) => !chosen.has(id))).filter((ids) => ids.length));
  }
}

/** Whether the key means something here. A letter goes into the name. */
export function reviewKey(key) {
  const row = groups?.findIndex((ids) => ids.includes(document.activeElement.dataset.id)) ?? -1;
  const step = (by) => crops()[crops().indexOf(document.activeElement) + by]?.focus();
  const action = {
    ArrowDown: () => chooseGroup(row + 1),
    ArrowUp: () => chooseGroup(Math.max(row - 1, 0)),
    ArrowRight: () => step(1),
    ArrowLeft: () => step(-1),
  }[key];
  action?.();
  if ([...key].length === 1 && key !== " ") $("crop-name").focus();
  return Boolean(action);
}

onSubmit($("sort"), () => settle("name", $("crop-name").value));
$("crop-never").onclick = () => settle("name", NEVER);
$("dismiss").onclick = () => settle("dismiss");
showChoice();
