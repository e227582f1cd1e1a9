"""Joins the menu, the hotkey and the window to the agent."""

import logging
import os
import queue
import textwrap
import threading
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from typing import Protocol

from mac_agent.control.address import SOCKET
from mac_agent.control.client import Control, NotRunning
from mac_agent.control.messages import Event, Status
from mac_agent.hotkey import Hotkey
from mac_agent.settings import Settings
from mac_agent.shell import carbon, main_thread, subclasses
from mac_agent.shell.main_thread import guarded, on_main
from mac_agent.shell.menus import MenuBarItem, Row, add_edit_menu
from mac_agent.shell.window import Window
from mac_protocol.errors import MacError

log = logging.getLogger(__name__)

_OFFERED_KEYS = ("option+space", "control+shift+space", "shift+command+space", "control+option+o")
_RETRY_SECONDS = 0.3
_MENU_COLUMNS = 60


class Login(Protocol):
    def is_on(self) -> bool: ...
    def toggle(self) -> None: ...


class Shell:
    def __init__(self, settings: Settings, control: Control, login: Login) -> None:
        self._settings, self._control, self._login = settings, control, login
        self._status: Status | None = None  # None while there is no agent
        self._hotkey_problem = self._refusal = ""
        self._requests: queue.SimpleQueue[Callable[[], object] | None] = queue.SimpleQueue()
        self._ended = threading.Event()
        self._app = main_thread.application()
        self._window = Window(partial(self._send, control.hide_panel), partial(self._send, self._load_page))
        self._item = MenuBarItem(self._draw)
        # The window waits for the agent's "show", which comes once the selection has been read.
        self._hotkey = carbon.GlobalHotkey(partial(self._send, control.toggle_panel))
        add_edit_menu(self._app)

    def run(self, close_agent: Callable[[], None]) -> None:
        """Until the owner quits or a signal comes. At logout AppKit exits by itself, so it calls `close_agent`."""
        self._delegate = subclasses.application_delegate(close_agent)
        self._app.setDelegate_(self._delegate)
        hosts_the_agent = self._control.status().pid == os.getpid()
        with closing(self._hotkey), main_thread.without_app_nap(), main_thread.on_signals(self._end):
            self._draw()
            threading.Thread(target=self._follow, args=(hosts_the_agent,), name="events", daemon=True).start()
            threading.Thread(target=self._send_requests, name="requests", daemon=True).start()
            try:
                self._app.run()
            finally:
                self._ended.set()
                self._requests.put(None)

    def _end(self) -> None:
        self._item.close_menu()
        self._window.hide()
        main_thread.stop(self._app)

    # Off the main thread

    def _follow(self, hosts_the_agent: bool) -> None:
        """An agent that crashed leaves its socket behind, and launchd starts it again. The shell does not take its
        place meanwhile, which would put the shell's grant in place of the one that the owner gave."""
        try:
            while True:
                with suppress(NotRunning):
                    for event in self._control.events(shell=True, stop=self._ended):
                        on_main(self._take, event)
                if hosts_the_agent or not (self._settings.state / SOCKET).exists():
                    return
                on_main(self._lose_agent)
                if self._ended.wait(_RETRY_SECONDS):
                    return
        finally:
            if not self._ended.is_set():
                on_main(self._end)

    def _send_requests(self) -> None:
        """One at a time, so that a hide and the hotkey after it arrive in that order."""
        while request := self._requests.get():
            guarded(self._attempt, request)

    def _attempt(self, request: Callable[[], object]) -> None:
        try:
            request()
        except NotRunning:
            pass  # The menu says so already.
        except MacError as error:
            on_main(self._refuse, str(error))

    def _load_page(self) -> None:
        on_main(self._window.load, self._control.panel_url())

    def _quit(self) -> None:
        try:
            self._control.quit()
        finally:
            on_main(self._end)

    # On the main thread

    def _send(self, request: Callable[[], object]) -> None:
        self._requests.put(request)

    def _take(self, event: Event) -> None:
        match event.kind:
            case "status":
                if self._status is None:
                    self._send(self._load_page)
                self._status = event.status
                self._draw()
            case "show":
                self._window.show()
            case "hide":
                self._window.hide()
            case "drag":
                self._window.drag(event.path)

    def _lose_agent(self) -> None:
        if self._status:
            self._status = None
            self._window.hide()
            self._draw()

    def _refuse(self, reason: str) -> None:
        log.warning(reason)
        self._refusal = reason
        self._draw()

    def _row(self, title: str, action: Callable[[], object], *, checked: bool = False) -> Row:
        def chosen() -> None:
            self._refusal = ""
            self._attempt(action)
            self._draw()

        return Row(title, chosen, checked)

    def _choose_hotkey(self, hotkey: Hotkey) -> None:
        if hotkey != self._hotkey.held:
            carbon.try_out(hotkey)
        self._send(partial(self._control.set_hotkey, hotkey.text))

    def _hold(self, hotkey: Hotkey) -> None:
        """Tried again whenever the menu is drawn, since the app that had the key may have quit."""
        try:
            self._hotkey.hold(hotkey)
            self._hotkey_problem = ""
        except MacError as error:
            if str(error) != self._hotkey_problem:
                log.warning(str(error))
            self._hotkey_problem = str(error)

    def _draw(self) -> None:
        status, quit_row = self._status, Row("Quit Orbit", partial(self._send, self._quit))
        if status is None:
            waiting = "Waiting for the agent to start"
            self._item.draw("circle.dotted", "", waiting, [Row(waiting), Row(), quit_row])
            return
        self._hold(status.hotkey)
        own_problems = [*filter(None, [self._hotkey_problem, self._refusal])]
        notes = [Row(line) for text in own_problems + status.problems for line in textwrap.wrap(text, _MENU_COLUMNS)]
        keys = [
            self._row(key.label, partial(self._choose_hotkey, key), checked=key == status.hotkey)
            for key in dict.fromkeys([*map(Hotkey.parse, _OFFERED_KEYS), status.hotkey])
        ]
        pause = ("Resume", self._control.resume) if status.paused_here else ("Pause", self._control.pause)
        rows = [
            *(Row(status.summary), *notes, Row()),
            self._row("Show Panel", partial(self._send, self._control.show_panel)),
            self._row(pause[0], partial(self._send, pause[1])),
            Row(),
            Row(f"Hotkey: {status.hotkey.label}", rows=[*keys, Row(), Row("Any other: orbit-mac hotkey KEYS")]),
            self._row("Start at Login", self._login.toggle, checked=self._login.is_on()),
            *(Row(), quit_row),
        ]
        text = f"{status.badge} {'!' * bool(own_problems)}".strip()
        self._item.draw("pause.circle" if status.paused else "circle.circle", text, status.summary, rows)
