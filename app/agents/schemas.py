from datetime import datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, HttpUrl

from app.agents.schedule import normal_schedule
from app.core.arguments.fields import ModelName, Name, Remark, Slug, Title, Version, Zone, at_most
from app.core.arguments.inputs import FreeText, Input
from app.core.storage.paging import PageQuery
from app.core.views import View

MAX_INSTRUCTIONS_CHARS = 8_000
CONDENSE = "Condense the instructions, and send them with mode replace."

Instructions = Annotated[str, FreeText, at_most(MAX_INSTRUCTIONS_CHARS, CONDENSE)]
Schedule = Annotated[Name, AfterValidator(normal_schedule)]
Status = Literal["seen", "onboarding", "live", "on_shift", "paused", "offline"]
_YEAR_SECONDS = 366 * 86400


def _web_address(url: str) -> str:
    try:
        return str(HttpUrl(url.strip()))
    except ValueError:
        raise ValueError("must be an address such as https://n8n.example.com/webhook/scout") from None


def _origin(text: str) -> str:
    try:
        url = HttpUrl(text.strip())
    except ValueError:
        url = None
    if url is None or url.username or url.password or url.query is not None or url.fragment is not None:
        raise ValueError("must be an address such as https://n8n.example.com, with no password, ? or #")
    return str(url).rstrip("/")


class Profile(Input):
    name: Title | None = None
    department: Slug | None = None
    project: Slug | None = Field(None, description="Your default project.")
    surface: Slug | None = Field(None, description="Where you run: claude-code, n8n, cron…")
    cadence: Title | None = Field(None, description="In words: weekday mornings.")
    reports_to: Slug | None = Field(None, description="An agent's id.")


class Timing(Input):
    schedule: Schedule | None = Field(None, description="Five-field cron, @daily and its kin, or 'every 15m'.")
    timezone: Zone | None = Field(None, description="Such as Europe/Berlin.")
    grace_seconds: Annotated[int, Field(ge=0, le=_YEAR_SECONDS)] | None = Field(
        None, description="How late a run may start. Default 600."
    )
    timeout_seconds: Annotated[int, Field(ge=1, le=_YEAR_SECONDS)] | None = Field(
        None, description="How long a run may be silent. Default 1800."
    )


class AgentUpdate(Profile, Timing):
    """null clears a field that may be empty. An empty text is refused where clearing would lift a limit or a check."""

    never_empty = (
        "monthly_budget_usd",
        "schedule",
        "timezone",
        "wake_url",
        "resume_origin",
        "expected_version",
        # These decide which decisions bind the agent, and where its work goes.
        "department",
        "project",
        "surface",
        "reports_to",
    )

    role: Title | None = None
    paused: bool | None = None
    archived: bool | None = None
    alert_on_empty: bool | None = None
    review_results: bool | None = Field(None, description="If false, its results skip the Inbox. Proposals never do.")
    keep_days: Annotated[int, Field(ge=1, le=36500)] | None = Field(
        None, description="Its runs, events and exploratory results are deleted after this. null keeps them."
    )
    monthly_budget_usd: Annotated[float, Field(ge=0, le=1e12)] | None = None
    model: ModelName | None = Field(None, description="What its runs are priced as when they name no model.")
    uses_model: bool | None = Field(None, description="If false, its runs are not counted as lacking a cost.")
    wake_url: Annotated[str, AfterValidator(_web_address)] | None = None
    resume_origin: Annotated[str, AfterValidator(_origin)] | None = Field(
        None, description="What an ask's resume_url must be under. Changing it issues a new signing_secret."
    )
    instructions: Instructions | None = None
    reason: Remark | None = Field(None, description="Why the instructions changed.")
    expected_version: Version | None = Field(None, description="Of the instructions.")


class InstructionsEdit(Input):
    instructions: Instructions | None = None


class AgentQuery(PageQuery):
    archived: bool = False
    department: Slug | None = None


class AgentView(View):
    id: str
    name: str | None
    role: str | None
    department: str | None
    project: str | None
    surface: str | None
    cadence: str | None
    reports_to: str | None
    status: Status = "seen"
    paused: bool
    archived: bool
    instructions: str
    instructions_version: int
    schedule: str | None
    timezone: str | None
    grace_seconds: int
    timeout_seconds: int
    next_run_at: datetime | None = None
    last_run_at: datetime | None
    alert_on_empty: bool
    review_results: bool
    keep_days: int | None
    monthly_budget_usd: float | None
    month_cost_usd: float = 0
    month_runs_without_cost: int = 0
    model: str | None
    uses_model: bool | None
    wake_url: str | None
    resume_origin: str | None
    created_at: datetime


class ChangedAgent(AgentView):
    signing_secret: str | None = Field(description="For a new resume_origin. It is shown this once.")


class InstructionsView(View):
    version: int
    text: str
    author: str
    reason: str | None
    run_key: str | None
    created_at: datetime
