// Which of the three views is shown, and the keys at its foot.
// A view has `section`, `render()`, and `actions()`, which gives {label, keys, run} for what can be done now.

import { $, arrange, attempt, kbd, make } from "./dom.js";

export const views = {};
export let current = "find";
const buttons = new Map();

export function go(name) {
  current = name;
  for (const [each, view] of Object.entries(views)) view.section.hidden = each !== name;
  $("panel").dataset.view = name;
  $("lens").toggleAttribute("hidden", name !== "find");
  $("leave").hidden = name === "find";
  $("box").hidden = name === "sheet";
  $("heading").hidden = name !== "sheet";
  $("box").placeholder = name === "chat" ? "Ask a follow-up…" : "Search, ask or add a task…";
  const combobox = { role: "combobox", "aria-controls": "rows", "aria-expanded": "true" };
  for (const [attribute, value] of Object.entries(combobox)) {
    if (name === "find") $("box").setAttribute(attribute, value);
    else $("box").removeAttribute(attribute);
  }
  $("box").removeAttribute("aria-activedescendant");
  if (name !== "sheet") $("box").focus();
  render();
}

export function render() {
  views[current].render();
  showKeys();
}

export function setText(text) {
  $("box").value = text;
  $("box").dispatchEvent(new Event("input"));
}

export const actions = () => views[current].actions().filter(Boolean);

// Buttons are kept, or one that is redrawn between the press and the release would get no click.
export function showKeys() {
  const button = ({ label, keys }) => {
    const run = () => attempt(() => actions().find((each) => each.keys === keys)?.run());
    const attributes = { type: "button", tabindex: -1, onclick: run, onmousedown: (event) => event.preventDefault() };
    if (!buttons.has(label + keys)) buttons.set(label + keys, make("button", attributes, label, kbd(keys)));
    return buttons.get(label + keys);
  };
  arrange($("keys"), actions().filter((action) => action.label).map(button));
}
