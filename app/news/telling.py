"""The `news` of a writing tool's result."""

from typing import Any

from sqlalchemy import bindparam, delete, func, select

from app.core.arguments.fields import MAX_PHRASE_CHARS, excerpt
from app.core.arguments.slugs import OWNER
from app.core.credentials.finding import mask
from app.core.storage.prepared import Prepared
from app.core.storage.session import Session
from app.core.tools.registry import NewsSource
from app.decisions.models import Decision, DecisionVersion
from app.messages.delivery import count_delivery, find_message
from app.messages.models import Delivery
from app.news.models import Untold
from app.runs.acting import Actor
from app.runs.items import record
from app.runs.models import ReceiptItem, Run
from app.runs.receipts import add_to_receipt
from app.runs.schemas import Item

# Once this much has been given, the rest waits for the next call.
_ENOUGH_CHARS = 8_000
_UNTOLD = Prepared(select(Untold.subject_id, Untold.created_at).where(Untold.run_key == bindparam("run")))


def _news_for(session: Session, actor: Actor) -> list[dict[str, Any]]:
    if not (run := actor.run) or not (untold := _UNTOLD.rows(session, run=run.id)) or run.status != "running":
        return []
    news, told, chars = [], [], 0
    # After its prefix, an id sorts by when it was made.
    for subject_id, _ in sorted(untold, key=lambda row: (row.created_at, row.subject_id[4:])):
        told.append(subject_id)
        if item := (_decision if subject_id.startswith("dec_") else _message)(session, actor, run, subject_id):
            news.append({name: mask(value) if isinstance(value, str) else value for name, value in item.items()})
            if (chars := chars + len(item["text"])) >= _ENOUGH_CHARS:
                break
    session.execute(delete(Untold).where(Untold.run_key == run.id, Untold.subject_id.in_(told)))
    return news


def _message(session: Session, actor: Actor, _run: Run, message_id: str) -> dict[str, Any] | None:
    message, copy = find_message(session, actor, message_id), session.get(Delivery, (message_id, actor.name))
    if not (message and copy) or copy.acknowledged_at:
        return None
    count_delivery(session, actor.name, [message_id])
    # Not as "given", which the run's close would acknowledge: a script may never look at its news.
    record(session, actor, "told", [Item(kind="message", id=message_id, version=1)])
    said = {"from": OWNER, "text": message.text, "needs_reply": message.needs_reply, "reply_to": message.reply_to}
    return {"kind": "message", "id": message_id, **said, "sent_at": message.sent_at}


def _decision(session: Session, actor: Actor, run: Run, decision_id: str) -> dict[str, Any] | None:
    decision = session.get_one(Decision, decision_id)
    number = session.scalar(
        select(func.max(ReceiptItem.version)).filter_by(receipt_id=run.receipt_id, subject_id=decision_id)
    )
    given = session.get_one(DecisionVersion, (decision_id, number)) if number else None
    status = decision.status_at(session.now)
    head = {"kind": "decision", "id": decision_id}
    if not (status == "open" and decision.scope in actor.scopes and actor.by.sees(decision.project)):
        # Its present words may be meant for others.
        ended = {"status": "closed" if status in ("open", "proposed") else status}
        return head | ended | {"text": given.text, "scope": given.scope, "version": given.version} if given else None
    if number == decision.version:
        return None
    add_to_receipt(session, run, run.instructions_version, {("decision", decision_id, decision.version)})
    return head | {
        "status": status,
        "text": decision.text,
        "was": given.text if given and given.text != decision.text else None,
        "rationale": decision.rationale and excerpt(decision.rationale, MAX_PHRASE_CHARS),
        "scope": decision.scope,
        "version": decision.version,
        "updated_at": decision.updated_at,
    }


OWNERS_NEWS = NewsSource("owner", _news_for)
