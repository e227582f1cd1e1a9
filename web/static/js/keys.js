// Keyboard shortcuts. Each one clicks something that is on the page, so none does what the mouse cannot.
import { focusRow } from "./page.js";

const FIELDS = "textarea, select, input:not([type=checkbox], [type=radio])";
const visible = (selector, within = document) => [...within.querySelectorAll(selector)].filter((one) => one.checkVisibility());
let goingSince = -Infinity;

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (key === "Enter" && (event.metaKey || event.ctrlKey) && target.form) {
    const within = target.closest("dialog") ?? target.form;
    // Whoever has written what to change does not mean to accept the work.
    const forText = target.matches("textarea") && target.value.trim() && within.querySelector("[data-sends-text]");
    target.form.requestSubmit(forText || visible("button.primary", within)[0]);
  } else if (event.metaKey || event.ctrlKey || event.altKey || event.isComposing || document.querySelector("dialog[open]")) {
    return;
  } else if (target.matches(FIELDS)) {
    if (key === "ArrowDown" && target.type === "search") move(1);
    else if (key === "Escape") (target.closest("[tabindex]") ?? document.body).focus();
    else return;
  } else if (!press(key, event)) {
    return;
  }
  event.preventDefault();
});

function press(key, event) {
  const going = event.timeStamp - goingSince < 1500;
  goingSince = key === "g" && !going ? event.timeStamp : -Infinity;
  if (key === "j" || key === "k") return move(key === "j" ? 1 : -1);
  // A held key must not approve one item after another.
  if (event.repeat) return false;
  const element = going ? document.querySelector(`[data-go="${CSS.escape(key)}"]`) : shortcut(key);
  if (element?.matches(FIELDS)) element.focus();
  else element?.click();
  return Boolean(element);
}

// A selection's buttons come first, then the focused row's, then the page's.
function shortcut(key) {
  if (key === "/") return document.querySelector("input[type=search]") ?? document.querySelector("[data-search]");
  if (key === "c") return document.querySelector("#sidebar [data-new-task]");
  const candidates = visible(`[data-key="${CSS.escape(key)}"]:not(:disabled)`);
  const row = document.activeElement.closest("[data-row]") ?? document.querySelector("#item [data-row]");
  const ofRow = candidates.find((one) => row?.contains(one));
  // A verdict that applies to nothing in the selection must not fall to a row outside it.
  const barred = ofRow?.matches("button") && visible(".selection").length;
  return candidates.find((one) => one.closest(".selection")) ?? (barred ? null : (ofRow ?? candidates.find((one) => !one.closest("[data-row]"))));
}

function move(step) {
  const rows = visible("[data-row]");
  if (!rows.length) return visible(`[data-key="${step > 0 ? "j" : "k"}"]`)[0]?.click();
  const place = rows.indexOf(document.activeElement.closest("[data-row]"));
  focusRow(rows[place < 0 ? 0 : place + step]);
  return true;
}
