"""A hyphen at the end of a line either belongs to the word, as in INV-20417, or only breaks it, as in agree-ment."""

import re

_BREAK = re.compile(r"[-\u2010\u00ad] ?\n(?=\w)|-\n\n(?=[a-z])")
_WORD = re.compile(r"\w+(?:-\w+)*")
_MARK = "\ufdd5"
_BROKEN = re.compile(rf"(?<!\S)\S*?{_MARK}\S*")
_PUNCTUATION = "\"'“”‘’„«»()[]<>.,;:!?"
# As in "pre- and post-war".
_CONJUNCTIONS = frozenset("and or und oder bzw sowie och eller og".split())
# A trailing minus or dash ends an amount, and the next line starts another.
_AMOUNT = re.compile(r"\d[.,](\d\d)?$")


def rejoined(text: str) -> tuple[str, str]:
    """The text with the likelier reading of each broken word, and the other readings, by which it is found too."""

    def mark(found: re.Match[str]) -> str:
        before = text[max(found.start() - 4, 0) : found.start()]
        return _MARK if before[-1:].isalnum() and not _AMOUNT.search(before) else found[0]

    marked = _BREAK.sub(mark, text)
    unbroken = set(_WORD.findall(_BROKEN.sub(" ", marked).lower()))
    others: dict[str, None] = {}

    def settle(found: re.Match[str]) -> str:
        word = found[0].strip(_PUNCTUATION)
        kept, joined = word.replace(_MARK, "-"), word.replace(_MARK, "")
        if joined.lower() in unbroken and kept.lower() not in unbroken:
            return found[0].replace(_MARK, "")
        if word.rpartition(_MARK)[2] in _CONJUNCTIONS:
            others[joined] = None
            return found[0].replace(_MARK, "- ")
        keeps = kept.lower() in unbroken or _belongs(word, unbroken)
        if not re.search(rf"\d{_MARK}|{_MARK}\d", word):
            others[joined if keeps else kept] = None
        return found[0].replace(_MARK, "-" if keeps else "")

    return _BROKEN.sub(settle, marked), " ".join(others)


def _belongs(word: str, unbroken: set[str]) -> bool:
    before, _, after = word.partition(_MARK)
    if re.search(r"[\d@/._=-]", word) or len(before) == 1 or before[-1:].isupper() != after[:1].isupper():
        return True
    return min(len(before), len(after)) > 3 and {before.lower(), after.lower()} <= unbroken
