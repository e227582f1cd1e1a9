"""What crosses the control socket: one line of JSON for a request, and one for each answer."""

from typing import Any, Literal

from pydantic import BaseModel

from mac_agent.context import Caller
from mac_agent.hotkey import Hotkey

MCP_CLIENT = Caller("an MCP client")
RESUME_IN_ORBIT = "Resume this Mac on its agent page in the dashboard."


class Status(BaseModel):
    pid: int
    version: str
    paused: bool  # in either place
    paused_here: bool  # which `resume` lifts
    paused_in_orbit: bool  # which only the dashboard lifts
    needs_owner: int  # the cards on this Mac and the Inbox's items that need action
    cards: int
    inbox: int | None  # None where the Inbox cannot be read
    badge: str  # `needs_owner` for a menu bar: "", "3" or "99+"
    summary: str  # one line for a menu
    problems: list[str]  # what does not work at the moment, and why
    relaying: bool  # it serves calls from Orbit
    shell: bool  # a shell shows the panel
    hotkey: Hotkey
    grant: str


class Event(BaseModel):
    kind: Literal["status", "show", "hide", "drag"]
    status: Status | None = None
    path: str = ""


class Selected(BaseModel):
    id: str
    kind: Literal["text", "file", "page"]
    value: str  # the text, the file's path or the page's address
    title: str = ""  # the app that the text is from, or the page's title


class Selection(BaseModel):
    id: str = ""
    app: str = ""
    chips: list[Selected] = []
    notes: list[str] = []  # what was not read, and why


class ForwardedCall(BaseModel, extra="forbid"):
    id: str
    name: str
    arguments: dict[str, Any]
    grant: str  # the caller's own policy
    air_gap: bool


class Request(BaseModel, extra="forbid"):
    method: str
    arguments: dict[str, Any] = {}


class Answer(BaseModel):
    result: Any = None
    error: str = ""
    code: str = ""
