from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from app.citations.schemas import Footing, Sources
from app.core.arguments.fields import NOT_BLANK, Name, Remark, Scope, TimeText, Version, at_most
from app.core.arguments.inputs import FreeText, Input
from app.core.storage.paging import PageQuery
from app.core.views import View

DecisionText = Annotated[str, FreeText, at_most(2_000, "State the rule, and put the reasons in rationale."), NOT_BLANK]


class DecisionFields(Input):
    scope: Scope | None = Field(None, description="all, agent:ID, project:SLUG, department:SLUG or surface:SLUG.")
    rationale: Remark | None = None
    expires_at: TimeText | None = Field(None, description="A time, or its last day: 2031-01-31.")


class DecisionCreate(DecisionFields):
    never_empty = ("scope", "expires_at", "supersedes")

    text: DecisionText
    supersedes: Name | None = None
    sources: Sources = None


class DecisionUpdate(DecisionFields):
    never_empty = ("scope", "expires_at", "expected_version")

    text: DecisionText | None = None
    status: Literal["open", "done", "closed"] | None = None
    expected_version: Version | None = None


class Promotion(Input):
    never_empty = ("scope", "expected_version")

    scope: Scope | None = None
    expected_version: Version | None = None


class DecisionQuery(PageQuery):
    status: Literal["proposed", "open", "expired", "done", "closed", "superseded"] | None = None
    scope: Scope | None = None
    source: Literal["owner", "agent"] | None = None


class WordingView(View):
    version: int
    text: str
    rationale: str | None
    scope: str
    source: str
    status: str
    expires_at: datetime | None
    created_at: datetime


class DecisionVersionView(WordingView):
    changed_by: str


class DecisionView(WordingView):
    id: str
    author: str
    run_key: str | None
    supersedes: str | None
    updated_at: datetime


class SavedDecision(DecisionView):
    warnings: list[str] = Field(description="Such as that no agent is in its scope.")


class DecisionDetail(Footing, DecisionView):
    received_version: int = Field(description="The current one. Once it has ended, the last that a run was given.")
    received_by: list[str] = Field(description="Agents whose runs were given that version.")
    not_yet_received_by: list[str] = Field(description="The other agents in its scope.")
