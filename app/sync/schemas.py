from typing import Annotated, Literal

from pydantic import BaseModel, Field

from app.core.arguments.fields import Name, Slug, TimeText, Trust, Version
from app.core.arguments.inputs import FreeText, Input
from app.core.views import View

PathText = Annotated[str, FreeText, Field(min_length=1, max_length=4096)]


class FolderQuery(Input):
    project: Slug | None = None


class FolderUpdate(Input):
    machine: PathText
    path: PathText
    inode: Name
    trust: Trust | None = None
    exclude: list[PathText] = Field([], max_length=500)
    rules: Name = ""


class FolderCreate(FolderUpdate):
    project: Slug | None = None
    imported: dict[str, str] = Field({}, description="What it takes over from an import: each id with its path here.")


class FolderView(View):
    id: str
    project: str
    machine: str
    path: str
    inode: str
    trust: str | None
    exclude: list[str]
    rules: str
    revision: int


class FolderState(BaseModel):
    revision: int
    items: list[tuple[str, str, str, str, str, str | None]] = Field(
        description="Of each: id, path, sha256, stamp, state and trust."
    )


class Seen(Input):
    """A file as it is on disk now."""

    id: Name | None = Field(None, description="What it became earlier, here or at another path.")
    path: PathText
    sha256: Name = ""
    stamp: Name = ""
    modified_at: TimeText | None = None


class Change(Seen):
    action: Literal["put", "archive", "withdraw", "forget"]
    text: Annotated[str, FreeText] | None = Field(None, description="The whole note, unless it is as it was.")


class Changes(Input):
    revision: Version
    items: Annotated[list[Change], Field(max_length=200)]


class FileChange(Seen):
    revision: Version


class Outcome(BaseModel):
    status: Literal["added", "updated", "moved", "revived", "unchanged", "archived", "withdrawn", "left", "failed"]
    id: str | None = None
    warnings: list[str] = []


class Applied(BaseModel):
    revision: int
    outcomes: list[Outcome]


class Results(BaseModel):
    revisions: dict[str, int] = Field(description="For each current entry that an agent filed, a count of its changes.")
