"""What a browser call answers with, and the view that it leaves for the owner."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from mac_agent.areas._looking import FIRST_PART, Part, more_rows
from mac_agent.areas.browser.session import Session
from mac_agent.checks import may_read
from mac_agent.context import Context
from mac_protocol.content import line, wrap
from mac_protocol.errors import MacError
from mac_protocol.results import Item, Result

if TYPE_CHECKING:
    from mac_agent.areas.browser._tabs import Tabs


def page_result(context: Context, heading: str = "", part: Part = FIRST_PART) -> Result:
    async def look(tabs: "Tabs") -> Result:
        seen = await tabs.snapshot()
        page, following = part.of(seen.outline.rows)
        notes = tabs.take_notes()
        about = [f"Title: {line(seen.title, 300)}", f"Address: {line(seen.url, 2000)}", *notes]
        parts = [heading, f"snapshot_id: {seen.id}", wrap("web_page", "\n".join([*about, page]))]
        parts.append(more_rows(seen.outline.rows, following))
        data = {"snapshot_id": seen.id, "url": seen.url, "title": seen.title, "page": page}
        return Result(
            "\n".join(filter(None, parts)),
            data | {"notes": notes, "next_offset": following},
            items=[Item("info", seen.title or seen.url, seen.url)],
            disclosed={"web pages": 1},
        )

    result = context.resource(Session).run(context, look)
    show_owner(context)
    return result


def show_owner(context: Context) -> None:
    with suppress(MacError):  # A call that worked does not fail for want of a picture.
        context.publish_view(context.resource(Session).run(context, lambda tabs: tabs.view()))


def act(context: Context, done: str, action: Callable[["Tabs"], Awaitable[None]], *, start: bool = False) -> Result:
    """Runs an action and answers with the page after it, which saves the caller a snapshot."""
    try:
        context.resource(Session).run(context, action, start=start)
    except MacError:
        if not context.stop.is_set():
            show_owner(context)
        raise
    if not may_read(context, "browser_snapshot"):
        show_owner(context)
        return Result(done)
    try:
        return page_result(context, done)
    except MacError as error:  # The action happened, whatever became of the page.
        return Result(f"{done} The page could not be read afterwards. {error}")
