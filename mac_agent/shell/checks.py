"""What `orbit-mac doctor` can find out about the shell and the panel. Each gives a finding or raises `MacError`."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx2

from mac_agent.calls import Mac
from mac_agent.control.agent import Agent
from mac_agent.control.client import Control
from mac_agent.macos import process
from mac_agent.macos.frameworks import load, wait_for
from mac_agent.panel import previews
from mac_agent.panel.server import PanelServer
from mac_agent.shell import carbon, main_thread
from mac_agent.shell.window import PAGE_HAS_HEARD_THE_AGENT, Window
from mac_protocol.errors import MacError

PAGE_SECONDS = 20
_NO_DESKTOP = "not checked, since this session has no desktop"


def frameworks() -> str:
    load("AppKit")
    load("WebKit")
    return "AppKit and WebKit load"


def hotkey(mac: Mac, *, shell_runs: bool) -> str:
    key = mac.settings.kept.hotkey
    if not main_thread.has_desktop():
        return _NO_DESKTOP
    if shell_runs:
        carbon.refuse_a_system_shortcut(key)
        return f"{key.text}; the menu says so if another app has it"
    carbon.try_out(key)
    return f"{key.text} can be registered"


def thumbnails() -> str:
    with TemporaryDirectory() as folder:
        (file := Path(folder, "self-test.txt")).write_text("Orbit")
        process.run([previews.QLMANAGE, "-t", "-s", "64", "-o", folder, str(file)], timeout=PAGE_SECONDS)
        if not any(Path(folder).glob("*.png")):
            raise MacError(f"{previews.QLMANAGE} drew nothing, so the panel will show icons only.")
    return "are drawn by Quick Look"


@contextmanager
def _link(mac: Mac) -> Iterator[str]:
    """To the running agent's page, or else to that of one which takes no calls."""
    if (control := Control(mac.settings)).is_running():
        yield control.panel_url()
        return
    with closing(Agent(mac, PanelServer)) as agent:
        yield agent.panel_url()


def page(mac: Mac) -> str:
    with _link(mac) as link, httpx2.Client(base_url=link.partition("#")[0], trust_env=False) as client:
        try:
            answers = client.get("/").status_code, client.post("/api/changes").status_code
        except httpx2.HTTPError as error:
            raise MacError(f"Its port on 127.0.0.1 cannot be reached ({error}). Look for a network filter.") from None
    if answers != (200, 401):
        raise MacError(f"Its page and a request without the secret got {answers}, and should get (200, 401).")
    return "is served on 127.0.0.1, and refuses a request without the secret"


def web_view(mac: Mac) -> str:
    """Builds the shell's window, unseen, and waits until the page in it has heard from the agent."""
    if not main_thread.has_desktop():
        return _NO_DESKTOP
    main_thread.application()
    window, deadline = Window(lambda: None, lambda: None), time.monotonic() + PAGE_SECONDS
    with _link(mac) as link:
        window.load(link)
        while not wait_for(partial(window.ask_page, PAGE_HAS_HEARD_THE_AGENT), "WebKit", PAGE_SECONDS, pump=True)[0]:
            if window.failure or time.monotonic() > deadline:
                raise MacError(window.failure or f"The panel's page did not start within {PAGE_SECONDS} seconds.")
    return "runs the panel's page"
