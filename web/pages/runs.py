from fastapi import Response
from sqlalchemy import select

from app.core.storage.paging import Page, PageQuery
from app.core.storage.session import Session
from app.decisions.models import Decision, DecisionVersion
from app.entries.models import EntryVersion
from app.messages.models import Message
from app.runners.stopping import can_stop
from app.runners.views import work_of_run
from app.runs import service
from app.runs.items import found_only, items_of
from app.runs.models import Run
from app.runs.receipts import receipt_of
from app.runs.schemas import Item, ReceiptView, RunQuery
from app.tasks.models import Claim, Task
from web import choices
from web.routing import page_router
from web.task_attempts import ending_of
from web.visit import CurrentVisit, Visit

router = page_router()

_ITEMS_PER_PAGE = 50
_EVENTS_PER_PAGE = 100


@router.get("/runs")
def list_runs(visit: CurrentVisit) -> Response:
    with visit.runtime.database.read() as session:
        page = service.list_runs(session, visit.from_query(RunQuery))
        agents, projects = choices.agents(session), choices.projects(session, visit.owner)
    return visit.render("runs/list.html", page=page, agents=agents, projects=projects)


@router.get("/runs/{run_key}")
def read_run(visit: CurrentVisit, run_key: str) -> Response:
    with visit.runtime.database.read() as session:
        run = service.get_run(session, run_key)
        receipt = receipt_of(session, run)
        given = _part(visit, "given", _given(receipt))
        _add_titles(session, given.items)
        return visit.render(
            "runs/page.html",
            run=service.run_view(session, run),
            # The latest, so that the page keeps following a long run.
            events=service.list_events(
                session, run, visit.from_query(PageQuery, limit=_EVENTS_PER_PAGE), newest_first=True
            ),
            claimed=_claimed(session, run),
            decided=_part(visit, "decided", _decided(session, run)),
            sent=_part(visit, "sent", _sent(session, run)),
            shipped=_part(visit, "shipped", items_of(session, run.id, "shipped")),
            read=_part(visit, "read", items_of(session, run.id, "read")),
            found=_part(visit, "found", found_only(session, run.id)),
            given=given,
            can_stop=can_stop(session, run.id),
            work=work_of_run(session, run.id),
            instructions_version=receipt.instructions_version,
        )


def _part(visit: Visit, name: str, items: list[Item]) -> Page[Item]:
    start = visit.offset(name)
    end = start + _ITEMS_PER_PAGE
    return Page(items=items[start:end], next_cursor=str(end) if end < len(items) else None)


def _claimed(session: Session, run: Run) -> list[tuple[Task, str | None]]:
    """Each with how this run's turn at it ended."""
    turns = select(Task, Claim).join(Claim).where(Claim.run_key == run.id).order_by(Claim.started_at.desc())
    latest = session.execute(turns.limit(_ITEMS_PER_PAGE)).all()
    return [(task, ending_of(session, task.id, claim)) for task, claim in reversed(latest)]


def _decided(session: Session, run: Run) -> list[Item]:
    """In the run's own words, whatever was edited since. The time is there for its index."""
    made = select(Decision.id, DecisionVersion.text).join(DecisionVersion, DecisionVersion.decision_id == Decision.id)
    made = made.where(Decision.run_key == run.id, Decision.created_at >= run.started_at, DecisionVersion.version == 1)
    rows = session.execute(made.order_by(Decision.created_at))
    return [Item(kind="decision", id=decision_id, version=1, title=text) for decision_id, text in rows]


def _sent(session: Session, run: Run) -> list[Item]:
    sent = select(Message.id, Message.to, Message.text).filter_by(run_key=run.id)
    rows = session.execute(sent.where(Message.sent_at >= run.started_at).order_by(Message.sent_at))
    return [
        Item(kind="message", id=message_id, version=1, title=f"To {to.removeprefix('agent:')}: {text}")
        for message_id, to, text in rows
    ]


def _given(receipt: ReceiptView) -> list[Item]:
    kinds = {"message": receipt.messages, "decision": receipt.decisions, "knowledge": receipt.knowledge}
    return [Item(kind=kind, id=one.id, version=one.version) for kind, given in kinds.items() for one in given]


def _add_titles(session: Session, items: list[Item]) -> None:
    """The words of the very versions that the run was given."""
    ids, numbers = [item.id for item in items], {item.version for item in items}
    entries = select(EntryVersion.entry_id, EntryVersion.version, EntryVersion.title)
    decisions = select(DecisionVersion.decision_id, DecisionVersion.version, DecisionVersion.text)
    rows = [
        *session.execute(entries.where(EntryVersion.entry_id.in_(ids), EntryVersion.version.in_(numbers))),
        *session.execute(decisions.where(DecisionVersion.decision_id.in_(ids), DecisionVersion.version.in_(numbers))),
    ]
    titles = {(subject_id, version): title for subject_id, version, title in rows}
    messages = dict(session.execute(select(Message.id, Message.text).where(Message.id.in_(ids))).all())
    for item in items:
        item.title = titles.get((item.id, item.version)) or messages.get(item.id, "")
