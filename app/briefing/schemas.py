import datetime as dt

from pydantic import BaseModel, Field

from app.core.arguments.fields import Name, TimeText
from app.core.arguments.inputs import Input
from app.decisions.schemas import DecisionView
from app.inbox.schemas import ItemView
from app.runs.schemas import RunView


class BriefingQuery(Input):
    date: TimeText | None = Field(None, description="A day in the workspace's zone. Default: today.")
    since: TimeText | None = Field(None, description="In place of date: everything from this time until now.")
    week: bool = Field(False, description="The whole week, Monday to Sunday, in which date lies.")
    cursor: Name | None = None


class Shipped(BaseModel):
    agent_id: str
    kind: str = Field(description="entry, file or table.")
    id: str
    version: int
    title: str
    lead: str = Field(description="An entry's first passage, as plain text.")
    ref: str | None
    project: str | None
    run_key: str | None
    created_at: dt.datetime


class Tally(BaseModel):
    """A run, and its cost, count in the stretch in which it ended."""

    shipped: int = 0
    runs: int = 0
    failed: int = 0
    incomplete: int = 0
    cost_usd: float = 0
    runs_without_cost: int = 0


class AgentTally(Tally):
    agent_id: str


class Totals(Tally):
    needs_you: int
    ready_to_file: int
    decisions: int


class DayTally(Tally):
    date: dt.date
    tasks_done: int


class TaskLine(BaseModel):
    id: str
    title: str
    project: str
    assignee: str
    status: str
    claimed_by: str | None
    lead: str = Field(description="Its outcome's first passage, as plain text.")
    stuck_because: str | None
    due: dt.datetime | None
    overdue: bool
    finished_at: dt.datetime | None


class TaskList(BaseModel):
    count: int
    items: list[TaskLine]


class Tasks(BaseModel):
    done: TaskList = Field(description="In the period, newest first.")
    stuck: TaskList = Field(description="Now: failed, blocked for good, or with nobody to take them.")
    due: TaskList = Field(description="Now: overdue or due by tomorrow. In a week's briefing, within seven days.")


class Upcoming(BaseModel):
    agent_id: str
    schedule: str
    next_run_at: dt.datetime


class Briefing(BaseModel):
    """Each list holds its newest few, and `totals` and `agents` count everything."""

    date: dt.date
    since: dt.datetime
    until: dt.datetime
    timezone: str
    needs_you: list[ItemView] = Field(description="What is open now, whatever the date.")
    shipped: list[Shipped] = Field(description="By agent, newest first, and only the last version of each.")
    tasks: Tasks
    runs: list[RunView] = Field(description="The failed and incomplete ones.")
    decisions: list[DecisionView]
    upcoming: list[Upcoming]
    agents: list[AgentTally]
    days: list[DayTally] = Field(description="Of a week. Otherwise empty.")
    totals: Totals
    next_cursor: str | None = Field(description="For what further agents shipped.")
