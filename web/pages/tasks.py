"""The board, the list, and a task's page."""

from fastapi import Response
from sqlalchemy import select

from app.briefing.leads import leads_of
from app.core.credentials.finding import mask
from app.core.storage.paging import PageQuery, paged
from app.core.storage.session import Session
from app.entries.models import Entry
from app.entries.versions import get_version
from app.inbox.models import InboxItem
from app.inbox.service import item_view
from app.runners.stopping import can_stop
from app.runners.views import work_of_task
from app.tasks.graph import blockers_of, dependants_of
from app.tasks.models import Note, Task
from app.tasks.store import get_task
from app.tasks.views import claims_of, owners_task
from web import choices, task_forms
from web.inbox_cards import Card, card_of
from web.routing import page_router
from web.task_attempts import ending_of
from web.task_lanes import LABELS, LaneQuery, lanes_of, next_start, progress_of
from web.task_tree import tree_of
from web.visit import CurrentVisit

router = page_router()

_NOTES_PER_PAGE = 30


@router.get("/tasks")
def list_tasks(visit: CurrentVisit) -> Response:
    query = visit.from_query(LaneQuery)
    with visit.runtime.database.read(snapshot=True) as session:
        lanes = lanes_of(session, visit.owner, query)
        tasks = [task for lane in lanes for task in lane.tasks]
        if query.cursor and not tasks:
            return visit.redirect(visit.url())
        return visit.render(
            "tasks/list.html",
            query=query,
            lanes=lanes,
            labels=LABELS,
            has_tasks=bool(tasks or session.scalar(select(Task.id).limit(1))),
            progress=progress_of(session, tasks),
            parent=get_task(session, visit.owner, query.parent) if query.parent else None,
            next_start=next_start(session),
            projects=choices.projects(session, visit.owner),
            agents=choices.agents(session),
        )


@router.get("/tasks/new")
def new_task(visit: CurrentVisit) -> Response:
    """The script shows this page's form in a dialog."""
    draft = task_forms.BLANK | {"project": visit.query.get("project", "")}
    with visit.runtime.database.read() as session:
        if agent_id := visit.query.get("agent_id"):
            draft["assignee"] = agent_id if agent_id == "owner" else f"agent:{agent_id}"
        if source_id := visit.query.get("from"):
            draft |= task_forms.draft_from(session, source_id)
        parent_id = visit.query.get("parent")
        parent = get_task(session, visit.owner, parent_id, "parent") if parent_id else None
        return visit.render("tasks/new.html", draft=draft, parent=parent, scopes=choices.scopes(session, visit.owner))


@router.get("/tasks/{task_id}")
def read_task(visit: CurrentVisit, task_id: str) -> Response:
    with visit.runtime.database.read(snapshot=True) as session:
        task = get_task(session, visit.owner, task_id)
        detail = owners_task(session, visit.owner, task)
        result = session.get(Entry, task.entry_id) if task.entry_id else None
        written = select(Note).filter_by(task_id=task.id)
        page = visit.from_query(PageQuery, limit=_NOTES_PER_PAGE)
        return visit.render(
            "tasks/page.html",
            task=task,
            detail=detail,
            result=result,
            outcome_is_the_result=bool(result and _quotes(task.outcome, get_version(session, result).content)),
            work=work_of_task(session, task.id),
            can_stop=task.status == "claimed" and can_stop(session, str(task.run_key)),
            lead=leads_of(session, [(result.id, result.version)]).get((result.id, result.version)) if result else "",
            ask_cards=_open_cards(session, [ask["id"] for ask in detail.asks]),
            tree=tree_of(session, task),
            blockers=blockers_of(session, task),
            dependants=dependants_of(session, task),
            claims=[(claim, ending_of(session, task.id, claim)) for claim in claims_of(session, visit.owner, task)],
            notes=paged(session, written, page, (Note.id,), lambda note: note),
            following=session.scalar(select(Task).filter_by(previous_id=task.id)),
            values=task_forms.as_form(session, task),
            pickable=task_forms.pickable(session, task),
            scopes=choices.scopes(session, visit.owner),
        )


def _quotes(outcome: str | None, result: str) -> bool:
    """A runner files an agent's last answer as the result, and gives it, or its start, as the outcome too."""
    outcome, result = mask(outcome or "").strip(), mask(result).strip()
    return outcome == result or (outcome.endswith("…") and result.startswith(outcome[:-1]))


def _open_cards(session: Session, ask_ids: list[str]) -> list[Card]:
    items = select(InboxItem).where(InboxItem.subject_id.in_(ask_ids), InboxItem.state == "open")
    return [card_of(session, item_view(session, item)) for item in session.scalars(items.order_by(InboxItem.id))]
