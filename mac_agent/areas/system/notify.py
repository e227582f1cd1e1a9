"""A notification on the Mac."""

from pathlib import Path

from pydantic import Field

from mac_agent.context import Context
from mac_agent.macos.scripts import Script
from mac_agent.tools import Arguments, tool
from mac_protocol.content import owners_line
from mac_protocol.plans import Risk
from mac_protocol.results import Result

_SCRIPT = Script(Path(__file__).with_name("notify.js"))


class Notify(Arguments):
    message: str = Field(min_length=1, max_length=1000, pattern=r"\S", description="The text; a few lines show.")
    title: str = Field("Orbit", max_length=200, description="The heading.")
    sound: bool = Field(False, description="Also play a sound.")


@tool("system", Risk.DRAFT, per_run=10)
def notify(context: Context, arguments: Notify) -> Result:
    """Shows a notification on the Mac, marked with the caller's name. A Focus or the notification settings may hide
    it and nothing reports that, so leave anything that must be read as a message too."""
    # The caller's name keeps a notification from posing as one of macOS or of another app.
    sender = f"From {owners_line(context.caller.name, 60)}, through Orbit"
    title = owners_line(arguments.title) or "Orbit"
    _SCRIPT.change(arguments.model_dump() | {"title": title, "subtitle": sender}, timeout=10)
    return Result("Handed the notification to macOS.")
