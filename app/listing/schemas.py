from datetime import datetime
from typing import Literal, Self, get_args

from pydantic import BaseModel, Field, SerializeAsAny, model_validator

from app.agents.gaps import GapsLeftOut
from app.agents.schemas import Status as AgentStatus
from app.core.arguments.fields import Name, ProjectOrAll, Slug, TimeText
from app.core.storage.paging import PageQuery
from app.core.tools.registry import Output, RunInput
from app.runs.schemas import RunStatus
from app.tasks.schemas import Status as TaskStatus

_STATUSES = {
    "tasks": (*get_args(TaskStatus), "ready", "unfinished", "stalled"),
    "runs": get_args(RunStatus),
    "agents": get_args(AgentStatus),
    "changes": (),
}


class ListInput(RunInput, PageQuery, GapsLeftOut):
    never_zero = ("project", "agent", "status", "since", "until", "limit", "cursor")

    what: Literal["tasks", "runs", "agents", "changes"]
    project: ProjectOrAll | None = Field(None, description="Default: all.")
    agent: Slug | None = Field(None, description="Only this agent's.")
    status: Name | None = None
    since: TimeText | None = None
    until: TimeText | None = None

    @model_validator(mode="after")
    def _filters_apply(self) -> Self:
        if self.status:
            self.status, known = self.status.lower(), _STATUSES[self.what]
            if self.status not in known:
                choices = f"must be one of {', '.join(known)}" if known else "must be left out"
                raise ValueError(f"status: for {self.what} it {choices}")
        if self.what == "agents" and (self.since or self.until):
            raise ValueError("since and until do not apply to agents. To see who has worked lately, list runs")
        return self


class Colleague(BaseModel):
    agent_id: str
    name: str | None
    role: str | None
    department: str | None
    project: str | None
    status: str


class Change(BaseModel):
    """`title`, `ref`, `project` and `status` are the item's present ones. The rest describes the change."""

    id: str
    # entry, decision, file or table.
    kind: str
    # The feed's name for what happened, such as entry.filed.
    event: str
    title: str
    ref: str | None
    project: str | None
    status: str
    version: int | None
    pending_review: bool
    author: str | None
    created_at: datetime


class Totals(BaseModel):
    count: int
    cost_usd: float
    runs_without_cost: int


class Listed(Output):
    items: list[SerializeAsAny[BaseModel]]
    next_cursor: str | None
    # Of all the runs that match, on every page.
    totals: Totals | None = None
    # Changes after the cursor are no longer kept, so the list starts again at the oldest that is.
    reset: bool = False
