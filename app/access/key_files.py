"""The keys that a first start writes into the home folder."""

import logging
import os
from pathlib import Path

from sqlalchemy import select, update

from app.access.models import Key
from app.access.schemas import KeyCreate, Role
from app.access.service import create_key, hash_secret, new_secret
from app.core.errors import CannotStart
from app.core.principal import ORBIT
from app.core.runtime import Runtime
from app.core.storage.session import Session
from orbit_client.private_files import sync, sync_folder

log = logging.getLogger(__name__)

_PRESET_NAME = "ORBIT_OWNER_KEY"
_SHORTEST_PRESET = 16


def ensure_key_files(runtime: Runtime) -> bool:
    """Make sure that the three key files exist and are known. True if this is the database's first start."""
    home, preset = runtime.settings.home, runtime.settings.owner_key
    with runtime.database.write() as session:
        session.lock("keys")
        first_start = session.scalar(select(Key.id).limit(1)) is None
        if preset:
            _use_preset(session, home / "owner.key", preset.get_secret_value().strip())
        else:
            _ensure(session, home / "owner.key", "owner")
        _ensure(session, home / "agent.key", "agent")
        _ensure(session, home / "runner.key", "runner")
    return first_start


def _ensure(session: Session, path: Path, role: Role) -> None:
    secret = path.read_text().strip() if path.exists() else ""
    if not secret:
        secret = new_secret()
        _write_private(path, secret)
    _register(session, secret, path.name, role)


def _use_preset(session: Session, path: Path, secret: str) -> None:
    if len(secret) < _SHORTEST_PRESET or not secret.isascii():
        raise CannotStart(
            f"ORBIT_OWNER_KEY needs {_SHORTEST_PRESET} or more ASCII characters. Try: openssl rand -hex 32"
        )
    # Changing the setting is how a container's key is rotated, so the earlier one must stop working.
    earlier = (Key.name == _PRESET_NAME, Key.secret_hash != hash_secret(secret), Key.revoked_at.is_(None))
    session.execute(update(Key).where(*earlier).values(revoked_at=session.now))
    _register(session, secret, _PRESET_NAME, "owner")
    if not path.exists() or path.read_text().strip() != secret:
        _write_private(path, secret)


def _register(session: Session, secret: str, name: str, role: Role) -> None:
    key = session.scalar(select(Key).where(Key.secret_hash == hash_secret(secret)))
    if key is None:
        create_key(session, ORBIT, KeyCreate(name=name, role=role), secret)
    elif key.revoked_at:
        log.warning("The key in %s was revoked. Remove it and restart to get a new one.", name)


def _write_private(path: Path, secret: str) -> None:
    with open(path, "w", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(secret)
        file.flush()
        sync(file.fileno())
    sync_folder(path.parent)
