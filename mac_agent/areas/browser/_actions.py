"""What can be done on a page. The only scripts that run in it are the fixed ones here, which read."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass

from playwright.async_api import ElementHandle, Error

from mac_agent.areas.browser._tabs import LOAD_SECONDS, PASSWORD_FIELDS, Tabs, cause
from mac_agent.areas.browser.launch import HEIGHT, WIDTH
from mac_agent.areas.browser.outline import Element
from mac_protocol.content import line
from mac_protocol.errors import Changed, MacError, NotFound, OutcomeUnknown, Refused

_ACTION_MS = 3000
_DIRECTIONS = {"up": (0, -HEIGHT), "down": (0, HEIGHT), "left": (-WIDTH, 0), "right": (WIDTH, 0)}
_FACTS = """(element, passwordFields) => {
  const isField = element.matches("input, textarea, select") || element.isContentEditable;
  const field = isField ? element : (element.closest("label")?.control ?? element);
  const form = (field.closest("button") ?? field).form;
  const action = field.getAttribute("formaction") ?? form?.getAttribute("action");
  const link = element.closest("a[href], area[href]")?.getAttribute("href");
  const absolute = (url) => URL.parse(url, element.baseURI)?.href ?? "";
  const typed = field.matches("textarea, input:not([type=checkbox], [type=radio], [type=button], [type=submit])");
  return {
    password: field.matches(passwordFields),
    file: field.matches("input[type=file i]"),
    disabled: field.matches(":disabled"),
    editable: field.isContentEditable || (typed && !field.readOnly),
    multiple: field.multiple === true,
    link: link == null ? "" : absolute(link),
    form: form ? absolute(action ?? "") : "",
    options: field.matches("select") ? [...field.options].map((o) => (o.disabled ? null : o.label)) : null,
  };
}"""


@dataclass(frozen=True)
class Found:
    handle: ElementHandle
    element: Element
    page_url: str
    link: str
    form: str
    editable: bool
    multiple: bool
    options: list[str | None] | None  # None for a disabled one, and in all for anything but a drop-down list


def _stale(why: str) -> Changed:
    return Changed(f"{why}, so nothing was done. Call browser_snapshot and name an element of that snapshot.")


async def find(tabs: Tabs, snapshot_id: str, ref: str) -> Found:
    """The element, if it is still what the snapshot showed."""
    seen = tabs.latest
    if seen is None or seen.id != snapshot_id:
        raise _stale("That snapshot is not the latest")
    if ref not in seen.outline.elements:
        raise NotFound(f"The snapshot has no element {ref}. Use a name that it shows in square brackets.")
    now = await tabs.read()
    if (tabs.page, tabs.page.url) != (seen.page, seen.url):
        raise _stale("The browser has moved to another page")
    if now.dialogs != seen.outline.dialogs:
        raise _stale("A dialog has opened or closed")
    if now.elements.get(ref) != seen.outline.elements[ref]:
        raise _stale("The element has changed or is gone")
    handle = await seen.page.locator(f"aria-ref={ref}").element_handle(timeout=_ACTION_MS)
    frame = await handle.owner_frame()
    if frame is None or tabs.navigations[frame] != seen.navigations[frame]:
        raise _stale("The page has loaded anew")
    facts = await handle.evaluate(_FACTS, PASSWORD_FIELDS)
    if facts.pop("password"):
        raise Refused("That is a field for a password or a one-time code, which the browser never touches.")
    if facts.pop("file"):
        raise Refused("That field uploads a file, which the browser never does.")
    if facts.pop("disabled"):
        raise MacError(f"The {now.elements[ref].label} is disabled.")
    return Found(handle, now.elements[ref], frame.url if frame.url.startswith("http") else seen.url, **facts)


@asynccontextmanager
async def _acting(tabs: Tabs) -> AsyncIterator[None]:
    tabs.begin_action()
    try:
        yield
    except Error as error:
        raise OutcomeUnknown(
            f"The page did not confirm the action ({cause(error.message)}). Take a snapshot before repeating it."
        ) from error
    else:
        await tabs.settle()
    finally:
        tabs.accept_dialog = False


async def open_page(tabs: Tabs, url: str) -> None:
    # A new tab is the only way out of one that has crashed or hangs.
    if not tabs.profile.pages or tabs.stuck:
        for page in tabs.profile.pages:
            await page.close()
        await tabs.profile.new_page()
        tabs.stuck = False
    async with _acting(tabs):
        try:
            response = await tabs.page.goto(url, wait_until="domcontentloaded", timeout=LOAD_SECONDS * 1000)
        except Error as error:
            failed = "it is a download, and this browser saves none" if "Download is" in error.message else None
            tabs.failure = tabs.failure or MacError(f"The page did not load: {failed or cause(error.message)}.")
        else:
            tabs.failure = None  # Any failure so far was the last page's, which may have been on its way elsewhere.
            if response and response.status >= 400:
                tabs.note(f"The server answered with status {response.status}.")
    if tabs.failure:
        tabs.take_notes()
        raise tabs.failure


async def go_back(tabs: Tabs) -> None:
    page, earlier = tabs.page, await tabs.earlier_in_tab()
    async with _acting(tabs):
        await (page.go_back(wait_until="commit", timeout=LOAD_SECONDS * 1000) if earlier else page.close())


async def click(tabs: Tabs, found: Found, accept_dialog: bool) -> None:
    try:
        await found.handle.click(trial=True, timeout=_ACTION_MS)
    except Error:
        raise _stale(f"The {found.element.label} is covered, hidden or moving") from None
    async with _acting(tabs):
        tabs.accept_dialog = accept_dialog
        await found.handle.click(timeout=_ACTION_MS, no_wait_after=True)


async def fill(tabs: Tabs, found: Found, text: str, submit: bool) -> None:
    async with _acting(tabs):
        rejected = MacError(f'The field does not take "{line(text, 60)}". Dates go as 2026-10-05, times as 14:30.')
        try:
            await found.handle.fill(text, timeout=_ACTION_MS)
        except Error as error:
            if any(words in error.message for words in ("Cannot type text", "cannot be filled")):
                raise rejected from None
            raise
        # A field can also drop what it cannot read without a word, and then its form must not be sent.
        if text.strip() and await found.handle.evaluate("field => field.value === ''"):
            raise rejected
        if submit:
            await found.handle.press("Enter", timeout=_ACTION_MS, no_wait_after=True)


async def select(tabs: Tabs, found: Found, indexes: Sequence[int]) -> None:
    async with _acting(tabs):
        await found.handle.select_option(index=indexes, timeout=_ACTION_MS)


async def scroll(tabs: Tabs, found: Found | None, direction: str | None, pages: float) -> None:
    async with _acting(tabs):
        if found:
            await found.handle.hover(timeout=_ACTION_MS, force=True)
        else:
            await tabs.page.mouse.move(WIDTH / 2, HEIGHT / 2)
        if direction:
            across, down = _DIRECTIONS[direction]
            # A little less than a page, so that no line falls between two views.
            await tabs.page.mouse.wheel(across * pages * 0.9, down * pages * 0.9)
