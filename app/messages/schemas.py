from datetime import datetime
from operator import not_
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, Field

from app.core.arguments.fields import NOT_BLANK, Name, Slug, at_most, excerpt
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
    unanswered: bool = Field(False, description="It needs a reply, and this agent acknowledged it without one.")


class Verdict(BaseModel):
    id: str = Field(description="Of the message, entry, decision or file, or the agent whose instructions it is.")
    item_id: str
    kind: str = Field(description="The Inbox item's.")
    outcome: str = Field(description="approved, rejected, dismissed, replaced, or undone if a verdict was taken back.")
    reason: str | None

    def briefly(self, chars: int) -> Self:
        """The message's text has the whole reason."""
        return self.model_copy(update={"reason": self.reason and excerpt(self.reason, chars)})


class MessageView(BaseModel):
    id: str
    sender: str = Field(serialization_alias="from")
    to: str
    text: str
    reply_to: str | None
    needs_reply: bool
    reply_to_text: str | None
    unanswered: bool = Field(description="True if it is so for any recipient.")
    verdict: Verdict | None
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
    # The rest is left out where it is empty, since a heartbeat counts its characters.
    reply_to_text: str | None = Field(None, exclude_if=not_, description="The start of the message that this answers.")
    also_given_to: list[str] = Field([], exclude_if=not_, description="This agent's other open runs that have it.")
    verdict: Verdict | None = Field(None, exclude_if=not_)


class UnansweredMessage(BaseModel):
    id: str
    text: str
    sent_at: datetime
    by: list[str] = Field(description="The agents that acknowledged it without a reply.")
