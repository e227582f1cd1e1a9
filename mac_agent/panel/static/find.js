// The view that the panel opens with: what needs the owner, and once they type, the hits.

import { send, state, stream } from "./agent.js";
import { ask } from "./chat.js";
import { chips, countedChips, removeChip, selectionNotes } from "./chips.js";
import { $, arrange, attempt, fill, glyph, make, notice } from "./dom.js";
import { actionsOf, detailOf, open, rowOf } from "./hits.js";
import { openNeed, openTask } from "./sheets.js";
import { current, go, render, setText, views } from "./view.js";

const PATIENCE_MS = 500;
const ORBIT_PARTS = "The vault, Orbit’s Inbox and tasks";
let query = "";
let groups = {}; // By source. Those of the query before stay on show until they are replaced, which spares a flicker.
let answered = new Set();
let searching = new AbortController();
let patient = false;
let enterWaits = false;
let chosen = null; // The key of a row, which stays chosen as slower groups arrive.
let entries = [];
let nodes = new Map();
let detailed = null;
let failure = ""; // Of the last search, which the next one that works takes back.

const isTask = () => /^\+( |$)/.test(query);
export const isQuestion = () => query.endsWith("?") || query.split(/\s+/).length >= 4 || (chips.length && /\s(this|these|that|it)\b/i.test(query));
const settled = () => answered.size >= state.sources.length;

function search() {
  searching.abort();
  const { signal } = (searching = new AbortController());
  query = current === "find" ? $("box").value.trim() : "";
  [chosen, enterWaits, answered, patient] = [null, false, new Set(), true];
  if (!query || isTask() || query.length > 200) {
    [groups, patient] = [{}, false];
  } else {
    const take = (group) => {
      if (failure && $("notice").textContent === failure) notice("");
      failure = "";
      groups[group.source] = group;
      answered.add(group.source);
      render();
    };
    stream("search", { text: query }, take, signal).catch((error) => signal.aborted || notice((failure = error.message), { bad: true }));
    setTimeout(() => {
      if (signal.aborted) return;
      for (const source of Object.keys(groups)) if (!answered.has(source)) delete groups[source];
      patient = false;
      render();
    }, PATIENCE_MS);
  }
  $("list").scrollTop = 0;
  render();
}

const command = (key, hit, label, run) => ({ key, hit, actions: [{ label, keys: "↩", run }] });
const taskTitle = () => query.replace(/^\+( |$)/, "");

function askEntry() {
  const sent = new Intl.ListFormat("en").format(["your question", ...countedChips()]);
  const body = state.model.problem ?? `Sends ${sent} to ${state.model.recipient}. You approve each change.`;
  return command("ask", { kind: "assistant", title: "Ask the assistant", subtitle: query.slice(0, 200), body }, "Ask", ask);
}

function taskEntry() {
  const body = state.missing.orbit || "Adds a task in Orbit, for an agent or for you.";
  const hit = { kind: "task", title: "Add a task", subtitle: taskTitle().slice(0, 200), body };
  return command("task", hit, "Add task", () => openTask(taskTitle()));
}

function needEntry(need) {
  const here = need.card || need.kind === "ask";
  const details = Object.fromEntries((need.card?.fields ?? []).map((field) => [field.label, field.shown.slice(0, 120)]));
  const hit = { kind: need.kind, glyph: "inbox", title: need.title, subtitle: need.by, details };
  return command(need.id, hit, here ? "Answer" : "Open in Orbit", () => (here ? openNeed(need) : open(need.opens)));
}

function homeSections() {
  const last = state.chat.at(-1);
  const goOn = last && { kind: "assistant", title: last.running ? "Answering…" : "Continue", subtitle: last.question.slice(0, 200) };
  const pause = state.status.paused_here
    ? { kind: "resume", title: "Resume this Mac", body: "It is paused. Agents and the assistant can do nothing on it." }
    : { kind: "pause", title: "Pause this Mac", body: "Stops agents and the assistant on this Mac until you resume it." };
  const inOrbit = { kind: "resume", title: "Resume in the dashboard", body: "This Mac is paused in Orbit, so agents and the assistant can do nothing on it. Resume it on its agent page." };
  const page = (path) => () => open({ how: "dashboard", arguments: { path } });
  const dashboard = { kind: "vault", title: "Open the dashboard", body: "Shows Orbit in your browser." };
  return [
    ["Needs you", state.needs.map(needEntry)],
    ["Assistant", goOn ? [command("continue", goOn, "Show", () => go("chat"))] : []],
    ["Orbit", [
      taskEntry(),
      command("dashboard", dashboard, "Open", page("/")),
      ...(state.status.paused_in_orbit ? [command("resume in Orbit", inOrbit, "Open", page("/agents"))] : []),
      command("pause", pause, state.status.paused_here ? "Resume" : "Pause", () => send(pause.kind)),
    ]],
  ];
}

