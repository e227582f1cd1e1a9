"""What an Inbox item keeps of a credential: enough to find it again in a text, but not the value."""

import hashlib
from collections.abc import Iterator
from typing import NamedTuple, Self

from app.core.credentials.finding import Credential


def _digest(value: str) -> str:
    return hashlib.blake2b(value.encode(errors="replace"), digest_size=16).hexdigest()


class Trace(NamedTuple):
    rule: str
    start: str
    length: int
    digest: str

    @classmethod
    def of(cls, found: Credential) -> Self:
        return cls(found.rule, found.value[: min(4, len(found.value) // 5)], len(found.value), _digest(found.value))

    def values_in(self, text: str) -> Iterator[str]:
        at = -1
        while (at := text.find(self.start, at + 1)) >= 0:
            if _digest(value := text[at : at + self.length]) == self.digest:
                yield value
