"""Runs, newest first."""

from sqlalchemy import func, select

from app.core.arguments.fields import excerpt
from app.core.storage.paging import paged
from app.core.storage.session import Session
from app.costs.totals import SPEND
from app.listing.schemas import Listed, ListInput, Totals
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
    count, cost, lacking = session.execute(select(func.count(), *SPEND).where(*wanted)).one()
    totals = Totals(count=count, cost_usd=round(cost, 6), runs_without_cost=lacking)
    return Listed(items=[*page.items], next_cursor=page.next_cursor, totals=totals)
