from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from app.core.arguments.fields import Name, ProjectOrAll, Slug, at_most
from app.core.arguments.inputs import FreeText, Input
from app.core.storage.paging import PageQuery
from app.core.views import View

Group = Literal["needs_action", "ready_to_file", "recently_actioned"]
OwnersText = Annotated[str, FreeText, at_most(4_000)]


class InboxQuery(PageQuery):
    group: Group | None = Field(None, description="Without it: everything that is open.")
    kind: Name | None = None
    agent_id: Slug | None = None
    subject_id: Name | None = None


class Resolve(Input):
    never_empty = ("project",)

    resolution: Name
    edits: dict[str, Any] | None = Field(None, description="With approve: the fields to change first.")
    project: ProjectOrAll | None = Field(None, description="With approve: * ratifies for the whole workspace.")
    text: OwnersText | None = Field(None, description="The reply, or the reason that the agent is given.")
    option: Name | None = Field(None, description="With answer: one of the ask's options.")
    draft: Annotated[str, FreeText] | None = Field(None, description="With answer: the ask's draft, as edited.")


class ResolveMany(Input):
    never_empty = ("ids", "agent_id")

    resolution: Name
    ids: Annotated[list[Name], Field(max_length=500)] | None = None
    agent_id: Slug | None = Field(None, description="In place of ids: all that this agent has in ready_to_file.")
    text: OwnersText | None = Field(None, description="The reply, or the reason that each agent is given.")


class ItemView(View):
    id: str
    kind: str
    subject_id: str
    version: int
    agent_id: str | None
    project: str | None
    title: str
    detail: dict[str, Any] | None
    group: Group | None
    state: str
    count: int
    resolution: str | None
    reason: str | None
    resolutions: tuple[str, ...] = ()
    can_undo: bool = False
    created_at: datetime
    resolved_by: str | None = Field(description="owner, or orbit for an item that cleared or filed itself.")
    resolved_at: datetime | None


class Done(View):
    id: str
    kind: str
    resolution: str
    can_undo: bool


class Refusal(BaseModel):
    id: str
    kind: str | None
    detail: str


class ResolvedMany(BaseModel):
    resolved: list[str]
    done: list[Done] = Field(description="What was done to each of those.")
    refused: list[Refusal]
    summary: str = Field(description="The same in words, by kind.")
