from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field

from app.core.arguments.fields import Name, Slug, TimeText, Trust
from app.core.arguments.inputs import FreeText, Input
from app.core.storage.paging import PageQuery
from app.core.views import View
from app.transfer.layout import PLACE


def _place(text: str) -> str:
    if not PLACE.fullmatch(text):
        raise ValueError("must look like sales/files/Deck.pdf or sales/archived/entries/Prices.md")
    return text


class ImportCreate(Input):
    folder: Annotated[str, FreeText, Field(max_length=4096, description="Tells this folder from all others.")] = ""
    path: Annotated[str, FreeText, Field(min_length=1, max_length=4096, description="Inside the folder.")]
    project: Slug | None = None
    trust: Trust | None = None
    modified_at: TimeText | None = None
    was: Name | None = Field(None, description="The id that this file got when it was imported from another place.")
    stamp: Name | None = Field(None, description="Kept and listed, for the client to tell this file from a copy of it.")
    exported: Annotated[str, FreeText, Field(max_length=4096), AfterValidator(_place)] | None = Field(
        None, description="Its path in an export of Orbit, such as sales/archived/files/Deck.pdf."
    )


class ImportQuery(PageQuery):
    project: Slug | None = None


class ImportView(View):
    id: str = Field(validation_alias="subject_id")
    folder: str
    path: str
    sha256: str
    stamp: str | None


class ImportOutcome(BaseModel):
    status: Literal["added", "updated", "unchanged", "empty", "archived"]
    id: str | None = None
    version: int | None = None


class ExportQuery(Input):
    project: Slug | None = None
