from datetime import datetime
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, Field

from app.core.arguments.fields import Name
from app.core.arguments.inputs import Input
from app.core.storage.paging import PageQuery
from app.macs.ending import MAX_WAIT_SECONDS
from mac_protocol.outcomes import Effect
from mac_protocol.plans import Card
from mac_protocol.wire import PermissionReport

Wait = Annotated[float, Field(ge=0), AfterValidator(lambda seconds: min(seconds, MAX_WAIT_SECONDS))]


class WaitQuery(Input):
    wait_seconds: Wait = 0


class OwnerCall(Input):
    name: Name
    arguments: dict[str, Any] = Field(default_factory=dict)
    wait_seconds: Wait = 25


class MacUpdate(Input):
    tools_off: Annotated[list[Name], Field(max_length=1000)] = Field(description="Every tool to keep switched off.")


class CallQuery(PageQuery):
    changes_only: bool = Field(False, description="Only the calls of class write, send or destructive.")


class MacView(BaseModel):
    id: str
    online: bool
    seen_at: datetime
    version: str
    macos: bool
    confirm: str
    tools_off: list[str]
    browser_viewed_at: datetime | None


class ToolView(BaseModel):
    name: str
    area: str
    risk: str = Field(serialization_alias="class")
    description: str
    input_schema: dict[str, Any]
    off: str | None = Field(description="Why the Mac itself does not offer it.")
    switched_off: bool
    permissions: list[PermissionReport]


class MacDetail(MacView):
    tools: list[ToolView]
    permissions: list[PermissionReport]


class CallView(BaseModel):
    """The receipt, which stays."""

    id: str
    mac: str
    agent_id: str
    name: str
    risk: str | None = Field(serialization_alias="class")
    status: str
    effect: Effect | None
    created_at: datetime
    ended_at: datetime | None


class CallDetail(CallView):
    """With the content, which is erased a day after the call ends."""

    text: str
    arguments: dict[str, Any] | None
    card: Card | None
    edits: dict[str, Any] | None
    data: dict[str, Any]
    items: list[dict[str, Any]]
    images: int


class Disclosed(BaseModel):
    agent_id: str
    kinds: dict[str, int]
    last_at: datetime


class Stopped(BaseModel):
    calls: int
