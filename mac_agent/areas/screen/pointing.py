"""The tools that do what a mouse does."""

from contextlib import suppress
from dataclasses import replace
from typing import Literal

from pydantic import Field

from mac_agent.areas.screen import acting, menus
from mac_agent.areas.screen.acting import (
    ElementName,
    OnElement,
    OnWindow,
    act,
    bring_forward,
    check_enabled,
    give_focus,
    plan,
    soon,
)
from mac_agent.areas.screen.menus import MenuItem
from mac_agent.areas.screen.observations import PATIENCE, Observation, current, stale
from mac_agent.areas.screen.tree import Node
from mac_agent.context import Context
from mac_agent.macos import events
from mac_agent.macos.accessibility import ACCESSIBILITY, Element
from mac_agent.tools import tool
from mac_protocol.errors import Invalid, MacError, OutcomeUnknown
from mac_protocol.plans import CardField, Plan, Risk
from mac_protocol.results import Result, Target


class SelectItem(OnElement):
    item: str | None = Field(None, max_length=300, description="For a pop-up button, the title of the item to choose.")


class ChooseMenu(OnWindow):
    path: list[str] = Field(min_length=1, max_length=6, description='The titles in order, as in ["File", "Save"].')


class DragElement(OnElement):
    to_element: ElementName


class ScrollElement(OnElement):
    direction: Literal["up", "down", "left", "right"] = Field("down", description="Where to scroll.")
    pages: float = Field(1, gt=0, le=100, description="How far, in lengths of the visible part.")


@tool("screen", Risk.WRITE, needs=[ACCESSIBILITY])
def press_element(context: Context, arguments: OnElement) -> Plan:
    """Presses a button, checkbox, link or tab of an observation and returns a new observation. It fails if the element
    or the window has changed since."""
    seen, [node] = current(context, arguments.observation_id, arguments.element)
    check_enabled(node)
    if not node.element.can("Press"):
        raise Invalid(f"The {node.label} cannot be pressed. For a row, use select_item.")
    return plan(context, seen, "Press", node, [], lambda: node.element.perform("Press"))


def _choose_in_pop_up(button: Element, title: str) -> None:
    # Its items exist only while it is open, and many apps answer this press only once it has closed again.
    with suppress(OutcomeUnknown):
        button.perform("Press")
    soon(lambda: menus.items_of(button))
    try:
        _, item = menus.pick(title, menus.items_of(button))
    except MacError:
        for menu in button.elements("Children"):
            if menu.can("Cancel"):
                menu.perform("Cancel")
        raise
    item.perform("Press")


@tool("screen", Risk.WRITE, needs=[ACCESSIBILITY])
def select_item(context: Context, arguments: SelectItem) -> Plan:
    """Selects a row or list item of an observation or, with item, chooses from a pop-up button. Returns a new
    observation."""
    seen, [node] = current(context, arguments.observation_id, arguments.element)
    check_enabled(node)
    if title := arguments.item:
        if node.role not in ("PopUpButton", "MenuButton"):
            raise Invalid(f"The {node.label} is no pop-up button. Name the row itself, without item.")
        fields = [CardField("Item", title)]
        return plan(context, seen, "Select", node, fields, lambda: _choose_in_pop_up(node.element, title))
    if not node.element.can_set("Selected"):
        raise Invalid(f"The {node.label} cannot be selected. Name its row, give item, or use press_element.")
    return plan(context, seen, "Select", node, [], lambda: node.element.set("Selected", True))


def menu_plan(context: Context, seen: Observation, item: MenuItem, node: Node | None = None) -> Plan:
    def check() -> None:
        if not soon(lambda: item.element.get("Enabled")):
            raise MacError(f"The menu item {item.label} is disabled.")

    def choose() -> None:
        give_focus(seen, node or seen.window)
        check()
        item.element.perform("Press")

    if seen.app.active:  # An app in the background disables whatever acts on a window.
        check()
    made = plan(context, seen, "Choose", node, [CardField("Menu item", item.label)], choose)
    # One shortcut can stand for "Undo Typing" now and for "Undo Move" when the card is approved.
    return replace(made, targets=[*made.targets, Target("menu item", item.label)])


@tool("screen", Risk.WRITE, needs=[ACCESSIBILITY])
def choose_menu(context: Context, arguments: ChooseMenu) -> Plan:
    """Brings an observed window to the front and chooses an item from the app's menu bar, but never from the Apple
    menu. A path that ends at a menu lists its items. Returns a new observation."""
    seen, _ = current(context, arguments.observation_id)
    return menu_plan(context, seen, menus.by_path(seen.root, arguments.path))


def _visible_centre(node: Node) -> tuple[float, float]:
    frame = node.element.frame()
    hit = Element.at(frame.centre, PATIENCE) if frame else None
    if frame is None or hit is None or node.element not in hit.lineage():
        raise stale(f"The {node.label} is covered or out of view")
    return frame.centre


@tool("screen", Risk.WRITE, needs=[ACCESSIBILITY])
def drag_element(context: Context, arguments: DragElement) -> Plan:
    """Brings an observed window to the front and drags one of its elements onto another with the real pointer. Both
    must be in view. Returns a new observation."""
    seen, [node, goal] = current(context, arguments.observation_id, arguments.element, arguments.to_element)
    if node is goal or not (node.element.frame() and goal.element.frame()):
        raise Invalid("A drag needs two different elements that both have a place on the screen.")

    def drag() -> None:
        bring_forward(seen)
        context.stop.wait(acting.SETTLE_SECONDS)
        events.drag(_visible_centre(node), _visible_centre(goal))

    return plan(context, seen, "Drag", node, [CardField("Onto", goal.label)], drag)


@tool("screen", Risk.DRAFT, needs=[ACCESSIBILITY])
def scroll_element(context: Context, arguments: ScrollElement) -> Result:
    """Scrolls the scroll area that is or holds an element of an observation, and returns a new observation."""
    seen, [node] = current(context, arguments.observation_id, arguments.element)
    vertical = arguments.direction in ("up", "down")
    name = "VerticalScrollBar" if vertical else "HorizontalScrollBar"
    found = ((area, bar) for area in node.element.lineage() if (bar := area.element(name)) and bar.can_set("Value"))
    area, bar = next(found, (None, None))
    if area is None or bar is None:
        raise Invalid(f"Nothing around the {node.label} scrolls that way. press_key with page_down may work.")
    frames = [frame for each in (area, *area.elements("Children", 10)) if (frame := each.frame())]
    lengths = [frame.height if vertical else frame.width for frame in frames]
    # A scroll bar runs from 0 to 1 over the part of the content that does not fit.
    page = lengths[0] / (max(lengths) - lengths[0]) if lengths and max(lengths) > lengths[0] else 0.1
    step = page * arguments.pages * (1 if arguments.direction in ("down", "right") else -1)
    return act(context, seen, lambda: bar.set("Value", min(1.0, max(0.0, float(bar.get("Value") or 0) + step))))
