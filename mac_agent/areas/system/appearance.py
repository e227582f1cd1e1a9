"""The light and the dark appearance."""

from pathlib import Path

from pydantic import Field

from mac_agent.context import Context
from mac_agent.macos.automation import automation
from mac_agent.macos.scripts import Script
from mac_agent.tools import Arguments, tool
from mac_protocol.plans import Card, CardField, Plan, Risk
from mac_protocol.results import Item, Result, Target

SYSTEM_EVENTS = automation("System Events", "com.apple.systemevents")
_SCRIPT = Script(Path(__file__).with_name("appearance.js"), SYSTEM_EVENTS)


class SetAppearance(Arguments):
    dark: bool = Field(description="True for the dark appearance, false for the light one.")


@tool("system", Risk.WRITE, needs=[SYSTEM_EVENTS])
def set_appearance(context: Context, arguments: SetAppearance) -> Plan:
    """Switches macOS between the light and the dark appearance. Not for single apps, brightness or Night Shift."""
    name = "Dark" if arguments.dark else "Light"

    def perform() -> Result:
        changed = _SCRIPT.change({"dark": arguments.dark})["changed"]
        note = "Switched." if changed else "Already set, nothing changed."
        data = {"dark": arguments.dark, "changed": changed}
        return Result(f"{name} appearance. {note}", data, items=[Item("info", f"{name} appearance", note)])

    card = Card("Change appearance", [CardField("Appearance", name)], verb="Switch")
    return Plan(perform, card, [Target("setting", "Appearance")])
