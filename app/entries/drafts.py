"""A filing made ready: its text is analysed before the write lock is taken, unless it patches an earlier one."""

import hashlib
from dataclasses import dataclass
from typing import Self

from sqlalchemy import select

from app.core.errors import Invalid, check_version
from app.core.runtime import Runtime
from app.core.storage.session import Session
from app.entries import versions
from app.entries.models import Entry
from app.entries.schemas import Filing
from app.entries.titles import first_line, given_title
from app.index import service as index
from app.runs.acting import Actor

# A text up to this long can be analysed again, under the title that it keeps, while the write lock is held.
_QUICKLY_ANALYSED_CHARS = 20_000


@dataclass(frozen=True)
class Draft:
    """A filing with the slow work done, which happens before the write lock is taken."""

    filing: Filing
    # The title that the text was analysed under.
    title: str
    analysed: index.Analysed
    fingerprint: str
    note_path: str | None = None

    @classmethod
    def of(cls, filing: Filing, likely_title: str | None = None) -> Self:
        title = filing.title or first_line(filing.content)
        fingerprint = fingerprint_of(filing, filing.supersedes)
        title = likely_title or title
        return cls(filing, title, index.analyse(title, filing.content), fingerprint)


def fingerprint_of(filing: Filing, supersedes: str | None) -> str:
    title = filing.title or first_line(filing.content)
    said = (title, filing.trust or "exploratory", filing.kind or "report", filing.tags or [], supersedes)
    return hashlib.blake2b(f"{said!r}{filing.content}".encode(), digest_size=16).hexdigest()


def prepare_draft(runtime: Runtime, filing: Filing) -> Draft:
    """Call it outside any transaction. For a long new version without a title, it looks up the one it will keep."""
    if filing.title or not filing.ref or len(filing.content) <= _QUICKLY_ANALYSED_CHARS:
        return Draft.of(filing)
    with runtime.database.read() as session:
        entry = session.scalar(select(Entry).filter_by(ref=filing.ref).order_by(Entry.updated_at.desc()).limit(1))
        likely_title = given_title(versions.get_version(session, entry)) if entry else None
    return Draft.of(filing, likely_title)


def patched_draft(session: Session, actor: Actor, entry: Entry | None, filing: Filing) -> Draft:
    """The whole new text, made while the ref is locked. An agent builds on a version that waits for review."""
    check_version(filing.expected_version, entry.latest_version if entry else 0, "the entry")
    waiting = entry and entry.pending_review and not actor.is_owner
    base = versions.get_version(session, entry, entry.latest_version if waiting else None) if entry else None
    if not (content := filing.patched(base.content if base else None, filing.content)).strip():
        raise Invalid("find: that would leave the entry with no text. Nothing was changed.")
    # Its author's change of one line does not take a conclusion back.
    keeps_trust = base and base.author == actor.name and not actor.is_owner and not filing.trust
    whole = {
        "content": content,
        "mode": None,
        "find": None,
        "trust": base.trust if base and keeps_trust else filing.trust,
    }
    return Draft.of(filing.model_copy(update=whole), given_title(base) if base and not filing.title else None)
