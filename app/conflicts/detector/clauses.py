"""The clauses of a sentence that assert something, in plain wording."""

import re
from collections.abc import Iterator

from app.conflicts.detector import lexicon

_LEAD_INS = "note|update|reminder|decision|fyi|correction|policy|rule|fact|summary|finding|result|status|conclusion"
_REWORDED = [
    (re.compile(pattern, re.IGNORECASE), plain)
    for pattern, plain in (
        (r"’", "'"),
        (r"\b(?:can't|cannot)", "can not"),
        (r"\bwon't", "will not"),
        (r"n't\b", " not"),
        (r"'(?:ll|ve|re|m|d)\b", ""),
        # What is set aside is not claimed: "$49, not $59".
        (r"(?:, not|,? (?:instead of|rather than)|, (?:up|down) from) [^,]*", ""),
        (r" ?\([^()]*\)", ""),
        # Who said it, or where, does not change what is said.
        (r"^(?:according to|as per|as \w+ed|after|from now on)\b[^,]{0,60}, ", ""),
        (rf"^(?:{_LEAD_INS})(?:[:,]| [—–-]) ", ""),
        # What was done to find out, unless that names whose fact it is: "Checked the config: …".
        (r"^(?!.*\b(?:competit|rival|their))(?:\w+ed(?-i:(?: [a-z]+){0,4})|\w+ (?:sent|done)): (?=(?:\S+ ){3})", ""),
        # A limit that only the owner may lift is a limit.
        (r"(\d[^,;]*) without (?:asking|checking|(?:my |prior |written )?(?:approval|sign-off))[^,;]*", r"\1"),
    )
]
_BREAK = re.compile(
    r"; | [—–] (?=\D)|,? (?:but|because|although|whereas|while|so that) |, (?:and|so|which|since|as) "
    r"| and (?=(?:we|I|it) |(?:the|our) (?:\w+ ){1,3}(?:is|has|costs|will|does)\b|\w+ (?:is|has|costs)\b)"
)
_NOT_NOW = re.compile(r"\bused to\b|\bnot (?:sure|clear|true)\b|\btodo\b|\bnext time\b")
_WORD = re.compile(r"\w+")


def asserted_clauses(sentence: str) -> Iterator[str]:
    if sentence.rstrip('"”)').endswith("?") or not _is_asserted(opening := _BREAK.split(sentence, 1)[0]):
        return
    for pattern, plain in _REWORDED:
        if pattern.search(sentence):
            sentence = pattern.sub(plain, sentence)
    yield from [sentence] if sentence == opening else filter(_is_asserted, _BREAK.split(sentence))


def _is_asserted(clause: str) -> bool:
    clause = clause.casefold().replace("at most", "").replace("without asking", "")
    words = _WORD.findall(clause)
    if not words or words[0] in lexicon.POINTING_BACK or _NOT_NOW.search(clause):
        return False
    return lexicon.UNASSERTED.isdisjoint(words)
