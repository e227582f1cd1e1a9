"""What an Inbox card shows of its subject."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import select

from app.agents.instructions import instructions_at
from app.asks.models import Ask
from app.asks.service import owners_ask
from app.conflicts.steps import fallback_version
from app.core.storage.session import Session
from app.decisions.models import Decision, DecisionVersion
from app.entries.models import Entry, EntryVersion
from app.inbox.rejections import Rejected, rejection_of
from app.inbox.schemas import ItemView
from app.macs.models import MacCall
from app.macs.views import call_detail
from app.messages.models import Message
from app.runners.views import work_of_task
from app.runs.models import Run
from app.tables.proposals import effect_of
from app.tasks.models import Note, Task
from mac_protocol.content import spelled_out
from web.changed_rows import side_by_side
from web.links import address, segment
from web.outdated_card import outdated_values


@dataclass(frozen=True)
class Card:
    item: ItemView
    template: str
    values: dict[str, Any]
    # The verdict on what this one repeats.
    rejected: Rejected | None


def card_of(session: Session, item: ItemView) -> Card:
    template, load = _KINDS.get(item.kind, ("inbox/kinds/problem", _run))
    return Card(
        item, f"{template}.html", load(session, item), rejection_of(session, (item.detail or {}).get("repeats"))
    )


def _entry(session: Session, item: ItemView) -> dict[str, Any]:
    """`before` is the text that approving would replace: the entry's earlier version, or another entry."""
    detail = item.detail or {}
    before = None
    if detail.get("previous_version"):
        before = session.get(EntryVersion, (item.subject_id, detail["previous_version"]))
    elif detail.get("supersedes") and (old := session.get(Entry, detail["supersedes"])):
        before = session.get(EntryVersion, (old.id, old.version))
    return {"version": session.get_one(EntryVersion, (item.subject_id, item.version)), "before": before}


def _decision(session: Session, item: ItemView) -> dict[str, Any]:
    replaced_id = session.get_one(Decision, item.subject_id).supersedes
    return {
        "decision": session.get_one(DecisionVersion, (item.subject_id, item.version)),
        "replaced": session.get(Decision, replaced_id) if replaced_id else None,
    }


def _instructions(session: Session, item: ItemView) -> dict[str, Any]:
    before = instructions_at(session, item.subject_id, (item.detail or {}).get("previous_version", 0))
    return {"before": before, "after": instructions_at(session, item.subject_id, item.version)}


def _question(session: Session, item: ItemView) -> dict[str, Any]:
    message = session.get_one(Message, item.subject_id)
    return {"message": message, "answered": session.get(Message, message.reply_to) if message.reply_to else None}


def _ask(session: Session, item: ItemView) -> dict[str, Any]:
    ask = session.get_one(Ask, item.subject_id)
    return {"ask": owners_ask(session, ask), "task": session.get(Task, ask.task_id) if ask.task_id else None}


def _conflict(session: Session, item: ItemView) -> dict[str, Any]:
    fallback = fallback_version(session, item.detail) if item.detail else None
    return {"address_of": address, "time_of": datetime.fromisoformat, "fallback": fallback}


def _run(session: Session, item: ItemView) -> dict[str, Any]:
    return {"run": session.get(Run, item.subject_id)}


def _task(session: Session, item: ItemView) -> dict[str, Any]:
    """An item about a limit on tasks has the agent as its subject."""
    work = work_of_task(session, item.subject_id) if item.kind == "task_review" else None
    return {"task": session.get(Task, item.subject_id), "work": work}


def _start_request(session: Session, item: ItemView) -> dict[str, Any]:
    if task := session.get(Task, item.subject_id):
        notes = select(Note.author, Note.text).filter_by(task_id=task.id, kind="note").order_by(Note.id)
        return {"task": task, "texts": [*([("", task.details)] if task.details else []), *session.execute(notes)]}
    message = session.get(Message, item.subject_id)
    return {"task": None, "texts": [("", message.text)] if message else []}


def _table_change(session: Session, item: ItemView) -> dict[str, Any]:
    return {"effect": effect_of(session, (item.detail or {})["proposal"]), "side_by_side": side_by_side}


def _secret(_session: Session, item: ItemView) -> dict[str, Any]:
    return {"page": address(item.subject_id) or (item.agent_id and f"/agents/{segment(item.agent_id)}")}


def _mac_call(session: Session, item: ItemView) -> dict[str, Any]:
    return {"call": call_detail(session, session.get_one(MacCall, item.subject_id)), "spelled_out": spelled_out}


# For each kind its template, which stands inside the item's form, and what loads the template's values.
_KINDS: dict[str, tuple[str, Callable[[Session, ItemView], dict[str, Any]]]] = {
    "result": ("inbox/kinds/entry", _entry),
    "ratification": ("inbox/kinds/entry", _entry),
    "decision": ("inbox/kinds/decision", _decision),
    "instructions": ("inbox/kinds/instructions", _instructions),
    "question": ("inbox/kinds/question", _question),
    "ask": ("inbox/kinds/ask", _ask),
    "conflict": ("inbox/kinds/conflict", _conflict),
    "file_change": ("inbox/kinds/file_change", lambda *_: {}),
    **dict.fromkeys(("task", "task_review", "failed_task", "stalled_task"), ("inbox/kinds/task", _task)),
    "start_request": ("inbox/kinds/start_request", _start_request),
    "outdated": ("inbox/kinds/outdated", outdated_values),
    "table_change": ("inbox/kinds/table_change", _table_change),
    "secret": ("inbox/kinds/secret", _secret),
    "mac_call": ("mac/card", _mac_call),
}
