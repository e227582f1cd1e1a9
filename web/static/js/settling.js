// A button that has only just moved or appeared does not act yet, because the press was meant for what was there before.
// This watches the whole document, so it covers every way in which a page changes.

// Longer than a double click or a slow second tap, and shorter than it takes to read what has arrived.
const SETTLE_MS = 800;
// How far from the first tap a second one may fall.
const REACH_PX = 40;
const ACTIONS = "form[method=post] button:not([type=button]), #confirm [data-answer]";
// Kept in the tab's storage, since the first half of a double click may have been on the page before.
const LAST_PRESS = "orbit-last-press";

let seen = [];
let pressedAt = 0;
let timer, inheritor;

// For a row that was given the keyboard because the one that had it has gone.
export function inheritsFocus(row) {
  inheritor = row;
}

// What a button does, and to what. It stays the same when the page is rendered again.
function meaningOf(button) {
  const fixed = [...button.form.querySelectorAll("input[type=hidden]:not([name^=_])")].map((field) => field.value);
  return [button.form.getAttribute("action"), button.getAttribute("formaction"), button.value, ...fixed].join();
}

function look(button) {
  const box = button.getBoundingClientRect();
  const [x, y] = [box.left + box.width / 2, box.top + box.height / 2];
  const onTop = box.width ? document.elementFromPoint(x, y) : null;
  return { button, box, x, y, meaning: meaningOf(button), covered: Boolean(onTop) && !button.contains(onTop) };
}

const isIn = (box, { x, y }, margin = 0) =>
  x >= box.left - margin && x <= box.right + margin && y >= box.top - margin && y <= box.bottom + margin;

function hasMoved(now, before, isFirstLook) {
  if (!now.box.width) return false;
  // A new page or an opened dialog was asked for, so only what lies where that was pressed is in danger.
  if (isFirstLook || (before?.button === now.button && !before.box.width)) {
    return isIn(now.box, JSON.parse(sessionStorage.getItem(LAST_PRESS)) ?? {}, REACH_PX);
  }
  return !before || !isIn(before.box, now) || (before.covered && !now.covered);
}

function survey(isFirstLook = false) {
  const settled = performance.now() + SETTLE_MS;
  seen = [...document.querySelectorAll(ACTIONS)].map(look).map((now) => {
    const alike = seen.filter((one) => one.meaning === now.meaning);
    const before = alike.find((one) => one.button === now.button) ?? alike.find((one) => isIn(one.box, now)) ?? alike[0];
    const moved = hasMoved(now, before, isFirstLook);
    // Keys go to a row and not to a place, so they are safe on the row that has kept the focus, and outside rows.
    const row = now.button.closest("[data-row]");
    const strange = row && (row === inheritor || (moved && !(before && row.contains(document.activeElement))));
    return { ...now, pointerFrom: moved ? settled : (before?.pointerFrom ?? 0), keysFrom: strange ? settled : (before?.keysFrom ?? 0) };
  });
  inheritor = null;
  mark();
}

function mark() {
  const now = performance.now();
  const waits = seen.map(({ pointerFrom, keysFrom }) => Math.max(pointerFrom, keysFrom) - now);
  seen.forEach(({ button }, index) => (button.ariaDisabled = waits[index] > 0 ? "true" : null));
  clearTimeout(timer);
  if (waits.some((wait) => wait > 0)) timer = setTimeout(mark, Math.min(...waits.filter((wait) => wait > 0)));
}

function refuseEarly(event) {
  const known = seen.find(({ button }) => button.contains(event.target));
  // A click that a key made has no count of presses.
  if (!known || (event.detail ? pressedAt >= known.pointerFrom : performance.now() >= known.keysFrom)) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  known.button.animate({ opacity: [0.35, 1] }, 400);
}

function notePress({ clientX: x, clientY: y }) {
  pressedAt = performance.now();
  sessionStorage.setItem(LAST_PRESS, JSON.stringify({ x, y }));
}

// What the reader moves, they have seen move.
function followReader() {
  seen = seen.map((one) => (one.button.isConnected ? { ...one, ...look(one.button) } : one));
}

addEventListener("pointerdown", notePress, true);
addEventListener("click", refuseEarly, true);
for (const type of ["scroll", "resize"]) addEventListener(type, followReader, { capture: true, passive: true });
new MutationObserver(() => survey()).observe(document.body, { subtree: true, childList: true, attributeFilter: ["open"] });
survey(true);
