// The view with one form: a card, one of Orbit's asks, or a new task.

import { send, state } from "./agent.js";
import { chips, clearChips } from "./chips.js";
import { $, fill, make } from "./dom.js";
import { cardForm, choice, editable, formOf, headOf, keptForm, labelled, textarea } from "./forms.js";
import { current, go, setText, views } from "./view.js";

let form = null;
let needId = null;

function show(heading, shown, id = null) {
  [form, needId] = [shown, id];
  $("heading").textContent = heading;
  fill($("sheet"), form);
  go("sheet");
  form.arm();
  (form.querySelector("[data-first]") ?? form).focus({ preventScroll: true });
}

export async function openNeed(need) {
  if (need.card) return show("Approve a change", cardForm(need), need.id);
  const ask = keptForm(need) ? null : await send("read-ask", { id: need.subject });
  show("Answer an agent", keptForm(need, () => askForm(need, ask)), need.id);
}

function askForm({ id, by }, ask) {
  const options = ask.options.map(({ value, shown }, index) =>
    make("label.option", {}, make("input", { type: "radio", name: "option", value, required: true, "data-first": !index }), shown));
  const draft = ask.draft && editable("Draft", { ...ask.draft, kind: "multiline" });
  const text = textarea("", { required: !options.length, "data-first": !options.length });
  const resolve = async (how, notice) => {
    await send("resolve", { id, text: text.value.trim() ? text.value : undefined, ...how });
    return { notice };
  };
  const answer = () => resolve({ resolution: "answer", option: new FormData(made).get("option"), draft: draft?.changed() }, "Answered.");
  const made = formOf({
    head: headOf("ask", "Question", by),
    body: [
      make("p.question", { dir: "auto" }, ask.question),
      draft?.node,
      options.length && make("div.options", { role: "radiogroup", "aria-label": "Options" }, options),
      labelled(options.length ? "Note" : "Answer", text),
    ],
    yes: { label: "Answer", run: answer },
    no: { label: "Dismiss", run: () => resolve({ resolution: "dismiss" }, "Dismissed.") },
  });
  return made;
}

let draftTask = null;

export function openTask(typed) {
  const selected = chips.map((chip) => (chip.kind === "page" ? `${chip.title}\n${chip.value}` : chip.value)).join("\n\n");
  if (draftTask?.from !== typed + selected) draftTask = Object.assign(taskForm(typed, selected), { from: typed + selected });
  show("Add a task", draftTask);
}

function taskForm(typed, selected) {
  const [title, ...more] = typed.split("\n");
  const assignee = choice("assignee", [["", "Any agent in the project"], ["owner", "Me"]]);
  const project = choice("project", [["", "Default"]]);
  // Without Orbit there are no names to offer, and adding the task says so.
  send("task-choices").then(({ agents, projects }) => {
    assignee.append(...agents.map((value) => make("option", { value }, value)));
    project.append(...projects.map((value) => make("option", { value }, value)));
  }, () => {});
  const add = async () => {
    const result = await send("task", Object.fromEntries(new FormData(made))).catch((error) => {
      throw new Error(`The task was not added. ${error.message}`);
    });
    draftTask = null;
    clearChips();
    go("find");
    setText("");
    return result;
  };
  const made = formOf({
    body: [
      labelled("Title", make("input", { name: "title", value: title, required: true, autocomplete: "off", "data-first": true })),
      labelled("Details", textarea([more.join("\n").trim(), selected].filter(Boolean).join("\n\n"), { name: "details" })),
      labelled("For", assignee),
      labelled("Project", project),
      labelled("Due", make("input", { name: "due", type: "date" })),
    ],
    yes: { label: "Add task", run: add },
    guarded: false,
  });
  return made;
}

// While Orbit is away its items are unknown, which is no reason to take away what the owner is writing.
function render() {
  const gone = needId && !state.needs.some((need) => need.id === needId);
  if (gone && current === "sheet" && !(needId.startsWith("inb_") && state.missing.orbit)) go("find");
}

views.sheet = { section: $("sheet"), render, actions: () => [...form.actions(), { label: "Back", keys: "esc", run: () => go("find") }] };
