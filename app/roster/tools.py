from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from app.agents.gaps import GapsLeftOut
from app.agents.instructions import set_instructions
from app.agents.models import DEFAULT_GRACE_SECONDS, Agent
from app.agents.schedule import next_run_at
from app.agents.schemas import CONDENSE, MAX_INSTRUCTIONS_CHARS, Instructions, Profile, Timing
from app.agents.service import change_agent, get_agent, hold_or_create
from app.core.arguments.fields import NOT_BLANK, Remark, Slug, Title, Version, one_line
from app.core.arguments.warnings import warn
from app.core.errors import TooLarge, check_version
from app.core.storage.session import Session
from app.core.tools.registry import AgentInput, Call, Output, WriteInput, tool
from app.inbox.service import NewItem, open_item, open_items
from app.roster.service import status_of
from app.runs.acting import act
from app.runs.service import agents_on_shift


class DeclareInput(AgentInput, Profile, GapsLeftOut):
    never_zero = tuple(Profile.model_fields)

    role: Annotated[Title, NOT_BLANK] = Field(description="What you do, in a line.")


class ReadyInput(AgentInput, Timing, GapsLeftOut):
    never_zero = ("schedule", "timezone", "timeout_seconds")

    @model_validator(mode="before")
    @classmethod
    def _without_a_filled_in_grace(cls, sent: Any) -> Any:
        """A time-out of 0 cannot be meant, so a client that sends one did not mean its grace of 0 either."""
        if isinstance(sent, dict) and sent.get("timeout_seconds") == sent.get("grace_seconds") == 0:
            return sent | {"grace_seconds": None}
        return sent


class Standing(Output):
    agent_id: str
    status: str
    next_run_at: datetime | None


class UpdateSelfInput(WriteInput):
    instructions: Annotated[Instructions, NOT_BLANK]
    mode: Literal["append", "replace"] = "append"
    reason: Remark | None = None
    expected_version: Version | None = None
    project: Slug | None = None


class UpdateSelfOutput(Output):
    instructions: str
    version: int


@tool("declare", writes=True)
def declare(call: Call, args: DeclareInput) -> Standing:
    """Register a recurring agent on the owner's org chart, once, and then call orbit_ready. Repeating it changes only
    what you name."""
    session = call.begin()
    by, agent = hold_or_create(session, call.by, args.agent_id)
    stage = "live" if agent.stage == "live" else "onboarding"
    change_agent(session, by, agent, args.changes(without=["agent_id"]) | {"stage": stage})
    return _standing(session, agent)


@tool("ready", writes=True)
def ready(call: Call, args: ReadyInput) -> Standing:
    """Go live. With a schedule, the owner is told when a run is missed; Orbit does not start you. Repeating it changes
    only what you name."""
    session = call.begin()
    by, agent = hold_or_create(session, call.by, args.agent_id)
    changes = args.changes(without=["agent_id"])
    # No grace at all is a possible choice for a first schedule. Later, 0 is what a client puts in a gap.
    is_set = agent.schedule or agent.grace_seconds != DEFAULT_GRACE_SECONDS
    if args.grace_seconds == 0 and agent.grace_seconds and (is_set or not args.schedule):
        del changes["grace_seconds"]
        warn(f"grace_seconds stays {agent.grace_seconds}, since 0 counts as left out. Send 1 for next to none.")
    change_agent(session, by, agent, changes | {"stage": "live"})
    return _standing(session, agent)


def _standing(session: Session, agent: Agent) -> Standing:
    status = status_of(agent, agents_on_shift(session))
    return Standing(agent_id=agent.id, status=status, next_run_at=next_run_at(session, agent))


@tool("update_self", writes=True)
def update_self(call: Call, args: UpdateSelfInput) -> UpdateSelfOutput:
    """Change your standing instructions, which every later heartbeat returns. Use it when the owner says how to work
    from now on. The owner sees the change and can revert it."""
    actor, session = act(call, args, args.project, drastic=True), call.begin()
    agent = get_agent(session, actor.name)
    check_version(args.expected_version, agent.instructions_version, "the instructions' text")
    text = _appended(agent.instructions, args.instructions) if args.mode == "append" else args.instructions
    if len(text) > MAX_INSTRUCTIONS_CHARS:
        limit = f"the limit is {MAX_INSTRUCTIONS_CHARS:,}"
        raise TooLarge(f"instructions would be {len(text):,} characters long, and {limit}. {CONDENSE}")
    # The item that this change replaces was never reviewed, so the new one covers both changes.
    unreviewed = [
        item.detail["previous_version"] for item in open_items(session, agent.id, "instructions") if item.detail
    ]
    detail = {"previous_version": min([agent.instructions_version, *unreviewed]), "reason": args.reason}
    if set_instructions(session, actor.by, agent, text, agent.id, args.reason, actor.run_key):
        title, version = f"{agent.id} changed its instructions", agent.instructions_version
        open_item(
            session, actor.by, NewItem("instructions", agent.id, title, version, agent.id, actor.project, False, detail)
        )
    return UpdateSelfOutput(instructions=agent.instructions, version=agent.instructions_version)


def _appended(instructions: str, more: str) -> str:
    """Only whole lines count as a repeat: "Use tables" is not in "Do not use tables"."""

    def lines(text: str) -> str:
        return "".join(f"\n{one_line(line)}" for line in text.splitlines() if line.strip()) + "\n"

    if lines(more) in lines(instructions):
        warn("Your instructions already say this, so nothing was added.")
        return instructions
    return f"{instructions}\n\n{more}" if instructions else more
