"""`orbit-mac run`: asks Orbit for work in a long poll, so the Mac listens on no port of the network."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from mac_agent.asking import Ask, ask_here
from mac_agent.calls import Mac
from mac_agent.relay import presence
from mac_agent.relay.answering import Answering
from mac_agent.relay.link import Closing, Link
from mac_agent.relay.steps import Steps
from mac_protocol import errors, wire
from orbit_client import Orbit, OrbitError, Refused

log = logging.getLogger(__name__)

_LOOK_AROUND_SECONDS = 60
_PARTING_SECONDS = 3


class Relay:
    def __init__(
        self, mac: Mac, orbit: Orbit, agent_id: str | None, confirm: wire.Confirm, ask: Ask | None = None
    ) -> None:
        self._mac, self.link = mac, Link(orbit)
        self.on_stop: Callable[[], None] = lambda: None  # The owner pressed Stop on the Mac page.
        self._closed = threading.Lock()
        self._register = partial(presence.register, mac, self.link, agent_id, confirm)
        self._steps = Steps(mac, self.link, confirm, ask or partial(ask_here, mac.settings))
        self._answering = Answering(mac, self.link, self._steps)
        self._signals = wire.Signals()
        self._reported: list[wire.PermissionReport] | None = None
        self._background = [
            threading.Thread(target=each, daemon=True) for each in (self._answering.run, self._look_around)
        ]
        mac.publish_view = partial(presence.publish_view, self.link)

    def run(self) -> None:
        try:
            self._connect()
            for thread in self._background:
                thread.start()
            while not self.link.closing.is_set():
                self._poll()
        except Closing:
            pass
        except Refused as error:
            raise (errors.Refused if error.status in (401, 403) else errors.MacError)(error.detail) from None
        finally:
            self.close()

    @property
    def paused(self) -> bool:
        """In Orbit. That does not hold while Orbit is away, since the owner could not lift it."""
        return self._signals.paused and not self.link.away

    def halt(self) -> None:
        """Stops the calls that are under way, and the assistant."""
        self._answering.stop.set()
        for step in self._steps.holding:
            self._steps.stop(step)

    def _connect(self) -> None:
        agent_id, signals = self._register()
        self._signals, self._reported = signals.model_copy(update={"message": None}), None
        self.link.on_change()
        log.info("Ready: serving %s as %s.", self.link.orbit.api.url, agent_id)

    def _poll(self) -> None:
        poll = wire.Poll(instance=self.link.instance, holding=self._steps.holding, signals=self._signals)
        try:
            work = wire.Work.model_validate(self.link.send("/mac/poll", poll, timeout=wire.POLL_SECONDS + 10))
        except Refused as error:
            if error.status != 404:
                raise
            self._connect()  # The server's database was restored from before this Mac.
            return
        if self.link.closing.is_set():
            return
        for step in work.stop:
            self._steps.stop(step)
        self._obey(work.signals)
        for step in work.start:
            self._steps.start(step, work.orders.get(step.call_id))

    def _obey(self, signals: wire.Signals) -> None:
        before, self._signals = self._signals, signals
        if signals.paused != before.paused:
            self.link.on_change()
        if signals.stops != before.stops:
            self._answering.stop.set()
            self.on_stop()
            threading.Thread(target=self._mac.resources.close, daemon=True).start()
        elif signals.browser_closes != before.browser_closes:
            threading.Thread(target=self._close_browser, daemon=True).start()
        if signals.message and signals.message != before.message:
            self._answering.message_waits.set()

    def _close_browser(self) -> None:
        from mac_agent.areas.browser.session import close_browser

        close_browser(self._mac.context())

    def _look_around(self) -> None:
        """On a thread of its own, because macOS can be slow to say how a permission stands."""
        with suppress(Closing):
            while True:
                self._mac.journal.erase_old(self._mac.clock())
                if (reports := presence.permission_reports(self._mac)) != self._reported:
                    with suppress(Refused):
                        self.link.send(
                            "/mac/permissions", wire.Permissions(instance=self.link.instance, permissions=reports)
                        )
                        self._reported = reports
                if self.link.closing.wait(_LOOK_AROUND_SECONDS):
                    return

    def close(self) -> None:
        """Any thread may call it. One that is in a long poll notices only when that ends."""
        if not self._closed.acquire(blocking=False):
            return
        self.link.closing.set()
        self._answering.stop.set()
        self._answering.message_waits.set()
        self._steps.close()
        for thread in filter(threading.Thread.is_alive, self._background):
            thread.join(_PARTING_SECONDS)
        self._mac.publish_view = lambda _: None
        with suppress(OrbitError):
            self.link.orbit.api.json(
                "POST", "/mac/bye", body={"instance": self.link.instance}, retry_seconds=0, timeout=_PARTING_SECONDS
            )
