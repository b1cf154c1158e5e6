// The picture, its boxes, and the ways of pointing at an object.

import { $, element } from "./common.js";
import { levelOf, showSelection } from "./selection.js";

const SAME_OBJECT_IOU = 0.2;
const LEAST_BOX = 8; // pixels on the screen

let shot = null;
let length = null; // null for a live camera
let isPaused = false;
let selected = null; // its box, which follows the object, and whether it was drawn
let dragStart = null;

export function wantedFrame() {
  const isHeld = length === null && shot && (isPaused || dragStart);
  return isHeld ? `held=${shot.id}` : `index=${$("slider").value}`;
}

export function forgetFrames() {
  shot = null;
  draw();
}

export async function showFrame(state) {
  if (length === null && state.length !== null) isPaused = true;
  length = state.length;
  $("slider").max = Math.max(0, length - 1);
  if (state.shot?.size && state.shot.id !== shot?.id) {
    const picture = element("img", { id: "frame", alt: $("frame").alt, draggable: false });
    picture.src = `api/shots/${state.shot.id}`;
    await picture.decode(); // so that boxes and picture change together
    $("frame").replaceWith(picture);
  }
  shot = state.shot;
  draw();
  if (length && !isPaused) {
    isPaused = $("slider").valueAsNumber >= length - 1;
    $("slider").stepUp();
  }
}

function draw() {
  const objects = shot?.objects ?? [];
  const found = selected && objects.reduce(
    (best, one) => (iou(one.box, selected.box) > (best ? iou(best.box, selected.box) : 0) ? one : best), null);
  const isSame = found && iou(found.box, selected.box) > (selected.isDrawn ? 0.7 : SAME_OBJECT_IOU);
  const object = isSame ? found : null;
  if (object) selected = { box: object.box, isDrawn: false };

  $("frame").hidden = !shot?.size;
  $("no-frame").hidden = Boolean(shot?.size);
  $("no-frame").textContent = shot?.error || "No picture. The notes below say why.";
  if (shot?.size) $("stage").style.maxWidth = `${(70 * shot.size[0]) / shot.size[1]}vh`;
  $("pause").textContent = !isPaused ? "Pause" : length === null ? "Go live" : "Play";
  $("slider").hidden = !(length > 1);
  const position = length ? `Frame ${$("slider").valueAsNumber + 1} of ${length}` : "";
  $("position").textContent = [position, shot?.size && shot.error].filter(Boolean).join(": ");

  // The buttons are kept from frame to frame, or a click could fall between two of them.
  const buttons = $("boxes").children;
  while (buttons.length > objects.length) $("boxes").lastChild.remove();
  while (buttons.length < objects.length) $("boxes").append(element("button", {}, element("span")));
  objects.forEach((one, row) => drawObject(buttons[row], one, one === object));

  const drawnBox = shot?.size && selected?.isDrawn ? selected.box : null;
  $("drawn").hidden = !drawnBox;
  if (drawnBox) place($("drawn"), drawnBox);
  if (!dragStart) showSelection(selected && { shot, object, box: object?.box ?? drawnBox });
}

function drawObject(button, object, isSelected) {
  const [x, y] = object.box;
  button.className = `box ${levelOf(object.reasons)}`;
  button.classList.toggle("selected", isSelected);
  button.classList.toggle("at-top", y < 0.06 * shot.size[1]);
  button.classList.toggle("at-right", x > 0.6 * shot.size[0]);
  const [reason] = object.reasons;
  const doubt = reason === "unknown" ? reason : `${object.label}? ${reason?.replace("_", " ")}`;
  button.firstChild.textContent = reason ? doubt : object.label;
  place(button, object.box);
  // The object under the finger when it came down, even if a new frame has come since.
  button.onpointerdown = () => select(object.box);
  button.onclick = (event) => event.detail || select(object.box);
}

function select(box, isDrawn = false) {
  selected = { box, isDrawn };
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

function draggedBox(event) {
  const frame = $("frame").getBoundingClientRect();
  const scale = shot.size[0] / frame.width;
  const [[left, right], [top, bottom]] = [["clientX", frame.left], ["clientY", frame.top]].map(
    ([axis, origin], side) => [dragStart[axis], event[axis]]
      .map((at) => Math.round(Math.min(Math.max((at - origin) * scale, 0), shot.size[side])))
      .sort((a, b) => a - b));
  const isBox = Math.min(right - left, bottom - top) >= LEAST_BOX * scale;
  return isBox ? { box: [left, top, right - left, bottom - top], isDrawn: true } : null;
}

function setDrawing(isOn) {
  $("stage").classList.toggle("drawing", isOn);
  $("draw").setAttribute("aria-pressed", isOn);
}

// A finger on the picture scrolls the page, unless "Draw a box" is on. A mouse may always draw.
$("stage").onpointerdown = (event) => {
  const mayDraw = event.pointerType === "mouse" || $("stage").classList.contains("drawing");
  if (event.target.id !== "frame" || !mayDraw) return;
  dragStart = event;
  $("stage").setPointerCapture(event.pointerId);
};
$("stage").onpointermove = (event) => {
  if (!dragStart || !shot) return;
  selected = draggedBox(event);
  draw();
};
$("stage").onpointerup = $("stage").onpointercancel = (event) => {
  if (!dragStart) return;
  selected = shot && draggedBox(event);
  dragStart = null;
  setDrawing(false);
  showSelection(null);
  draw();
};
$("draw").onclick = () => setDrawing(!$("stage").classList.contains("drawing"));
$("pause").onclick = () => {
  isPaused = !isPaused;
  if (length && $("slider").valueAsNumber >= length - 1 && !isPaused) $("slider").value = 0;
  draw();
};
$("slider").oninput = () => {
  isPaused = true;
  selected = null;
};
