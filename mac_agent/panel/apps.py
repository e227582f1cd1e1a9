"""The installed apps, kept in memory, so that the first hits need no disk."""

import re
import threading
import time
from dataclasses import dataclass

from mac_agent.areas.apps.installed import App, installed_apps
from mac_agent.macos import workspace
from mac_agent.settings import Settings
from mac_protocol.content import fold

_FRESH_SECONDS = 30
_WORD = re.compile(r"[^\W_]+")


@dataclass(frozen=True)
class _Name:
    whole: str
    words: tuple[str, ...]
    initials: str

    @classmethod
    def of(cls, name: str) -> "_Name":
        parts = _WORD.findall(fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)))
        return cls(fold(name), (*_WORD.findall(fold(name)), *parts), "".join(part[0] for part in parts))

    def rank(self, query: str, words: list[str]) -> int | None:
        if self.whole.startswith(query):
            return int(self.whole != query)
        if words and all(any(word.startswith(each) for word in self.words) for each in words):
            return 2
        return 3 if self.initials.startswith(query) else None


class AppIndex:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._apps: list[tuple[App, list[_Name]]] | None = None
        self._read_at = -float("inf")
        self._reading = threading.Lock()

    def refresh(self) -> None:
        with self._reading:
            if time.monotonic() - self._read_at > _FRESH_SECONDS:
                apps = installed_apps(self._settings.home, workspace.preferred_languages())
                self._apps, self._read_at = [(app, [*map(_Name.of, app.names)]) for app in apps], time.monotonic()

    def find(self, text: str) -> list[App]:
        if self._apps is None:
            self.refresh()
        query, ranked = fold(text), []
        words = _WORD.findall(query)
        for app, names in self._apps or () if query else ():
            if ranks := [rank for name in names if (rank := name.rank(query, words)) is not None]:
                ranked.append((min(ranks), len(app.name), app))
        return [app for *_, app in sorted(ranked, key=lambda each: each[:2])]

    def has(self, bundle: str) -> bool:
        return any(str(app.path) == bundle for app, _ in self._apps or ())
