"""What an Inbox card shows of its subject, for the kinds that the run loop raises."""

from dataclasses import dataclass
from typing import Any

from app.agents.instructions import instructions_at
from app.core.storage.session import Session
from app.decisions.models import Decision, DecisionVersion
from app.entries.models import Entry, EntryVersion
from app.inbox.schemas import ItemView
from app.messages.models import Message
from app.runs.models import Run
from web.slots import INBOX_BODIES


@dataclass(frozen=True)
class Card:
    item: ItemView
    template: str
    values: dict[str, Any]


def card_of(session: Session, item: ItemView) -> Card:
    if body := INBOX_BODIES.get(item.kind):
        return Card(item, body.template, body.load(session, item.subject_id) if body.load else {})
    template, load = _KINDS.get(item.kind, ("problem", _run))
    return Card(item, f"inbox/kinds/{template}.html", load(session, item))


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


def _run(session: Session, item: ItemView) -> dict[str, Any]:
    return {"run": session.get(Run, item.subject_id)}


_KINDS = {
    "result": ("entry", _entry),
    "ratification": ("entry", _entry),
    "decision": ("decision", _decision),
    "instructions": ("instructions", _instructions),
    "question": ("question", _question),
}
