"""What all actions on a window share: their arguments, their card, the keyboard focus and their answer."""

import time
from collections.abc import Callable, Sequence
from typing import Annotated

from pydantic import Field

from mac_agent.areas.screen.looking import window_result
from mac_agent.areas.screen.observations import Observation, Observations, observe, stale
from mac_agent.areas.screen.tree import Node
from mac_agent.checks import may_read
from mac_agent.context import Context
from mac_agent.macos import accessibility
from mac_agent.tools import Arguments
from mac_protocol.content import line
from mac_protocol.errors import MacError, Refused
from mac_protocol.plans import Card, CardField, Plan
from mac_protocol.results import Result, Target

SETTLE_SECONDS = 0.4
FRONT_SECONDS = 2.0
ElementName = Annotated[str, Field(pattern=r"^e[0-9]{1,5}$", description="An element of it, such as e12.")]


class OnWindow(Arguments):
    observation_id: str = Field(max_length=40, description="The observation_id that observe_screen gave.")


class OnElement(OnWindow):
    element: ElementName


def check_enabled(node: Node) -> None:
    if "disabled" in node.states:
        raise MacError(f"The {node.label} is disabled.")


def soon(holds: Callable[[], object]) -> bool:
    """Apps carry out a request a moment after they accept it."""
    deadline = time.monotonic() + FRONT_SECONDS
    while not holds():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True


def bring_forward(seen: Observation) -> None:
    """Keys and menus go to the app's active window, which after an approval may well be the dashboard."""
    app, window = seen.root, seen.window.element
    app.set("Frontmost", True)
    if app.element("FocusedWindow") != window:
        if window.can("Raise"):
            window.perform("Raise")
        if window.can_set("Main"):
            window.set("Main", True)

    def is_active() -> bool:
        active = app.element("FocusedWindow")
        return active is not None and window in active.lineage()  # Its own sheet counts.

    if not soon(is_active):
        raise stale("Another of the app's windows stays in front")


def has_focus(seen: Observation, node: Node) -> bool:
    """Whether a key would reach the element or something inside it. Raises if it would reach a password field."""
    focus = seen.root.element("FocusedUIElement")
    if accessibility.secure_input_is_on() or (focus and focus.is_secure()):
        raise Refused("A password field or secure keyboard entry is active, so no key is sent.")
    return node.element in focus.lineage() if focus else node is seen.window


def give_focus(seen: Observation, node: Node) -> None:
    bring_forward(seen)
    if node.element.can_set("Focused"):
        node.element.set("Focused", True)
    if not soon(lambda: has_focus(seen, node)):
        raise stale(f"The {node.label} did not get the keyboard")


def act(context: Context, seen: Observation, action: Callable[[], object]) -> Result:
    """Runs an action and answers with the window after it, or a dialog that it opened."""
    context.resource(Observations).forget(seen.app)
    action()
    if not may_read(context, "observe_screen"):
        return Result("Done.")
    context.stop.wait(SETTLE_SECONDS)
    try:
        active = seen.root.element("FocusedWindow")
        window = active if active and active.get("Modal") else seen.window.element
        return window_result(context, observe(context, seen.app, window), "Done.")
    except MacError as error:  # The action happened, whatever became of the window.
        return Result(f"Done. The window could not be read afterwards. {error}")


def plan(
    context: Context,
    seen: Observation,
    verb: str,
    node: Node | None,
    fields: Sequence[CardField],
    action: Callable[[], object],
) -> Plan:
    about = {"App": seen.app.name, "Window": seen.window.name}
    if node:
        about |= {"Element": node.label, "Within": node.within, "Leads to": node.url}
    shown = [CardField(label, line(value, 2000)) for label, value in about.items() if value]
    card = Card(f"{verb} on the screen", [*shown, *fields], note="The app decides what this does.", verb=verb)
    target = Target("app", seen.app.name, seen.app.bundle_id, version=str(seen.app.pid))
    # Orbit cannot know what a button does, so it claims neither that it can be undone nor that it stays here.
    return Plan(lambda: act(context, seen, action), card, [target], reversible=False, leaves_mac=True)
