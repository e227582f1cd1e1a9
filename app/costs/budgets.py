"""A project's spend and monthly budget. Past it, no run opens there until the next month or a higher budget."""

from sqlalchemy import bindparam, select

from app.agents.service import this_month
from app.core.background.sweeps import sweep
from app.core.money import dollars
from app.core.principal import ORBIT
from app.core.runtime import Runtime
from app.core.storage.paging import Page
from app.core.storage.prepared import Prepared
from app.core.storage.session import Session
from app.costs.schemas import ProjectSpend
from app.costs.totals import month_spend
from app.events import ProblemCleared, ProjectChanged, Renamed, RunCostReported, publish
from app.inbox.models import InboxItem
from app.inbox.problems import mark_cleared, raise_problem
from app.inbox.service import NewItem
from app.projects.models import Project
from app.projects.schemas import ProjectQuery, ProjectView
from app.projects.service import is_over_budget, list_projects
from app.runs.models import Run

_HAS_BUDGET = Prepared(
    select(Project.slug).where(Project.slug == bindparam("slug"), Project.monthly_budget_usd.is_not(None))
)


def with_spend(session: Session, projects: list[ProjectView]) -> list[ProjectSpend]:
    spent = month_spend(session, Run.project, [project.slug for project in projects])
    return [
        ProjectSpend(
            **dict(project),
            month_cost_usd=spent[project.slug].cost_usd,
            month_runs_without_cost=spent[project.slug].runs_without_cost,
            paused=is_over_budget(session, project.slug),
        )
        for project in projects
    ]


def list_project_spend(session: Session, query: ProjectQuery) -> Page[ProjectSpend]:
    page = list_projects(session, query)
    return Page(items=with_spend(session, page.items), next_cursor=page.next_cursor)


def check_project_budget(session: Session, event: RunCostReported | ProjectChanged | Renamed) -> None:
    if isinstance(event, Renamed):
        if event.what == "project":
            _check(session, event.new)
    elif isinstance(event, ProjectChanged) or _HAS_BUDGET.scalar(session, slug=event.project):
        _check(session, str(event.project))


@sweep(seconds=20)
def renew_project_budgets(runtime: Runtime) -> None:
    with runtime.database.read() as session:
        slugs = session.scalars(select(Project.slug).where(Project.over_budget_in != this_month(session))).all()
    for slug in slugs:
        runtime.write(_check, slug)


def _check(session: Session, slug: str) -> None:
    session.flush()
    project = session.get_one(Project, slug, with_for_update=True, populate_existing=True)
    budget, spent = project.monthly_budget_usd, month_spend(session, Run.project, [slug])[slug].cost_usd
    if budget is None or spent <= budget:
        project.over_budget_in = None
        _clear(session, slug)
    elif project.over_budget_in != this_month(session):
        project.over_budget_in = this_month(session)
        _clear(session, slug, notify=False)
        title = f"The project {slug} is paused: it has spent {dollars(spent)} of its {dollars(budget)} this month"
        detail = {"spent_usd": spent, "budget_usd": budget}
        raise_problem(session, NewItem("over_budget", f"project:{slug}", title, project=slug, detail=detail))
    # `is_over_budget` does not flush.
    session.flush()


def _clear(session: Session, slug: str, *, notify: bool = True) -> None:
    standing = select(InboxItem).where(InboxItem.standing_since.is_not(None))
    for item in session.scalars(standing.filter_by(kind="over_budget", agent_id=None, project=slug)).all():
        mark_cleared(session, item)
        text = f"The project {slug} is resumed"
        publish(session, ProblemCleared(ORBIT, text, project=slug, item_id=item.id, kinds=[item.kind], notify=notify))
