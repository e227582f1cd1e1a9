"""The `query` of the mail, notes and messages searches: words, and phrases in double quotes."""

import re
import unicodedata

from mac_protocol.errors import Invalid

MAX_TERMS = 5
MAX_TERM_CHARS = 100
MAX_QUERY_CHARS = 2_000
HELP = f'At most {MAX_TERMS} words or "quoted phrases" of up to {MAX_TERM_CHARS} characters, which must all occur'
_TERM = re.compile(r'["„“”]([^"„“”]*)["“”]|([^\s"„“”]+)')
_ACCENTS = re.compile("[\u0300-\u036f]")


def terms_of(query: str) -> list[str]:
    """The distinct terms. There are none in "*", which matches everything."""
    found = (phrase or word.strip("*") for phrase, word in _TERM.findall(unicodedata.normalize("NFC", query)))
    terms = list(dict.fromkeys(" ".join(term.split()) for term in found if term.strip()))
    if len(terms) > MAX_TERMS:
        raise Invalid(f"query has {len(terms)} words or phrases; use the {MAX_TERMS} most distinctive.")
    if any(len(term) > MAX_TERM_CHARS for term in terms):
        raise Invalid(f"A word or phrase in query may have at most {MAX_TERM_CHARS} characters.")
    return terms


def unaccented(text: str) -> str:
    """In lower case and without accents. Unlike `content.fold`, it is quick enough for every row of a store."""
    return text.lower() if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).casefold()


def excerpt(text: str, term: str, length: int) -> str:
    """A stretch of `text` that starts shortly before `term`, or at the beginning."""
    start = max(0, unaccented(text).find(unaccented(term)) - length // 3)
    return ("…" if start else "") + text[start : start + 2 * length]
