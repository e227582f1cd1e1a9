"""The open pages: what happens to them, and what they showed when they were last looked at."""

import asyncio
import re
import secrets
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

from playwright.async_api import BrowserContext, Dialog, Error, Frame, Page, Request

from mac_agent.areas.browser.gate import Gate
from mac_agent.areas.browser.outline import Outline, outline
from mac_agent.links.reach import endpoint
from mac_protocol.content import line
from mac_protocol.errors import MacError, NotFound, Refused
from mac_protocol.results import Image, View

PASSWORD_FIELDS = "input[type=password i], [autocomplete*=password i], [autocomplete*=one-time-code i]"
LOAD_SECONDS = 30
_MAX_TABS = 5
_MAX_NOTES = 10
_MAX_PICTURE_HEIGHT = 6000
_QUIET_SECONDS, _SETTLE_SECONDS = 0.25, 3
_SHOWN_SCHEMES = ("http://", "https://", "about:blank", "blob:http", "chrome-error:")


@dataclass(frozen=True)
class Snapshot:
    id: str
    page: Page
    url: str
    title: str
    outline: Outline
    navigations: Counter[Frame]


class Tabs:
    """The newest tab is the one in use. A page that opens another puts that one on top."""

    def __init__(self, profile: BrowserContext, gate: Gate) -> None:
        self.profile, self.gate = profile, gate
        self.latest: Snapshot | None = None
        self.navigations: Counter[Frame] = Counter()
        self.accept_dialog = False
        self.failure: MacError | None = None  # why the last page did not load
        self.stuck = False  # the tab crashed or stopped answering
        self._notes: list[str] = []
        self._loading: set[Request] = set()
        self._last_traffic = 0.0
        profile.on("page", self._adopt)
        profile.on("dialog", self._answer)
        profile.on("request", self._on_request)
        profile.on("requestfinished", self._on_finished)
        profile.on("requestfailed", self._on_failed)

    @property
    def page(self) -> Page:
        if not self.profile.pages:
            raise MacError("The page has closed. Call browser_open.")
        return self.profile.pages[-1]

    def note(self, text: str) -> None:
        if text not in self._notes and len(self._notes) < _MAX_NOTES:
            self._notes.append(text)

    def take_notes(self) -> list[str]:
        notes, self._notes = self._notes, []
        return notes

    def begin_action(self) -> None:
        self.latest = self.failure = None
        self._loading.clear()

    async def settle(self) -> None:
        """Waits for what an action set off. Some pages never stop loading, so it is only for a while."""
        self._last_traffic = started = time.monotonic()
        while self._loading or time.monotonic() < self._last_traffic + _QUIET_SECONDS:
            navigating = not self.failure and any(_is_main_navigation(request) for request in self._loading)
            if time.monotonic() > started + (LOAD_SECONDS / 2 if navigating else _SETTLE_SECONDS):
                self.note("The page is still loading.")
                break
            await asyncio.sleep(0.05)

    async def read(self) -> Outline:
        page = self._shown_page()
        tree = await page.aria_snapshot_json(mode="ai", timeout=15_000)
        values = await asyncio.gather(*map(_passwords, page.frames))
        return outline(tree or [], [value for frame in values for value in frame])

    async def snapshot(self) -> Snapshot:
        """Looking again at a page that is as it was gives the same id, so a card that waits stays good."""
        page, navigations = self.page, self.navigations.copy()
        seen, old = await self.read(), self.latest
        same = old and (old.page, old.navigations, old.outline.elements) == (page, navigations, seen.elements)
        name = old.id if old and same else f"page-{secrets.token_hex(3)}"
        self.latest = Snapshot(name, page, page.url, await page.title(), seen, navigations)
        return self.latest

    async def view(self, *, whole_page: bool = False) -> View:
        page = self._shown_page()
        width = (page.viewport_size or {"width": 0})["width"]
        picture = await page.screenshot(
            type="jpeg",
            quality=70,
            full_page=whole_page,
            clip={"x": 0, "y": 0, "width": width, "height": _MAX_PICTURE_HEIGHT} if whole_page else None,
            timeout=15_000,
        )
        return View(Image(picture, "image/jpeg"), await page.title(), page.url)

    async def earlier_in_tab(self) -> str | None:
        link = await self.profile.new_cdp_session(self.page)
        history = await link.send("Page.getNavigationHistory")
        await link.detach()
        urls = [str(entry["url"]) for entry in history["entries"][: history["currentIndex"]]]
        return urls[-1] if urls and urls[-1] != "about:blank" else None

    async def previous_url(self) -> str:
        if url := await self.earlier_in_tab():
            return url
        if len(self.profile.pages) < 2:
            raise NotFound("There is no earlier page.")
        return self.profile.pages[-2].url

    def _shown_page(self) -> Page:
        if not self.page.url.startswith(_SHOWN_SCHEMES):
            raise Refused("The browser is on a page that is not from the web, which is not shown. Call browser_open.")
        return self.page

    async def _adopt(self, page: Page) -> None:
        page.on("framenavigated", lambda frame: self.navigations.update([frame]))
        page.on("framedetached", lambda frame: self.navigations.__delitem__(frame))
        page.on("download", lambda _: self.note("The page started a download. This browser saves none."))
        page.on("filechooser", lambda _: self.note("The page asked for a file. This browser uploads none."))
        if len(self.profile.pages) > 1:
            self.note("The page opened a new tab, which is now in use. browser_back leaves it.")
        if len(self.profile.pages) > _MAX_TABS:
            with suppress(Error):
                await self.profile.pages[0].close()

    async def _answer(self, dialog: Dialog) -> None:
        accept = dialog.type == "beforeunload" or self.accept_dialog
        if dialog.type != "beforeunload":
            self.accept_dialog = False
            self.note(f"A {dialog.type} box was {'accepted' if accept else 'dismissed'}: {line(dialog.message, 300)}")
        with suppress(Error):
            await (dialog.accept() if accept else dialog.dismiss())

    def _on_request(self, request: Request) -> None:
        self._loading.add(request)

    def _on_finished(self, request: Request) -> None:
        self._loading.discard(request)
        self._last_traffic = time.monotonic()

    def _on_failed(self, request: Request) -> None:
        self._on_finished(request)
        host, port = place = endpoint(request.url) or ("", 0)
        if reason := self.gate.refused.get(place):
            failure: MacError = Refused(f"The browser did not connect to {line(host)}:{port}: {reason}.")
        elif _is_main_navigation(request) and "ERR_ABORTED" not in (request.failure or ""):
            failure = MacError(f"The page at {line(host)} did not load: {cause(request.failure or '')}.")
        else:
            return
        self.note(str(failure))
        if _is_main_navigation(request):
            self.failure = failure


def cause(message: str) -> str:
    """Only the browser's error code: the rest of a message may quote the page."""
    code = re.search(r"net::ERR_\w+", message)
    if code and "SOCKS" in code[0]:
        return "the host is unknown or does not answer"
    return code[0] if code else "it crashed, moved on or stopped answering"


def _is_main_navigation(request: Request) -> bool:
    try:
        return request.is_navigation_request() and request.frame.parent_frame is None
    except Error:  # The first request of a new tab comes before its frame.
        return True


async def _passwords(frame: Frame) -> list[str]:
    with suppress(Error, TimeoutError):
        read = frame.locator(PASSWORD_FIELDS).evaluate_all("fields => fields.map(field => field.value)")
        return [value for value in await asyncio.wait_for(read, 3) if isinstance(value, str)]
    return []
