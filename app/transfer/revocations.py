"""What was revoked after a backup was taken must stay revoked when it is restored.

No archive can know that, and the database may be what was lost, so the home folder keeps a log of its own. Each line is
an id and `seen` or `revoked`. Ids are random, so workspaces that used one home do not disturb one another.
"""

import logging
import os
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

from sqlalchemy import select

from app.access.models import Key, SignIn
from app.core.background.sweeps import sweep
from app.core.principal import ORBIT
from app.core.runtime import Runtime
from app.core.storage.session import Session
from app.events import FileShared, KeyRevoked, PingUrlChanged, SignInChanged, publish
from app.files.models import Share
from app.pings.models import PingUrl
from orbit_client.private_files import sync

log = logging.getLogger(__name__)

LOG_NAME = "revocations.log"


def log_revocation(session: Session, event: KeyRevoked | FileShared | PingUrlChanged | SignInChanged) -> None:
    lines = _lines(session)
    # A sign-in that has ended leaves no row.
    if isinstance(event, SignInChanged) and not session.scalar(select(SignIn.id).filter_by(id=event.subject_id)):
        lines.add(f"{event.subject_id} revoked")
    session.after_commit.append(partial(_append, session.settings.home, lines))


@sweep(seconds=60)
def log_revocations(runtime: Runtime) -> None:
    """Catches up with other servers, and with what was revoked at start-up."""
    _append(runtime.settings.home, runtime.read(_lines))


def revoke_again(session: Session, homes: Iterable[Path]) -> list[str] | None:
    """The names of the keys that this revoked. None if none of these homes has served the restored workspace."""
    logged = {line for home in homes for line in _read(home)}
    keys = session.scalars(select(Key).order_by(Key.id)).all()
    if not any(f"{key.id} seen" in logged for key in keys):
        return None
    revoked = [key for key in keys if not key.revoked_at and f"{key.id} revoked" in logged]
    for key in revoked:
        key.revoked_at = session.now
        publish(session, KeyRevoked(ORBIT, f"Revoked the key {key.name} again, after a restore", key.id))
    for share in session.scalars(select(Share).filter_by(revoked_at=None)).all():
        if f"{share.id} revoked" in logged:
            share.revoked_at = session.now
    for url in session.scalars(select(PingUrl).filter_by(revoked_at=None)).all():
        if f"{url.id} revoked" in logged:
            url.revoked_at = session.now
    for sign_in in session.scalars(select(SignIn)).all():
        if f"{sign_in.id} revoked" in logged:
            session.delete(sign_in)
    return [key.name for key in revoked]


def _lines(session: Session) -> set[str]:
    # A restore ends every run's token, so those need no line.
    keys = select(Key.id).filter_by(run_key=None)
    links = (select(model.id).where(model.revoked_at.is_not(None)) for model in (Share, PingUrl))
    ended = (keys.where(Key.revoked_at.is_not(None)), *links)
    revoked = map(session.scalars, ended)
    seen = {f"{key_id} seen" for key_id in session.scalars(keys)}
    return seen | {f"{each} revoked" for ids in revoked for each in ids}


def _read(home: Path) -> set[str]:
    with suppress(OSError):
        return set((home / LOG_NAME).read_text("ascii", errors="replace").splitlines())
    return set()


def _append(home: Path, lines: set[str]) -> None:
    if not (new := sorted(lines - _read(home))):
        return
    try:
        with open(home / LOG_NAME, "a", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            # The line break comes first, so that a line which a crash cut short spoils no other.
            file.write("".join(f"\n{line}" for line in new))
            file.flush()
            sync(file.fileno())
    except OSError as error:
        log.warning("Cannot write %s, and will try again: %s.", home / LOG_NAME, error.strerror)
