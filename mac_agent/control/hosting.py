"""Makes this process the running agent: its control socket, and with a key its connection to Orbit."""

import fcntl
import logging
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import IO

from mac_agent.calls import Mac
from mac_agent.control.agent import Agent, Page
from mac_agent.control.client import Control
from mac_agent.control.server import ControlServer
from mac_agent.relay.loop import Relay
from mac_protocol import wire
from mac_protocol.errors import Invalid, MacError
from orbit_client import NotConfigured, Orbit

log = logging.getLogger(__name__)

_RETRY_SECONDS = 1
_AWAY = "Agents cannot reach this Mac until Orbit answers again."


def _serve_page(agent: Agent) -> Page:
    from mac_agent.panel.server import PanelServer

    return PanelServer(agent)


class Host:
    """Works on background threads until it is closed. `agent.ended` is set when the owner quits."""

    def __init__(self, mac: Mac, agent_id: str | None = None, confirm: wire.Confirm = "dashboard") -> None:
        self.agent = Agent(mac, _serve_page)
        self.failure: Exception | None = None  # why the connection to Orbit ended for good
        self._server: ControlServer | None = None
        self._lock = self._open_lock()
        self._waiter = threading.Thread(target=self._listen_later, daemon=True)
        with ExitStack() as stack:
            stack.callback(self._stop_listening)
            stack.callback(self.agent.close)
            if mac.settings.orbit_key:
                self._start_relay(stack, agent_id, confirm)
            if not self._listen():
                log.info("Another orbit-mac of this user has the panel. This one takes it over when that ends.")
                self._waiter.start()
            threading.Thread(target=self.agent.watch_inbox, daemon=True).start()
            self._stack = stack.pop_all()

    def close(self) -> None:
        self._stack.close()

    def _open_lock(self) -> IO[bytes]:
        try:
            self.agent.mac.settings.kept.make_folder()
            return (self.agent.mac.settings.state / "control.lock").open("ab")
        except OSError as error:
            raise MacError(f"The folder ~/.orbit-mac cannot be used: {error.strerror}.") from None

    def _listen(self) -> bool:
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            self._server = ControlServer(self.agent)
        except BlockingIOError:
            return False
        except OSError as error:  # A home folder on a network share may hold no socket. Orbit's calls still work.
            log.warning("There is no panel, since ~/.orbit-mac cannot hold a socket: %s.", error.strerror)
        return True

    def _listen_later(self) -> None:
        while not (self.agent.ended.wait(_RETRY_SECONDS) or self._listen()):
            pass

    def _stop_listening(self) -> None:
        if self._waiter.is_alive():
            self._waiter.join()
        if self._server:
            self._server.close()
        self._lock.close()

    def _start_relay(self, stack: ExitStack, agent_id: str | None, confirm: wire.Confirm) -> None:
        agent, settings = self.agent, self.agent.mac.settings
        try:
            orbit = stack.enter_context(Orbit(settings.orbit_url, settings.orbit_key))
        except NotConfigured as error:
            raise Invalid(str(error)) from None
        relay = stack.enter_context(closing(Relay(agent.mac, orbit, agent_id, confirm, agent.ask)))
        relay.on_stop, agent.on_pause, agent.relaying = agent.stop_work, relay.halt, True

        def changed() -> None:
            if agent.relaying:
                agent.paused_in_orbit, agent.relay_problem = relay.paused, _AWAY * relay.link.away
                agent.announce()

        relay.link.on_change = changed

        def serve() -> None:
            try:
                relay.run()
            except Exception as error:
                cause = error if isinstance(error, MacError) else type(error).__name__
                agent.relaying, agent.relay_problem = False, f"Agents cannot reach this Mac through Orbit: {cause}"
                agent.paused_in_orbit = False
                agent.announce()
                self.failure = error

        threading.Thread(target=serve, name="relay", daemon=True).start()


@contextmanager
def joined(mac: Mac, agent_id: str | None = None, confirm: wire.Confirm = "dashboard") -> Iterator[Control]:
    """The running agent's control. Where there is none, this process is the agent until the block ends."""
    control = Control(mac.settings)
    with ExitStack() as stack:
        if not control.is_running():
            stack.enter_context(closing(Host(mac, agent_id, confirm)))
        yield control
