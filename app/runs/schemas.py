from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, Field

from app.core.arguments.fields import Slug, TimeText
from app.core.arguments.inputs import Input
from app.core.storage.paging import PageQuery
from app.core.views import View
from orbit_coding import SESSION_PREFIX

RunStatus = Literal["running", "completed", "failed", "incomplete"]


class RunQuery(PageQuery):
    agent_id: Slug | None = None
    project: Slug | None = None
    status: RunStatus | None = None
    since: TimeText | None = None
    until: TimeText | None = None


class StateQuery(Input):
    never_empty = ("project",)

    project: Slug | None = None


class StateView(View):
    project: str
    state: dict[str, Any]
    updated_at: datetime


class RunView(View):
    id: str
    run_id: str
    agent_id: str
    project: str
    surface: str | None
    task: str | None
    status: str
    summary: str | None
    cost_usd: float | None
    priced_as: str | None
    model: str | None
    tokens: int | None
    started_at: datetime
    last_call_at: datetime
    ended_at: datetime | None

    @property
    def is_idle_session(self) -> bool:
        return self.status == "incomplete" and self.run_id.startswith(SESSION_PREFIX)


class Item(BaseModel):
    """One version of an entry, file, table, decision or message."""

    kind: str
    id: str
    version: int
    title: str = ""
    ref: str | None = None
    project: str | None = None
    duplicate: bool = False


class Given(BaseModel):
    id: str
    version: int


class ReceiptView(BaseModel):
    instructions_version: int | None
    decisions: list[Given]
    knowledge: list[Given]
    messages: list[Given]


class EventView(BaseModel):
    id: str
    message: str
    level: str
    created_at: datetime


class RunDetail(RunView):
    input_tokens: int | None
    cached_tokens: int | None
    cache_write_tokens: int | None
    output_tokens: int | None
    events: list[EventView]
    # For GET /runs/{id}/events, if the run has more than are shown here.
    events_cursor: str | None
    shipped: list[Item]
    read: list[Item] = Field(description="What it opened.")
    found: list[Item] = Field(description="What came up in its searches, and it did not open.")
    receipt: ReceiptView
