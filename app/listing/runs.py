"""Runs, newest first."""

from sqlalchemy import Select, func, select

from app.core.arguments.fields import excerpt
from app.core.storage.paging import paged
from app.core.storage.session import Session
from app.costs.totals import SPEND, counted_runs, spend_of
from app.listing.schemas import Listed, ListInput, Totals
from app.projects.aliases import current_slug
from app.runs.acting import Actor
from app.runs.models import Run
from app.runs.schemas import RunQuery, RunView
from app.runs.service import NEWEST_FIRST, matching, run_view

# A summary may be a whole stack trace, and a page of those would fill a model's context.
_TEXT_CHARS = 1_000


def list_runs(session: Session, actor: Actor, args: ListInput) -> Listed:
    def view(run: Run) -> RunView:
        shown = run_view(session, run)
        shown.task, shown.summary = (text and excerpt(text, _TEXT_CHARS) for text in (run.task, run.summary))
        return shown

    query = RunQuery(agent_id=args.agent, **args.model_dump(include={"project", "status", "since", "until"}))
    wanted = [actor.by.visible(Run.project), *matching(session, query)]
    page = paged(session, select(Run).where(*wanted), args, NEWEST_FIRST, view)
    in_period = select(func.count(), *SPEND).where(*wanted)
    sums = in_period if query.since or query.until else _of_all_time(session, actor, query)
    count, cost, lacking = session.execute(sums, {"now": session.now}).one()
    totals = Totals(count=count, cost_usd=round(cost, 6), runs_without_cost=lacking)
    return Listed(items=[*page.items], next_cursor=page.next_cursor, totals=totals)


def _of_all_time(session: Session, actor: Actor, query: RunQuery) -> Select[int, float, int]:
    agent_ids = [current_slug(session, "agent", query.agent_id)] if query.agent_id else None
    runs = counted_runs(session.is_postgres, agent_ids=agent_ids)
    sums = select(func.coalesce(func.sum(runs.c.runs), 0), *spend_of(runs)).where(actor.by.visible(runs.c.project))
    if query.project:
        sums = sums.where(runs.c.project == current_slug(session, "project", query.project))
    return sums.where(runs.c.status == query.status) if query.status else sums
