// The picture, its outlines, and the ways of pointing at an object.

import { $, element } from "./common.js";
import { addCorner, isDrawingRegion } from "./region.js";
import { showSelection } from "./selection.js";
import { verdictOf } from "./verdicts.js";

const SAME_PLACE_IOU = 0.2;
const SAME_COLOUR = 30; // levels
const SAME_AREA = 1.5;
const LATE_MS = 1500;
const LEAST_BOX = 8; // pixels on the screen

let shot = null;
let length = null; // null for a live camera
let isPaused = false;
let selected = null; // the object as it was last seen, or a box that was drawn
let dragStart = null;
let heldRevision = null; // of the lessons, when a live picture was paused
let isOutdated = false;
let takenAt = null; // of a live picture, at the latest
let flagging = ""; // the settings that the figures rest on

export function wantedFrame() {
  const isHeld = length === null && shot && (isPaused || dragStart);
  return isHeld ? `held=${shot.id}` : `index=${$("slider").value}`;
}

export function forgetFrames({ unlessPaused = false } = {}) {
  if (unlessPaused && isPaused) return;
  shot = null;
  isPaused &&= length !== null;
  draw();
}

export async function showFrame(state, askedAt, patienceMs) {
  if (length === null && state.length !== null) isPaused = true;
  length = state.length;
  $("slider").max = Math.max(0, length - 1);
  if (state.shot?.size && state.shot.id !== shot?.id) {
    const picture = element("img", { id: "frame", alt: $("frame").alt, draggable: false });
    picture.src = `api/shots/${state.shot.id}`;
    const late = new Promise((_, fail) => { setTimeout(fail, patienceMs, new TypeError()); });
    await Promise.race([picture.decode(), late]); // so that outlines and picture change together
    $("frame").replaceWith(picture);
  }
  shot = state.shot;
  takenAt = typeof shot?.age === "number" ? askedAt - 1000 * shot.age : null;
  flagging = JSON.stringify([state.caution, state.region]);
  if (!isPaused) heldRevision = state.revision;
  isOutdated = heldRevision !== state.revision || state.progress.level !== "ok";
  draw();
  if (length && !isPaused) {
    isPaused = $("slider").valueAsNumber >= length - 1;
    $("slider").stepUp();
  }
}

function draw() {
  const objects = shot?.objects ?? [];
  const found = selected && !selected.isDrawn && objects.reduce(
    (best, one) => (iou(one.box, selected.box) > (best ? iou(best.box, selected.box) : 0) ? one : best), null);
  const isThere = found && iou(found.box, selected.box) > SAME_PLACE_IOU;
  if (isThere && !looksAlike(found, selected)) select(null); // another has taken its place
  const object = isThere && selected ? found : null;
  if (object) selected = object;

  $("frame").hidden = !shot?.size;
  $("no-frame").hidden = Boolean(shot?.size);
  $("no-frame").textContent = shot?.error || "No picture. The notes below say why.";
  if (shot?.size) $("stage").style.maxWidth = `${(70 * shot.size[0]) / shot.size[1]}vh`;
  $("pause").textContent = !isPaused ? "Pause" : length === null ? "Go live" : "Play";
  const isHeld = Boolean(isPaused && length === null && shot);
  showAge();
  $("stage").classList.toggle("old", isHeld && isOutdated);
  for (const id of ["slider", "previous", "next"]) $(id).hidden = !(length > 1);
  $("previous").disabled = !$("slider").valueAsNumber;
  $("next").disabled = $("slider").valueAsNumber >= length - 1;
  const position = length ? `Frame ${$("slider").valueAsNumber + 1} of ${length}` : "";
  $("position").textContent = [position, shot?.size && shot.error].filter(Boolean).join(": ");

  if (shot?.size) $("outlines").setAttribute("viewBox", `0 0 ${shot.size.join(" ")}`);
  $("outlines").replaceChildren(...objects.map((one) => polygon(one, one === object)));
  // The buttons are for the keyboard. They are kept from frame to frame, so that the focus stays.
  const buttons = $("boxes").children;
  while (buttons.length > objects.length) $("boxes").lastChild.remove();
  while (buttons.length < objects.length) $("boxes").append(element("button", {}, element("span")));
  objects.forEach((one, row) => drawObject(buttons[row], one, one === object));

  const drawnBox = shot?.size && selected?.isDrawn ? selected.box : null;
  $("drawn").hidden = !drawnBox;
  if (drawnBox) place($("drawn"), drawnBox);
  if (!dragStart) showSelection(selected && { shot, flagging, object, box: object?.box ?? drawnBox });
}

function showAge() {
  const ageMs = shot && takenAt !== null ? performance.now() - takenAt : 0;
  const isHeld = Boolean(isPaused && length === null && shot);
  const age = `This picture is ${Math.round(ageMs / 1000)} s old.`;
  $("not-live").hidden = !isHeld && ageMs < LATE_MS;
  $("not-live").textContent = isHeld ? `Paused: this is not live. ${age}${isOutdated ? " The robot may now decide otherwise." : ""}` : age;
}
setInterval(showAge, 500);

