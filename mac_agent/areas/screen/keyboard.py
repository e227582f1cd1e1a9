"""The tools that do what a keyboard does."""

import re
from typing import Literal

from pydantic import Field

from mac_agent.areas.apps.off_limits import is_browser
from mac_agent.areas.screen import menus
from mac_agent.areas.screen.acting import OnElement, act, check_enabled, give_focus, has_focus, plan
from mac_agent.areas.screen.observations import Observation, current
from mac_agent.areas.screen.pointing import menu_plan
from mac_agent.areas.screen.tree import TEXT_ROLES, Node
from mac_agent.context import Context
from mac_agent.macos import events
from mac_agent.macos.accessibility import ACCESSIBILITY
from mac_agent.tools import tool
from mac_protocol.content import fold
from mac_protocol.errors import Invalid, MacError, OutcomeUnknown, Refused
from mac_protocol.plans import CardField, Plan, Risk
from mac_protocol.results import Result

# Only keys whose code is the same on every layout. The code of A is Q on a French keyboard, and would quit the app.
KEY_CODES = {
    "return": 36,
    "enter": 76,
    "tab": 48,
    "space": 49,
    "delete": 51,
    "forward_delete": 117,
    "escape": 53,
    "home": 115,
    "end": 119,
    "page_up": 116,
    "page_down": 121,
    "left": 123,
    "right": 124,
    "down": 125,
    "up": 126,
    **{f"f{n}": code for n, code in enumerate((122, 120, 99, 118, 96, 97, 98, 100, 101, 109, 103, 111), start=1)},
}
_SCRIPT_OR_FILE = re.compile(r"(javascript|file|data|view-source):")


class TypeText(OnElement):
    text: str = Field(max_length=20_000, description="The text.")
    replace: bool = Field(False, description="Replace all that the field holds, instead of adding at the cursor.")


class PressKey(OnElement):
    key: str = Field(min_length=1, max_length=20, description=f"{', '.join(KEY_CODES)}, or a shortcut's character.")
    modifiers: list[Literal["command", "shift", "option", "control"]] = Field([], description="The keys held down.")


@tool("screen", Risk.DRAFT, needs=[ACCESSIBILITY])
def focus_element(context: Context, arguments: OnElement) -> Result:
    """Gives an element of an observation the keyboard focus within its app, and returns a new observation."""
    seen, [node] = current(context, arguments.observation_id, arguments.element)
    if not node.element.can_set("Focused"):
        raise Invalid(f"The {node.label} cannot take the focus.")
    return act(context, seen, lambda: node.element.set("Focused", True))


def _type_by_keys(context: Context, seen: Observation, node: Node, text: str) -> None:
    give_focus(seen, node)
    for start in range(0, len(text), events.MAX_CHARACTERS):
        try:
            if context.stop.is_set() or not has_focus(seen, node):
                raise MacError("The field lost the keyboard, or the call was stopped.")
        except MacError as error:
            raise OutcomeUnknown(f"Typing ended after {start} characters. {error}") from error
        events.press(seen.app.pid, 0, text=text[start : start + events.MAX_CHARACTERS])


@tool("screen", Risk.WRITE, needs=[ACCESSIBILITY])
def type_text(context: Context, arguments: TypeText) -> Plan:
    """Puts text into a field of an observation and returns a new observation, which shows whether the app took it.
    Password fields are refused."""
    seen, [node] = current(context, arguments.observation_id, arguments.element)
    check_enabled(node)
    text, attribute = arguments.text, "Value" if arguments.replace else "SelectedText"
    if node.role not in TEXT_ROLES:
        raise Invalid(f"The {node.label} takes no text.")
    if is_browser(seen.app) and any(
        _SCRIPT_OR_FILE.match(fold(whole).replace(" ", "")) for whole in (text, node.value + text, text + node.value)
    ):
        raise Refused("In a browser, that text could run a script or open a file.")
    directly = node.element.can_set(attribute)
    if not directly and arguments.replace:
        raise Invalid(f"The app does not let the text of the {node.label} be replaced. Select it all, then type.")
    if not directly and re.search(r"[\x00-\x1f\x7f]", text):
        raise Invalid("This field takes text only as keys, where a line break or tab would act. Use press_key for it.")

    def enter() -> None:
        if directly:
            node.element.set(attribute, text)
        else:
            _type_by_keys(context, seen, node, text)

    fields = [
        CardField("Text", text, argument="text", kind="multiline"),
        CardField("Goes", "In place of all the field's text" if arguments.replace else "At the cursor"),
    ]
    return plan(context, seen, "Type", node, fields, enter)


@tool("screen", Risk.WRITE, needs=[ACCESSIBILITY])
def press_key(context: Context, arguments: PressKey) -> Plan:
    """Brings an observed window to the front and presses one key in an element; e1 is the window itself. A character
    with modifiers, such as s with command, chooses the menu item that has this shortcut. For text use type_text.
    Returns a new observation."""
    seen, [node] = current(context, arguments.observation_id, arguments.element)
    key, modifiers = re.sub(r"(?<=\w)[ -](?=\w)", "_", arguments.key.lower()), arguments.modifiers
    if len(key) == 1 and set(modifiers) - {"shift"}:
        item = menus.by_shortcut(seen.root, key, modifiers)
        return menu_plan(context, seen, item, node)
    if key not in KEY_CODES:
        raise Invalid(f"key: give one of {', '.join(KEY_CODES)}, or one character with modifiers. For text: type_text.")

    def press() -> None:
        give_focus(seen, node)
        events.press(seen.app.pid, KEY_CODES[key], modifiers)

    return plan(context, seen, "Press", node, [CardField("Key", " + ".join([*modifiers, key]))], press)
