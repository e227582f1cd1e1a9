"""The one path of every call: known, granted, permitted by macOS, valid, prepared, confirmed, performed."""

import threading
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from typing import Any

from mac_agent import cards, checks
from mac_agent.context import Caller, Context, Resources
from mac_agent.journal import Journal, unknown
from mac_agent.settings import Settings
from mac_agent.time_limit import Crashed, within_time
from mac_agent.tools import Tool
from mac_protocol.content import bounded, harmless_json
from mac_protocol.errors import MacError, Stopped, TimedOut, TooMuchOutput
from mac_protocol.grants import Policy
from mac_protocol.outcomes import DECLINED, EXPIRED, Effect, Outcome, Proposal
from mac_protocol.plans import Plan, Risk
from mac_protocol.results import Result, View

CARD_LIFETIME = timedelta(days=1)

Edits = Mapping[str, Any]
Confirm = Callable[[Proposal], Edits | None]  # None declines; no edits approves the card as it is


@dataclass(frozen=True)
class Call:
    name: str
    arguments: Mapping[str, Any]
    caller: Caller = field(default_factory=Caller)
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    stop: threading.Event = field(default_factory=threading.Event, compare=False)


class Mac:
    def __init__(self, settings: Settings, clock: Callable[[], datetime] = lambda: datetime.now(UTC)) -> None:
        self.settings = settings
        self.clock = clock
        self.journal = Journal(settings.state)
        self.resources = Resources()
        self.publish_view: Callable[[View | None], None] = lambda _: None
        self._limits = checks.RunLimits(settings)
        self._one_change = threading.Lock()
        if settings.state.exists():
            self.journal.erase_old(clock())

    def close(self) -> None:
        self.resources.close()

    def narrowed(self, policy: Policy) -> "Mac":
        """The same Mac, with its journal, limits and resources, allowing only what `policy` allows too."""
        view = copy(self)
        view.settings = replace(self.settings, policy=self.settings.policy & policy)
        return view

    @contextmanager
    def between_changes(self, seconds: float) -> Iterator[None]:
        """Waits at most this long for an approved change that is under way, and holds off the next."""
        held = self._one_change.acquire(timeout=seconds)
        try:
            yield
        finally:
            if held:
                self._one_change.release()

    def context(self, call: Call | None = None, now: datetime | None = None) -> Context:
        caller, stop = (call.caller, call.stop) if call else (Caller(), threading.Event())
        local_now = (now or self.clock()).astimezone(self.settings.zone)
        return Context(self.settings, local_now, self.clock, caller, self.resources, stop, self.publish_view)

    def call(self, call: Call, confirm: Confirm) -> Outcome:
        """The whole path, where the owner can be asked on the spot."""
        step = self.begin(call)
        if isinstance(step, Outcome):
            return step
        try:
            edits = confirm(step)
        except Stopped as error:  # Nothing went wrong, and a card that is stopped in Orbit ends the same way.
            return self._close(call.id, Outcome.of_error(error).model_copy(update={"status": "declined"}), step.effect)
        except MacError as error:
            return self._close(call.id, Outcome.of_error(error), step.effect)
        return self.decline(call.id) if edits is None else self.approve(call, edits)

    def begin(self, call: Call) -> Proposal | Outcome:
        """Run a call that needs no card, or make its card. A call that was seen before gives what it gave then."""
        effect = None
        try:
            tool, context = checks.known(call.name), self.context(call)
            if (tool.risk is not Risk.READ or tool.raised_by) and (earlier := self.journal.recall(call.id)):
                return earlier
            effect = cards.effect_of(tool, tool.risk)
            plan, effect = self._prepare(tool, call.arguments, context, counted=True)
            if isinstance(plan, Result):
                return Outcome.of_result(plan, effect)
            if not effect.risk.needs_card:
                return self._perform(call, tool, plan, effect)
            card, arguments = cards.card_of(plan, effect), {**call.arguments, **plan.pinned}
            proposal = Proposal(effect=effect, card=card, arguments=arguments, prepared_at=context.now)
            self.journal.propose(call.id, proposal)
            return proposal
        except MacError as error:
            return Outcome.of_error(error, effect)

    def approve(self, call: Call, edits: Edits, approved_at: datetime | None = None) -> Outcome:
        """Carry out the call that this Mac wrote down when it made the card, whatever `call` says now."""
        proposal = self.journal.recall(call.id)
        if not isinstance(proposal, Proposal):
            return proposal or EXPIRED
        if (approved_at or self.clock()) - proposal.prepared_at > CARD_LIFETIME:
            return self._close(call.id, EXPIRED, proposal.effect)
        changed: dict[str, Any] = {}
        with self._one_change:
            try:
                tool = checks.known(proposal.effect.tool)
                changed = cards.real_edits(tool, proposal.card, edits)
                context = self.context(call, proposal.prepared_at)
                plan, effect = self._prepare(tool, proposal.arguments | changed, context, counted=False)
                if isinstance(plan, Result):
                    outcome = self._close(call.id, Outcome.of_result(plan, effect), effect)
                else:
                    cards.check_unchanged(proposal, effect, changed)
                    outcome = self._perform(call, tool, plan, effect)
            except MacError as error:
                outcome = Outcome.of_error(error)
                outcome.text = f"Not run. {outcome.text}"
                outcome = self._close(call.id, outcome, proposal.effect)
        note = f"\nThe owner edited: {', '.join(changed)}." if changed else ""
        if changed and proposal.effect.risk is Risk.SEND and outcome.status in ("failed", "refused"):
            # Or the owner's wording would be lost, and the next try would have the caller's again.
            note += f" For another try, use their version: {harmless_json(changed)}"
        return outcome.model_copy(update={"edited": list(changed), "text": bounded(outcome.text + note)})

    def decline(self, call_id: str) -> Outcome:
        proposal = self.journal.recall(call_id)
        return self._close(call_id, DECLINED, proposal.effect) if isinstance(proposal, Proposal) else DECLINED

    def _close(self, call_id: str, outcome: Outcome, effect: Effect) -> Outcome:
        outcome = outcome.model_copy(update={"effect": effect})
        self.journal.finish(call_id, outcome)
        return outcome

    def _prepare(
        self, tool: Tool, given: Mapping[str, Any], context: Context, *, counted: bool
    ) -> tuple[Plan | Result, Effect]:
        def prepare() -> tuple[Plan | Result, Effect]:
            checks.not_paused(self.settings, context.caller)
            checks.granted(tool, tool.risk, self.settings, context.caller)
            checks.permitted(tool, context)
            arguments = checks.valid(tool, given)
            risk = tool.risk_of(arguments)
            checks.granted(tool, risk, self.settings, context.caller)
            if counted:
                self._limits.count(tool, context)
            if risk is Risk.DRAFT and not tool.raised_by:
                # A draft tool acts at once, so its whole function has to wait for the journal.
                return Plan(lambda: _result_of(tool.function(context, arguments))), cards.effect_of(tool, risk)
            plan = tool.function(context, arguments)
            if isinstance(plan, Result):
                return plan, cards.effect_of(tool, risk)
            if plan.risk and plan.risk.reach > risk.reach:
                checks.granted(tool, plan.risk, self.settings, context.caller)
            return plan, cards.effect_of(tool, plan.risk or risk, plan)

        return within_time(prepare, tool, context.stop)

    def _perform(self, call: Call, tool: Tool, plan: Plan, effect: Effect) -> Outcome:
        if effect.risk is Risk.READ:
            return Outcome.of_result(within_time(plan.perform, tool, call.stop), effect)
        if call.stop.is_set():
            raise Stopped("The owner stopped this call.")
        if not self.journal.start(call.id, effect, self.clock()):
            return Outcome.of_error(unknown("This call was already started."), effect)
        try:
            outcome = Outcome.of_result(within_time(plan.perform, tool, call.stop), effect)
        except (TimedOut, Stopped, TooMuchOutput, Crashed) as error:
            outcome = Outcome.of_error(unknown(str(error)), effect)
            outcome.for_owner = error.for_owner
        except MacError as error:
            outcome = Outcome.of_error(error, effect)
        self.journal.finish(call.id, outcome)
        return outcome


def _result_of(answer: Plan | Result) -> Result:
    if isinstance(answer, Plan) and answer.risk and answer.risk.needs_card:
        raise RuntimeError("A draft tool must name in `raised_by` the arguments that raise its class.")
    return answer.perform() if isinstance(answer, Plan) else answer
