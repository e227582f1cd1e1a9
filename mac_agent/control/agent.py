"""The running agent, as the commands, the shell and the panel control it."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import Protocol

from mac_agent.asking import ask_here
from mac_agent.asking.waiting import WaitingCards
from mac_agent.calls import Call, Edits, Mac
from mac_agent.catalog import catalog
from mac_agent.checks import known
from mac_agent.control.inbox import Inbox
from mac_agent.control.messages import MCP_CLIENT, RESUME_IN_ORBIT, Event, ForwardedCall, Selection, Status
from mac_agent.control.selection import read_selection
from mac_agent.hotkey import Hotkey
from mac_agent.relay.presence import permission_reports
from mac_protocol.errors import MacError
from mac_protocol.grants import Policy
from mac_protocol.outcomes import Outcome, Proposal
from mac_protocol.wire import PermissionReport

Listener = Callable[[Event], None]
_SELECTION_SECONDS = 0.4
_LATE_SELECTION_SECONDS = 3  # After that a chip could slip into a question unseen.
_INBOX_SECONDS = 5


class Page(Protocol):
    def new_link(self) -> str: ...
    def close(self) -> None: ...


class Agent:
    def __init__(self, mac: Mac, serve_page: Callable[["Agent"], Page]) -> None:
        self.mac = mac
        self.cards = WaitingCards(self.announce)
        self.inbox = Inbox(mac.settings, self.announce)
        self.selected = Selection()
        self.ended = threading.Event()
        self.relaying, self.relay_problem = False, ""
        self.paused_in_orbit = False
        self.on_pause: Callable[[], None] = lambda: None
        self._serve_page, self._version = serve_page, version("orbit")
        self._page: Page | None = None
        self._listeners: dict[Listener, bool] = {}  # whether it is a shell
        self._stops: set[threading.Event] = set()
        self._dialogs: set[str] = set()
        self._shown = False
        self._starting, self._toggling, self._announcing = threading.Lock(), threading.Lock(), threading.RLock()

    @property
    def has_shell(self) -> bool:
        return any(self._listeners.copy().values())

    def status(self) -> Status:
        kept, cards = self.mac.settings.kept, len(self.cards.all()) + len(self._dialogs)
        inbox = None if (items := self.inbox.items) is None else len(items)
        count = cards + (inbox or 0)
        badge = "99+" if count > 99 else str(count or "")
        needs = f"{badge} things need you" if count > 1 else "1 thing needs you" if count else "Nothing needs you"
        here, in_orbit = kept.paused, self.paused_in_orbit
        pause = ("Paused here and in Orbit. " if here else "Paused in Orbit. ") if in_orbit else "Paused. " * here
        return Status(
            pid=os.getpid(),
            version=self._version,
            paused=here or in_orbit,
            paused_here=here,
            paused_in_orbit=in_orbit,
            needs_owner=count,
            cards=cards,
            inbox=inbox,
            badge=badge,
            summary=pause + needs + " on this Mac" * (inbox is None),
            problems=[*filter(None, [RESUME_IN_ORBIT * in_orbit, self.relay_problem, self.inbox.problem])],
            relaying=self.relaying,
            shell=self.has_shell,
            hotkey=kept.hotkey,
            grant=str(self.mac.settings.policy),
        )

    def permissions(self) -> list[PermissionReport]:
        return permission_reports(self.mac)

    def pause(self) -> None:
        self.mac.settings.kept.set_paused(True)
        self.on_pause()
        self.stop_work()
        self.announce()

    def resume(self) -> None:
        self.mac.settings.kept.set_paused(False)
        self.announce()

    def quit(self) -> None:
        self.ended.set()

    def set_hotkey(self, keys: str) -> None:
        self.mac.settings.kept.set_hotkey(Hotkey.parse(keys))
        self.announce()

    def selection(self) -> Selection:
        return read_selection(self.mac)

    def panel_url(self) -> str:
        """A link that works once. No port is open until the first is asked for."""
        with self._starting:
            if self.ended.is_set():
                raise MacError("orbit-mac is quitting.")
            self._page = self._page or self._serve_page(self)
            return self._page.new_link()

    def show_panel(self) -> None:
        """The panel takes the keyboard, so the selection is read first. A slow app's comes after the panel shows."""
        self.selected = waiting = Selection()
        too_late = time.monotonic() + _LATE_SELECTION_SECONDS

        def read() -> None:
            found = self.selection()
            if self.selected is waiting and time.monotonic() < too_late:
                self.selected = found
                self.announce()

        (reading := threading.Thread(target=read, daemon=True)).start()
        reading.join(_SELECTION_SECONDS)
        self._show()

    def hide_panel(self) -> None:
        if self._shown:
            self._shown, self.selected = False, Selection()
            self.publish(Event(kind="hide"))

    def toggle_panel(self) -> None:
        with self._toggling:
            (self.hide_panel if self._shown else self.show_panel)()

    def _show(self) -> None:
        self._shown = self.has_shell
        self.publish(Event(kind="show"))

    def ask(self, call: Call, proposal: Proposal, *, terminal: bool = True) -> Edits | None:
        """Shows a card that the owner does not expect: in the panel where a shell can bring that up."""
        if self.has_shell:
            if not self._shown:
                self._show()
            return self.cards.ask(call, proposal)
        self._dialogs.add(call.id)
        self.announce()
        try:
            return ask_here(self.mac.settings, call, proposal, terminal=terminal)
        finally:
            self._dialogs.discard(call.id)
            self.announce()

    def call(self, wanted: ForwardedCall, stop: threading.Event) -> tuple[Outcome, bool]:
        """The outcome, and whether there was a card. Any program of this user can get here, so the call needs this
        agent's grant as well as the caller's, and it is this agent that asks the owner."""
        policy = Policy.of_key(wanted.grant, catalog())
        if wanted.air_gap and known(wanted.name).network:
            policy = Policy.everywhere()
        call, cards = Call(wanted.name, wanted.arguments, MCP_CLIENT, wanted.id, stop), []

        def confirm(proposal: Proposal) -> Edits | None:
            cards.append(proposal)
            return self.ask(call, proposal, terminal=False)

        with self.stoppable(stop):
            return self.mac.narrowed(policy).call(call, confirm), bool(cards)

    @contextmanager
    def stoppable(self, stop: threading.Event) -> Iterator[None]:
        """For work that ends on a pause, on Stop in the dashboard and on quitting."""
        self._stops.add(stop)
        try:
            yield
        finally:
            self._stops.discard(stop)

    def stop_work(self) -> None:
        for stop in self._stops.copy():
            stop.set()

    @contextmanager
    def listening(self, listener: Listener, *, shell: bool = False) -> Iterator[None]:
        """`listener` is called on any thread and must not block. The first event is the status."""
        self._listeners[listener] = shell
        self.announce()
        threading.Thread(target=self.inbox.refresh, daemon=True).start()
        try:
            yield
        finally:
            del self._listeners[listener]
            self._shown = self._shown and self.has_shell
            self.announce()

    def announce(self) -> None:
        with self._announcing:  # Or an older status could arrive after a newer one.
            if self._listeners:
                self.publish(Event(kind="status", status=self.status()))

    def publish(self, event: Event) -> None:
        for listener in self._listeners.copy():
            listener(event)

    def watch_inbox(self) -> None:
        while not self.ended.wait(_INBOX_SECONDS):
            if self._listeners:
                self.inbox.refresh()

    def close(self) -> None:
        self.ended.set()
        # Stopping a change that is under way would leave its outcome unknown.
        with self.mac.between_changes(5):
            self.stop_work()
        with self._starting:
            if self._page:
                self._page.close()
        self.inbox.close()
