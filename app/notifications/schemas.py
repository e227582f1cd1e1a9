from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, model_validator

from app.core.arguments.fields import Name, Slug
from app.core.arguments.inputs import Input, empty_value, is_blank
from app.core.storage.paging import PageQuery
from app.core.views import View

Topic = Literal["problems", "needs_you", "briefing", "results", "decisions", "messages", "asks", "tasks"]
Kind = Literal["apprise", "webhook"]
State = Literal["pending", "delivered", "failed", "withheld"]

TOPIC_OF: dict[str, Topic] = {
    "problem.raised": "problems",
    "problem.cleared": "problems",
    "inbox.opened": "needs_you",
    "ask.ended": "asks",
    "briefing": "briefing",
    "entry.filed": "results",
    "decision.filed": "decisions",
    "message.sent": "messages",
    "task.added": "tasks",
    "task.claimed": "tasks",
    "task.changed": "tasks",
    "task.finished": "tasks",
}
DEFAULT_TOPICS: dict[Kind, list[Topic]] = {
    "apprise": ["problems", "needs_you", "briefing"],
    "webhook": ["problems", "results", "decisions", "messages"],
}


class DestinationUpdate(Input):
    name: Name | None = None
    topics: Annotated[list[Topic], Field(max_length=20)] | None = None
    enabled: bool | None = None
    answer_links: bool | None = Field(None, description="Whoever has such a link can answer that ask as you.")

    @model_validator(mode="before")
    @classmethod
    def _topics_not_blank(cls, sent: Any) -> Any:
        """Left out, they would be the default topics. `[]` is allowed, and means none."""
        if isinstance(sent, dict) and is_blank(sent.get("topics")):
            raise empty_value("topics")
        return sent


class DestinationCreate(DestinationUpdate):
    kind: Kind = "apprise"
    url: Annotated[str, Field(max_length=4000), AfterValidator(str.strip)]


class DestinationView(View):
    id: str
    name: str
    kind: str
    url: str = Field(validation_alias="shown_url", description="Without its secrets.")
    topics: list[str]
    enabled: bool
    answer_links: bool
    created_at: datetime


class NewDestination(DestinationView):
    signing_secret: str | None = Field(description="For a webhook. It is shown this once.")


class DeliveryQuery(PageQuery):
    destination_id: Name | None = None
    agent_id: Slug | None = None
    state: State | None = None


class NoticeView(View):
    id: str
    destination_id: str | None
    agent_id: str | None
    resumes: str | None = Field(description="The agent whose resume_url this goes to.")
    type: str
    title: str
    state: str
    attempts: int
    last_error: str | None
    created_at: datetime
    next_attempt_at: datetime
    delivered_at: datetime | None
