from datetime import datetime
from operator import not_
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field

from app.core.arguments.fields import Name, Slug, TimeText, at_most, one_line
from app.core.arguments.inputs import FreeText, Input, Words
from app.core.storage.paging import PageQuery

MAX_OPTIONS = 8
MAX_QUESTION_CHARS = 4_000
MAX_DRAFT_CHARS = 100_000

Status = Literal["pending", "answered", "dismissed", "expired"]
Draft = Annotated[str, FreeText, at_most(MAX_DRAFT_CHARS, "File it as a result, and name that in the question.")]
Options = Annotated[
    list[Name],
    Words,
    Field(max_length=MAX_OPTIONS),
    AfterValidator(lambda options: list(dict.fromkeys(map(one_line, options)))),
]


class AskCreate(Input):
    question: Annotated[str, FreeText, at_most(MAX_QUESTION_CHARS, "Put a long text in draft.")] | None = None
    options: Options | None = None
    draft: Draft | None = Field(None, description="A text to approve or edit.")
    default: Name | None = Field(None, description="The option on expiry.")
    expires_at: TimeText | None = None
    task_id: Name | None = None
    resume_url: Annotated[str, at_most(4_000)] | None = None


class EditedDraft(Input):
    draft: Draft


class AskQuery(PageQuery):
    status: Status | None = None
    agent_id: Slug | None = None
    project: Slug | None = None
    task_id: Name | None = None


class Outcome(BaseModel):
    id: str
    status: str = Field(description="pending, answered, dismissed or expired.")
    question: str
    options: list[str] = []
    option: str | None = Field(None, description="The owner's choice, or the default of an ask that has expired.")
    text: str | None = None
    draft: str | None = Field(None, description="With the owner's edits.")
    edited: bool = False
    task_id: str | None = None
    project: str


class Answer(Outcome):
    """An ask that has ended, as a heartbeat gives it."""

    truncated: bool = Field(False, exclude_if=not_, description="The draft and text are left out: orbit_ask with id.")
    also_given_to: list[str] = Field([], exclude_if=not_, description="This agent's other open runs that have it.")


class AskView(Outcome):
    agent_id: str
    default: str | None
    expires_at: datetime | None
    created_at: datetime
    ended_at: datetime | None


class OwnersAsk(AskView):
    original_draft: str | None
    run_key: str | None


class Removed(BaseModel):
    id: str
    status: str
