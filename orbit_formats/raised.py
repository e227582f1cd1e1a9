"""Raised and lowered characters in plain text, where 10⁶ must not become 106.

A reader puts `UP` or `DOWN` before such a stretch and `LEVEL` after it, and calls `written_out` on the whole text.
The marks are Unicode's noncharacters, which are set aside for such use.
"""

import re

UP, DOWN, LEVEL = "\ufdd0", "\ufdd1", "\ufdd2"

_FORMS = {
    UP: dict(zip("0123456789+-−–=()ne", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿᵉ", strict=True)),
    DOWN: dict(zip("0123456789+-−–=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎", strict=True)),
}
# What is taken for a power or an index where someone has only moved it up or down by hand.
EXPONENT = re.compile(r"[-−–+]?[\d.,]{0,6}[-−+]?")
_ORDINAL_ENDINGS = frozenset("st nd rd th er re ère ème".split())
_STRETCH = re.compile(f"([{UP}{DOWN}])((?:[^{UP}{DOWN}{LEVEL}\n\t]|{LEVEL}\\1)*)")


def written_out(text: str) -> str:
    return _STRETCH.sub(_written, text).replace(LEVEL, "")


def _written(found: re.Match[str]) -> str:
    shift = found[1]
    stretch = found[2].replace(LEVEL + shift, "")
    core, forms = stretch.strip(), _FORMS[shift]
    if core and all(char in forms for char in core):
        return stretch.replace(core, "".join(forms[char] for char in core))
    if core.lower() in _ORDINAL_ENDINGS or not any(map(str.isalnum, core)):
        return stretch
    return stretch.replace(core, ("^" if shift == UP else "_") + (core if len(core) == 1 else f"({core})"))
