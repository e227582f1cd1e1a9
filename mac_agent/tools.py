"""How a tool is declared."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, TypeVar, get_type_hints

from pydantic import BaseModel, ConfigDict

from mac_agent import skipped
from mac_agent.context import Context
from mac_agent.permissions import Permission
from mac_protocol.plans import Plan, Risk
from mac_protocol.results import Result


class Arguments(BaseModel):
    """A tool's input. An unknown argument is refused: a send time that was ignored would send now."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)


Function = TypeVar("Function", bound=Callable[[Context, Any], Result | Plan])


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    area: str
    risk: Risk
    arguments: type[Arguments]
    function: Callable[[Context, Any], Result | Plan]
    raised_by: Mapping[str, Risk] = field(default_factory=dict)
    needs: Sequence[Permission] = ()
    may_use: Sequence[Permission] = ()
    portable: bool = False
    network: bool = False
    per_run: int | None = None
    timeout: float = 90

    def risk_of(self, arguments: Arguments) -> Risk:
        raised = [risk for name, risk in self.raised_by.items() if getattr(arguments, name)]
        return max([self.risk, *raised], key=lambda risk: risk.reach)


def tool(
    area: str,
    risk: Risk,
    *,
    raised_by: Mapping[str, Risk] | None = None,
    needs: Sequence[Permission] = (),
    may_use: Sequence[Permission] = (),
    portable: bool = False,
    network: bool = False,
    per_run: int | None = None,
    timeout: float = 90,
) -> Callable[[Function], Function]:
    """Declare `function(context, arguments)` as the tool of that name. Its docstring is what a model reads.

    `raised_by`: arguments that raise the call's class when they are set, as in {"invitees": Risk.SEND}.
    `needs`, `may_use`: macOS permissions without which the tool is off, and those that only add to it.
    `portable`: works without macOS. `network`: reaches the network by itself, so air-gap mode blocks it.
    `per_run`: the most calls in one run. `timeout`: seconds for preparing, and again for performing.
    """

    def declare(function: Function) -> Function:
        arguments = get_type_hints(function)[list(inspect.signature(function).parameters)[1]]
        description = " ".join((function.__doc__ or "").split())
        details = (raised_by or {}, needs, may_use, portable, network, per_run, timeout)

        @wraps(function)
        def run(context: Context, given: Arguments) -> Result | Plan:
            return skipped.reported(lambda: function(context, given))

        vars(function)["tool"] = Tool(function.__name__, description, area, risk, arguments, run, *details)
        return function

    return declare
