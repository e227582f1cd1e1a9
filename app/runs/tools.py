from typing import Annotated, Literal

from pydantic import AfterValidator, Field
from pydantic.json_schema import SkipJsonSchema

from app.core.arguments.fields import NOT_BLANK, Remark, Slug, one_line
from app.core.tools.registry import Call, Output, WriteInput, tool
from app.events import Logged, publish
from app.runs.acting import act
from app.runs.service import event_id


class EventInput(WriteInput):
    message: Annotated[Remark, NOT_BLANK, AfterValidator(one_line)] = Field(description="One line.")
    level: Literal["info", "warning", "error"] = "info"
    project: Slug | None = None
    # False for a program that logs on an agent's behalf, and so must leave the news for the agent's own calls.
    news: SkipJsonSchema[bool] = True


class EventOutput(Output):
    id: str
    run_id: str | None


@tool("event", writes=True)
def event(call: Call, args: EventInput) -> EventOutput:
    """Log one line of progress to the owner's live feed. It also keeps your run alive. Events are not searchable:
    file findings with orbit_result."""
    actor = act(call, args, args.project)
    if not args.news:
        call.listener = None
    logged = Logged(actor.by, args.message, None, actor.name, actor.project, actor.run_key, args.level)
    return EventOutput(id=event_id(publish(call.begin(), logged)), run_id=actor.run.run_id if actor.run else None)
