"""Runs the calls of `orbit-mac mcp` in the process that has the permissions.

macOS charges a permission to the app that started a process, and denies it without a prompt to an app that gives no
reason for it in its Info.plist, as most MCP clients do not. So a tool that needs one goes to the running agent first.
"""

import uuid
from dataclasses import replace
from functools import partial

from mac_agent import checks
from mac_agent.asking import ask_here
from mac_agent.calls import Call, Mac
from mac_agent.control.client import Control, CutOff, NotRunning
from mac_agent.control.messages import ForwardedCall
from mac_agent.tools import Tool
from mac_protocol.errors import MacError, NotPermitted, Refused
from mac_protocol.outcomes import Outcome

_NOT_LISTED = "macOS may not list the app that started `orbit-mac mcp` there, and then never asks."
_START_ONE = (
    f"{_NOT_LISTED} In that case the owner runs `orbit-mac panel` in Terminal and leaves it running, with the same "
    "--grant if there is one. It then holds the permissions and does this work, so call again once it runs."
)
_WIDEN_IT = (
    f"{_NOT_LISTED} The running orbit-mac would do this work, but refused: {{}} The owner can run `orbit-mac quit`, "
    "and then `orbit-mac panel` in Terminal with the same --grant as `orbit-mac mcp`."
)


def _needs_permission(tool: Tool) -> bool:
    # Any app can be given the screen's permissions, and only this process knows to keep off its own client's windows.
    return bool(tool.needs or tool.may_use) and tool.area != "screen"


class Forwarding:
    def __init__(self, mac: Mac) -> None:
        self._mac, self._control, self._limits = mac, Control(mac.settings), checks.RunLimits(mac.settings)

    def call(self, call: Call) -> Outcome:
        mac = self._mac
        try:
            if not (mac.settings.macos and _needs_permission(tool := checks.known(call.name))):
                return self._here(call)
            checks.granted(tool, tool.risk, mac.settings, call.caller)
            checks.valid(tool, call.arguments)
            self._limits.count(tool, mac.context(call))
            there, had_card = self._there(call)
        except NotRunning:
            return _advised(self._here(call), _START_ONE)
        except MacError as error:
            return Outcome.of_error(error)
        if had_card or there.code not in (Refused.code, NotPermitted.code):
            return there
        # Nothing was changed, and this process may have a grant or a permission that the agent lacks.
        here = self._here(replace(call, id=uuid.uuid4().hex))
        if here.code == there.code == NotPermitted.code:
            return there
        return _advised(here, _WIDEN_IT.format(there.text))

    def _here(self, call: Call) -> Outcome:
        return self._mac.call(call, partial(ask_here, self._mac.settings, call, terminal=False))

    def _there(self, call: Call) -> tuple[Outcome, bool]:
        settings = self._mac.settings
        wanted = ForwardedCall(
            id=call.id,
            name=call.name,
            arguments=dict(call.arguments),
            grant=str(settings.policy),
            air_gap=settings.air_gap,
        )
        try:
            return self._control.call(wanted, call.stop)
        except CutOff as error:
            # Both processes share the journal, which knows whether a change had begun.
            if isinstance(recalled := self._mac.journal.recall(call.id), Outcome):
                return recalled, True
            raise MacError(f"{error} Nothing was changed.") from None


def _advised(outcome: Outcome, advice: str) -> Outcome:
    if outcome.code != NotPermitted.code:
        return outcome
    return outcome.model_copy(update={"text": f"{outcome.text} {advice}"})
