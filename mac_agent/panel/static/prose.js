// A model's answer: paragraphs, lists, bold and code. A link, image or tag stays the text that it is.

import { make } from "./dom.js";

function inline(text) {
  return text.split(/(`[^`\n]+`|\*\*[^*\n]+\*\*)/).map((piece, index) => {
    if (index % 2 === 0) return piece;
    return piece[0] === "`" ? make("code", {}, piece.slice(1, -1)) : make("strong", {}, piece.slice(2, -2));
  });
}

function blocks(text) {
  return text.split("\n").map((line) => {
    const [, indent, mark, item] = /^( *)([-*•]|\d{1,3}[.)]) +(.*)/.exec(line) ?? [];
    const [, heading] = /^#{1,6} +(.*)/.exec(line) ?? [];
    if (mark) return make(indent ? "p.item.inner" : "p.item", {}, make("span", {}, /\d/.test(mark) ? mark : "•"), make("span", {}, inline(item)));
    return heading ? make("p", {}, make("strong", {}, heading)) : make("p", { dir: "auto" }, inline(line));
  });
}

export function prose(text) {
  const pieces = text.trim().split(/\n*^```.*$\n*/m);
  return pieces.map((piece, index) => piece && (index % 2 ? make("pre", {}, piece) : blocks(piece)));
}
