from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, Field

from app.agents.schedule import normal_schedule
from app.core.arguments.fields import NOT_BLANK, Name, Ref, Slug, TimeText, Title, at_most
from app.core.arguments.inputs import FreeText, Input, Words
from app.core.arguments.slugs import EVERYONE, OWNER, normal_scope, slugify
from app.core.storage.paging import PageQuery

MAX_DETAILS_CHARS = 50_000
MAX_NOTE_CHARS = 20_000
MAX_BLOCKERS = 200

Priority = Literal["low", "normal", "high"]
Status = Literal["open", "claimed", "waiting", "in_review", "done", "failed", "cancelled"]


def _assignee(text: str) -> str:
    try:
        scope = normal_scope(text) if ":" in text or text.strip().lower() == EVERYONE else f"agent:{slugify(text)}"
    except ValueError as error:
        raise ValueError(str(error).replace("must be", "must be owner, an agent's id,")) from None
    return OWNER if scope == f"agent:{OWNER}" else scope


_FILE_IT = "File the long part as a result."
Assignee = Annotated[str, AfterValidator(_assignee)]
TaskTitle = Annotated[Title, NOT_BLANK]
Details = Annotated[str, FreeText, at_most(MAX_DETAILS_CHARS, _FILE_IT)]
NoteText = Annotated[str, FreeText, at_most(MAX_NOTE_CHARS, _FILE_IT)]
TaskIds = Annotated[list[Name], Words, Field(max_length=MAX_BLOCKERS)]
Repeat = Annotated[str, Field(max_length=200), AfterValidator(normal_schedule)]


class TaskFields(Input):
    title: TaskTitle
    details: Details | None = None
    assignee: Assignee | None = Field(None, description="owner, an agent id or a scope.")
    project: Slug | None = None
    priority: Priority | None = None
    due: TimeText | None = None
    not_before: TimeText | None = None
    blocked_by: TaskIds | None = None
    parent: Name | None = None
    ref: Ref | None = None
    review: bool | None = None


class TaskCreate(TaskFields):
    repeat: Repeat | None = Field(None, description="Cron, or an interval such as 'every 2h'.")


class TaskChange(Input):
    """What an agent may send."""

    status: Literal["done", "failed", "cancelled", "open"] | None = None
    note: NoteText | None = None
    entry_id: Name | None = None
    assignee: Assignee | None = None
    blocked_by: TaskIds | None = None
    priority: Priority | None = None
    due: TimeText | None = None
    not_before: TimeText | None = None


class TaskUpdate(TaskChange):
    """What the owner may send. A null clears a field."""

    title: TaskTitle | None = None
    details: Details | None = None
    project: Slug | None = None
    parent: Name | None = None
    review: bool | None = None
    repeat: Repeat | None = None


class TaskQuery(PageQuery):
    project: Slug | None = None
    status: Literal[Status, "ready", "unfinished", "stalled"] | None = None
    assignee: Assignee | None = None
    agent_id: Slug | None = Field(None, description="Those that name this agent, or that it holds or finished.")
    created_by: Slug | None = None
    parent: Name | None = None
    ref: Ref | None = None
    priority: Priority | None = None
    since: TimeText | None = Field(None, description="By the time of the last change.")
    until: TimeText | None = None
    due_by: TimeText | None = None
    sort: Literal["newest", "best", "changed"] = "newest"


class Offer(BaseModel):
    """A ready task, as a heartbeat lists it."""

    id: str
    title: str
    priority: str
    due: datetime | None


class NoteView(BaseModel):
    author: str
    text: str
    created_at: datetime


class TaskView(BaseModel):
    id: str
    ref: str | None
    title: str
    details: str | None
    project: str
    assignee: str
    priority: str
    due: datetime | None
    not_before: datetime | None
    blocked_by: list[str]
    parent: str | None
    status: str
    ready: bool
    stalled: str | None = Field(description="Why the owner was told of it: blocked, overdue or nobody.")
    attempts: int
    created_by: str
    claimed_by: str | None = Field(description="The agent that holds it, handed it in or finished it.")
    notes: list[NoteView] = Field(description="The latest 100, oldest first. orbit_get has all of them.")
    outcome: str | None
    entry_id: str | None
    cost_usd: float = Field(description="With its children's. A run's cost is shared among the tasks that it claimed.")
    runs_without_cost: int = Field(description="How many runs of unknown cost are missing from cost_usd.")
    review: bool
    repeat: str | None
    created_at: datetime
    updated_at: datetime
    finished_at: datetime | None


class Relative(BaseModel):
    id: str
    title: str
    status: str
    outcome: str | None
    entry_id: str | None


class ClaimView(BaseModel):
    agent_id: str
    run_key: str
    run_id: str
    outcome: str | None
    summary: str | None = Field(description="The run's.")
    cost_usd: float | None = Field(description="Null if it is unknown.")
    started_at: datetime
    ended_at: datetime | None


class TaskDetail(TaskView):
    blockers: list[Relative]
    children: list[Relative]
    earlier_claims: list[ClaimView] = Field(description="The turns that runs have had at it and that are over.")
    asks: list[dict[str, Any]] = Field(description="The asks about it, each with its answer.")


class OwnersTask(TaskDetail):
    run_key: str | None = Field(description="The run of claimed_by.")
    warnings: list[str] = []


class NewTask(OwnersTask):
    duplicate: bool
