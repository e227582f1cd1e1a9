"""What is checked before a tool sees a call, in the order of the call path."""

import difflib
import threading
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from mac_agent.catalog import catalog
from mac_agent.context import Caller, Context
from mac_agent.permissions import PermissionState
from mac_agent.prompts import ask_macos
from mac_agent.schemas import input_schema
from mac_agent.settings import Settings
from mac_agent.tools import Arguments, Tool
from mac_protocol.content import line
from mac_protocol.errors import Invalid, NotPermitted, Refused
from mac_protocol.grants import Policy
from mac_protocol.plans import Risk
from mac_protocol.spelling import did_you_mean

_REMEMBERED_RUNS = 10_000


def known(name: str) -> Tool:
    if name not in catalog():
        close = difflib.get_close_matches(name[:100], catalog())
        raise Invalid(f'There is no tool "{line(name)}".' + (f" Close names: {', '.join(close)}." if close else ""))
    return catalog()[name]


def granted(tool: Tool, risk: Risk, settings: Settings, caller: Caller) -> None:
    if not settings.policy.allows(tool.name, tool.area, risk):
        why = "it is turned off" if tool.name in settings.policy.tools_off else f"it needs {tool.area}={risk}"
        raise Refused(f"This Mac does not grant this call of {tool.name}: {why}. Only the owner can change that.")
    if caller.grant and not Policy.of_key(caller.grant, catalog()).allows(tool.name, tool.area, risk):
        raise Refused(f"This key's mac_grant does not cover {tool.name} as {tool.area}={risk}.")
    if tool.network and settings.air_gap:
        raise Refused(f"{tool.name} uses the network, and this Mac is in air-gap mode.")


def not_paused(settings: Settings, caller: Caller) -> None:
    """A pause stops agents and the assistant. The owner can still search and open things in the panel."""
    if caller != Caller() and settings.kept.paused:
        raise Refused("The owner has paused this Mac. They resume it in the menu bar, or with `orbit-mac resume`.")


def may_read(context: Context, tool_name: str) -> bool:
    """For a tool that would give what another one reads: a grant of one area or class implies no other."""
    with suppress(Refused):
        granted(known(tool_name), Risk.READ, context.settings, context.caller)
        return True
    return False


def why_not_offered(tool: Tool, settings: Settings) -> str | None:
    if not (tool.portable or settings.macos):
        return "needs macOS"
    if not settings.policy.allows(tool.name, tool.area, tool.risk):
        return "not granted"
    return "air-gap mode" if tool.network and settings.air_gap else None


def is_offered(tool: Tool, settings: Settings) -> bool:
    return why_not_offered(tool, settings) is None


def offered(settings: Settings) -> list[Tool]:
    return [tool for tool in catalog().values() if is_offered(tool, settings)]


def permitted(tool: Tool, context: Context) -> None:
    if not context.settings.macos:
        if not tool.portable:
            raise NotPermitted(f"{tool.name} needs macOS, and this agent runs on another system.")
        return
    for permission in tool.needs:
        state = permission.probe(context)
        if state is PermissionState.UNDETERMINED and permission.request and not permission.asks_on_use:
            ask_macos(permission, context)
            state = permission.probe(context)
            if state is PermissionState.UNDETERMINED:
                raise permission.denied(state)
        if state.blocks:
            raise permission.denied(state)


def _as_meant(value: Any, schema: Mapping[str, Any]) -> Any:
    """A choice in another case, or one text where a list of them is wanted."""
    if isinstance(value, str) and value.strip().lower() in schema.get("enum", ()):
        return value.strip().lower()
    return [value] if isinstance(value, str) and schema.get("type") == "array" else value


def valid(tool: Tool, arguments: Mapping[str, Any]) -> Arguments:
    names = input_schema(tool)["properties"]
    # Many clients send null for whatever they leave out.
    given = {k: _as_meant(v, names.get(k, {})) for k, v in arguments.items() if v is not None or k not in names}
    try:
        return tool.arguments.model_validate(given)
    except ValidationError as error:
        problems = []
        for problem in error.errors()[:10]:
            where = line(".".join(map(str, problem["loc"])), 60)
            message = problem["msg"].removeprefix("Value error, ").rstrip(".")
            hint = ""
            if problem["type"] == "extra_forbidden":
                hint = did_you_mean(str(problem["loc"][-1]), names)
                message = f"unknown argument; {tool.name} takes {', '.join(names) or 'none'}"
            problems.append(f"{where}: {message}.{hint}" if where else f"{message}.")
        raise Invalid(" ".join(problems)) from None


class RunLimits:
    """Counts calls per run. ORBIT_MAC_LIMITS, as in `open_url=5,send_mail=2`, sets or replaces a tool's limit."""

    def __init__(self, settings: Settings) -> None:
        self._limits = {name: tool.per_run for name, tool in catalog().items()}
        for entry in filter(None, settings.variables.limits.split(",")):
            name, _, number = (part.strip() for part in entry.partition("="))
            if name not in self._limits or not number.isdecimal():
                raise Invalid(f'ORBIT_MAC_LIMITS has "{entry}", where it takes tool_name=number.')
            self._limits[name] = int(number)
        self._counts: Counter[tuple[str, str, str]] = Counter()
        self._lock = threading.Lock()

    def count(self, tool: Tool, context: Context) -> None:
        if (limit := self._limits[tool.name]) is None:
            return
        with self._lock:
            # Calls outside any run count by the hour, or such a caller would be shut out for good.
            key = (context.caller.name, context.caller.run or f"{context.now:%F %H}", tool.name)
            if self._counts[key] >= limit:
                raise Refused(
                    f"{tool.name} may be called at most {limit} times per run. Give the owner the rest as text."
                )
            self._counts[key] += 1
            if len(self._counts) > _REMEMBERED_RUNS:
                del self._counts[next(iter(self._counts))]
