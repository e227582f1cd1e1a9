// A hit as a row and as a detail card, and what can be done with it.

import { picture, send, state } from "./agent.js";
import { attempt, glyph, make } from "./dom.js";

const KEPT_PICTURES = 200;
const pictures = new Map();
const waiting = [];
let loading = 0;

// A browser has six connections to a server, and slow thumbnails must leave one for the next key's search.
function loadPictures() {
  while (loading < 2 && waiting.length) {
    const { key, name, text, places, resolve } = waiting.shift();
    if (!places.some((place) => place.isConnected)) {
      pictures.delete(key);
      continue;
    }
    loading += 1;
    picture(name, text).catch(() => null).then((url) => {
      resolve(url);
      loading -= 1;
      loadPictures();
    });
  }
}

export function pictureOf(hit) {
  const place = make("span.picture", { "data-kind": hit.kind }, glyph(hit.kind, hit.glyph));
  const text = hit.app || hit.path;
  if (!text) return place;
  const key = `${text} ${hit.when} ${hit.details.Size}`;
  if (!pictures.has(key)) {
    const entry = { key, name: hit.app ? "icon" : "thumbnail", text, places: [] };
    entry.url = new Promise((resolve) => (entry.resolve = resolve));
    pictures.set(key, entry);
    waiting.push(entry);
    setTimeout(loadPictures, 60);
  }
  if (pictures.size > KEPT_PICTURES) {
    const [oldest] = pictures.values();
    pictures.delete(oldest.key);
    oldest.url.then((url) => url && URL.revokeObjectURL(url));
  }
  const entry = pictures.get(key);
  if (waiting.includes(entry)) entry.places.push(place);
  entry.url.then((src) => src && place.replaceChildren(make("img", { src, alt: "", draggable: "false" })));
  return place;
}

function draggable(hit) {
  if (!hit.path) return {};
  const ondragstart = (event) => {
    // A web page can drag a file's address, but only the shell can drag the file.
    if (state.status.shell) {
      event.preventDefault();
      attempt(() => send("drag", { text: hit.path }));
      return;
    }
    event.dataTransfer.setData("text/uri-list", hit.url);
    event.dataTransfer.setData("text/plain", pathOf(hit));
  };
  return { draggable: "true", ondragstart };
}

const pathOf = (hit) => decodeURIComponent(new URL(hit.url).pathname);
const badges = (hit) => (hit.badges ?? []).map((badge) => make("span.pill", {}, badge));

export function rowOf(hit, attributes) {
  const aside = hit.kind === "event" ? hit.when : hit.subtitle;
  return make("div.row", { ...draggable(hit), ...attributes }, pictureOf(hit),
    make("bdi.title", {}, hit.title), badges(hit), aside && make("bdi.aside", {}, aside));
}

export function cardOf(hit, attributes) {
  const facts = [hit.subtitle, hit.details.Size, hit.when].filter(Boolean).join(" · ");
  return make("div.hit", { title: hit.path || null, ...draggable(hit), ...attributes }, pictureOf(hit),
    make("div", {}, make("bdi.title", {}, hit.title), facts && make("bdi.aside", {}, facts)), badges(hit));
}

export function detailOf(hit) {
  const facts = Object.entries({ [hit.path ? "Changed" : "When"]: hit.when, ...hit.details }).filter(([, value]) => value);
  return [
    make("div.portrait", draggable(hit), pictureOf(hit)),
    make("h2", {}, make("bdi", {}, hit.title)),
    hit.subtitle && make("p.aside", {}, hit.subtitle),
    hit.body && make("p.body", {}, hit.body),
    facts.length && make("dl", {}, facts.map(([name, value]) => [make("dt", {}, name), make("dd", {}, value)])),
  ];
}

export async function open(opening) {
  const result = await send("open", opening);
  if (result.link) window.open(result.link, "_blank", "noopener");
  return result;
}

export function actionsOf(hit) {
  const copy = async () => {
    await navigator.clipboard.writeText(pathOf(hit));
    return { notice: "Path copied." };
  };
  const reveal = () => open({ how: "reveal_in_finder", arguments: { path: hit.path } });
  return [
    hit.opens && { label: "Open", keys: "↩", run: () => open(hit.opens) },
    hit.path && { label: "Quick Look", keys: "⌘Y", run: () => send("quick-look", { text: hit.path }) },
    hit.path && { label: "Show in Finder", keys: "⇧⌘R", run: reveal },
    hit.path && { keys: "⌥⌘C", run: copy },
  ].filter(Boolean);
}
