"""A claim's past: what it said before, who was given it, and what the work on it cost."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from typing import Any

from sqlalchemy import func, select

from app.citations.models import Correction
from app.citations.schemas import Cited
from app.core.arguments.slugs import OWNER
from app.core.storage.planning import has_a_row
from app.core.storage.session import Session
from app.decisions.models import Decision, DecisionVersion
from app.entries.models import Entry, EntryVersion
from app.files.models import FileVersion
from app.runs.given import Tally, tallies_of
from app.runs.models import ReceiptItem, Run, RunItem
from app.tables.models import TableVersion
from app.why.schemas import Cost, Recipient

_MOST_VERSIONS = 50
_MOST_PREDECESSORS = 10


@dataclass(frozen=True)
class Past:
    id: str
    version: int
    text: str
    author: str
    created_at: datetime
    run_key: str | None


def past_of(session: Session, claim_id: str) -> list[Past]:
    """Its versions and those of what it replaced, newest first. None that only waited for review."""
    ids = [claim_id]
    for each in ids:
        if len(ids) < _MOST_PREDECESSORS:
            ids += [earlier for earlier in _predecessors(session, each) if earlier not in ids]
    return list(islice((version for each in ids for version in _versions(session, each)), _MOST_VERSIONS))


def _predecessors(session: Session, subject_id: str) -> list[str]:
    overruled = select(Correction.subject_id).where(Correction.successor_id == subject_id, Correction.state != "undone")
    if subject_id.startswith("dec_"):
        named = session.get_one(Decision, subject_id).supersedes
        replaced = select(Decision.id).where(Decision.id == named, Decision.status == "superseded")
    elif session.get(Entry, subject_id):
        claimed = select(EntryVersion.supersedes).filter_by(entry_id=subject_id)
        replaced = select(Entry.id).where(Entry.id.in_(claimed), Entry.superseded_by == subject_id)
    else:
        return []
    return list(dict.fromkeys([*session.scalars(replaced), *session.scalars(overruled.filter_by(ended_it=True))]))


def _versions(session: Session, subject_id: str) -> Iterator[Past]:
    if subject_id.startswith("dec_"):
        decision = session.get_one(Decision, subject_id)
        history = select(DecisionVersion).filter_by(decision_id=subject_id).order_by(DecisionVersion.version.desc())
        for one in session.scalars(history.limit(_MOST_VERSIONS)).all():
            yield Past(subject_id, one.version, one.text, one.changed_by, one.created_at, decision.run_key)
        return
    served = select(EntryVersion.version).filter_by(entry_id=subject_id, state="accepted")
    for number in session.scalars(served.order_by(EntryVersion.version.desc()).limit(_MOST_VERSIONS)).all():
        found = session.get_one(EntryVersion, (subject_id, number))
        yield Past(subject_id, number, found.content, found.author, found.created_at, found.run_key)


def is_approved(session: Session, claim_id: str) -> bool:
    if claim_id.startswith("dec_"):
        decision = session.get_one(Decision, claim_id)
        last = session.get_one(DecisionVersion, (claim_id, decision.version))
        return decision.status == "open" and OWNER in (decision.source, last.changed_by)
    return session.get_one(Entry, claim_id).is_knowledge


def recipients(session: Session, claim_id: str) -> list[Recipient]:
    tallies = defaultdict(list)
    for tally in [*tallies_of(session, claim_id), *_openings(session, claim_id)]:
        tallies[tally.agent_id].append(tally)
    return [
        Recipient(
            agent_id=agent_id,
            version=max(tally.version for tally in its),
            runs=sum(tally.runs for tally in its),
            last_at=max(tally.last_at for tally in its),
        )
        for agent_id, its in sorted(tallies.items())
    ]


def _openings(session: Session, claim_id: str) -> list[Tally]:
    """A run that was also given it has been counted for that."""
    given = select(ReceiptItem).where(ReceiptItem.receipt_id == Run.receipt_id, ReceiptItem.subject_id == claim_id)
    runs = func.count(Run.id.distinct()).filter(~has_a_row(given))
    opened = select(Run.agent_id, func.max(RunItem.version), runs, func.max(Run.started_at)).group_by(Run.agent_id)
    rows = session.execute(
        opened.where(Run.id == RunItem.run_key, RunItem.subject_id == claim_id, RunItem.relation == "read")
    )
    return [Tally(*row) for row in rows]


def cost_of(session: Session, past: list[Past], sources: list[Cited]) -> Cost:
    """A run counts whole, whatever else it did."""
    keys = {each.run_key for each in past} | {_run_that_filed(session, each) for each in sources if each.id}
    costs = session.scalars(select(Run.cost_usd).where(Run.id.in_(keys - {None}))).all()
    return Cost(cost_usd=round(sum(filter(None, costs)), 6), runs=len(costs), runs_without_cost=list(costs).count(None))


def _run_that_filed(session: Session, source: Cited) -> str | None:
    models: dict[str, Any] = {"entry": EntryVersion, "file": FileVersion, "table": TableVersion}
    if source.kind == "decision":
        return session.get_one(Decision, source.id).run_key
    found = session.get(models[source.kind], (source.id, source.version))
    return found.run_key if found else None
