// Building the page. Text only ever becomes a text node, and the page's policy forbids writing markup.

export const $ = (id) => document.getElementById(id);

// make("p.note", {title: "…", onclick}, "text", child, falsyToSkip)
export function make(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  return fill(node, children);
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return node;
}

// Like fill, but a child that is already in its place is not touched, so it keeps its focus and selected text.
export function arrange(node, children) {
  const wanted = children.filter(Boolean);
  for (const child of [...node.children]) if (!wanted.includes(child)) child.remove();
  wanted.forEach((child, index) => node.children[index] === child || node.insertBefore(child, node.children[index]));
  return node;
}

const GLYPHS = { note: "text", reminder: "task", ask: "message", question: "message", mac_call: "card" };

export function glyph(kind, fallback = "info") {
  const name = GLYPHS[kind] ?? kind;
  const svg = $("lens").cloneNode(true);
  svg.removeAttribute("id");
  svg.removeAttribute("hidden");
  svg.firstChild.setAttribute("href", `#${$(name)?.localName === "symbol" ? name : fallback}`);
  return svg;
}

// Keys are written as a Mac's menus write them. Control stands in for Command.
const SIGNS = { Enter: "↩", Escape: "esc", Backspace: "⌫" };

export function keysOf(event) {
  const letter = /^[a-z]$/i.test(event.key) ? event.key.toUpperCase() : /^Key(.)$/.exec(event.code)?.[1];
  const held = `${event.altKey ? "⌥" : ""}${event.shiftKey ? "⇧" : ""}${event.metaKey || event.ctrlKey ? "⌘" : ""}`;
  return held + (SIGNS[event.key] ?? letter ?? event.key);
}

export const kbd = (keys) => keys && make("kbd", { "aria-hidden": "true" }, keys);

let fading;
export function notice(text, { bad = false } = {}) {
  clearTimeout(fading);
  $("notice").textContent = text ?? "";
  $("notice").classList.toggle("bad", bad);
  if (text && !bad) fading = setTimeout(notice, 5000);
}

// Runs something that the owner asked for, and says so if it fails. Gives whether it worked.
export async function attempt(work) {
  notice("");
  try {
    const result = await work();
    if (result?.notice) notice(result.notice);
    return true;
  } catch (error) {
    notice(error.message, { bad: true });
    return false;
  }
}
