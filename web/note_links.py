"""Wikilinks and relative links in an entry's text, as links to the dashboard's pages."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import pairwise

from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from app.entries.sources import Linked
from app.links.syntax import WIKILINK, Link, folded, relative_link, wikilink
from web.links import address

Resolver = Callable[[Collection[Link]], Mapping[Link, Linked]]


def read_wikilink(state: StateInline, silent: bool) -> bool:
    """A rule for the parser. `[[1]](https://…)` is an ordinary link."""
    found = WIKILINK.match(state.src, state.pos, state.posMax)
    if silent or not found or state.linkLevel or state.src.startswith("(", found.end()):
        return False
    link, heading, label = wikilink(found[1])
    state.push("link_open", "a", 1).meta = {"link": (link, heading)}
    if found[0].startswith("!"):
        # After an embed's bar comes its size.
        label = "Embedded: " + wikilink(found[1].partition("|")[0].rstrip("\\"))[2]
    state.push("text", "", 0).content = label
    state.push("link_close", "a", -1)
    state.pos = found.end()
    return True


def point_links(tokens: Sequence[Token], resolve: Resolver) -> None:
    """Give each heading an id and each link its address. One that leads nowhere becomes plain words."""
    anchors = set[str]()
    for token, inline in pairwise(tokens):
        if token.type == "heading_open" and (anchor := anchor_of(inline.content)) not in anchors:
            anchors.add(anchor)
            token.attrs["id"] = anchor
    parts = [child for token in tokens for child in token.children or ()]
    wanted = {number: target for number, part in enumerate(parts) if (target := _target(part))}
    found = resolve({link for link, _ in wanted.values() if link.target})
    for number, (link, heading) in wanted.items():
        part, page = parts[number], address(found[link].id) if link in found else None
        # Obsidian's `#^id` names a block, which has no anchor here.
        fragment = f"#{anchor_of(heading)}" if heading and not heading.startswith("^") else ""
        if href := (f"{page}{fragment}" if page else "" if link.target else fragment):
            part.attrs["src" if part.type == "image" else "href"] = href
        elif part.type == "image":
            part.type, part.content = "text", f"Image: {part.content or link.name}"
        else:
            part.tag, part.attrs = "span", {"class": "unresolved", "title": "Not in the vault"}
            next(parts[later] for later in range(number, len(parts)) if parts[later].type == "link_close").tag = "span"


def anchor_of(heading: str) -> str:
    """The same for `Next steps`, as Obsidian links to it, and `next-steps`, as GitHub does."""
    return "h-" + "".join(re.findall(r"[^\W_]+", folded(heading)))


def _target(part: Token) -> tuple[Link, str] | None:
    if part.type not in ("link_open", "image"):
        return None
    return part.meta.get("link") or relative_link(str(part.attrs.get("href") or part.attrs.get("src") or ""))
