"""Tools. Each is declared once; its REST route, OpenAPI entry, MCP tool and reference page all come from here."""

import inspect
from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from operator import not_
from typing import Any, get_args, get_type_hints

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
    news: list[dict[str, Any]] = Field(default_factory=list, exclude_if=not_)

    def images(self) -> list[tuple[str, str]]:
        """Pictures for an MCP client to show its model, each as a media type and base64."""
        return []


@dataclass
class Call:
    runtime: Runtime
    by: AgentPrincipal
    warnings: list[str]
    # Closed once the result is recorded, which commits the transaction.
    until_done: ExitStack
    _on_begin: Callable[[Session], None]
    session: Session | None = field(default=None, init=False)
    # The `Actor` of a writing call, whose result then carries its run's news.
    listener: Any = field(default=None, init=False)

    def begin(self) -> Session:
        """Start the call's one writing transaction. Calling it again gives the same session."""
        if self.session is None:
            self.session = self.until_done.enter_context(self.runtime.database.write(brief=True))
            self.until_done.enter_context(self.runtime.traffic.taking_turns())
            self._on_begin(self.session)
        return self.session


@dataclass(frozen=True)
class NewsSource:
    name: str
    # Takes the call's `Actor`, and gives what its run has not been told yet.
    tell: Callable[[Session, Any], list[dict[str, Any]]]


Function = Callable[[Call, Any], Output | Callable[[], Output]]
Finish = Callable[[Runtime, AgentPrincipal, Any, dict[str, Any]], Awaitable[Output]]


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    input: type[Input]
    output: Any
    function: Function
    writes: bool
    needs_mac_access: bool
    finish: Finish | None
    slow: bool | str

    @property
    def full_name(self) -> str:
        return f"orbit_{self.name}"


@dataclass(frozen=True)
class WriteCheck:
    """Looks at a writing call's arguments before the lock. What it returns is given the result, before the commit."""

    name: str
    look: Callable[[Call, Input], Callable[[Output], None] | None]


def tool(
    name: str, *, writes: bool, needs_mac_access: bool = False, finish: Finish | None = None, slow: bool | str = False
) -> Callable[[Function], Tool]:
    """Declare `function(call, args)` as a tool. Its docstring is the description that the model reads.

    A writing tool with slow work sets `slow`: to True, or to the name of the argument that makes it slow. Its function
    does that work and returns a second function, the transaction, which alone takes up a writer's thread.

    `finish` is for a long wait. It runs on the event loop after the commit, or after a repeated request was answered
    from its record, and turns that result into the final one.
    """

    def declare(function: Function) -> Tool:
        hints = get_type_hints(function)
        output = get_args(hints["return"])[-1] if slow else hints["return"]
        description = " ".join((inspect.getdoc(function) or "").split())
        return Tool(name, description, hints["args"], output, function, writes, needs_mac_access, finish, slow)

    return declare


def tools_for(wiring: Wiring, by: AgentPrincipal) -> list[Tool]:
    return [each for each in wiring.of(Tool).values() if by.mac_access or not each.needs_mac_access]
