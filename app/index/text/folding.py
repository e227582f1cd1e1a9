"""Making the ways of typing one word the same."""

import re
import unicodedata

# Accents, Hebrew and Arabic vowel points, the Arabic stretching stroke, skin tones, and invisible characters.
MARKS = (
    "\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u0610-\u061a\u0640\u064b-\u065f\u0670\u06d6-\u06ed"
    "\u00ad\u200c-\u200f\u2060\ufe00-\ufe0f\U0001f3fb-\U0001f3ff"
)
APOSTROPHES = "'`´ʹʻʼʽʾʿ׳‘’‛′＇"
# In Ukrainian and Belarusian an apostrophe is part of a word's spelling, and does not join two words.
INNER_APOSTROPHE = rf"(?<=[\u0400-\u04ff])[{APOSTROPHES}](?=[єїюяеёіЄЇЮЯЕЁІ])"

_MARKS = re.compile(f"[{MARKS}]|{INNER_APOSTROPHE}")
_APOSTROPHE = re.compile(f"[{APOSTROPHES}]")
# Unicode's plain forms of these would run into what they follow: Acme™, report¹, 10⁶, 1½. Units such as m² should.
_RAISED = re.compile(r"[™℠]|(?:(?<=\d)|(?<=[^\W\d_]{3}))[⁰¹²³⁴-⁹¼-¾⅐-⅞]+")
_PLAIN = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "‐": "-", "–": "-", "־": "-", "♯": "#"}
    | {"װ": "וו", "ױ": "וי", "ײ": "יי"}
    # Persian and Urdu keyboards have their own yeh, kaf and heh, and the dots of a last letter are often left out.
    | dict(zip("یىےکةہۃھەٱ", "يييكههههها", strict=True))
    | {chr(zero + digit): str(digit) for zero in (0x660, 0x6F0) for digit in range(10)}
)
# No apostrophe, and no character that depends on its neighbours, so a table can stand in for all the steps.
_LAST_PLAIN = 0x17F
is_plain_latin = re.compile(f"[ -&(-_a-~À-{chr(_LAST_PLAIN)}]*").fullmatch


def fold(text: str) -> str:
    """Without case, accents or typographic variants."""
    if text.isascii():
        return text.lower()
    return text.translate(_FOLDED_LATIN) if is_plain_latin(text) else _folded(text)


def spelled(text: str) -> str:
    """In lower case, with the accents that a stemmer needs."""
    if text.isascii():
        return text.lower()
    return text.translate(_SPELLED_LATIN) if is_plain_latin(text) else _spelled(text)


def _folded(text: str) -> str:
    bare = _MARKS.sub("", unicodedata.normalize("NFKD", _tidied(text)).casefold())
    return unicodedata.normalize("NFC", bare).translate(_PLAIN)


def _spelled(text: str) -> str:
    return _MARKS.sub("", unicodedata.normalize("NFKC", _tidied(text)).lower())


def _tidied(text: str) -> str:
    return _RAISED.sub(r" \g<0> ", _APOSTROPHE.sub("'", text))


_FOLDED_LATIN, _SPELLED_LATIN = ([way(chr(code)) for code in range(_LAST_PLAIN + 1)] for way in (_folded, _spelled))