function sections() {
  if (!query) return homeSections();
  if (isTask()) return [["Orbit", [taskEntry()]]];
  const found = state.sources.map((source) => [source, (groups[source]?.hits ?? []).map((hit, index) => ({
    key: `${source} ${JSON.stringify(hit.opens ?? index)}`, hit, actions: actionsOf(hit), found: true, stale: !answered.has(source),
  }))]);
  const undecided = state.sources.filter((source) => groups[source]?.permission).map((source) => {
    const text = groups[source].permission;
    const hit = { kind: "card", title: `Allow ${text}…`, body: `macOS asks you once whether Orbit may use ${text}.` };
    return command(`allow ${text}`, hit, "Allow", () => send("allow", { text }).then(search));
  });
  return isQuestion()
    ? [["Assistant", [askEntry()]], ...found, ["More", [taskEntry(), ...undecided]]]
    : [...found, ["More", [askEntry(), taskEntry(), ...undecided]]];
}

// Enter after "saf" must open Safari even if it comes before the hits, and not send the word to a model.
function choose() {
  if (entries.some((entry) => entry.key === chosen)) return;
  if (!query || isTask() || isQuestion()) return void (chosen = entries[0].key);
  chosen = entries.find((entry) => entry.found && !entry.stale)?.key ?? null;
}

const picked = () => entries.find((entry) => entry.key === (chosen ?? (settled() || !patient ? "ask" : entries[0].key)));

function enter() {
  enterWaits = !chosen && patient && !settled();
  if (!enterWaits) return picked().actions.find((action) => action.keys === "↩")?.run();
}

function pick(key) {
  chosen = key;
  render();
}

function missing() {
  const byCause = new Map();
  const add = (what, cause) => cause && byCause.set(cause, [...(byCause.get(cause) ?? []), what]);
  add(ORBIT_PARTS, state.missing.orbit);
  for (const source of state.sources) if (groups[source]?.missing !== state.missing.orbit) add(source, groups[source]?.missing);
  const lines = [...byCause].map(([cause, what]) => `${new Intl.ListFormat("en").format(what)}: not available. ${cause}`);
  const slow = query && !patient && !isTask() && query.length <= 200 ? state.sources.filter((source) => !answered.has(source)) : [];
  return [slow.length && `Still searching ${slow.join(", ")}…`, ...lines, ...(query ? [] : [state.missing.relay, ...selectionNotes()])];
}

let count = 0;
function draw() {
  const all = sections().filter(([, rows]) => rows.length);
  entries = all.flatMap(([, rows]) => rows);
  choose();
  const before = nodes;
  const kept = (key, build) => nodes.set(key, before.get(key) ?? build()).get(key);
  nodes = new Map();
  const active = picked();
  const row = (entry) => {
    const node = kept(entry.key + JSON.stringify(entry.hit), () => rowOf(entry.hit, {
      id: `row-${(count += 1)}`,
      role: "option",
      onmousemove: (event) => (event.movementX || event.movementY) && chosen !== entry.key && pick(entry.key),
      onclick: () => {
        pick(entry.key);
        $("box").focus();
        attempt(enter);
      },
    }));
    node.setAttribute("aria-selected", entry === active);
    if (entry === active) $("box").setAttribute("aria-activedescendant", node.id);
    return node;
  };
  const group = ([name, rows]) => arrange(kept(`group ${name}`, () => make("div", { role: "group", "aria-label": name })), [
    kept(`label ${name}`, () => make("div.label", { "aria-hidden": "true" }, name)), ...rows.map(row),
  ]);
  arrange($("rows"), all.map(group));
  fill($("missing"), missing().map((text) => text && make("li", {}, glyph("info"), make("span", {}, text))));
  if (detailed !== (detailed = JSON.stringify(active.hit))) fill($("detail"), detailOf(active.hit));
  if (enterWaits && (chosen || settled())) attempt(enter);
  else if (!patient) enterWaits = false;
}

function move(step) {
  pick(entries[(entries.indexOf(picked()) + step + entries.length) % entries.length].key);
  $($("box").getAttribute("aria-activedescendant")).scrollIntoView({ block: "nearest" });
}

function actions() {
  const own = picked()?.actions ?? [];
  const typing = document.activeElement === $("box");
  const lines = typing && $("box").value.includes("\n");
  return [
    ...own.map((action) => (action.keys === "↩" ? { ...action, run: enter } : action)),
    query && { label: own.length < 2 && picked()?.key !== "ask" && !isTask() && "Ask", keys: "⌘↩", run: ask },
    { label: own.length < 2 && query && picked()?.key !== "task" && "Add task", keys: "⌥↩", run: () => openTask(taskTitle()) },
    !lines && { keys: "ArrowDown", run: () => move(1), repeats: true },
    !lines && { keys: "ArrowUp", run: () => move(-1), repeats: true },
    typing && !$("box").value && chips.length && { label: "Remove chip", keys: "⌫", run: () => removeChip() },
    $("box").value ? { keys: "esc", run: () => setText("") } : { label: state.status.shell && "Close", keys: "esc", run: () => send("hide") },
  ];
}

$("box").addEventListener("input", search);
views.find = { section: $("find"), render: draw, actions };
