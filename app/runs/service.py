"""Runs as the owner reads them."""

from collections.abc import Iterator
from functools import partial

from sqlalchemy import ColumnElement, select

from app.core.errors import NotFound
from app.core.storage.models import FeedItem
from app.core.storage.paging import Page, PageQuery, paged
from app.core.storage.session import Session
from app.projects.aliases import current_slug
from app.runs.items import found_only, items_of
from app.runs.models import Run
from app.runs.receipts import receipt_of
from app.runs.schemas import EventView, RunDetail, RunQuery, RunView

NEWEST_FIRST = (Run.started_at, Run.id)


def run_view(session: Session, run: Run) -> RunView:
    view = RunView.model_validate(run)
    view.status = run.status_at(session.now)
    return view


def has_status(session: Session, status: str) -> ColumnElement[bool]:
    """`Run.status_at`, as a condition."""
    if status == "running":
        return (Run.status == "running") & (Run.deadline_at > session.now)
    if status == "incomplete":
        return (Run.status == "incomplete") | ((Run.status == "running") & (Run.deadline_at <= session.now))
    return Run.status == status


def matching(session: Session, query: RunQuery) -> Iterator[ColumnElement[bool]]:
    if query.agent_id:
        yield Run.agent_id == current_slug(session, "agent", query.agent_id)
    if query.project:
        yield Run.project == current_slug(session, "project", query.project)
    if query.status:
        yield has_status(session, query.status)
    if since := session.moment(query.since):
        yield Run.started_at >= since
    if until := session.moment(query.until, end_of_day=True):
        yield Run.started_at <= until


def list_runs(session: Session, query: RunQuery) -> Page[RunView]:
    statement = select(Run).where(*matching(session, query))
    return paged(session, statement, query, NEWEST_FIRST, partial(run_view, session))


def get_run(session: Session, run_key: str) -> Run:
    """By its id, or else the newest run that an agent gave this `run_id`."""
    run = session.get(Run, run_key) or session.scalar(
        select(Run).filter_by(run_id=run_key).order_by(Run.started_at.desc()).limit(1)
    )
    if run is None:
        raise NotFound(f"There is no run with the id {run_key[:200]!r}. GET /api/v1/runs lists them.")
    return run


def list_events(session: Session, run: Run, query: PageQuery, *, newest_first: bool = False) -> Page[EventView]:
    def view(item: FeedItem) -> EventView:
        return EventView(id=event_id(item.id), message=item.text, level=item.level, created_at=item.created_at)

    statement = select(FeedItem).filter_by(run_key=run.id, kind="event")
    return paged(session, statement, query, (FeedItem.id,), view, descending=newest_first)


def event_id(feed_id: int) -> str:
    return f"evt_{feed_id}"


def run_detail(session: Session, run: Run) -> RunDetail:
    events = list_events(session, run, PageQuery(limit=500))
    return RunDetail(
        **dict(run_view(session, run)),
        input_tokens=run.input_tokens,
        cached_tokens=run.cached_tokens,
        cache_write_tokens=run.cache_write_tokens,
        output_tokens=run.output_tokens,
        events=events.items,
        events_cursor=events.next_cursor,
        shipped=items_of(session, run.id, "shipped"),
        read=items_of(session, run.id, "read"),
        found=found_only(session, run.id),
        receipt=receipt_of(session, run),
    )


def agents_on_shift(session: Session) -> set[str]:
    return set(session.scalars(select(Run.agent_id).where(has_status(session, "running"))))
