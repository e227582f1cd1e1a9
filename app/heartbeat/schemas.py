from datetime import datetime
from operator import not_
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from app.agents.gaps import GapsLeftOut
from app.asks.schemas import Answer
from app.citations.schemas import Outdated
from app.core.arguments.fields import ModelName, Name, Remark, Slug, TimeText
from app.core.tools.registry import Output, RunInput
from app.messages.schemas import PendingMessage, UnansweredMessage
from app.runs.schemas import Item
from app.search.schemas import Hit
from app.tasks.schemas import Offer

ToTheSecond = Annotated[datetime, AfterValidator(lambda moment: moment.replace(microsecond=0))]
Tokens = Annotated[int, Field(ge=0, le=10**15)]


class HeartbeatInput(RunInput, GapsLeftOut):
    never_zero = ("task", "project", "surface", "summary", "state", "max_chars", "request_id", "model")

    status: Literal["running", "idle", "failed"]
    task: Remark | None = Field(None, description="What this run is for. It picks the knowledge that you get.")
    project: Slug | None = None
    surface: Slug | None = Field(None, description="Where you run: claude-code, n8n, cron…")
    summary: Remark | None = Field(None, description="On closing: what you did, or why you failed.")
    state: dict[str, Any] | None = Field(
        None, description="Kept for your next run, such as your place in a list. Merged by key; null removes one."
    )
    cost_usd: Annotated[float, Field(ge=0, le=1e9)] | None = Field(None, description="The run's total so far.")
    tokens: Tokens | None = None
    model: ModelName | None = None
    # For programs, which have them from the model's API. A model does not know its own.
    input_tokens: SkipJsonSchema[Tokens | None] = None
    cached_tokens: SkipJsonSchema[Tokens | None] = None
    cache_write_tokens: SkipJsonSchema[Tokens | None] = None
    output_tokens: SkipJsonSchema[Tokens | None] = None
    max_chars: Annotated[int, Field(ge=2_000, le=200_000)] = 16_000
    deliver: Literal["all", "context", "none"] = Field("all", description="context: no messages. none: a keep-alive.")
    # Under another name, since a repeat must get today's context and not a stored answer.
    attempt_id: Name | None = Field(None, alias="request_id")
    # For programs that report late. A model is not shown them, since it would fill them in with guesses.
    started_at: SkipJsonSchema[TimeText | None] = None
    ended_at: SkipJsonSchema[TimeText | None] = None

    @model_validator(mode="after")
    def _times_open_a_named_run(self) -> Self:
        if (self.started_at or self.ended_at) and not (self.run_id and self.status == "running"):
            raise ValueError(
                "started_at and ended_at are for a late report: send them with status running and a run_id"
            )
        return self


class BareDecision(BaseModel):
    """For when the owner's decisions would not all fit otherwise."""

    id: str
    text: str
    rationale: str | None
    scope: str
    source: str
    version: int
    disputed: bool = Field(False, exclude_if=not_)
    outdated: Outdated | None = Field(None, exclude_if=not_)


class ActiveDecision(BareDecision):
    updated_at: ToTheSecond
    disputed: bool = False
    outdated: Outdated | None = None
    was: str | None = Field(None, description="What this agent's last run was given, if that was different.")


class ActiveKnowledge(BaseModel):
    id: str
    title: str
    content: str
    version: int
    truncated: bool
    updated_at: ToTheSecond
    disputed: bool = False
    outdated: Outdated | None = None
    was: str | None = None


class Withdrawn(BaseModel):
    id: str
    was: str


class LastRun(BaseModel):
    status: str
    summary: str | None
    ended_at: datetime | None


class OwnResult(BaseModel):
    id: str
    title: str
    outdated: Outdated | None = Field(None, exclude_if=not_)
    rejected: bool = Field(False, exclude_if=not_)


class Omitted(BaseModel):
    decisions: int = 0
    knowledge: int = 0
    messages: int = 0
    message_ids: list[str] = []
    how_to_fetch: str | None = None


class Opened(Output, BaseModel):
    run_id: str | None
    status: str
    project: str
    now: datetime
    timezone: str
    paused: bool
    instructions: str = ""
    instructions_version: int
    active_decisions: list[ActiveDecision | BareDecision] = []
    active_knowledge: list[ActiveKnowledge] = []
    withdrawn: list[Withdrawn] = Field([], exclude_if=not_, description="What the last run had, and no longer holds.")
    pending_messages: list[PendingMessage] = []
    answers: list[Answer] = []
    unanswered: list[UnansweredMessage] = []
    tasks: list[Offer] = []
    known_projects: list[str] = []
    state: dict[str, Any] = {}
    last_run: LastRun | None = None
    last_success: LastRun | None = None
    own_results: list[OwnResult] = []
    related: list[Hit] = []
    omitted: Omitted = Field(default_factory=Omitted)


class Closed(Output):
    run_id: str
    status: str
    shipped: list[Item]
