"""Making, checking and revoking keys."""

import hashlib
import secrets
from datetime import datetime

from sqlalchemy import Connection, bindparam, select

from app.access.models import Key
from app.access.schemas import KeyCreate, KeyView, NewKey
from app.core.errors import Conflict, NotFound, Unauthorized
from app.core.ids import new_id
from app.core.principal import AgentPrincipal, OrbitItself, Owner
from app.core.storage.paging import Page, PageQuery, paged
from app.core.storage.prepared import Prepared
from app.core.storage.session import Session
from app.events import KeyCreated, KeyRevoked, publish

_BY_SECRET = Prepared(select(Key).where(Key.secret_hash == bindparam("hash")))
_NOT_VALID = "This key is not valid: it is mistyped, revoked or expired, or belongs to another Orbit."


class UnknownKey(Unauthorized):
    """Not one that was revoked or has expired, which is no guess, and whose client needs the 401 to renew it."""


def new_secret() -> str:
    return "orbit_" + secrets.token_urlsafe(32)


def hash_secret(secret: str) -> str:
    """Secrets are 256 random bits, so a fast hash is enough: there is nothing to guess."""
    return hashlib.sha256(secret.encode()).hexdigest()


def create_key(session: Session, by: Owner | OrbitItself, wanted: KeyCreate, secret: str | None = None) -> NewKey:
    secret = secret or new_secret()
    key = Key(
        id=new_id("key"), secret_hash=hash_secret(secret), hint=secret[-4:], created_at=session.now, **dict(wanted)
    )
    session.add(key)
    session.flush()
    publish(session, KeyCreated(by, f"Created the {key.role} key {key.name}", key.id))
    return NewKey(**dict(KeyView.model_validate(key)), key=secret)


def create_run_token(session: Session, run_key: str, agent_id: str, project: str) -> tuple[str, AgentPrincipal]:
    """The secret, and whom it stands for."""
    secret = new_secret()
    limits = {"role": "agent", "agent_id": agent_id, "projects": [project], "run_key": run_key}
    key = Key(id=new_id("key"), name=run_key, secret_hash=hash_secret(secret), hint=secret[-4:], **limits)
    key.created_at = session.now
    session.add(key)
    session.flush()
    return secret, principal_for(key)


def list_keys(session: Session, query: PageQuery) -> Page[KeyView]:
    return paged(session, select(Key).filter_by(run_key=None), query, (Key.id,), KeyView.model_validate)


def revoke_key(session: Session, by: Owner | OrbitItself, key_id: str) -> KeyView:
    session.lock("keys")
    key = session.get(Key, key_id)
    if key is None:
        raise NotFound(f"There is no key with the id {key_id!r}. GET /api/v1/keys lists them.")
    if key.revoked_at is None:
        other_owner = select(Key.id).where(Key.role == "owner", Key.revoked_at.is_(None), Key.id != key.id)
        if key.role == "owner" and not session.scalar(other_owner):
            raise Conflict("This is the last owner key. Create another one first, so that you are not locked out.")
        key.revoked_at = session.now
        publish(session, KeyRevoked(by, f"Revoked the key {key.name}", key.id))
    return KeyView.model_validate(key)


def authenticate(session: Session, secret: str) -> AgentPrincipal:
    return principal_with(session.held_connection, secret, session.now)


def principal_with(connection: Connection, secret: str, now: datetime) -> AgentPrincipal:
    key = next(iter(_BY_SECRET.rows(connection, hash=hash_secret(secret))), None)
    if key is None:
        raise UnknownKey(_NOT_VALID)
    if key.revoked_at or (key.expires_at and key.expires_at <= now):
        raise Unauthorized(_NOT_VALID)
    return principal_for(key)


def principal_for(key: Key) -> AgentPrincipal:
    return AgentPrincipal(
        key.id,
        tuple(key.projects) if key.projects else None,
        role=key.role,
        agent_id=key.agent_id,
        called_as=key.merged_from,
        mac_access=key.mac_access,
        mac_grant=key.mac_grant,
        calls_per_minute=key.calls_per_minute,
        run_key=key.run_key,
    )


def own_key(session: Session, by: AgentPrincipal) -> KeyView:
    return KeyView.model_validate(session.get_one(Key, by.key_id))
