"""Taking known values out of a text, in each spelling that Orbit gives them."""

import re
import secrets
from collections.abc import Iterable
from typing import Any

REDACTED = "[redacted]"
# A shorter start may be one that all keys of its kind have.
TELLING_CHARS = 16


def _spellings(value: str) -> str:
    """A tag has it in lower case, a ref with other dashes, a title on one line, and stored JSON with `\\n`."""
    words = (re.sub(r"\\-|_", "[-_]", re.escape(word)) for word in value.split())
    return r"(?:\s|\\[rn])+".join(words)


class Blanker:
    def __init__(self, values: Iterable[str]) -> None:
        self.values = sorted(values, key=len, reverse=True)
        self._pattern = re.compile("|".join(f"({_spellings(value)})" for value in self.values), re.IGNORECASE)
        self._names = [f"redacted-{secrets.token_hex(4)}" for _ in self.values]

    def text(self, text: str, *, naming: bool = False) -> str:
        """`naming` is for a text that identifies something: each value gets a mark of its own."""
        text = self._pattern.sub(lambda found: self._names[(found.lastindex or 1) - 1] if naming else REDACTED, text)
        for value in self.values:
            # A title or an excerpt may have been cut inside the value.
            at = text.rfind(value[:TELLING_CHARS])
            if at >= 0 and value.startswith(text[at:].removesuffix("…")):
                return text[:at] + REDACTED
        return text

    def json(self, value: Any, *, naming: bool = False) -> Any:
        if isinstance(value, str):
            return self.text(value, naming=naming)
        if isinstance(value, list):
            return [self.json(each, naming=naming) for each in value]
        if isinstance(value, dict):
            return {self.text(key, naming=True): self.json(each, naming=naming) for key, each in value.items()}
        return value
