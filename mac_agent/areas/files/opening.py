"""open_file and reveal_in_finder."""

from pydantic import Field

from mac_agent.areas.files import finder
from mac_agent.areas.files.launchable import runs_code
from mac_agent.context import Context
from mac_agent.macos import workspace
from mac_agent.tools import Arguments, tool
from mac_protocol.errors import MacError, Refused
from mac_protocol.plans import Risk
from mac_protocol.results import Result, Target

_INSTEAD = "Show it with reveal_in_finder instead."


class OnePath(Arguments):
    path: str = Field(description="/… or ~/…, exactly as a search or the owner gave it. Never guess a path.")


@tool("files", Risk.DRAFT)
def open_file(context: Context, arguments: OnePath) -> Result:
    """Opens a document or folder in its default app. Apps, scripts, installers and link files are never opened."""
    given = context.files.readable(arguments.path)
    shown = context.files.shown(given)
    if (target := finder.alias_target(given)) is None:
        raise Refused(f"{shown} is an alias whose original cannot be found. {_INSTEAD}")
    target = target.resolve()
    if context.files.is_protected(target):
        raise Refused(f"{shown} is an alias of something that no tool touches.")
    if what := runs_code(given) or runs_code(target):
        raise Refused(f"{shown} is {what} or leads to one, and opening it could run code. {_INSTEAD}")
    if not workspace.open_path(target):
        raise MacError(f"No app opened {shown}. {_INSTEAD}")
    return Result(f"Opened {shown}.", {"path": shown}, targets=[Target("file", shown)])


@tool("files", Risk.DRAFT)
def reveal_in_finder(context: Context, arguments: OnePath) -> Result:
    """Shows a file or folder selected in Finder, without opening it. Works in ~/Library too, never for secrets."""
    path = context.files.readable(arguments.path, revealing=True)
    workspace.reveal(path)
    shown = context.files.shown(path)
    return Result(f"Finder shows {shown}.", {"path": shown}, targets=[Target("file", shown)])
