// Joins the views to the agent's news and to the keyboard.

import { follow, state } from "./agent.js";
import { isOwnCard, rearm } from "./chat.js";
import { clearChips, takeSelection } from "./chips.js";
import { $, attempt, fill, keysOf, make, notice } from "./dom.js";
import { isQuestion } from "./find.js";
import { openNeed } from "./sheets.js";
import { actions, current, go, render, setText, showKeys, views } from "./view.js";

const FORGETS_AFTER_MS = 90_000;
const seenCards = new Set();
let hiddenAt = 0;
let shownAt = -Infinity;

function shown() {
  shownAt = performance.now();
  notice("");
  const busy = state.chat.at(-1)?.running;
  if (!busy && current === "chat" && !$("box").value && Date.now() - hiddenAt > FORGETS_AFTER_MS) go("find");
  if (busy && !$("box").value && current === "find") go("chat");
  rearm();
  views.sheet.section.firstChild?.arm();
  if (current === "sheet") return;
  $("box").focus();
  setText($("box").value);
}

function standing() {
  const { paused_here, paused_in_orbit, relaying } = state.status;
  if (paused_in_orbit) return paused_here ? "Paused here and in Orbit" : "Paused in Orbit";
  if (paused_here) return "Paused";
  return state.missing.relay || (state.missing.orbit && !relaying) ? "Without Orbit" : "Orbit";
}

function changed(news) {
  if (news.event === "hide") {
    hiddenAt = Date.now();
    // Chips outlast the panel only with a question that is still to be sent.
    if (current === "find" ? !isQuestion() : !$("box").value.trim()) clearChips();
    // So that the next key replaces it. On "show" that could be too late, and select the first keys too.
    if (current === "find") $("box").select();
  }
  if (news.selection) takeSelection(news.selection);
  if (news.event === "show") shown();
  // The first news, which may come after the first keys, or after a reload in the middle of an answer.
  if (news.sources) state.chat.at(-1)?.running && !$("box").value ? go("chat") : setText($("box").value);
  for (const need of state.needs.filter((need) => need.kind === "card" && !seenCards.has(need.id))) {
    seenCards.add(need.id);
    const undisturbed = current === "find" && !$("box").value;
    if (!isOwnCard(need) && (undisturbed || performance.now() - shownAt < 1000)) openNeed(need);
  }
  const others = state.needs.filter((need) => !isOwnCard(need)).length;
  $("count").hidden = !others;
  $("count").textContent = `${others > 99 ? "99+" : others} ${others === 1 ? "needs" : "need"} you`;
  $("standing").textContent = $("standing").dataset.standing = standing();
  render();
}

document.addEventListener("keydown", (event) => {
  // Safari ends a composition before it reports the Enter that ended it, and marks that key with 229.
  if (event.isComposing || event.keyCode === 229 || $("panel").inert) return;
  const keys = keysOf(event);
  if ((keys === "↩" || keys === " ") && event.target.matches("button")) return;
  const action = actions().find((each) => each.keys === keys);
  if (action) {
    event.preventDefault();
    if (action.repeats || !event.repeat) attempt(action.run);
  } else if (keys === "↩" && event.target === $("box")) {
    event.preventDefault();
  } else if (event.key.length === 1 && !event.metaKey && !event.ctrlKey && current !== "sheet" && !event.target.matches("input, textarea, select")) {
    $("box").focus();
  }
});

$("box").addEventListener("input", ({ target }) => {
  target.style.height = "auto";
  target.style.height = `${target.scrollHeight}px`;
});
document.addEventListener("focusin", showKeys);
$("leave").addEventListener("click", () => {
  go("find");
  setText($("box").value);
});
$("count").addEventListener("click", () => {
  go("find");
  setText("");
});
// A file that is dropped on a page would replace it.
for (const name of ["dragover", "drop"]) document.addEventListener(name, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
// A new link to the same port only changes what follows the #.
addEventListener("hashchange", () => location.reload());

go("find");
follow(changed).catch((error) => {
  $("panel").inert = true;
  document.body.append(fill(make("p.ended", { role: "alert" }), error.message.split("`").map((piece, index) => (index % 2 ? make("code", {}, piece) : piece))));
});
