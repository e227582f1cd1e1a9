from datetime import datetime
from typing import Annotated

from pydantic import BaseModel, Field

from app.citations.schemas import Cited, Linked, Outdated
from app.core.arguments.fields import NOT_BLANK, Phrase, ProjectOrAll
from app.core.arguments.inputs import Input


class Question(Input):
    topic: Annotated[Phrase, NOT_BLANK] = Field(description="Words, or the id of an entry or a decision.")
    project: ProjectOrAll | None = None


class Belief(BaseModel):
    id: str
    kind: str
    title: str
    statement: str = Field(description="Its sentence that is nearest to the topic.")
    version: int
    trust: str | None
    status: str | None
    project: str | None
    author: str
    updated_at: datetime
    disputed: bool
    rejected: bool = False
    outdated: Outdated | None
    note: str | None = Field(None, description="What agents are told of it, such as why it was rejected.")


class Objection(BaseModel):
    item_id: str = Field(description="The conflict in the Inbox.")
    id: str
    statement: str
    author: str
    trust: str
    reason: str


class Earlier(BaseModel):
    id: str
    version: int
    statement: str
    author: str
    created_at: datetime


class Recipient(BaseModel):
    agent_id: str
    version: int = Field(description="The newest that it was given or opened.")
    runs: int
    last_at: datetime


class Cost(BaseModel):
    cost_usd: float
    runs: int = Field(description="Those that filed the claim, its earlier versions and its sources.")
    runs_without_cost: int


class Explanation(BaseModel):
    topic: str
    claim: Belief | None = None
    backed_by: list[str] = Field([], description="Its author, and the owner if they have approved it.")
    disputes: list[Objection] = []
    reasoning: str | None = None
    sources: list[Cited] = []
    opened: list[Linked] = Field([], description="What the run that filed it had opened.")
    earlier: list[Earlier] = []
    given_to: list[Recipient] = []
    used_by: list[Linked] = []
    cost: Cost | None = None
    others: list[Belief] = Field([], description="What else speaks of the topic.")
    warnings: list[str] = []
