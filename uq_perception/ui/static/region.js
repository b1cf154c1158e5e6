// The region in which the robot accepts objects, and drawing it corner by corner.

import { $, change, say } from "./common.js";

let inUse = [];
let corners = null; // while it is being drawn: x and y of each, in shares of the frame

export const isDrawingRegion = () => corners !== null;

export function addCorner(x, y) {
  corners.push(x, y);
  draw();
}

export function showRegion(region) {
  inUse = region;
  draw();
}

function draw() {
  const shown = corners ?? inUse;
  $("allowed").firstChild.setAttribute("d", shown.length ? `M0 0H1V1H0Z M${shown.join(" ")}Z` : "");
  $("region").textContent = corners ? "Finish the region" : "Draw the region";
  $("region").setAttribute("aria-pressed", isDrawingRegion());
  $("no-region").hidden = !inUse.length;
}

$("region").onclick = () => {
  if (corners?.length) change("region", { corners });
  else say(corners ? "The region is as it was." : "Click each corner of the region, and then finish it.");
  corners = corners ? null : [];
  draw();
};
$("no-region").onclick = () => change("region", { corners: [] });
