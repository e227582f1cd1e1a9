import re
from datetime import datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field

from app.citations.schemas import Footing, Sources
from app.core.arguments.fields import MAX_CONTENT_CHARS, Name, Ref, Slug, TimeText, Title, Version, at_most
from app.core.arguments.inputs import FreeText, Input
from app.core.storage.paging import PageQuery
from app.core.tools.registry import Output, WriteInput
from app.core.views import View
from app.entries.patches import Patchable
from app.files.naming import media_type, plain_name


def _checksum(text: str) -> str:
    digits = text.lower().removeprefix("sha256:")
    if not re.fullmatch("[0-9a-f]{64}", digits):
        raise ValueError("must be 64 hexadecimal digits")
    return digits


FileName = Annotated[str, AfterValidator(plain_name)]
Checksum = Annotated[Name, AfterValidator(_checksum)]


class Placement(Input):
    """What every way of storing a file takes."""

    ref: Ref
    name: FileName | None = Field(None, description="Default: ref.")
    content_type: Annotated[Name, AfterValidator(media_type)] | None = None
    project: Slug | None = None
    entry_id: Name | None = Field(None, description="A result to attach it to.")
    sources: Sources = Field(None, description="As in orbit_result.")
    expected_version: Version | None = None


class PutText(WriteInput, Patchable, Placement):
    content: Annotated[str, FreeText, at_most(MAX_CONTENT_CHARS, "Upload it with orbit_file_init.")]


class Init(WriteInput, Placement):
    size: Annotated[int, Field(ge=0, description="In bytes.")]


class Commit(WriteInput):
    upload_id: Name
    sha256: Checksum | None = None
    sources: Sources = None


class FileCreate(Placement):
    sha256: Checksum | None = None
    created_at: TimeText | None = Field(None, description="When it was written, if not now.")


class FileUpdate(Input):
    never_empty = ("expected_version", "ref", "project")

    ref: Ref | None = None
    project: Slug | None = None
    name: FileName | None = None
    archived: bool | None = None
    restore_version: Version | None = Field(None, description="Make this earlier version the newest again.")
    expected_version: Version | None = None


class FileQuery(PageQuery):
    project: Slug | None = None
    ref: Ref | None = None
    archived: bool = False


class OfVersion(Input):
    version: Version | None = None


class ShareCreate(Input):
    never_empty = ("version", "expires_in_seconds")

    version: Version | None = Field(None, description="Default: the newest. The link stays on that version.")
    expires_in_seconds: Annotated[int, Field(ge=1, le=366 * 86400)] = 7 * 86400
    label: Title | None = Field(None, description="Whom it is for.")


class Stored(Output):
    id: str
    ref: str
    project: str
    version: int
    name: str
    size: int
    sha256: str
    duplicate: bool = Field(description="The newest version already had these bytes.")
    pending_review: bool = Field(False, description="It waits for the owner, under a ref of its own.")


class Begun(Output):
    upload_id: str
    upload_url: str
    expires_at: datetime


class Received(BaseModel):
    upload_id: str
    size: int
    sha256: str


class Contents(View):
    version: int
    name: str
    content_type: str
    size: int
    sha256: str
    author: str
    created_at: datetime


class FileView(Contents):
    id: str
    ref: str
    project: str
    updated_at: datetime
    archived_at: datetime | None


class FileVersionView(Contents):
    run_key: str | None
    searchable: bool | None = Field(description="None until its text has been looked for.")
    note: str | None


class FileDetail(Footing, FileView):
    searchable: bool | None
    note: str | None


class ShareView(BaseModel):
    id: str
    file_id: str
    version: int
    url: str
    label: str | None
    status: Literal["active", "expired", "revoked"]
    created_at: datetime
    expires_at: datetime
