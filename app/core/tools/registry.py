"""Tools. Each is declared once; its REST route, OpenAPI entry, MCP tool and reference page all come from here."""

import inspect
from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any, get_type_hints

from pydantic import BaseModel, Field

from app.core.arguments.fields import Name, Slug
from app.core.arguments.inputs import Input
from app.core.principal import AgentPrincipal
from app.core.runtime import Runtime
from app.core.storage.session import Session
from app.core.wiring import Wiring


class AgentInput(Input):
    agent_id: Slug | None = None


class RunInput(AgentInput):
    run_id: Name | None = None


class WriteInput(RunInput):
    request_id: Name | None = None


class Output(BaseModel):
    warnings: list[str] = Field(default_factory=list)

    def images(self) -> list[tuple[str, str]]:
        """Pictures for an MCP client to show its model, each as a media type and base64."""
        return []


@dataclass
class Call:
    runtime: Runtime
    by: AgentPrincipal
    warnings: list[str]
    # Ends the transaction once the tool has returned and its result is recorded.
    _stack: ExitStack
    _on_begin: Callable[[Session], None]
    session: Session | None = field(default=None, init=False)

    def begin(self) -> Session:
        """Start the call's one writing transaction. Slow work belongs before this line."""
        if self.session is None:
            self.session = self._stack.enter_context(self.runtime.database.write())
            self._on_begin(self.session)
        return self.session


Finish = Callable[[Runtime, AgentPrincipal, Any, dict[str, Any]], Awaitable[Output]]


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    input: type[Input]
    output: Any
    function: Callable[[Call, Any], Output]
    writes: bool
    needs_mac_access: bool
    finish: Finish | None

    @property
    def full_name(self) -> str:
        return f"orbit_{self.name}"


def tool(
    name: str, *, writes: bool, needs_mac_access: bool = False, finish: Finish | None = None
) -> Callable[[Callable[[Call, Any], Output]], Tool]:
    """Declare `function(call, args)` as a tool. Its docstring is the description that the model reads.

    `finish` is for a long wait. It runs on the event loop after the commit, or after a repeated request was answered
    from its record, and turns that result into the final one.
    """

    def declare(function: Callable[[Call, Any], Output]) -> Tool:
        hints = get_type_hints(function)
        description = " ".join((inspect.getdoc(function) or "").split())
        return Tool(name, description, hints["args"], hints["return"], function, writes, needs_mac_access, finish)

    return declare


def tools_for(wiring: Wiring, by: AgentPrincipal) -> list[Tool]:
    return [each for each in wiring.of(Tool).values() if by.mac_access or not each.needs_mac_access]
