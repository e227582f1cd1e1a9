"""What a heartbeat says about each decision and piece of knowledge: whether it has changed, is disputed or outdated."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

from sqlalchemy import bindparam, select

from app.citations.marks import STANDING_MARKS, outdated
from app.conflicts.disputes import OPEN_DISPUTES, disputed
from app.core.arguments.fields import MAX_TITLE_CHARS, excerpt
from app.core.storage.prepared import Prepared, read_ahead
from app.core.storage.session import Session
from app.decisions.models import Decision, DecisionVersion
from app.entries.models import Entry, EntryVersion
from app.heartbeat.schemas import ActiveDecision, ActiveKnowledge, Withdrawn
from app.runs.acting import Actor
from app.runs.models import ReceiptItem, Run

Given = TypeVar("Given", ActiveDecision, ActiveKnowledge)

_BATCH = 100
_LONGEST_CHAIN = 20
# Before the first difference in a long text.
_LEAD_CHARS = 80
_LAST_RECEIPT = (
    select(Run.receipt_id)
    .where(Run.project == bindparam("project"), Run.agent_id == bindparam("agent"), Run.id != bindparam("run"))
    .where(Run.receipt_id.is_not(None))
    .order_by(Run.started_at.desc(), Run.id.desc())
    .limit(1)
    .scalar_subquery()
)
_GIVEN = select(ReceiptItem.subject_id, ReceiptItem.version).where(ReceiptItem.receipt_id == _LAST_RECEIPT)
CHANGED = Prepared(
    _GIVEN.outerjoin(Decision, Decision.id == ReceiptItem.subject_id)
    .outerjoin(Entry, Entry.id == ReceiptItem.subject_id)
    .where(
        (Decision.version != ReceiptItem.version)
        | (Decision.expires_at <= bindparam("now"))
        | (Entry.version != ReceiptItem.version)
        | (Entry.status != "active")
    )
    .order_by(ReceiptItem.version)
)


class SinceLastRun:
    """Compares with what the agent's last run in this project was given."""

    def __init__(self, session: Session, actor: Actor, run: Run, excerpt_chars: int) -> None:
        self._session, self._actor, self._excerpt_chars = session, actor, excerpt_chars
        where = {"project": run.project, "agent": run.agent_id, "run": run.id, "now": session.now}
        # The version that it was given of each thing that has changed since.
        self._given: dict[str, int] = dict(CHANGED.rows(session, **where))
        self.has_changes = bool(self._given)
        self._predecessors = {successor: each for each in self._given if (successor := self._successor_of(each))}

    def annotate(self, candidates: Iterable[Given]) -> Iterator[Given]:
        waiting = iter(candidates)
        while batch := list(islice(waiting, _BATCH)):
            yield from self.annotate_these([each.id for each in batch], batch)

    def annotate_these(self, ids: list[str], candidates: Iterable[Given]) -> Iterator[Given]:
        """With their ids known beforehand, no more of the candidates need be made than are taken."""
        read_ahead(self._session, (OPEN_DISPUTES, STANDING_MARKS), ids=ids)
        doubted, marks = disputed(self._session, ids, self._actor.by), outdated(self._session, self._actor, ids)
        for each in candidates:
            if each.id in doubted or each.id in marks or self.has_changes:
                each.disputed, each.outdated, each.was = each.id in doubted, marks.get(each.id), self._was(each)
            yield each

    def withdrawn(self, current_ids: Iterable[str]) -> Iterator[Withdrawn]:
        """What the last run was given and no longer applies, unless something current has taken its place."""
        current = set(current_ids)
        replaced = {old for new, old in self._predecessors.items() if new in current}
        for subject_id in sorted(self._given.keys() - current - replaced):
            if text := self._text(subject_id, self._given[subject_id]):
                yield Withdrawn(id=subject_id, was=excerpt(text, MAX_TITLE_CHARS))

    def _was(self, current: ActiveDecision | ActiveKnowledge) -> str | None:
        old_id = current.id if current.id in self._given else self._predecessors.get(current.id)
        if old_id is None:
            return None
        before, now = self._text(old_id, self._given[old_id]), self._text(current.id, current.version)
        if before == now:
            return None
        if len(before) > self._excerpt_chars:
            same = next(
                (at for at, (a, b) in enumerate(zip(before, now, strict=False)) if a != b), min(len(before), len(now))
            )
            before = f"…{before[same - _LEAD_CHARS :]}" if same > _LEAD_CHARS else before
        return excerpt(before, self._excerpt_chars)

    def _text(self, subject_id: str, version: int) -> str:
        if subject_id.startswith("dec_"):
            return self._session.get_one(DecisionVersion, (subject_id, version)).text
        return self._session.get_one(EntryVersion, (subject_id, version)).content

    def _successor_of(self, subject_id: str) -> str | None:
        """The last of those that replaced one another."""
        found = subject_id
        for _ in range(_LONGEST_CHAIN):
            if found.startswith("dec_"):
                later = select(Decision.id).where(
                    Decision.status.in_(("open", "superseded")), Decision.supersedes == found
                )
                following = self._session.scalar(later.order_by(Decision.id.desc()).limit(1))
            else:
                following = self._session.scalar(select(Entry.superseded_by).filter_by(id=found))
            if following is None:
                break
            found = following
        return None if found == subject_id else found
