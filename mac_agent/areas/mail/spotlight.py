"""Finds words in the text of messages, where Spotlight shows Mail's files to this process."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta

from mac_agent.context import Context
from mac_agent.macos import process
from mac_protocol.errors import MacError, Stopped, Unreadable

MDFIND = "/usr/bin/mdfind"
_MESSAGES = 'kMDItemContentType == "com.apple.mail.emlx"'
_SECONDS = 8
_MAX_BYTES = 32 * 2**20
_RECHECK = {True: timedelta(hours=1), False: timedelta(minutes=10)}


class Spotlight:
    def __init__(self, context: Context) -> None:
        self._folder, self._clock = context.home / "Library/Mail", context.clock
        self._works = False
        self._checked: datetime | None = None

    def _find(self, query: str, *, first_only: bool = False) -> bytes:
        argv = [MDFIND, "-0", "-onlyin", str(self._folder), query]
        done = process.run(argv, timeout=_SECONDS, max_bytes=1 if first_only else _MAX_BYTES, truncate=first_only)
        if done.code:
            raise Unreadable("Spotlight failed.")
        return done.stdout

    def _rows(self, term: str) -> set[int]:
        escaped = re.sub(r'([\\"*])', r"\\\1", term)
        paths = self._find(f'{_MESSAGES} && kMDItemTextContent == "{escaped}*"cdw')
        return {int(number) for number in re.findall(rb"/(\d+)(?:\.partial)?\.emlx\0", paths)}

    def in_text(self, terms: Sequence[str]) -> dict[str, set[int]]:
        """For each term, the index rows with a word that starts so. Nothing if the text cannot be searched."""
        if not terms:
            return {}
        try:
            if self._checked is None or self._clock() - self._checked >= _RECHECK[self._works]:
                self._works, self._checked = bool(self._find(_MESSAGES, first_only=True)), self._clock()
            return {term: self._rows(term) for term in terms} if self._works else {}
        except Stopped:
            raise
        except MacError:
            self._works, self._checked = False, self._clock()
            return {}
