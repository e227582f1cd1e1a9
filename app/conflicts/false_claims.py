"""Taking a result out of service when it says in other words what the owner has rejected as false.

The same words are caught as they are filed. This needs the model, so it is part of the check that follows a filing.
"""

import math
from collections.abc import Callable
from datetime import datetime
from functools import lru_cache

from sqlalchemy import select

from app.conflicts.detector.claims import claims_in
from app.conflicts.detector.shortlist import Statement, statements
from app.conflicts.judging import Judge
from app.conflicts.rewording import restated
from app.core.arguments.slugs import OWNER
from app.core.background.jobs import NotYet
from app.core.runtime import Runtime
from app.core.storage.session import Session
from app.entries.holding import hold_back
from app.entries.models import Entry, EntryVersion
from app.entries.rejections import FalseClaim, earlier_rejection, false_claims
from app.entries.versions import hold_entry
from app.inbox.models import InboxItem

# A longer text is a document, and the owner who rejects it does not call each of its sentences false.
_MOST_SENTENCES, _MOST_CHARS = 3, 1_500
_MOST_CLAIMS = 200
# An agent may file several versions before the first is checked.
_MOST_VERSIONS = 5


def hold_rewording(runtime: Runtime, entry_id: str) -> None:
    with runtime.database.read(snapshot=True) as session:
        entry = session.get(Entry, entry_id)
        if not (entry and _is_an_agents_last_word(entry)):
            return
        claims = false_claims(session, entry.project, _MOST_CHARS, _MOST_CLAIMS)
        if not claims or _was_put_to_the_owner(session, entry):
            return
        served, *earlier = _versions(session, entry)
    if claim := _repeated_in(runtime, served, claims):
        sound = next((each.version for each in earlier if not _repeated_in(runtime, each, claims)), None)
        runtime.write(_hold, entry, claim, sound)


def _is_an_agents_last_word(entry: Entry) -> bool:
    return entry.status == "active" and not entry.protected and entry.version == entry.latest_version


def _was_put_to_the_owner(session: Session, entry: Entry) -> bool:
    """As a repeat, or with a verdict: what they have approved or restored is not taken away again."""
    items = session.scalars(select(InboxItem).filter_by(subject_id=entry.id, version=entry.version))
    return any(item.resolution == "approve" or "repeats" in (item.detail or {}) for item in items)


def _versions(session: Session, entry: Entry) -> list[EntryVersion]:
    """The served one, and then those that could be served in its place."""
    accepted = select(EntryVersion).filter_by(entry_id=entry.id, state="accepted")
    accepted = accepted.where(EntryVersion.version >= (entry.revived_in or 1))
    return list(session.scalars(accepted.order_by(EntryVersion.version.desc()).limit(_MOST_VERSIONS)))


def _repeated_in(runtime: Runtime, version: EntryVersion, claims: list[FalseClaim]) -> FalseClaim | None:
    """What was filed before a rejection is a correction's to mark."""
    judge, sentences_of = Judge(runtime, 1, 0, math.inf), runtime.component(_reader)
    known = {each: sentences_of(each.text) for each in claims if _came_after(version, each.rejected_at)}
    known = {claim: its for claim, its in known.items() if 0 < len(its) <= _MOST_SENTENCES}
    if not (known and judge.questions):
        return None
    claimed = {text: sentence for its in known.values() for text, sentence in its.items()}
    said = statements(claims_in(version.content, version.title))
    found = restated(list(claimed.values()), list(said.values()), judge.entailments, judge.embedding())
    if judge.problem and runtime.stopping.is_set():
        raise NotYet
    repeated = (claim for claim, its in known.items() if found >= its.keys())
    return next((each for each in repeated if runtime.read(_still_holds, each)), None)


def _came_after(version: EntryVersion, rejected_at: datetime) -> bool:
    return version.changed_by != OWNER and version.created_at >= rejected_at


def _reader(_runtime: Runtime) -> Callable[[str], dict[str, Statement]]:
    """One for each server, since the sentences keep the vectors that its model gives them."""
    return lru_cache(maxsize=2 * _MOST_CLAIMS)(lambda text: statements(claims_in(text)))


def _still_holds(session: Session, claim: FalseClaim) -> bool:
    rejected = earlier_rejection(session, claim.project, claim.text)
    return bool(rejected and rejected.as_false)


def _hold(session: Session, read: Entry, claim: FalseClaim, sound_version: int | None) -> None:
    """After a change to the entry, another check follows."""
    entry = hold_entry(session, read.id)
    is_as_read = entry and entry.revision == read.revision and not _was_put_to_the_owner(session, entry)
    if entry and is_as_read and _still_holds(session, claim):
        hold_back(session, entry, sound_version, claim.entry_id)
