"""Links that need no key: the short-lived one of `orbit_get`, and the owner's share links."""

import hmac
import secrets
from datetime import timedelta

from sqlalchemy import select

from app.access.models import Key
from app.access.routing import API
from app.core.errors import Conflict, NotFound
from app.core.ids import new_id
from app.core.principal import Owner
from app.core.storage.paging import Page, PageQuery, paged
from app.core.storage.session import Session
from app.events import FileShared, publish
from app.files.models import File, FileVersion, Share
from app.files.schemas import ShareCreate, ShareView
from app.files.service import get_file, get_version

_DOWNLOAD_WINDOW = timedelta(minutes=15)


def download_url(session: Session, file: File, version: int, key_id: str) -> str:
    promise = f"{file.id}.{version}.{key_id}.{int((session.now + _DOWNLOAD_WINDOW).timestamp())}"
    return f"{session.settings.base_url}{API}/downloads/{promise}.{_signature(file, promise)}"


def open_download(session: Session, token: str) -> FileVersion:
    promise, _, signature = token.rpartition(".")
    file = session.get(File, promise.partition(".")[0])
    if file and not file.archived_at and hmac.compare_digest(signature.encode(), _signature(file, promise).encode()):
        _, version, key_id, until = promise.split(".")
        key = session.get(Key, key_id)
        if session.now.timestamp() < int(until) and key and not key.revoked_at:
            return get_version(session, file, int(version))
    raise NotFound("This download link has expired or is mistyped. orbit_get gives a new one.")


def create_share(session: Session, owner: Owner, file_id: str, wanted: ShareCreate) -> ShareView:
    file = get_file(session, owner, file_id, hold=True)
    if file.archived_at:
        raise Conflict("The file is archived, so a link to it would not work. Restore it first.")
    share = Share(
        id=new_id("shr"),
        file_id=file.id,
        version=get_version(session, file, wanted.version).version,
        token=secrets.token_urlsafe(24),
        label=wanted.label or None,
        created_at=session.now,
        expires_at=session.now + timedelta(seconds=wanted.expires_in_seconds),
    )
    session.add(share)
    publish(session, FileShared(owner, f"Shared the file {file.name}", file.id, project=file.project))
    return _view(session, share)


def list_shares(session: Session, file: File, query: PageQuery) -> Page[ShareView]:
    statement = select(Share).filter_by(file_id=file.id)
    return paged(session, statement, query, (Share.id,), lambda share: _view(session, share))


def revoke_share(session: Session, owner: Owner, file_id: str, share_id: str) -> ShareView:
    file = get_file(session, owner, file_id, hold=True)
    share = session.get(Share, share_id)
    if share is None or share.file_id != file.id:
        raise NotFound(f"This file has no share link with the id {share_id[:200]!r}.")
    if share.revoked_at is None:
        share.revoked_at = session.now
        publish(session, FileShared(owner, f"Revoked a link to {file.name}", file.id, project=file.project))
    return _view(session, share)


def open_share(session: Session, token: str) -> FileVersion:
    share = session.scalar(select(Share).filter_by(token=token))
    if share and _view(session, share).status == "active":
        file = session.get_one(File, share.file_id)
        if not file.archived_at:
            return get_version(session, file, share.version)
    raise NotFound("This link has expired, was revoked or is mistyped. Ask whoever sent it for a new one.")


def _view(session: Session, share: Share) -> ShareView:
    return ShareView(
        url=f"{session.settings.base_url}/share/{share.token}",
        status="revoked" if share.revoked_at else "expired" if share.expires_at <= session.now else "active",
        **{name: getattr(share, name) for name in ShareView.model_fields.keys() - {"url", "status"}},
    )


def _signature(file: File, promise: str) -> str:
    return hmac.new(file.link_secret.encode(), promise.encode(), "sha256").hexdigest()[:32]
