"""Agents' Markdown as inert HTML: no script, no raw HTML, no remote image, and only web and mail links."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import nh3
from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markupsafe import Markup, escape

from app.links.syntax import relative_link
from web.note_links import Resolver, point_links, read_wikilink

# The parser takes up to a second on this much hostile text. Pages show longer text in parts.
MAX_RENDERED_CHARS = 24_000
_MOST_GROWTH = 30
_DEEPEST = 14
_WORD = re.compile(r"[^\W\d_]+")
_SAFE_LINK = re.compile(r"https?://|mailto:|/(?![/\\])|#", re.IGNORECASE)
_TAGS = "a blockquote br code del div em h2 h3 h4 h5 h6 hr li ol p pre s span strong table tbody td th thead tr ul"


class _Renderer(RendererHTML):
    def image(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        """A link to the image. Loading it would tell its host when, and from where, the owner reads."""
        label = f"Image: {tokens[idx].content or 'not loaded'}"
        return f'<a href="{escape(tokens[idx].attrs["src"])}">{escape(label)}</a>'

    def heading_open(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        return f"<{_below_page_title(tokens[idx].tag)}{self.renderAttrs(tokens[idx])}>"

    def heading_close(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        return f"</{_below_page_title(tokens[idx].tag)}>"

    def table_open(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        return '<div class="scroll" tabindex="0"><table>'

    def table_close(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        return "</table></div>"

    def td_open(self, tokens: Sequence[Token], idx: int, options: Any, env: Any) -> str:
        # The parser aligns cells with inline styles, which the content security policy forbids.
        side = str(tokens[idx].attrs.get("style", "")).removeprefix("text-align:")
        return f'<{tokens[idx].tag} class="{side}">' if side else f"<{tokens[idx].tag}>"

    th_open = td_open


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return bool(_SAFE_LINK.match(url))


class _NoteParser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """`point_links` replaces or removes every relative address."""
        return bool(_SAFE_LINK.match(url) or relative_link(url))


def _below_page_title(tag: str) -> str:
    return f"h{min(int(tag[1]) + 1, 6)}"


def _configured(kind: type[MarkdownIt]) -> MarkdownIt:
    parser = kind("gfm-like", {"html": False, "breaks": True, "maxNesting": _DEEPEST}, renderer_cls=_Renderer)
    # The definition of a reference is text that no reader would see.
    parser.disable("reference")
    # Otherwise a file name such as notes.md would become a link.
    parser.linkify.set({"fuzzy_link": False, "fuzzy_email": False})  # type: ignore[union-attr]
    return parser


_parser, _note_parser = _configured(_Parser), _configured(_NoteParser)
_note_parser.inline.ruler.before("link", "wikilink", read_wikilink)
# The parser already escapes HTML. This is a second, independent guard.
_cleaner = nh3.Cleaner(
    tags=set(_TAGS.split()),
    attributes={"a": {"href", "title"}, "ol": {"start"}, "div": {"tabindex"}, "span": {"title"}}
    | {f"h{level}": {"id"} for level in range(2, 7)},
    allowed_classes={"div": {"scroll"}, "span": {"unresolved"}, "td": {"right", "center"}, "th": {"right", "center"}},
    url_schemes={"http", "https", "mailto"},
    link_rel="noopener noreferrer nofollow",
)


def render(text: str, *, every_word: bool = False, resolve: Resolver | None = None) -> Markup:
    """With `every_word`, text whose rendering would hide a word, as a link hides its address, is shown as it is.

    With `resolve`, wikilinks and relative links lead to what it finds for them.
    """
    head, rest = text[:MAX_RENDERED_CHARS], text[MAX_RENDERED_CHARS:]
    tokens = (_note_parser if resolve else _parser).parse(head)
    if resolve:
        point_links(tokens, resolve)
    html = _parser.renderer.render(tokens, _parser.options, {})
    # The parser drops what is nested too deep, and pads a wide table's short rows into megabytes.
    unfit = any(token.level >= _DEEPEST - 1 for token in tokens) or len(html) > _MOST_GROWTH * len(head) + 1000
    if unfit or (every_word and set(_WORD.findall(head)) - set(_WORD.findall(nh3.clean(html, tags=set())))):
        html, rest = "", text
    plain = f"<pre>{escape(rest)}</pre>" if rest else ""
    return Markup(f'<div class="prose" dir="auto">{_cleaner.clean(html)}{plain}</div>')


@dataclass(frozen=True)
class Part:
    text: str
    start: int
    # Where the next part starts, if there is one.
    next_start: int | None


def part_of(text: str, start: int = 0, size: int = MAX_RENDERED_CHARS) -> Part:
    """At most `size` characters, ending between paragraphs, lines or words where one of those is near."""
    window = text[start : start + size]
    if start + size >= len(text):
        return Part(window, start, None)
    breaks = (window.rfind(gap, size // 2) for gap in ("\n\n", "\n", " "))
    end = next((place + 1 for place in breaks if place >= 0), size)
    return Part(window[:end], start, start + end)


def without_title(text: str, title: str) -> str:
    """Pages show the title already, and it is often the text's first line."""
    first, _, rest = text.lstrip().partition("\n")
    return rest if first.lstrip("#").strip() == title else text
