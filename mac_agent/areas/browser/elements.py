"""The tools that act on one element of one snapshot."""

from collections.abc import Awaitable, Callable, Sequence
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import Field, model_validator

from mac_agent.areas.browser.pages import website
from mac_agent.areas.browser.report import act
from mac_agent.areas.browser.session import Session
from mac_agent.context import Context
from mac_agent.links.reach import Reach, endpoint
from mac_agent.tools import Arguments, tool
from mac_protocol.content import fold, line
from mac_protocol.errors import Ambiguous, Invalid, NotFound, Refused
from mac_protocol.plans import Card, CardField, Plan, Risk
from mac_protocol.results import Result

if TYPE_CHECKING:
    from mac_agent.areas.browser._actions import Found
    from mac_agent.areas.browser._tabs import Tabs

SnapshotId = Annotated[str, Field(max_length=40, description="The snapshot_id of the latest snapshot.")]
Ref = Annotated[str, Field(pattern=r"^[a-z0-9]{1,40}$", description="An element of that snapshot, such as e12.")]


class OnElement(Arguments):
    snapshot_id: SnapshotId
    element: Ref


class BrowserClick(OnElement):
    accept_dialog: bool = Field(False, description="Answer OK if the click brings up a confirm box.")


class BrowserType(OnElement):
    text: str = Field(max_length=20_000, description="What the field will hold, in place of its content.")
    submit: bool = Field(False, description="Press Return afterwards.")


class BrowserSelect(OnElement):
    options: list[str] = Field(
        min_length=1, max_length=50, description="The options to choose, as the list shows them."
    )


class BrowserScroll(Arguments):
    direction: Literal["up", "down", "left", "right"] | None = Field(None, description="Down, unless given an element.")
    pages: float = Field(1, gt=0, le=20, description="How far, in windowfuls.")
    snapshot_id: SnapshotId | None = None
    element: Ref | None = None

    @model_validator(mode="after")
    def _names_its_snapshot(self) -> Self:
        if self.element and not self.snapshot_id:
            raise ValueError("An element needs its snapshot_id")
        return self


def _find(context: Context, snapshot_id: str, ref: str) -> "Found":
    async def find(tabs: "Tabs") -> "Found":
        from mac_agent.areas.browser import _actions

        return await _actions.find(tabs, snapshot_id, ref)

    return context.resource(Session).run(context, find)


def _plan(
    context: Context,
    found: "Found",
    verb: str,
    fields: Sequence[CardField],
    action: Callable[["Tabs"], Awaitable[None]],
) -> Plan:
    target = website(found.page_url, found.link, found.form)
    about = {"Website": target.label, "Page": found.page_url, "Element": found.element.label}
    about |= {"Within": found.element.within, "Leads to": found.link, "Its form goes to": found.form}
    shown = [CardField(label, line(value, 2000)) for label, value in about.items() if value]
    card = Card(f"{verb} in the browser", [*shown, *fields], note="The page decides what this does.", verb=verb)
    return Plan(lambda: act(context, "Done.", action), card, [target], reversible=False)


def _check_link(context: Context, link: str) -> None:
    if place := endpoint(link):
        if reason := Reach(context.settings).objection(*place):
            raise Refused(f"The link leads to {place[0]}:{place[1]}, and {reason}.")
    elif link and not link.startswith(("javascript:", "about:")):  # Those two stay inside the page.
        raise Refused("The link does not lead to an http or https page, and the browser follows no other kind.")


@tool("browser", Risk.WRITE, portable=True, network=True)
def browser_click(context: Context, arguments: BrowserClick) -> Plan:
    """Clicks an element of the latest snapshot and returns a new snapshot. It fails if the element or the page has
    changed since. No uploads or downloads."""
    found = _find(context, arguments.snapshot_id, arguments.element)
    _check_link(context, found.link)
    from mac_agent.areas.browser._actions import click

    fields = [CardField("If the page asks to confirm", "OK")] if arguments.accept_dialog else []
    return _plan(context, found, "Click", fields, lambda tabs: click(tabs, found, arguments.accept_dialog))


@tool("browser", Risk.WRITE, portable=True, network=True)
def browser_type(context: Context, arguments: BrowserType) -> Plan:
    """Replaces the text of a field of the latest snapshot and returns a new snapshot. Fields for passwords and
    one-time codes are refused."""
    found = _find(context, arguments.snapshot_id, arguments.element)
    if not found.editable:
        raise Invalid(f"The {found.element.label} takes no text.")
    from mac_agent.areas.browser._actions import fill

    fields = [
        CardField("Text", arguments.text, argument="text", kind="multiline"),
        CardField("Then press Return", arguments.submit, argument="submit", kind="boolean"),
    ]
    return _plan(context, found, "Type", fields, lambda tabs: fill(tabs, found, arguments.text, arguments.submit))


def _index_of(wanted: str, options: Sequence[str | None]) -> int:
    labels = {index: label for index, label in enumerate(options) if label is not None}
    fits = [index for index, label in labels.items() if label == wanted]
    fits = fits or [index for index, label in labels.items() if fold(label) == fold(wanted)]
    if len(fits) > 1:
        raise Ambiguous(f'Several options read "{line(wanted)}".')
    if not fits:
        offered = ", ".join(f'"{line(label, 80)}"' for label in list(labels.values())[:40])
        raise NotFound(f'The list offers no "{line(wanted)}". Its first options, as data: {offered}.')
    return fits[0]


@tool("browser", Risk.WRITE, portable=True, network=True)
def browser_select(context: Context, arguments: BrowserSelect) -> Plan:
    """Chooses options in a drop-down list of the latest snapshot and returns a new snapshot. For a list that the page
    draws itself, use browser_click."""
    found = _find(context, arguments.snapshot_id, arguments.element)
    if found.options is None:
        raise Invalid(f"The {found.element.label} is not a drop-down list. Click it, then click the option.")
    indexes = sorted({_index_of(option, found.options) for option in arguments.options})
    if len(indexes) > 1 and not found.multiple:
        raise Invalid("This list takes one option.")
    from mac_agent.areas.browser._actions import select

    fields = [CardField("Choose", [found.options[index] or "" for index in indexes], kind="list")]
    return _plan(context, found, "Choose", fields, lambda tabs: select(tabs, found, indexes))


@tool("browser", Risk.DRAFT, portable=True, network=True)
def browser_scroll(context: Context, arguments: BrowserScroll) -> Result:
    """Scrolls the page and returns a new snapshot. With an element, it brings that into view, and with a direction too
    it scrolls inside it. A snapshot covers the whole page anyway: scroll to load more of it, or for a screenshot."""
    found = _find(context, arguments.snapshot_id or "", arguments.element) if arguments.element else None
    direction = arguments.direction or (None if found else "down")

    async def scroll(tabs: "Tabs") -> None:
        from mac_agent.areas.browser import _actions

        await _actions.scroll(tabs, found, direction, arguments.pages)

    return act(context, "Scrolled.", scroll)
