// The view with the assistant's answers, its calls and their cards.

import { send, state } from "./agent.js";
import { chipOf, chips, clearChips, removeChip, withheld } from "./chips.js";
import { $, arrange, attempt, fill, glyph, make } from "./dom.js";
import { cardForm } from "./forms.js";
import { actionsOf, cardOf } from "./hits.js";
import { prose } from "./prose.js";
import { current, go, setText, views } from "./view.js";

const FIRST_HITS = 4;
const STATUS = { running: "", succeeded: "", unknown: "may or may not have happened" };
let nodes = new Map();
let asking = false;
let card = null;
let following = true;

const running = () => state.chat.at(-1)?.running;
export const isOwnCard = (need) => state.chat.at(-1)?.parts.some((part) => part.id === need.id);

export async function ask() {
  const text = $("box").value.trim();
  if (asking || !text) return;
  asking = true;
  try {
    await send("ask", { text, chips, withheld, follow_up: current === "chat" });
  } finally {
    asking = false;
  }
  following = true;
  clearChips();
  go("chat");
  // What was typed meanwhile is the start of the next question.
  setText($("box").value.trim().startsWith(text) ? $("box").value.trim().slice(text.length).trimStart() : $("box").value);
}

function hitsOf(hits) {
  const cards = hits.map((hit, index) => {
    const ondblclick = () => hit.opens && attempt(actionsOf(hit)[0].run);
    return Object.assign(cardOf(hit, { role: "listitem", tabindex: 0, hidden: index >= FIRST_HITS, ondblclick }), { hit });
  });
  const unfold = () => {
    for (const each of cards) each.hidden = false;
    cards[FIRST_HITS].focus();
    more.remove();
  };
  const more = hits.length > FIRST_HITS && make("button.more", { type: "button", onclick: unfold }, `${hits.length - FIRST_HITS} more`);
  return hits.length && [make("div.hits", { role: "list" }, cards), more];
}

function partOf({ tool, status, text, hits }) {
  if (!tool) return make("div.part", {}, text && make("div.prose", {}, prose(text)), hitsOf(hits));
  const name = tool[0].toUpperCase() + tool.slice(1).replaceAll("_", " ");
  const mark = status === "running" ? make("span.spinner") : glyph(status === "succeeded" ? "done" : "close");
  const step = make("p.step", { "data-status": status }, mark, [name, STATUS[status] ?? status].filter(Boolean).join(": "));
  return make("div.part", {}, step, text && make("p.note", {}, text), hitsOf(hits));
}

function render() {
  const before = nodes;
  const kept = (value, build) => {
    const key = JSON.stringify(value);
    return nodes.set(key, before.get(key) ?? build()).get(key);
  };
  nodes = new Map();
  const cards = [];
  const part = (each) => {
    const need = state.needs.find((need) => need.id === each.id);
    if (need) cards.push(cardForm(need));
    return need ? cards.at(-1) : kept(each, () => partOf(each));
  };
  const exchange = ({ id, question, chips, parts, running, problem, notes }) => arrange(kept(id, () => make("article")), [
    kept([id, "question"], () => make("div.asked", {}, make("h2", { dir: "auto" }, question), chips.length && make("ul", {}, chips.map((chip) => chipOf(chip))))),
    ...parts.map(part),
    running && (!parts.length || (parts.at(-1).tool && parts.at(-1).status !== "running"))
      && kept([id, "thinking"], () => make("p.step", {}, make("span.spinner"), "Thinking…")),
    problem && kept([id, problem], () => make("p.problem", {}, problem)),
    notes.length && kept([id, notes], () => fill(make("div.notes"), notes.map((note) => make("p", {}, note)))),
  ]);
  const hadFocus = card?.contains(document.activeElement);
  arrange($("chat"), state.chat.map(exchange));
  if (cards[0] && cards[0] !== card) {
    cards[0].arm();
    cards[0].scrollIntoView({ block: "start" });
    if (!$("box").value) cards[0].focus({ preventScroll: true });
  } else if (!cards[0] && (following || card)) {
    $("chat").scrollTop = $("chat").scrollHeight;
  }
  if (hadFocus && !cards[0]) $("box").focus();
  card = cards[0];
}

function move(step) {
  const stops = [...$("chat").querySelectorAll(".hit:not([hidden]), .more"), $("box")];
  const next = stops[(stops.indexOf(document.activeElement) + step + stops.length) % stops.length];
  next.focus();
}

async function copy() {
  await navigator.clipboard.writeText(state.chat.at(-1).parts.findLast((part) => part.text && !part.tool).text);
  return { notice: "Answer copied." };
}

function actions() {
  const focus = document.activeElement;
  const typing = focus === $("box");
  const text = $("box").value;
  const onHit = focus.hit ? actionsOf(focus.hit) : [];
  const look = onHit.find((action) => action.keys === "⌘Y");
  const arrows = !card?.contains(focus) && !(typing && text);
  const escape = running() ? { label: "Stop", run: () => send("stop") }
    : focus.hit ? { run: () => $("box").focus() }
    : text ? { run: () => setText("") } : { label: "New search", run: () => go("find") };
  return [
    ...onHit,
    look && { keys: " ", run: look.run },
    ...(card && !(typing && text) ? card.actions() : []),
    typing && text.trim() && { label: "Ask", keys: "↩", run: ask },
    typing && text.trim() && { keys: "⌘↩", run: ask },
    typing && !text && chips.length && { keys: "⌫", run: () => removeChip() },
    !running() && !focus.hit && state.chat.at(-1)?.parts.some((part) => part.text && !part.tool) && { label: "Copy answer", keys: "⇧⌘C", run: copy },
    arrows && { keys: "ArrowDown", run: () => move(1), repeats: true },
    arrows && { keys: "ArrowUp", run: () => move(-1), repeats: true },
    { ...escape, keys: "esc" },
  ];
}

export const rearm = () => card?.arm();

$("chat").addEventListener("scroll", ({ target }) => (following = target.scrollHeight - target.scrollTop - target.clientHeight < 40));
views.chat = { section: $("chat"), render, actions };
