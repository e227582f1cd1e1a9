from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, AwareDatetime, BaseModel, Field

from app.agents.schemas import Schedule
from app.core.arguments.fields import Content, ModelName, Name, Phrase, Remark, Slug, Zone, at_most
from app.core.arguments.inputs import FreeText, Input
from app.core.arguments.slugs import EVERYONE, OWNER, normal_scope, slugify
from app.tasks.schemas import TaskDetail

Reason = Literal["task", "message", "answer", "schedule", "run_now"]
Tokens = Annotated[int, Field(ge=0, le=10**15)]
Names = Annotated[list[Name], Field(max_length=1_000)]


def _sender(text: str) -> str:
    scope = normal_scope(text) if ":" in text or text.strip().lower() == EVERYONE else f"agent:{slugify(text)}"
    return OWNER if scope == f"agent:{OWNER}" else scope


def _agent_name(name: str) -> str:
    if slugify(name) == OWNER:
        raise ValueError("'owner' is reserved. Choose another")
    return name


class PostingInput(Input):
    name: Annotated[str, AfterValidator(_agent_name)]
    kind: Slug
    project: Slug | None = None
    schedule: Schedule | None = None
    timezone: Zone | None = None
    accept_from: Annotated[list[Annotated[str, AfterValidator(_sender)]], Field(max_length=200)] = Field([OWNER])
    max_usd: Annotated[float, Field(gt=0, le=1e12)] | None = None
    model: ModelName | None = None


class Greeting(Input):
    name: Name
    max_parallel: Annotated[int, Field(ge=1, le=200)] = 1
    agents: Annotated[list[PostingInput], Field(max_length=200)]


class Who(Input):
    runner_id: Name
    instance: Name


class Hello(Who, Greeting):
    pass


class Offering(Who):
    free: Names = Field([], description="The agents for which it could start a process now.")


class Waiting(Offering):
    running: Names = Field([], description="The runs whose end it has not reported.")
    stopping: Names = Field([], description="Those of them that it is already ending.")
    wait: bool = False


class Threads(Input):
    threads: Names = Field([])


class Branch(Input):
    name: Phrase
    folder: Remark
    base: Name
    head: Name
    stat: Remark = ""
    diff: Annotated[str, FreeText, at_most(500_000)] = ""
    diff_is_cut: bool = False


class LateEvent(Input):
    message: Remark
    level: Literal["info", "warning", "error"] = "info"


class Report(Input):
    runner_id: Name
    ending: Literal["finished", "failed", "over_max_usd", "usage_limit", "lapsed_sign_in", "stopped"]
    summary: Remark | None = None
    answer: Content | None = None
    resets_at: AwareDatetime | None = None
    session_id: Name | None = None
    cost_usd: Annotated[float, Field(ge=0, le=1e9)] | None = None
    model: ModelName | None = None
    tokens: Tokens | None = None
    input_tokens: Tokens | None = None
    cached_tokens: Tokens | None = None
    cache_write_tokens: Tokens | None = None
    output_tokens: Tokens | None = None
    state: dict[str, Any] | None = None
    events: list[LateEvent] = Field([], max_length=2_000)
    branch: Branch | None = None


class Checked(BaseModel):
    notes: list[str]


class News(BaseModel):
    work: bool = False
    stops: dict[str, str] = Field({}, description="The runs to end, each with why.")
    over: list[str] = Field([], description="Those that it listed and whose end Orbit has.")
    unknown: list[str] = Field([], description="Those that it was given and did not list.")


class Start(BaseModel):
    run_id: str
    token: str
    name: str
    agent_id: str
    project: str
    reason: Reason
    thread: str
    lease_seconds: int = Field(description="How long the run may be silent.")
    task: TaskDetail | None


class Started(BaseModel):
    start: Start | None


class FinishedThreads(BaseModel):
    threads: list[str]


class Queued(BaseModel):
    reason: Reason
    id: str | None
    title: str
    waits_for: Literal["approval", "other_project"] | None = None


class PostingView(BaseModel):
    agent_id: str
    kind: str
    project: str
    accept_from: list[str]
    paused: bool
    over_budget: bool = Field(description="Its project's monthly budget is spent.")
    next_at: datetime | None
    held_for: str | None
    held_until: datetime | None
    running: list[str] = Field(description="The ids of its runs on this runner.")
    run_titles: dict[str, str | None] = Field(exclude=True)
    unheld_limits: str | None = Field(description="Why its max_usd or a budget cannot stop it, if that is so.")
    queue: list[Queued] = Field(description="The first 20.")
    queued: int


class RunnerView(BaseModel):
    id: str
    name: str
    online: bool
    seen_at: datetime
    offline_at: datetime = Field(exclude=True)
    max_parallel: int
    agents: list[PostingView]


class RunWork(BaseModel):
    """What a runner's run has left on its machine."""

    run_key: str
    agent_id: str
    runner: str | None
    session_id: str | None
    branch: Branch | None


class RunRequested(BaseModel):
    agent_id: str
    state: Literal["pending"] = "pending"
    runners: list[str] = Field(description="The names of those that are online. With none, it starts when one is.")
