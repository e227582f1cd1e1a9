"""What typing finds, with no model. Each source has a thread of its own, so that a slow one holds up no other."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from pydantic import BaseModel

from mac_agent import checks, dates
from mac_agent.areas.files.rows import finder_name
from mac_agent.calls import Call
from mac_agent.control.agent import Agent
from mac_agent.panel.apps import AppIndex
from mac_agent.panel.hits import Hit, Opening, hits_of
from mac_agent.panel.opening import dashboard_page
from mac_agent.permissions import PermissionState
from mac_protocol.content import owners_line, real
from mac_protocol.errors import Invalid, MacError
from mac_protocol.outcomes import Outcome

log = logging.getLogger(__name__)

MAX_QUERY_CHARS = 200
_DAYS_AHEAD = 90


class Group(BaseModel):
    source: str
    hits: list[Hit] = []
    missing: str = ""  # why it could not be searched, which must not look like having found nothing
    permission: str = ""  # one that macOS has not asked about yet


class _Undecided(Exception):
    """A key press must not bring up a prompt of macOS."""


@dataclass(frozen=True)
class Source:
    name: str
    find: Callable[[str, threading.Event], list[Hit]]
    tool: str = ""  # whose grant and permissions it needs
    least_bytes: int = 2
    pause: float = 0.015  # in which the apps reach the page, and the next key may spare the search
    busy: threading.Lock = field(default_factory=threading.Lock)


class Search:
    def __init__(self, agent: Agent) -> None:
        self._mac, self._inbox, self.apps = agent.mac, agent.inbox, AppIndex(agent.mac.settings)
        self.sources = [
            Source("Apps", self._apps, "open_app", least_bytes=1, pause=0),
            Source("Contacts", self._contacts, "search_contacts"),
            Source("Events", self._events, "search_events"),
            Source("Files", self._files, "search_files"),
            Source("Vault", self._vault, least_bytes=3, pause=0.1),
        ]

    def warm_up(self) -> None:
        def read() -> None:
            with suppress(MacError, OSError):
                self.apps.refresh()

        if self._mac.settings.macos:
            threading.Thread(target=read, daemon=True).start()

    def start(self, query: str, deliver: Callable[[Group], None], stop: threading.Event) -> None:
        """Delivers one group for each source, in the order in which they finish."""
        for source in self.sources:
            work = partial(self._search, source, " ".join(query.split()), deliver, stop)
            threading.Thread(target=work, name=source.name, daemon=True).start()

    def _search(self, source: Source, query: str, deliver: Callable[[Group], None], stop: threading.Event) -> None:
        group = Group(source=source.name)
        try:
            if len(query.encode()) >= source.least_bytes and len(query) <= MAX_QUERY_CHARS:
                stop.wait(source.pause)
                with source.busy:  # A source that hangs gets one query, and not one for every key.
                    if not stop.is_set():
                        self._check(source)
                        group.hits = source.find(query, stop)
        except _Undecided as undecided:
            group.permission = str(undecided)
        except MacError as error:
            group.missing = str(error)
        except Exception as error:  # The page waits for every group.
            log.error("Searching %s raised %s.", source.name, type(error).__name__)
            group.missing = f"The search failed unexpectedly ({type(error).__name__})."
        deliver(group)

    def _check(self, source: Source) -> None:
        if not source.tool:
            return
        if reason := checks.why_not_offered(tool := checks.known(source.tool), self._mac.settings):
            raise MacError("This needs macOS." if reason == "needs macOS" else "This Mac's grant leaves it out.")
        for permission in tool.needs:
            if permission.probe(self._mac.context()) is PermissionState.UNDETERMINED:
                raise _Undecided(permission.name)

    def _call(self, name: str, stop: threading.Event, **arguments: Any) -> Outcome:
        # A call's time-out sets its stop, which must not end the other sources' calls.
        outcome = self._mac.call(Call(name, arguments, stop=_OwnStop(stop)), lambda _: None)
        # What is no query for a source, such as a long question, finds nothing there.
        if outcome.status != "succeeded" and outcome.code != Invalid.code:
            raise MacError(outcome.text)
        return outcome

    def _apps(self, query: str, _: threading.Event) -> list[Hit]:
        return [
            Hit(
                kind="app",
                title=owners_line(app.name),
                details={"Where": real(finder_name(app.path.parent, self._mac.settings.home))},
                opens=Opening(how="open_app", arguments={"name": app.bundle_id or app.name}),
                app=str(app.path),
            )
            for app in self.apps.find(query)[:4]
        ]

    def _contacts(self, query: str, stop: threading.Event) -> list[Hit]:
        outcome = self._call("search_contacts", stop, query=query, limit=3)
        hits = hits_of(self._mac.context(), outcome.items)
        for hit, contact in zip(hits, outcome.data.get("contacts", ()), strict=True):
            hit.opens = Opening(how="contact", arguments={"id": contact["id"]})
        return hits

    def _events(self, query: str, stop: threading.Event) -> list[Hit]:
        context = self._mac.context()
        days = {"from": "today", "to": f"{context.now + timedelta(days=_DAYS_AHEAD):%F}"}
        return hits_of(context, self._call("search_events", stop, query=query, limit=3, **days).items)

    def _files(self, query: str, stop: threading.Event) -> list[Hit]:
        context = self._mac.context()
        hits = hits_of(context, self._call("search_files", stop, query=query, limit=6).items)
        return [hit for hit in hits if not self.apps.has(str(context.files.expand(hit.path)))]

    def _vault(self, query: str, _: threading.Event) -> list[Hit]:
        zone = self._mac.settings.zone
        return [
            Hit(
                kind="vault",
                title=owners_line(found["title"]),
                subtitle=owners_line(found["project"]),
                when=dates.show(datetime.fromisoformat(found["created_at"]), zone),
                body=owners_line(found["snippet"], 600),
                badges=["Disputed"] * bool(found.get("disputed")) + ["Outdated"] * bool(found.get("outdated")),
                details={"Kind": found["kind"], "By": owners_line(found["author"]), "Trust": found["trust"]},
                opens=dashboard_page(found["id"]),
            )
            for found in self._inbox.send("GET", "/search", query=query, limit=4)["hits"]
        ]


class _OwnStop(threading.Event):
    """Set by itself, or by the search that it is part of. Tools only ever poll a stop."""

    def __init__(self, search: threading.Event) -> None:
        super().__init__()
        self._search = search

    def is_set(self) -> bool:
        return super().is_set() or self._search.is_set()
