// Follows the feed from the position at which the page was rendered, and renders data-live parts again.
import { ROOT, fetchPage, isTypedIn, replace } from "./page.js";

const REFRESH_EVERY_MS = 1000;
// A busy server answers slowly, and open pages then ask it less often.
const REST_PER_WORK = 20;
const LONGEST_PAUSE_MS = 15_000;
// For data-poll parts, whose progress makes no feed rows, and for those whose data-until has passed.
const POLL_MS = 3000;
const RETRY_MS = 1500;
// The server speaks at least every 15 s. A longer silence is a connection that died without saying so.
const SILENCE_MS = 40_000;

// The page itself is refused now: its subject was purged, or the sign-in has ended.
const GONE = Symbol();

const light = document.getElementById("connection");
const stale = new Set();
let position = light?.dataset.position;
let source, watchdog, refreshing;
let pointerMovedAt = -Infinity;

function show(text, tone) {
  light.className = `connection status ${tone}`;
  if (light.textContent !== text) light.textContent = text;
}

function reconnectIn(milliseconds) {
  clearTimeout(watchdog);
  watchdog = setTimeout(() => {
    if (source.readyState === EventSource.OPEN) show("Reconnecting", "warn");
    connect();
  }, milliseconds);
}

// A hidden tab lets go of its connection, since a browser keeps only six to one host. It catches up when it is shown.
function connect() {
  source?.close();
  clearTimeout(watchdog);
  if (document.hidden) return;
  const rows = document.querySelector("[data-feed]")?.dataset.feed ?? "";
  source = new EventSource(`${ROOT}/live?after=${position}&${rows}`);
  for (const type of ["open", "quiet", "message"]) source.addEventListener(type, () => reconnectIn(SILENCE_MS));
  source.addEventListener("open", () => show("Live", "good"));
  source.addEventListener("message", (event) => heard(event, JSON.parse(event.data)));
  source.addEventListener("reset", (event) => heard(event, { reset: true }));
  source.addEventListener("error", () => {
    // A refusal closes the stream for good, where a lost connection leaves it connecting.
    const refused = source.readyState === EventSource.CLOSED;
    source.close();
    show(refused ? "Offline" : "Reconnecting", "warn");
    reconnectIn(refused ? 10 * RETRY_MS : RETRY_MS);
  });
}

export function followFrom(page) {
  position = page.getElementById("connection").dataset.position;
  connect();
}

function heard(event, news) {
  position = event.lastEventId;
  document.dispatchEvent(new CustomEvent("orbit:news", { detail: news }));
  for (const part of document.querySelectorAll("[data-live]")) {
    const concerns = (prefix) => news.reset || news.kinds.some((kind) => kind.startsWith(prefix));
    if (part.dataset.live.split(" ").some(concerns)) outdate(part);
  }
}

function outdate(part) {
  stale.add(part.id);
  refreshing ??= refresh().finally(() => (refreshing = null));
}

function inUse(part) {
  const selection = getSelection();
  return (
    // A list that shifts under a moving pointer turns a click into one on another row.
    (performance.now() - pointerMovedAt < REFRESH_EVERY_MS && part.matches(":hover")) ||
    part.querySelector("dialog[open], [aria-busy], textarea:focus, input:focus, select:focus") ||
    isTypedIn(part) ||
    (!selection.isCollapsed && part.contains(selection.anchorNode))
  );
}

async function refresh() {
  // Lets the caller name every outdated part, so that one request serves them all.
  await null;
  while (stale.size) {
    const due = [...stale].map((id) => document.getElementById(id)).filter(Boolean);
    stale.clear();
    const address = location.href;
    const started = performance.now();
    const page = due.every(inUse) ? null : await fetchPage(address).catch((error) => (error.status < 500 ? GONE : null));
    if (page === GONE) return;
    for (const part of due) {
      if (!page || !part.isConnected || address !== location.href || inUse(part)) stale.add(part.id);
      else if (page.getElementById(part.id)?.isEqualNode(part) === false) replace(part, page.getElementById(part.id));
    }
    const pause = Math.max(REFRESH_EVERY_MS, REST_PER_WORK * (performance.now() - started));
    await new Promise((resume) => setTimeout(resume, Math.min(pause, LONGEST_PAUSE_MS)));
  }
}

function poll() {
  if (document.hidden) return;
  for (const part of document.querySelectorAll("[data-poll], [data-until]")) {
    if (!part.dataset.until || Date.parse(part.dataset.until) <= Date.now()) outdate(part);
  }
}

if (light) {
  document.addEventListener("pointermove", () => (pointerMovedAt = performance.now()), { passive: true });
  document.addEventListener("visibilitychange", connect);
  setInterval(poll, POLL_MS);
  addEventListener("pagehide", () => source?.close());
  addEventListener("pageshow", (event) => event.persisted && location.reload());
  connect();
}
