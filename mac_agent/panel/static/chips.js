// What was selected when the panel opened. Only the chips that are on show leave the page.

import { $, fill, glyph, make } from "./dom.js";
import { render } from "./view.js";

export let chips = [];
export let withheld = false;
let notes = [];
let selectionId = "";
// Kept for the tab, so that neither a reload nor opening the panel again on an unsent question brings one back.
const removed = new Set(JSON.parse(sessionStorage.removed ?? "[]"));
const remember = () => (sessionStorage.removed = JSON.stringify([...removed]));

export function takeSelection(selection) {
  if (!selection.id || selection.id === selectionId) return;
  const unsent = $("box").value.trim();
  if (selection.id !== sessionStorage.selection && !unsent) removed.clear();
  sessionStorage.selection = selectionId = selection.id;
  remember();
  if (unsent && chips.length && !selection.chips.length) return;
  chips = selection.chips.filter((chip) => !removed.has(chip.value));
  withheld = chips.length < selection.chips.length;
  notes = selection.notes;
  show();
}

export function clearChips() {
  chips = [];
  notes = [];
  withheld = false;
  show();
}

export function removeChip(chip = chips.at(-1)) {
  removed.add(chip.value);
  remember();
  chips = chips.filter((each) => each !== chip);
  withheld = true;
  show();
  $("box").focus();
  render();
}

function labelOf(chip) {
  if (chip.kind === "file") return chip.value.split("/").pop();
  return chip.kind === "page" ? chip.title : `“${chip.value.trim().slice(0, 120)}”`;
}

export const chipOf = (chip, ...more) =>
  make("li.chip", { title: chip.value }, glyph(chip.kind), make("bdi", {}, labelOf(chip)), more);

export const selectionNotes = () => notes;

export function countedChips() {
  const count = (kind) => chips.filter((chip) => chip.kind === kind).length;
  const files = count("file");
  return [
    count("text") && "the selected text",
    files && (files === 1 ? "1 file’s path" : `${files} files’ paths`),
    count("page") && "the page’s title and address",
  ].filter(Boolean);
}

function show() {
  const remover = (chip) =>
    make("button", { type: "button", "aria-label": `Remove ${labelOf(chip)}`, onclick: () => removeChip(chip) }, glyph("close"));
  fill($("chips"), chips.map((chip) => chipOf(chip, remover(chip))));
  $("chips").hidden = !chips.length;
}
