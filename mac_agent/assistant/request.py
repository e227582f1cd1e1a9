"""One request: the owner's message, and everything the assistant does to answer it."""

import threading
import uuid
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from mac_agent.assistant import account, prompt
from mac_agent.assistant.calling import Calling, Execute
from mac_agent.assistant.claude_code import claude_code
from mac_agent.assistant.dialogue import dialogue
from mac_agent.assistant.models import chosen_model
from mac_agent.assistant.progress import Text, Watch, unwatched
from mac_agent.assistant.prompt import MAX_CALLS
from mac_agent.assistant.selection import Chip, selection
from mac_agent.assistant.threads import recent
from mac_agent.assistant.wire import Earlier, Opening, Results, Say, ToolResult, Turn
from mac_agent.calls import Call, Mac
from mac_agent.context import Caller
from mac_agent.schemas import described
from mac_protocol.content import line
from mac_protocol.errors import MacError, Refused, Stopped
from mac_protocol.outcomes import Outcome

_INCOMPLETE = {
    "too_long": "The model's answer reached its length limit and is incomplete.",
    "broken_off": "The model's answer broke off and is incomplete. Ask again.",
}


class _ModelRefused(MacError):
    pass


@dataclass(frozen=True)
class Request:
    text: str
    thread: Sequence[Earlier] = ()
    standing: str = ""  # the Mac agent's standing instructions
    decisions: Sequence[str] = ()
    remote: bool = False
    stop: threading.Event = field(default_factory=threading.Event)
    chips: Sequence[Chip] = ()
    watch: Watch = unwatched
    grant: str = ""  # narrows the Mac's own, as a key's grant does


@dataclass
class Reply:
    answer: str = ""
    notes: list[str] = field(default_factory=list)  # Orbit's own words: limits, actions, what was sent
    exit_code: int = 0
    calls: int = 0
    tokens: int = 0
    files: list[str] = field(default_factory=list)  # read, opened or changed, as ~/…; a moved one by both its paths
    thread: list[Earlier] | None = None  # for a follow-up, if the model was asked
    stopped: bool = False

    @property
    def text(self) -> str:
        return "\n\n".join(filter(None, (self.answer, "\n".join(filter(None, self.notes)))))


def refuse_if_paused(mac: Mac) -> None:
    if mac.settings.kept.paused:
        raise Refused("This Mac is paused, so the assistant does not answer. Run `orbit-mac resume`, and ask again.")


def answer(mac: Mac, request: Request, execute: Execute) -> Reply:
    """A failure is a reply too, and one that still says what was done and sent until then."""
    try:
        refuse_if_paused(mac)
        model = chosen_model(mac.settings)
        selected = selection(request.chips, mac.context())
    except MacError as error:
        return Reply(str(error), exit_code=error.exit_code)
    # Each request is a run of its own for the per-run limits, and only its own text can vouch for a link.
    caller = Caller("assistant", uuid.uuid4().hex, request.remote, owner_text=request.text, grant=request.grant)
    context = mac.context(Call("", {}, caller))
    box = prompt.toolbox(context)
    name = prompt.owner_name(context, box)
    said = "\n\n".join(filter(None, (selected.text, request.text)))
    opening = Opening(
        model=model,
        instructions=prompt.instructions(box, request.standing, request.decisions),
        tools=[described(tool) for tool in box.tools.values()],
        thread=list(request.thread),
        prompt=prompt.with_context(said, context, name),
    )
    reply, calling = Reply(notes=selected.notes), Calling(box.tools, execute, caller, request.stop, request.watch)
    sent = Counter({"earlier messages": len(request.thread), "decisions": len(request.decisions)}) + selected.sent

    def on_text(text: str) -> None:
        request.watch(Text(text))

    talk = claude_code(opening, context, request.stop, on_text) if model.program else dialogue(request.stop, on_text)
    began = False
    try:
        with talk as say:
            began = True
            _converse(say, opening, calling, reply, sent, request.stop)
    except _ModelRefused as error:
        # Left in the thread, what was refused would have every follow-up refused too.
        reply.answer, reply.exit_code, said = str(error), error.exit_code, "(A message that was refused.)"
    except MacError as error:
        reply.answer, reply.exit_code, reply.stopped = str(error), error.exit_code, isinstance(error, Stopped)
    except KeyboardInterrupt:
        reply.answer, reply.exit_code, reply.stopped = "You stopped this request.", Stopped.exit_code, True
    if not began:
        return Reply(reply.answer, exit_code=reply.exit_code, stopped=reply.stopped)
    reply.calls, reply.files = min(calling.asked, MAX_CALLS), list(calling.files)
    # After a stop or a failure, a follow-up must still know what was done, or it would do it again.
    heard = "\n".join([reply.answer, account.actions_line(calling.actions) * bool(reply.exit_code)]).strip()
    reply.thread = recent([*request.thread, Earlier(from_owner=True, text=said), Earlier(from_owner=False, text=heard)])
    always = ["your message", *["your name"] * bool(name), *["the standing instructions"] * bool(request.standing)]
    reply.notes += [account.actions_line(calling.actions), account.sent_line(model.recipient, always, sent)]
    return reply


def _converse(
    say: Say, opening: Opening, calling: Calling, reply: Reply, sent: Counter[str], stop: threading.Event
) -> None:
    def hear(message: Opening | Results) -> Turn:
        turn = say(message)
        reply.tokens += turn.tokens
        if turn.note and turn.note not in reply.notes:
            reply.notes.append(turn.note)
        return turn

    turn = hear(opening)
    # A turn that was cut short may end in half a call, such as a note without the rest of its text.
    while turn.calls and turn.ending == "complete" and calling.asked <= MAX_CALLS:
        outcomes = calling.run(turn.calls)
        if stop.is_set():
            raise Stopped("You stopped this request.")
        for outcome in outcomes:
            sent.update(outcome.disclosed)
        turn = hear(Results(results=list(map(_result, outcomes)), no_more_calls=calling.asked > MAX_CALLS))
    if turn.ending == "refused":
        reason = f" ({line(turn.text, 500)})" if turn.text else ""
        raise _ModelRefused(f"The model refused this request, or its provider's content filter stopped it.{reason}")
    reply.answer = turn.text.strip()
    if calling.asked > MAX_CALLS:
        reply.notes.append(
            f"No tool ran after the first {MAX_CALLS} calls. If something is missing, ask more narrowly."
        )
    if turn.ending in _INCOMPLETE:
        if not reply.answer:
            raise MacError(_INCOMPLETE[turn.ending])
        reply.notes.append(_INCOMPLETE[turn.ending])
        reply.exit_code = MacError.exit_code
    if not reply.answer:
        raise MacError("The model gave no answer.")


def _result(outcome: Outcome) -> ToolResult:
    text = outcome.text if outcome.status == "succeeded" else f"[{outcome.status}] {outcome.text}"
    return ToolResult(text=text, images=outcome.images)
