"""Words that are not made of letters and digits alone: `C++`, `C#`, `.NET` and emoji."""

import re

# A flag is two letters of their own kind.
_EMOJI = (
    "[\U0001f1e6-\U0001f1ff]{2}"
    "|[\u2194-\u21aa\u231a-\u23ff\u25b6\u25c0\u2600-\u27bf\u2934\u2935\u2b05-\u2b55\U0001f000-\U0001faff]"
)
# These are not the letter or the word that is left without the sign.
_WHOLE = r"(?<![a-z\d])[a-z](?:\+\+|#(?![a-z]))|(?<![a-z\d.])\.net(?![a-z])"
_IN_A_NAME = r"(?<![a-z\d])[a-z]{2,20}\+\+|(?:(?<=\b(?:asp|ado))|(?<=\b(?:vb|ml)))\.net(?![a-z])"
SYMBOL = re.compile(f"{_WHOLE}|{_IN_A_NAME}|{_EMOJI}", re.IGNORECASE)
_TAKEN_OUT = re.compile(_WHOLE)


def without_symbols(folded: str) -> str:
    return _TAKEN_OUT.sub(" ", folded)
