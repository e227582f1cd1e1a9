"""`orbit_ask`, and its wait, which holds neither a thread nor a connection."""

import time
from functools import partial
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from app.agents.gaps import GapsLeftOut
from app.asks.answers import note_given
from app.asks.ending import expire
from app.asks.models import Ask
from app.asks.opening import open_ask
from app.asks.schemas import AskCreate, Outcome
from app.asks.service import get_ask, outcome_of, topic_of
from app.core.arguments.fields import Name, Slug
from app.core.errors import Invalid, NotFound
from app.core.principal import AgentPrincipal
from app.core.runtime import Runtime
from app.core.storage.session import Session
from app.core.tools.registry import Call, Output, WriteInput, tool
from app.runs.acting import act, reader
from app.runs.items import record_read

# Many clients give up on a call after 60 s.
MAX_WAIT_SECONDS = 50
# A signal can be lost, as when Postgres drops the connection that listens.
_LOOK_EVERY_SECONDS = 25


class AskInput(WriteInput, AskCreate, GapsLeftOut):
    never_zero = ("id", "task_id", "expires_at", "resume_url", "project")

    project: Slug | None = None
    wait_seconds: Annotated[float, Field(ge=0), AfterValidator(partial(min, MAX_WAIT_SECONDS))] = 0
    id: Name | None = None


class AskOutput(Output, Outcome):
    pass


async def _wait(runtime: Runtime, by: AgentPrincipal, args: AskInput, result: dict[str, Any]) -> Output:
    ask_id, deadline = result["id"], time.monotonic() + args.wait_seconds

    def look(session: Session) -> tuple[Ask, Outcome]:
        if (ask := session.get(Ask, ask_id)) is None:
            raise NotFound("The owner has purged this ask.")
        return ask, outcome_of(session, ask)

    def note_seen(session: Session) -> None:
        actor = reader(session, by.calling_itself(args.agent_id), args, args.project, by_id=True)
        note_given(session, actor, [outcome])

    with runtime.bus.watch(topic_of(ask_id)) as wait:
        while True:
            ask, outcome = await runtime.in_thread(partial(runtime.read, look))
            left = deadline - time.monotonic()
            if outcome.status != ask.status:
                # An answer may be on its way into the database, so "expired" is said only once it is stored.
                await runtime.in_transaction(partial(expire, ask_id=ask_id))
            elif ask.status != "pending" or left <= 0 or runtime.stopping.is_set():
                break
            else:
                until_expiry = (ask.expires_at - runtime.clock()).total_seconds() if ask.expires_at else left
                await wait(min(left, until_expiry, _LOOK_EVERY_SECONDS))
    if ask.status != "pending" and not ask.acknowledged_at:
        await runtime.in_transaction(note_seen)
    return AskOutput(**dict(outcome))


@tool("ask", writes=True, finish=_wait)
def ask(call: Call, args: AskInput) -> AskOutput:
    """Ask the owner to approve, choose or edit before you act. Waits up to wait_seconds (50 at most). While status is
    pending, call again with id, or close your run: a later heartbeat has it in answers. Go by the returned option and
    draft."""
    if not args.id:
        made = open_ask(call.begin(), act(call, args, args.project), args)
    else:
        with call.runtime.database.read() as session:
            actor = reader(session, call.by, args, args.project, by_id=True)
            made = get_ask(session, actor, args.id)
        if args.question not in (None, made.question) or args.draft not in (None, made.draft):
            raise Invalid("id is an earlier ask with another question or draft. Leave it out to ask a new one.")
        record_read(call.runtime, actor, [])
    # This is what a repeated request_id is answered from. `_wait` fills it in.
    return AskOutput(id=made.id, status=made.status, question="", project=made.project)
