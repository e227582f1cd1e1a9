"""An upload in three steps. Each leaves all that the next needs in the database and the store, for any server."""

from datetime import timedelta

from sqlalchemy import select

from app.access.models import Key
from app.access.routing import API
from app.access.service import hash_secret, new_secret
from app.citations.citing import checked_sources
from app.core.errors import Conflict, NotFound
from app.core.ids import new_id
from app.core.principal import Principal, find_visible
from app.core.storage.session import Session
from app.entries.attachments import check_attachable
from app.files import blobs, filing, proposals
from app.files.models import File, FileVersion, Upload
from app.files.receiving import check_checksum
from app.files.schemas import Begun, Init, Placement, Received, Stored
from app.inbox.service import open_items
from app.runs.acting import Actor

# To begin the PUT, and again from its end to commit.
_WINDOW = timedelta(hours=1)
_BEGIN_AGAIN = "Begin again with orbit_file_init."
_REMEMBERED = set(Placement.model_fields) - {"project"}


def begin(session: Session, actor: Actor, key_id: str, wanted: Init) -> Begun:
    # The commit checks these again. Checking now spares sending a gigabyte in vain.
    filing.hold_for_writing(session, actor.project, wanted)
    if wanted.entry_id:
        check_attachable(session, actor, wanted.entry_id)
    checked_sources(session, actor, wanted.sources or [])
    secret = new_secret().removeprefix("orbit_")
    upload = Upload(
        id=new_id("upl"),
        secret_hash=hash_secret(secret),
        key_id=key_id,
        author=actor.name,
        project=actor.project,
        expires_at=session.now + _WINDOW,
        **wanted.model_dump(include={*_REMEMBERED, "size", "run_id"}),
    )
    session.add(upload)
    url = f"{session.settings.base_url}{API}/uploads/{secret}"
    return Begun(upload_id=upload.id, upload_url=url, expires_at=upload.expires_at)


def open_link(session: Session, secret: str) -> Upload:
    upload = session.scalar(select(Upload).filter_by(secret_hash=hash_secret(secret)))
    if upload is None or upload.expires_at <= session.now or session.get_one(Key, upload.key_id).revoked_at:
        raise NotFound(f"This upload link has expired or is mistyped. {_BEGIN_AGAIN}")
    _check_unused(upload)
    return upload


def receive(session: Session, content: blobs.Kept, upload_id: str) -> Received:
    upload = _held(session, upload_id)
    _check_unused(upload)
    upload.sha256, upload.claim_id, upload.expires_at = content.sha256, content.claim_id, session.now + _WINDOW
    blobs.extend(session, content.claim_id, upload.expires_at)
    return Received(upload_id=upload.id, size=content.size, sha256=content.sha256)


def visible_upload(session: Session, by: Principal, upload_id: str) -> Upload:
    upload = find_visible(session, by, Upload, upload_id)
    if upload is None:
        raise _no_such_upload(upload_id)
    return upload


def commit(session: Session, actor: Actor, upload_id: str, sha256: str | None, sources: list[str] | None) -> Stored:
    upload = _held(session, upload_id)
    if upload.author != actor.name:
        raise NotFound(f"upload_id {upload_id!r} is not an upload of {actor.name}. {_BEGIN_AGAIN}")
    if not upload.file_id and upload.expires_at <= session.now:
        raise NotFound(f"upload_id: this upload has expired. {_BEGIN_AGAIN}")
    if not (upload.sha256 and upload.claim_id):
        raise Conflict(f"No complete file of the size given has arrived. PUT its {upload.size:,} bytes to upload_url.")
    check_checksum(sha256, upload.sha256)
    if upload.file_id:
        version = session.get_one(FileVersion, (upload.file_id, upload.version))
        again = filing.stored(session.get_one(File, upload.file_id), version, duplicate=True)
        return again.model_copy(update={"pending_review": bool(open_items(session, again.id, proposals.KIND))})
    wanted = Placement.model_construct(**{name: getattr(upload, name) for name in _REMEMBERED})
    wanted.sources = sources or wanted.sources
    stored = filing.add_file(session, actor, wanted, blobs.Kept(upload.sha256, upload.size, upload.claim_id))
    upload.file_id, upload.version = stored.id, stored.version
    return stored


def _held(session: Session, upload_id: str) -> Upload:
    if (upload := session.get(Upload, upload_id, with_for_update=True, populate_existing=True)) is None:
        raise _no_such_upload(upload_id)
    return upload


def _no_such_upload(upload_id: str) -> NotFound:
    return NotFound(f"upload_id {upload_id!r} is unknown or has expired. {_BEGIN_AGAIN}")


def _check_unused(upload: Upload) -> None:
    if upload.sha256:
        raise Conflict("This link has had its one PUT. Call orbit_file_commit, or orbit_file_init for a new link.")
