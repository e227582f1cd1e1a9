"""Signing a browser in, with an owner key or a one-time link."""

import secrets
from datetime import datetime, timedelta

from pydantic import BaseModel, ConfigDict
from sqlalchemy import bindparam, delete, select, update

from app.access.models import Key, SignIn, SignInLink
from app.access.service import authenticate, hash_secret
from app.core.errors import NotFound, Unauthorized
from app.core.ids import new_id
from app.core.principal import Owner
from app.core.runtime import Runtime
from app.core.storage.paging import Page, PageQuery, paged
from app.core.storage.prepared import Prepared
from app.core.storage.session import Session
from app.events import SignInChanged, publish

LINK_LIFETIME = timedelta(minutes=15)
IDLE_LIFETIME = timedelta(days=30)

_OWNER_KEYS = select(Key.id).where(Key.role == "owner", Key.revoked_at.is_(None))
_CURRENT = select(SignIn).where(SignIn.seen_at > bindparam("since"), SignIn.key_id.in_(_OWNER_KEYS))
_BY_SECRET = Prepared(_CURRENT.where(SignIn.secret_hash == bindparam("hash")))
# Order matters: Edge also calls itself Chrome, Chrome calls itself Safari, and Android calls itself Linux.
_BROWSERS = {
    "Edg": "Edge",
    "Firefox": "Firefox",
    "FxiOS": "Firefox",
    "CriOS": "Chrome",
    "Chrome": "Chrome",
    "Safari": "Safari",
}
_SYSTEMS = {
    "iPhone": "iPhone",
    "iPad": "iPad",
    "Android": "Android",
    "Mac OS": "macOS",
    "Windows": "Windows",
    "Linux": "Linux",
}


class SignInView(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    id: str
    key_id: str
    device: str
    created_at: datetime
    seen_at: datetime


class OneTimeLink(BaseModel):
    url: str
    expires_at: datetime


def create_link(session: Session, owner: Owner) -> OneTimeLink:
    secret, expires_at = secrets.token_urlsafe(32), session.now + LINK_LIFETIME
    session.execute(delete(SignInLink).where(SignInLink.expires_at <= session.now))
    session.add(SignInLink(secret_hash=hash_secret(secret), key_id=owner.key_id, expires_at=expires_at))
    return OneTimeLink(url=f"{session.settings.base_url}/sign-in?code={secret}", expires_at=expires_at)


def welcome_link(runtime: Runtime) -> str:
    """The link that a first start prints."""
    with runtime.database.write() as session:
        return create_link(session, Owner(session.scalars(_OWNER_KEYS.limit(1)).one())).url


def sign_in_with_link(session: Session, code: str, user_agent: str) -> str:
    """The secret for the browser's cookie. Deleting the link is what lets only one of two racing browsers use it."""
    usable = (SignInLink.expires_at > session.now, SignInLink.key_id.in_(_OWNER_KEYS))
    used = delete(SignInLink).where(SignInLink.secret_hash == hash_secret(code), *usable)
    key_id = session.scalar(used.returning(SignInLink.key_id))
    if key_id is None:
        raise Unauthorized("This link has been used or has expired. Run orbit open for a new one.")
    return _begin(session, key_id, user_agent)


def sign_in_with_key(session: Session, key: str, user_agent: str) -> str:
    by = authenticate(session, key.strip())
    if by.role != "owner":
        raise Unauthorized("That is an agent's key. The dashboard needs the owner key, which is in owner.key.")
    return _begin(session, by.key_id, user_agent)


def find_sign_in(session: Session, secret: str) -> SignInView | None:
    found = _BY_SECRET.rows(session, since=session.now - IDLE_LIFETIME, hash=hash_secret(secret))
    return SignInView.model_validate(found[0]) if found else None


def mark_seen(session: Session, sign_in_id: str) -> None:
    session.execute(update(SignIn).where(SignIn.id == sign_in_id).values(seen_at=session.now))


def list_sign_ins(session: Session, query: PageQuery) -> Page[SignInView]:
    current = _CURRENT.params(since=session.now - IDLE_LIFETIME)
    return paged(session, current, query, (SignIn.id,), SignInView.model_validate)


def revoke_sign_in(session: Session, owner: Owner, sign_in_id: str) -> SignInView:
    ended = session.scalar(delete(SignIn).where(SignIn.id == sign_in_id).returning(SignIn))
    if ended is None:
        raise NotFound(f"There is no sign-in with the id {sign_in_id[:60]!r}. It may have ended already.")
    publish(session, SignInChanged(owner, f"Signed out {ended.device}", ended.id))
    return SignInView.model_validate(ended)


def _begin(session: Session, key_id: str, user_agent: str) -> str:
    secret = secrets.token_urlsafe(32)
    session.execute(delete(SignIn).where(SignIn.seen_at <= session.now - IDLE_LIFETIME))
    browser = next((name for mark, name in _BROWSERS.items() if mark in user_agent), "A browser")
    system = next((f" on {name}" for mark, name in _SYSTEMS.items() if mark in user_agent), "")
    new = SignIn(id=new_id("sig"), secret_hash=hash_secret(secret), key_id=key_id, device=browser + system)
    new.created_at = new.seen_at = session.now
    session.add(new)
    publish(session, SignInChanged(Owner(key_id), f"Signed in {new.device}", new.id))
    return secret
