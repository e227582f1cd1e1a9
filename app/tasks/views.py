"""A task as a caller sees it. Whatever lies in a project that the key may not read is left out."""

from typing import Any

from sqlalchemy import Text, bindparam, case, func, literal_column, select, union_all
from sqlalchemy.orm import aliased

from app.core.arguments.fields import MAX_TITLE_CHARS, excerpt
from app.core.principal import Principal, find_visible
from app.core.storage.prepared import Prepared
from app.core.storage.session import Session
from app.costs.totals import LACKS_COST
from app.entries.models import Entry
from app.runs.models import Run
from app.tasks.asking import TaskPart
from app.tasks.graph import parent_of
from app.tasks.models import Blocker, Claim, Note, Task
from app.tasks.schemas import ClaimView, NoteView, OwnersTask, Relative, TaskDetail, TaskView

_MOST_NOTES = 100
_OUTCOME_CHARS = 4_000
_BRIEF_CHARS = 300
_ID = bindparam("id", type_=Text)
_STORED = [name for name in TaskView.model_fields if name in Task.__table__.c]

_NOTES = Prepared(
    select(Note.author, Note.text, Note.created_at)
    .where(Note.task_id == _ID, Note.kind == "note")
    .order_by(Note.id.desc())
    .limit(_MOST_NOTES)
)
_RELATIVE = select(Task.id, Task.title, Task.status, Task.outcome, Task.entry_id, Task.project)
_RELATIVES = Prepared(
    union_all(
        _RELATIVE.add_columns(literal_column("'blocker'").label("role")).where(
            Task.id == Blocker.blocker_id, Blocker.task_id == _ID
        ),
        _RELATIVE.add_columns(literal_column("'child'").label("role")).where(Task.parent_id == _ID),
    )
)

_sharing = aliased(Claim)
_COST = case((LACKS_COST == 0, func.coalesce(Run.cost_usd, 0)))
_SHARE = _COST / select(func.count()).where(_sharing.run_key == Run.id).scalar_subquery()
_CLAIMS = Prepared(
    select(*Claim.__table__.c, Run.run_id, Run.summary, Run.project, _SHARE.label("cost_usd"))
    .join(Run, Run.id == Claim.run_key)
    .where(Claim.task_id == _ID)
    .order_by(Claim.number)
)
_below = select(Task.id, Task.project).where(Task.parent_id == _ID).cte(recursive=True)
_below = _below.union_all(select(Task.id, Task.project).where(Task.parent_id == _below.c.id))
_COSTS_BELOW = Prepared(
    select(_below.c.project, Run.project.label("run_project"), Claim.run_key, _SHARE.label("cost_usd")).where(
        Claim.task_id == _below.c.id, Run.id == Claim.run_key
    )
)


def task_view(session: Session, by: Principal, task: Task, *, brief: bool = False) -> TaskView:
    """`brief` cuts its long texts and keeps only the last note, for a list that a model reads."""
    view = TaskView(**_fields(session, by, task, _relatives(session, by, task), claims_of(session, by, task)))
    if brief:
        view.details, view.outcome = (text and excerpt(text, _BRIEF_CHARS) for text in (view.details, view.outcome))
        view.notes = [note.model_copy(update={"text": excerpt(note.text, _BRIEF_CHARS)}) for note in view.notes[-1:]]
    return view


def task_detail(session: Session, by: Principal, task: Task, *, first_claim: bool = False) -> TaskDetail:
    """`first_claim` says that the caller has just taken a task that no run had before, so there is no past to read."""
    relatives, claims = _relatives(session, by, task), [] if first_claim else claims_of(session, by, task)
    asks = session.wiring.of(TaskPart).get("asks") if task.asks else None
    return TaskDetail(
        **_fields(session, by, task, relatives, claims),
        blockers=relatives["blocker"],
        children=relatives["child"],
        earlier_claims=[claim for claim in claims if claim.ended_at],
        asks=asks.read(session, by, task.id) if asks else [],
    )


def owners_task(session: Session, by: Principal, task: Task) -> OwnersTask:
    detail = task_detail(session, by, task)
    return OwnersTask(**dict(detail), run_key=task.run_key if detail.claimed_by else None)


def claims_of(session: Session, by: Principal, task: Task) -> list[ClaimView]:
    rows = _CLAIMS.rows(session, id=task.id) if task.claims else []
    return [ClaimView(**row._asdict()) for row in rows if by.sees(row.project)]


def _fields(
    session: Session, by: Principal, task: Task, relatives: dict[str, list[Relative]], claims: list[ClaimView]
) -> dict[str, Any]:
    shares: list[Any] = [*claims]
    if relatives["child"]:
        below = _COSTS_BELOW.rows(session, id=task.id)
        shares += [row for row in below if by.sees(row.project) and by.sees(row.run_project)]
    parent = parent_of(session, task) if by.limited else None
    has_holder = task.status not in ("open", "waiting") and task.run_key is not None
    if has_holder and by.limited:
        has_holder = find_visible(session, by, Run, str(task.run_key)) is not None
    return {name: getattr(task, name) for name in _STORED} | {
        "blocked_by": [each.id for each in relatives["blocker"]],
        "parent": None if parent and not by.sees(parent.project) else task.parent_id,
        "ready": task.ready_by(session.now),
        # That it is blocked for good may be another project's news.
        "stalled": None if by.limited and task.stalled == "blocked" else task.stalled,
        "claimed_by": task.holder if has_holder else None,
        "notes": [NoteView(**row._asdict()) for row in reversed(_NOTES.rows(session, id=task.id))],
        "entry_id": _visible_entry(session, by, task.entry_id),
        "cost_usd": round(sum(float(share.cost_usd or 0) for share in shares), 9),
        "runs_without_cost": len({share.run_key for share in shares if share.cost_usd is None}),
    }


def _relatives(session: Session, by: Principal, task: Task) -> dict[str, list[Relative]]:
    found: dict[str, list[Relative]] = {"blocker": [], "child": []}
    for row in sorted(_RELATIVES.rows(session, id=task.id), key=lambda row: row.id):
        if by.sees(row.project):
            title, outcome = excerpt(row.title, MAX_TITLE_CHARS), row.outcome and excerpt(row.outcome, _OUTCOME_CHARS)
            entry_id = _visible_entry(session, by, row.entry_id)
            found[row.role].append(
                Relative(id=row.id, title=title, status=row.status, outcome=outcome, entry_id=entry_id)
            )
    return found


def _visible_entry(session: Session, by: Principal, entry_id: str | None) -> str | None:
    return None if entry_id and by.limited and not find_visible(session, by, Entry, entry_id) else entry_id
