// Requests and elements. Whatever comes from the server is only ever put in as text.

const CHANGE_PATIENCE_MS = 60000;

export const NEVER = "_unknown";
export const TABLE = "_table";
export const $ = (id) => document.getElementById(id);
export const spoken = (name) => (name === NEVER ? "Never grasp" : name === TABLE ? "Bare table" : name);
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** With `patienceMs`, it fails once the server has not answered for so long. */
export async function request(path, body, patienceMs) {
  const sending = body instanceof Blob
    ? { method: "POST", body }
    : body && { method: "POST", body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  const response = await fetch(`api/${path}`, { ...sending, signal: patienceMs && AbortSignal.timeout(patienceMs) });
  const content = await response.json().catch((error) => {
    if (response.ok) throw error;
  });
  if (!response.ok) throw new Error(content?.error ?? response.statusText);
  return content;
}

export const isSilence = (error) => error instanceof TypeError || error instanceof DOMException;

export function say(text) {
  Object.assign($("said"), { textContent: text, hidden: false });
  $("problem").hidden = true;
}

export function complain(text) {
  Object.assign($("problem"), { textContent: `${text[0].toUpperCase()}${text.slice(1)}.`, hidden: false });
  $("said").hidden = true;
}

let changing = null;
let wasTooEarly = false;

/** Asks for a change, one at a time, and resolves to whether it was made. `prepare` runs first. */
export async function change(path, body = {}, prepare = async () => {}) {
  const asked = JSON.stringify([path, body]);
  wasTooEarly = changing !== null && (wasTooEarly || asked !== changing);
  if (changing) return false;
  changing = asked;
  document.body.ariaBusy = true;
  say("Saving…");
  try {
    await prepare();
    const said = await request(path, body, CHANGE_PATIENCE_MS);
    if (wasTooEarly) complain(`${said} What you asked for meanwhile was not done, so ask again`);
    else say(said);
    return true;
  } catch (error) {
    complain(isSilence(error) ? "the server does not answer, so that may not be saved" : error.message);
    return false;
  } finally {
    changing = null;
    document.body.ariaBusy = false;
  }
}

// However quick the server is, the second click of a double click is no second action.
addEventListener("click", (event) => {
  if (event.detail < 2 || !event.target.closest("button") || event.target.closest(".repeats")) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}, true);

export function onSubmit(form, action) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    action();
  });
}

/** A picture that a click or the space bar adds to `chosen`, or takes out of it. */
export function choosable(kind, id, chosen, onChange) {
  const picture = element("img", { src: `api/${kind}/${id}`, alt: "", loading: "lazy" });
  const button = element("button", { type: "button", ariaLabel: "Select this picture" }, picture, element("small"));
  button.dataset.id = id;
  button.onclick = () => {
    if (!chosen.delete(id)) chosen.add(id);
    onChange();
  };
  return button;
}

export function markChosen(parent, chosen) {
  for (const button of parent.querySelectorAll("[data-id]")) {
    button.setAttribute("aria-pressed", chosen.has(button.dataset.id));
  }
}

/** `marks` says what is wrong with some of the pictures, by their ids. */
export function showMarks(parent, marks) {
  for (const button of parent.querySelectorAll("[data-id]")) {
    const mark = marks[button.dataset.id];
    button.classList.toggle("marked", Boolean(mark));
    button.querySelector("small").textContent = mark ?? "";
  }
}
