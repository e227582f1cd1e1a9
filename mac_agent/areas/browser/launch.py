"""Starts an installed Chrome or Chromium with an empty profile whose only way out is a gate."""

import importlib.util
import os
import shutil
import socket
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from mac_agent import environment
from mac_agent.areas.browser.gate import Gate
from mac_agent.settings import Settings
from mac_protocol.errors import MacError

if TYPE_CHECKING:
    from playwright.async_api import BrowserContext, ProxySettings

WIDTH, HEIGHT = 1280, 800
_MAC_APPS = ("Google Chrome", "Chromium", "Microsoft Edge", "Brave Browser")
_PROGRAMS = ("google-chrome", "google-chrome-stable", "chromium", "chromium-browser", "microsoft-edge")
# These close the ways around a proxy: the browser's own name look-ups, QUIC, and WebRTC's UDP.
_FLAGS = (
    "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1",
    "--disable-quic",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    # An error page would otherwise repeat its request by itself, with no card and in the middle of a later call.
    "--disable-auto-reload",
)


def find_browser(settings: Settings) -> str:
    if importlib.util.find_spec("playwright") is None:
        raise MacError("The browser needs Playwright. Install Orbit with its `mac` extra.")
    if chosen := settings.variables.browser:
        if found := shutil.which(os.path.expanduser(chosen)):
            return found
        raise MacError(f"No browser is installed at ORBIT_MAC_BROWSER: {chosen} is not a program.")
    folders = (Path("/Applications"), settings.home / "Applications")
    apps = [str(folder / f"{name}.app/Contents/MacOS/{name}") for name in _MAC_APPS for folder in folders]
    for candidate in (*apps, *_PROGRAMS):
        if found := shutil.which(candidate):
            return found
    raise MacError("No supported browser is installed. Install Chrome or Chromium, or name one in ORBIT_MAC_BROWSER.")


def _proxy(port: int) -> "ProxySettings":
    # Without this rule, Chromium goes to loopback and link-local addresses directly.
    return {"server": f"socks5://127.0.0.1:{port}", "bypass": "<-loopback>"}


@asynccontextmanager
async def contained_profile(settings: Settings, gate: Gate) -> AsyncIterator["BrowserContext"]:
    program = find_browser(settings)
    from playwright.async_api import Error, async_playwright

    async with AsyncExitStack() as stack:
        port = await stack.enter_async_context(gate.listening())
        # The browser's own traffic, such as updates and statistics, goes to a port that accepts nothing.
        dead_end = stack.enter_context(socket.socket())
        dead_end.bind(("127.0.0.1", 0))
        playwright = await stack.enter_async_context(async_playwright())
        try:
            browser = await playwright.chromium.launch(
                executable_path=program,
                args=_FLAGS,
                proxy=_proxy(dead_end.getsockname()[1]),
                chromium_sandbox=settings.variables.browser_sandbox,
                env={**environment.for_child(*environment.BROWSER)},
                timeout=30_000,
            )
        except Error as error:
            no_sandbox = "sandbox" in error.message.partition("<launching>")[0].lower()
            hint = " Its sandbox does not work here; ORBIT_MAC_BROWSER_SANDBOX=off runs it without." * no_sandbox
            raise MacError(f"The browser at {program} did not start.{hint}") from error
        stack.push_async_callback(browser.close)
        yield await browser.new_context(
            proxy=_proxy(port),
            viewport={"width": WIDTH, "height": HEIGHT},
            accept_downloads=False,
            service_workers="block",
        )
