"""What the agent and a provider say to each other. Ahead of a `Turn`, the model process sends its text in pieces."""

from collections.abc import Callable
from typing import Any, Literal

from pydantic import BaseModel

from mac_agent.assistant.models import Model


class Earlier(BaseModel):
    """A message of the thread so far."""

    from_owner: bool
    text: str


class Opening(BaseModel):
    """The instructions and tools stay as they are for the whole request."""

    model: Model
    instructions: str
    tools: list[dict[str, Any]]
    thread: list[Earlier]
    prompt: str


class ToolCall(BaseModel):
    id: str
    name: str
    arguments: dict[str, Any] | None  # None where the model wrote no JSON object


class ToolResult(BaseModel):
    text: str
    images: list[dict[str, str]] = []


class Results(BaseModel):
    """One result for each call of the last turn, in its order."""

    results: list[ToolResult]
    no_more_calls: bool


Ending = Literal["complete", "too_long", "broken_off", "refused"]


class Turn(BaseModel):
    text: str = ""  # of a refusal, its reason
    calls: list[ToolCall] = []
    tokens: int = 0
    ending: Ending = "complete"
    error: str = ""
    note: str = ""  # for the owner


Say = Callable[[Opening | Results], Turn]  # gives the model's next turn
