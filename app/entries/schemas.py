from datetime import datetime
from typing import Literal, Self

from pydantic import BaseModel, Field, model_validator

from app.citations.schemas import SOURCES, Footing, Sources
from app.core.arguments.fields import (
    Content,
    ContentOrBlank,
    Name,
    ProjectOrAll,
    Ref,
    Remark,
    Slug,
    Tags,
    TimeText,
    Title,
    Trust,
    Version,
)
from app.core.arguments.inputs import Input
from app.core.storage.paging import PageQuery
from app.core.views import View
from app.entries.patches import Patchable

Kind = Literal["report", "note"]


class Filing(Patchable):
    """What `orbit_result` and the owner's route share."""

    content: ContentOrBlank = Field(description="Markdown.")
    title: Title | None = Field(None, description="Default: the ref's title, or the first line.")
    trust: Trust | None = Field(None, description="Default exploratory. authoritative proposes it as knowledge.")
    kind: Kind | None = None
    tags: Tags | None = None
    ref: Ref | None = Field(None, description="A stable slug. The same ref again makes a new version.")
    reasoning: Remark | None = Field(None, description="How you know.")
    sources: Sources = Field(None, description=SOURCES)
    supersedes: Name | None = Field(None, description="The id of an entry that this replaces.")
    expected_version: Version | None = None
    expires_at: TimeText | None = Field(None, description="When it stops being true: 2031-01-31, 7d.")

    @model_validator(mode="after")
    def _has_text(self) -> Self:
        """With `find`, an empty text deletes the passage."""
        if not (self.find or self.content.strip()):
            raise ValueError("content: must not be empty")
        return self


class EntryCreate(Filing):
    never_empty = ("project", "expected_version")

    project: ProjectOrAll | None = None
    created_at: TimeText | None = Field(None, description="For imports: when it was written.")


class EntryEdits(Input):
    content: Content | None = None
    title: Title | None = None
    trust: Trust | None = None
    kind: Kind | None = None
    tags: Tags | None = None
    reasoning: Remark | None = None


class EntryUpdate(EntryEdits):
    never_empty = ("project", "expected_version", "expires_at")

    project: ProjectOrAll | None = Field(None, description="Moves it. * makes knowledge workspace-wide.")
    archived: bool | None = None
    expires_at: TimeText | None = Field(None, description="null for never.")
    restore_version: Version | None = Field(None, description="Serve this earlier version's text again.")
    expected_version: Version | None = None


class EntryQuery(PageQuery):
    project: Slug | None = None
    kind: Literal["report", "note", "knowledge"] | None = None
    trust: Trust | None = None
    author: Slug | None = None
    ref: Ref | None = None
    status: Literal["active", "archived", "superseded", "expired"] = "active"
    since: TimeText | None = None
    until: TimeText | None = None


class Filed(BaseModel):
    id: str
    version: int
    trust: str
    pending_review: bool
    duplicate: bool = False
    project: str | None


class EntryView(View):
    id: str
    ref: str | None
    project: str | None = Field(validation_alias="shown_project", description="None for workspace-wide knowledge.")
    kind: str = Field(validation_alias="shown_kind")
    title: str
    trust: str
    tags: list[str]
    author: str
    status: str
    size: int
    version: int
    latest_version: int
    pending_review: bool
    superseded_by: str | None
    expires_at: datetime | None
    created_at: datetime
    updated_at: datetime


class VersionView(View):
    version: int
    state: str
    title: str
    trust: str
    tags: list[str]
    reasoning: str | None
    author: str
    changed_by: str
    run_key: str | None
    proposed_trust: str | None
    supersedes: str | None
    expires_at: datetime | None
    created_at: datetime


class AttachmentView(View):
    id: str = Field(validation_alias="subject_id")
    kind: str
    ref: str
    title: str
    project: str


class EntryDetail(Footing, EntryView):
    """`version`, and the fields that a version has, are those of the version asked for."""

    content: str
    reasoning: str | None
    run_key: str | None
    supersedes: str | None
    attachments: list[AttachmentView]
    duplicate: bool = False
