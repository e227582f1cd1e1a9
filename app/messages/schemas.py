from datetime import datetime
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field

from app.core.arguments.fields import NOT_BLANK, Name, Slug, at_most
from app.core.arguments.inputs import FreeText, Input
from app.core.arguments.slugs import OWNER, normal_scope
from app.core.storage.paging import PageQuery
from app.core.views import View

MAX_MESSAGE_CHARS = 4_000


def _address(text: str) -> str:
    if text.strip().lower() == OWNER:
        return OWNER
    try:
        scope = normal_scope(text)
    except ValueError as error:
        raise ValueError(str(error).replace("must be", "must be owner,")) from None
    return OWNER if scope == f"agent:{OWNER}" else scope


class MessageCreate(Input):
    text: Annotated[str, FreeText, at_most(MAX_MESSAGE_CHARS, "File the long part as a result."), NOT_BLANK]
    to: Annotated[str, AfterValidator(_address)] | None = Field(
        None, description="owner, all, agent:ID, project:SLUG, department:SLUG or surface:SLUG."
    )
    reply_to: Name | None = Field(None, description="The id of the message that this answers.")
    needs_reply: bool = False


class MessageQuery(PageQuery):
    agent_id: Slug | None = Field(None, description="Only what this agent sent or was sent.")


class Sent(BaseModel):
    id: str
    recipients: int


class DeliveryView(View):
    agent_id: str
    state: str
    deliveries: int
    acknowledged_at: datetime | None


class MessageView(BaseModel):
    id: str
    sender: str = Field(serialization_alias="from")
    to: str
    text: str
    reply_to: str | None
    needs_reply: bool
    run_key: str | None
    sent_at: datetime
    recipients: int
    deliveries: list[DeliveryView]


class NewMessage(MessageView):
    warnings: list[str]


class PendingMessage(BaseModel):
    id: str
    text: str
    sender: str = Field(serialization_alias="from")
    to: str
    sent_at: datetime
    deliveries: int
    reply_to: str | None
    needs_reply: bool
