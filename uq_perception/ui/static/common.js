// Requests and elements. Whatever comes from the server is only ever put in as text.

export const NEVER = "_unknown";
export const $ = (id) => document.getElementById(id);
export const spoken = (name) => (name === NEVER ? "Never grasp" : name);
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export async function request(path, body) {
  const sending = body instanceof Blob
    ? { method: "POST", body }
    : body && { method: "POST", body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  const response = await fetch(`api/${path}`, sending);
  const content = await response.json().catch(() => null);
  if (!response.ok) throw new Error(content?.error ?? response.statusText);
  return content;
}

export function complain(text) {
  $("problem").textContent = text && `${text[0].toUpperCase()}${text.slice(1)}.`;
  $("problem").hidden = !text;
}

/** Asks for a change to the lessons, and resolves to whether it was made. */
export async function change(path, body) {
  try {
    await request(path, body);
    complain("");
    return true;
  } catch (error) {
    complain(error instanceof TypeError ? "the server does not answer, so that may not be saved" : error.message);
    return false;
  }
}

export function onSubmit(form, action) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    action();
  });
}

/** A picture that a click or the space bar adds to `chosen`, or takes out of it. */
export function choosable(kind, id, chosen, onChange) {
  const picture = element("img", { src: `api/${kind}/${id}`, alt: "", loading: "lazy" });
  const button = element("button", { type: "button", ariaLabel: "Select this picture" }, picture);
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
