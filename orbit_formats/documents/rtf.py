"""Gets an RTF document ready for anydoc."""

import re
from dataclasses import dataclass, replace

from orbit_formats.documents import symbols
from orbit_formats.raised import DOWN, EXPONENT, LEVEL, UP

_TOKEN = re.compile(rb"(\{\s*\\\*\s*)?\\([a-zA-Z]+)(-?\d{1,10})? ?|\\'[0-9a-fA-F]{2}|\\.|[{}]|[\r\n]+|[^\\{}]+", re.S)
_CHARACTERS = frozenset(b"u tab emdash endash bullet lquote rquote ldblquote rdblquote".split())
_MARGINS = re.compile(rb"(header|footer)[lrf]?")
# An atomic group, since Debian 12's Python 3.11.2 matches a possessive repeat of it wrongly.
_SYMBOL_FONT = re.compile(rb"\\f(\d+)(?>(?:\\[a-z]+\d* ?|\{[^{}]{0,99}\}| ){0,12})(Symbol|Wingdings)\s*[;{]")
_SHIFTS = {b"super": UP, b"sub": DOWN, b"nosupersub": LEVEL}


@dataclass
class _Group:
    shift: str = LEVEL
    # Moved up or down by hand.
    moved: str = LEVEL
    font: bytes | None = None
    deleted: bool = False
    hidden: bool = False
    # Not the document's text, but a field's instruction, a style's name or the like.
    is_data: bool = False
    ending: bytes = b""


def prepare(source: bytes) -> bytes:
    written: list[bytes] = []
    fonts = {number: name.decode() for number, name in _SYMBOL_FONT.findall(source)}
    after_unicode = after_level_text = False
    groups, marked, at = [_Group()], LEVEL, 0
    while token := _TOKEN.match(source, at):
        at, piece, word = token.end(), token[0], token[2]
        if piece == b"{" or token[1]:
            groups.append(replace(groups[-1], ending=b"", is_data=groups[-1].is_data or bool(token[1])))
        group = groups[-1]
        is_text = word in _CHARACTERS if word else piece[:1] not in b"{}\r\n" and piece not in (b"\\\n", b"\\\r")
        if word == b"bin":
            at, piece = at + max(int(token[3] or 0), 0), b""
        elif word and not is_text:
            piece = _follow(group, word, token[3]) or piece
            piece = b"{" + piece if token[1] and not piece.startswith(b"{") else piece
        elif is_text and not group.is_data and (group.deleted or group.hidden):
            continue
        elif is_text and not word and not group.is_data and not after_unicode and group.font in fonts:
            piece = _symbols(piece, fonts[group.font])
        elif piece == b"}" and len(groups) > 1:
            piece = groups.pop().ending + piece
        wanted = group.shift if is_text and not group.is_data else LEVEL if word or piece.endswith(b"}") else marked
        if is_text and not group.is_data:
            # Converters from PDF move whole lines, so a power must be short and follow text that was not moved.
            if group.moved == LEVEL:
                after_level_text = True
            elif after_unicode and not word:
                wanted = marked
            elif after_level_text and _may_be_a_power(token, source[at : at + 1]):
                wanted = group.moved
            else:
                after_level_text = False
        elif word in (b"par", b"cell", b"line"):
            after_level_text = False
        # What follows a Unicode character stands in for it in old programs.
        after_unicode = word == b"u"
        if wanted != marked:
            written.append(_escaped(wanted))
            marked = wanted
        written.append(piece)
    return b"".join(written)


def _may_be_a_power(token: re.Match[bytes], following: bytes) -> bool:
    if token[2]:
        return token[2] == b"endash" or token[2] + (token[3] or b"") == b"u8722"
    text = token[0].decode("latin-1").strip()
    return bool(EXPONENT.fullmatch(text)) or (len(text) == 1 and following == b"}")


def _escaped(text: str) -> bytes:
    return b"{\\uc0%s}" % b"".join(b"\\u%d " % (ord(char) - 65536 * (ord(char) > 32767)) for char in text)


def _symbols(piece: bytes, font: str) -> bytes:
    if piece.startswith(b"\\'") and len(piece) == 4:
        return _escaped(symbols.shown(chr(int(piece[2:], 16)), font))
    return (
        piece
        if piece.startswith(b"\\")
        else _escaped(symbols.shown(re.sub(rb"[\r\n]", b"", piece).decode("latin-1"), font))
    )


def _follow(group: _Group, word: bytes, number: bytes | None) -> bytes | None:
    """Note what a control word changes. Returns what to write in its place, if anything."""
    is_on = number != b"0"
    if word in _SHIFTS:
        group.shift = _SHIFTS[word] if is_on else LEVEL
    elif word in (b"up", b"dn"):
        # In half points. Without a number it is 6.
        group.moved = LEVEL if int(number or 6) < 2 else UP if word == b"up" else DOWN
    elif word == b"f":
        group.font = number
    elif word == b"deleted":
        group.deleted = is_on
    elif word == b"v":
        group.hidden = is_on
    elif word in (b"plain", b"footnote"):
        group.shift, group.moved, group.font, group.hidden = LEVEL, LEVEL, None, False
        group.deleted &= word == b"footnote"
        group.is_data &= word == b"plain"
    elif word in (b"stylesheet", b"fonttbl", b"pict", b"listtext", b"pntext"):
        group.is_data = True
    elif word == b"shptxt":
        group.is_data = False
        return b"\\shptxt\\par "
    elif word == b"shprslt":
        # The text box once more, for old programs.
        return b"\\*\\unread "
    elif word == b"annotation":
        group.is_data, group.hidden, group.ending = False, False, b"]"
        return b"\\plain  [Comment: "
    elif _MARGINS.fullmatch(word) and number is None:
        group.ending = b"\\par "
        return b"\\plain "
    return None
