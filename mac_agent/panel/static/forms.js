// Cards and the other forms. A form is kept while its subject waits, so that nothing typed into it is lost.

import { send, state } from "./agent.js";
import { attempt, glyph, kbd, make } from "./dom.js";

// A key that was meant for something else must not approve a card that has only just appeared.
const ARMING_MS = 700;
const PICKERS = { date: ["date", /^(\d{4}-\d\d-\d\d)?$/], datetime: ["datetime-local", /^(\d{4}-\d\d-\d\dT\d\d:\d\d)?$/], number: ["number", /^\d*$/] };
const forms = new Map();

export const labelled = (label, ...inputs) => make("label.field", {}, make("span", {}, label), make("div", {}, inputs));
export const choice = (name, pairs) => make("select", { name }, pairs.map(([value, text]) => make("option", { value }, text)));

export function textarea(value, attributes) {
  const rows = value.split("\n").reduce((sum, line) => sum + Math.ceil(line.length / 70 || 1), 0);
  const area = make("textarea", { rows: Math.min(Math.max(rows, 2), 12), dir: "auto", ...attributes });
  area.value = value;
  return area;
}

function inputOf({ value, kind }) {
  if (kind === "multiline" || kind === "list" || /[\r\n]/.test(value) || value.length > 60) return textarea(value);
  const [type, fits] = PICKERS[kind] ?? [];
  const input = kind === "boolean" ? choice(null, [["yes", "yes"], ["no", "no"]]) : make("input", { type: fits?.test(value) ? type : "text" });
  input.value = value;
  return input;
}

// `changed()` gives the new value, or undefined. An input alters line ends, so it is compared with what it first held.
export function editable(label, field) {
  const input = inputOf(field);
  const first = input.value;
  const hidden = field.hides && make("small.caution", {}, `It holds invisible characters: ${field.shown}`);
  return { node: labelled(label, input, hidden), changed: () => (input.value === first ? undefined : input.value) };
}

// `yes` and `no` are {label, run}. The form's `actions()` are for the view that shows it.
export function formOf({ head, body, yes, no, danger = false, guarded = true }) {
  let busy = false;
  let armedAt = Infinity;
  const once = (action) => async () => {
    if (busy) return;
    busy = true;
    try {
      return await action.run();
    } finally {
      busy = false;
    }
  };
  const accept = () => (!guarded || performance.now() >= armedAt) && form.reportValidity() && once(yes)();
  const button = make(danger ? "button.primary.danger" : "button.primary", { type: guarded ? "button" : "submit", onclick: () => guarded && attempt(accept) },
    yes.label, kbd(guarded ? "⌘↩" : "↩"));
  const onsubmit = (event) => {
    event.preventDefault();
    if (!guarded) attempt(accept);
  };
  const refusal = no && make("button", { type: "button", onclick: () => attempt(once(no)) }, no.label, kbd("⌘⌫"));
  const form = make("form.card", { onsubmit, tabindex: -1 }, head, body, make("div.buttons", {}, refusal, button));
  form.arm = () => {
    if (!guarded) return;
    armedAt = performance.now() + ARMING_MS;
    button.disabled = true;
    setTimeout(() => (button.disabled = performance.now() < armedAt), ARMING_MS + 20);
  };
  // In a field, Command-Delete deletes a line.
  const editing = () => document.activeElement.matches("input:not([type=radio]), textarea") && (form.contains(document.activeElement) || document.activeElement.value);
  form.actions = () => [{ keys: "⌘↩", run: accept }, no && !editing() && { keys: "⌘⌫", run: once(no) }];
  return form;
}

export function keptForm(need, build) {
  for (const id of forms.keys()) if (!state.needs.some((each) => each.id === id)) forms.delete(id);
  if (!forms.has(need.id)) forms.set(need.id, build?.());
  return forms.get(need.id) ?? void forms.delete(need.id);
}

export const headOf = (kind, title, by) =>
  make("div.head", {}, glyph(kind), make("h2", {}, title), by && make("span.aside", {}, `asked by ${by === "assistant" ? "the assistant" : by}`));

export function cardForm(need) {
  return keptForm(need, () => {
    const { card, id } = need;
    const fields = card.fields.map((field) => field.argument
      ? { ...editable(field.label, field), argument: field.argument }
      : { node: make("div.field", {}, make("span", {}, field.label), make("p.fixed", { dir: "auto" }, field.shown)) });
    const answer = async (edits, notice) => {
      if (need.kind === "card") return send("card", { id, edits });
      await send("resolve", edits ? { id, resolution: "approve", edits } : { id, resolution: "reject" });
      return { notice };
    };
    const edits = () => Object.fromEntries(fields.filter((field) => field.changed?.() !== undefined).map((field) => [field.argument, field.changed()]));
    const form = formOf({
      head: [headOf("card", card.title, need.by), card.warning && make("p.warning", {}, card.warning)],
      body: [fields.map((field) => field.node), card.note && make("p.note", {}, card.note)],
      yes: { label: card.verb, run: () => answer(edits(), "Approved.") },
      no: { label: "Decline", run: () => answer(null, "Declined.") },
      danger: Boolean(card.warning),
    });
    form.setAttribute("aria-label", card.title);
    return form;
  });
}