function looksAlike(one, other) {
  const [first, second] = [one, other].map(({ outline }) => Math.abs(outline.reduce(
    (area, [x, y], at) => area + x * outline.at(at - 1)[1] - y * outline.at(at - 1)[0], 0)));
  const isOfOneSize = Math.max(first, second) <= SAME_AREA * Math.min(first, second);
  return isOfOneSize && one.colour.every((level, channel) => Math.abs(level - other.colour[channel]) < SAME_COLOUR);
}

function polygon(object, isSelected) {
  const shape = document.createElementNS("http://www.w3.org/2000/svg", "polygon");
  shape.setAttribute("points", object.outline.join(" "));
  shape.setAttribute("class", `${verdictOf(object).level}${isSelected ? " selected" : ""}`);
  return shape;
}

function drawObject(button, object, isSelected) {
  const [x, y] = object.box;
  const { level, tag } = verdictOf(object);
  button.className = `box ${level}`;
  button.ariaPressed = isSelected;
  button.classList.toggle("at-top", y < 0.06 * shot.size[1]);
  button.classList.toggle("at-right", x > 0.6 * shot.size[0]);
  button.firstChild.textContent = tag;
  place(button, object.box);
  button.onclick = () => select(object);
}

function select(object) {
  selected = object ?? null;
  showSelection(null);
  draw();
}

function place(target, [x, y, width, height]) {
  const [across, down] = shot.size.map((side) => 100 / side);
  Object.assign(target.style, {
    left: `${x * across}%`, top: `${y * down}%`, width: `${width * across}%`, height: `${height * down}%`,
  });
}

function iou([x1, y1, w1, h1], [x2, y2, w2, h2]) {
  const overlap = (a, lengthA, b, lengthB) => Math.max(0, Math.min(a + lengthA, b + lengthB) - Math.max(a, b));
  const shared = overlap(x1, w1, x2, w2) * overlap(y1, h1, y2, h2);
  return shared / (w1 * h1 + w2 * h2 - shared);
}

/** In the frame's pixels. */
function pointOf({ clientX, clientY }) {
  const { left, top, width } = $("frame").getBoundingClientRect();
  return [clientX - left, clientY - top].map(
    (at, side) => Math.round(Math.min(Math.max((at * shot.size[0]) / width, 0), shot.size[side])));
}

/** The one whose label or outline holds the point; or else the smallest whose box does. */
function objectAt(event) {
  const labelled = shot.objects.findLast((_, row) => {
    const { left, right, top, bottom } = $("boxes").children[row].firstChild.getBoundingClientRect();
    return left <= event.clientX && event.clientX <= right && top <= event.clientY && event.clientY <= bottom;
  });
  const [x, y] = pointOf(event);
  const within = shot.objects.filter((_, row) => $("outlines").children[row].isPointInFill(new DOMPoint(x, y)));
  const near = shot.objects.filter(({ box }) => iou(box, [x, y, 1, 1]) > 0);
  if (labelled && !within.length) return labelled;
  return (within.length ? within : near).sort((a, b) => a.box[2] * a.box[3] - b.box[2] * b.box[3])[0];
}

function draggedBox(event) {
  const [[x1, y1], [x2, y2]] = [dragStart, event].map(pointOf);
  const onScreen = ["clientX", "clientY"].map((axis) => Math.abs(event[axis] - dragStart[axis]));
  const box = [Math.min(x1, x2), Math.min(y1, y2), Math.abs(x2 - x1), Math.abs(y2 - y1)];
  return mayDraw(event) && Math.min(...onScreen) >= LEAST_BOX ? box : null;
}

// A finger on the picture scrolls the page, unless "Draw a box" is on. A mouse may always draw.
const mayDraw = (event) => event.pointerType === "mouse" || $("stage").classList.contains("drawing");

function setDrawing(isOn) {
  $("stage").classList.toggle("drawing", isOn);
  $("draw").setAttribute("aria-pressed", isOn);
}

function showFrameNumber(number) {
  $("slider").value = number;
  isPaused = true;
  selected = null;
}

$("stage").onpointerdown = (event) => {
  if (!shot?.size || event.button !== 0) return;
  if (isDrawingRegion()) return addCorner(...pointOf(event).map((at, side) => at / shot.size[side]));
  dragStart = event;
  $("stage").setPointerCapture(event.pointerId);
};
$("stage").onpointermove = (event) => {
  const box = dragStart && shot?.size && draggedBox(event);
  if (!box) return;
  selected = { box, isDrawn: true };
  draw();
};
$("stage").onpointerup = (event) => {
  if (!dragStart) return;
  const drawn = shot?.size && draggedBox(event);
  const chosen = drawn ? { box: drawn, isDrawn: true } : shot?.size && objectAt(dragStart);
  dragStart = null;
  setDrawing(false);
  select(chosen);
};
$("stage").onlostpointercapture = () => { dragStart = null; };
$("draw").onclick = () => setDrawing(!$("stage").classList.contains("drawing"));
$("pause").onclick = () => {
  isPaused = !isPaused;
  if (length && $("slider").valueAsNumber >= length - 1 && !isPaused) $("slider").value = 0;
  draw();
};
$("slider").oninput = () => showFrameNumber($("slider").valueAsNumber);
$("previous").onclick = () => showFrameNumber($("slider").valueAsNumber - 1);
$("next").onclick = () => showFrameNumber($("slider").valueAsNumber + 1);
