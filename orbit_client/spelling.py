"""Noticing an environment variable that was meant to be another. Ignored, ORBIT_KYE would lead to the default key."""

import os
from itertools import takewhile

_PREFIX = "ORBIT_"


def is_slip_for(typed: str, meant: str) -> bool:
    """Whether one letter is wrong, missing, extra or swapped with the next, in any case. `meant` is in capitals."""
    typed = typed.upper()
    at = sum(takewhile(bool, map(str.__eq__, typed, meant)))
    typed, meant = typed[at:], meant[at:]
    if typed in (meant, meant[1:], meant[1:2] + meant[:1] + meant[2:]):
        return True
    # ORBITZ_URL belongs to another program, and ORBIT_KEY2 is where someone keeps a second key.
    return at >= len(_PREFIX) and not typed.isdigit() and typed[1:] in (meant, meant[1:])


def misspelling_of(name: str) -> str | None:
    """The variable that is set in place of this one, if this one is not."""
    if name in os.environ:
        return None
    return next((typed for typed in os.environ if is_slip_for(typed, name)), None)
