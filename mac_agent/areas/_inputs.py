"""Argument types and matching that the calendar, reminder, contact, photo and map tools share."""

import re
from collections.abc import Callable
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, StringConstraints

from mac_protocol.content import fold

_ADDRESS = re.compile(r"[^\s@<>‹›,;]+@[^\s@<>‹›,;.]+(\.[^\s@<>‹›,;.]+)+")


def _one_line(value: Any) -> Any:
    return " ".join(value.split()) if isinstance(value, str) else value


def _shows(text: str) -> str:
    if not fold(text):
        raise ValueError("must not be blank")
    return text


def _address(text: str) -> str:
    if not (text.isprintable() and _ADDRESS.fullmatch(text)):
        raise ValueError("must be one email address, such as lisa@example.com")
    return text


OneLine = BeforeValidator(_one_line)
AnyCase = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
AsList = BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value])

Text = Annotated[str, StringConstraints(max_length=500), OneLine]
Title = Annotated[str, StringConstraints(max_length=500), OneLine, AfterValidator(_shows)]
Id = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]
Notes = Annotated[str, StringConstraints(max_length=10_000)]
Email = Annotated[str, StringConstraints(strip_whitespace=True, max_length=254), AfterValidator(_address)]


def matcher(query: str) -> Callable[[str], bool]:
    """True for a text that holds every word of the query, ignoring case and accents. `*` fits any text."""
    words = [] if query == "*" else fold(query).split()

    def fits(text: str) -> bool:
        folded = fold(text) if words else ""
        return all(word in folded for word in words)

    return fits
