"""The limit on wrong keys from one address, counted for each minute in each server process.

An address may be a proxy or loopback, which many clients share, so a right key has to get through. But an answer that
tells right from wrong lets a guesser go on. So only a key that is short enough to guess, which the owner must have
chosen, is held back: while its address is trying many such keys, and unless it has worked from there before.
"""

import math
from collections import Counter, defaultdict

from app.access.service import hash_secret
from app.core.errors import RateLimited
from app.core.runtime import Runtime

MOST_WRONG = 30
_UNGUESSABLE_CHARS = 32


class WrongKeys:
    """Used on the event loop only, so it needs no lock."""

    def __init__(self, runtime: Runtime) -> None:
        self._clock = runtime.clock
        self._minute = 0
        self._wrong: Counter[str] = Counter()
        self._guesses: defaultdict[str, set[str]] = defaultdict(set)
        self._worked: set[tuple[str, str]] = set()

    def count(self, address: str, secret: str) -> None:
        self._turn_minute()
        self._wrong[address] += 1
        if len(secret) < _UNGUESSABLE_CHARS and not self._is_guessing(address):
            self._guesses[address].add(hash_secret(secret))
        if self._wrong[address] > MOST_WRONG:
            raise self._refusal()

    def let_through(self, address: str, secret: str) -> None:
        if len(secret) < _UNGUESSABLE_CHARS and (used := (address, hash_secret(secret))) not in self._worked:
            self._turn_minute()
            if self._is_guessing(address):
                raise self._refusal()
            self._worked.add(used)

    def _is_guessing(self, address: str) -> bool:
        return len(self._guesses.get(address, ())) > MOST_WRONG

    def _turn_minute(self) -> None:
        if (minute := int(self._clock().timestamp() // 60)) != self._minute:
            self._minute = minute
            self._wrong.clear()
            self._guesses.clear()

    def _refusal(self) -> RateLimited:
        wait = math.ceil(60 - self._clock().timestamp() % 60)
        return RateLimited(
            f"Over {MOST_WRONG} wrong keys came from this address in a minute. Check the key. Try again in {wait} s.",
            retry_after=wait,
        )
