"""When an entry stops being true."""

from datetime import datetime

from app.core.arguments.warnings import warn
from app.core.errors import Invalid
from app.core.storage.session import Session
from app.entries.models import EntryVersion


def read_expiry(session: Session, text: str | None) -> datetime | None:
    return session.moment(text, end_of_day=True, ahead=True)


def expiry_of_filing(
    session: Session, text: str | None, before: EntryVersion | None, *, replaces: bool
) -> datetime | None:
    """A new version that names none keeps the one before, unless that has passed: nobody files a text to hide it."""
    if (expires_at := read_expiry(session, text)) is None:
        return before.expires_at if before and before.expires_at and before.expires_at > session.now else None
    if expires_at <= session.now:
        if replaces:
            raise Invalid("expires_at is in the past, so this would replace the entry it supersedes with nothing.")
        warn("expires_at is in the past, so search will not find this entry.")
    return expires_at
