// Fetching a page and putting parts of it in place of what is shown.
import { inheritsFocus } from "./settling.js";

// Empty, unless Orbit is served under a path. This file is ROOT/static/EDITION/js/page.js.
export const ROOT = new URL("../../..", import.meta.url).pathname.slice(0, -1);

export const parse = (html) => new DOMParser().parseFromString(html, "text/html");

export async function fetchPage(url, { purpose = "refresh", signal } = {}) {
  const response = await fetch(url, { headers: { "Orbit-Purpose": purpose }, signal });
  if (!response.ok) throw Object.assign(new Error(await reason(response)), { status: response.status });
  const page = parse(await response.text());
  document.querySelector("meta[name=csrf]").content = page.querySelector("meta[name=csrf]").content;
  return page;
}

export async function reason(response) {
  const problem = await response.json().catch(() => ({}));
  return problem.detail ?? `Orbit answered with status ${response.status}. Try again.`;
}

const rowsOf = (element) => [...element.querySelectorAll("[data-row]")];

// Keeps open sections open, and the keyboard on its row or on the one that took its place.
export function replace(old, fresh) {
  const focused = old.contains(document.activeElement) ? document.activeElement : null;
  const place = rowsOf(old).indexOf(focused?.closest("[data-row]"));
  const rowId = rowsOf(old)[place]?.id;
  const opened = [...old.querySelectorAll("details[id][open]")].map((details) => details.id);
  old.replaceWith(fresh);
  for (const id of opened) document.getElementById(id)?.setAttribute("open", "");
  if (place >= 0) {
    const rows = rowsOf(fresh).filter((row) => row.checkVisibility());
    const same = rowId && document.getElementById(rowId);
    const row = same || (rows[place] ?? rows.at(-1));
    if (!same) inheritsFocus(row);
    focusRow(row, { preventScroll: true });
  } else if (focused?.id) {
    document.getElementById(focused.id)?.focus({ preventScroll: true });
  }
}

export function focusRow(row, options) {
  (row?.matches("a, summary, [tabindex]") ? row : (row?.querySelector(".cover") ?? row?.querySelector("a, button")))?.focus(options);
}

export function swap(page, selector) {
  for (const old of document.querySelectorAll(selector)) {
    const fresh = page.getElementById(old.id);
    if (fresh && old.isConnected) replace(old, fresh);
  }
}

export function isTypedIn(part) {
  const changed = (field) => field.checked !== field.defaultChecked || (field.type !== "checkbox" && field.value !== field.defaultValue);
  return [...part.querySelectorAll("input, textarea")].some(changed);
}

export function warn(text) {
  const notice = Object.assign(document.createElement("div"), { className: "notice refusal", textContent: text });
  document.getElementById("notices").replaceChildren(notice);
}
