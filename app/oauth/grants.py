"""Tokens. A grant is an ordinary key whose secret is replaced at each refresh, so revoking the key ends it."""

import math
import secrets
from datetime import timedelta

from mcp.server.auth.provider import AccessToken, AuthorizationCode, RefreshToken
from mcp.shared.auth import OAuthToken
from sqlalchemy import Select, delete, select

from app.access.models import Key
from app.access.schemas import KeyCreate
from app.access.service import create_key, hash_secret, new_secret, revoke_key
from app.core.background.sweeps import sweep
from app.core.principal import ORBIT
from app.core.runtime import Runtime
from app.core.storage.session import Session
from app.oauth.models import OAuthGrant, OAuthRequest

ACCESS_LIFETIME = timedelta(hours=1)
IDLE_LIFETIME = timedelta(days=90)
# A replaced token that comes back this soon is a client racing itself. Later it means that two parties hold the grant.
RACE_WINDOW = timedelta(minutes=1)


def live_grants() -> Select[OAuthGrant]:
    return select(OAuthGrant).join(Key).where(Key.revoked_at.is_(None))


def find_code(session: Session, code: str) -> AuthorizationCode | None:
    if request := _approved(session, code):
        sent = request.parameters | {"scopes": request.parameters["scopes"] or []}
        # Expiry was judged above, by Orbit's clock.
        return AuthorizationCode(**sent, code=code, client_id=request.client_id, expires_at=math.inf)
    return None


def redeem_code(session: Session, code: AuthorizationCode) -> OAuthToken | None:
    session.lock("keys")
    request = _approved(session, code.code)
    if request is None:
        return None
    session.delete(request)
    key = create_key(session, ORBIT, KeyCreate.parse(request.approved))
    family = f"orbit_refresh_{secrets.token_urlsafe(16)}"
    grant = OAuthGrant(key_id=key.id, client_id=code.client_id, scopes=code.scopes, family_hash=hash_secret(family))
    tokens = _new_tokens(session, grant, family)
    session.add(grant)
    return tokens


def find_refresh_token(session: Session, token: str) -> RefreshToken | None:
    """Finds a replaced token too, which `refresh` then refuses."""
    grant = _of_family(session, token)
    return RefreshToken(token=token, client_id=grant.client_id, scopes=grant.scopes) if grant else None


def refresh(session: Session, token: str) -> OAuthToken | None:
    session.lock("keys")
    grant = _of_family(session, token)
    if grant is None:
        return None
    age = session.now - grant.refreshed_at
    if grant.refresh_hash == hash_secret(token) and age < IDLE_LIFETIME:
        return _new_tokens(session, grant, _family(token))
    if age > RACE_WINDOW:
        revoke_key(session, ORBIT, grant.key_id)
    return None


def find_access_token(session: Session, token: str) -> AccessToken | None:
    grant = _of_access_token(session, token)
    return AccessToken(token=token, client_id=grant.client_id, scopes=grant.scopes) if grant else None


def revoke(session: Session, token: str) -> None:
    if grant := _of_access_token(session, token) or _of_family(session, token):
        revoke_key(session, ORBIT, grant.key_id)


def _new_tokens(session: Session, grant: OAuthGrant, family: str) -> OAuthToken:
    access, refresh_token = new_secret(), f"{family}.{secrets.token_urlsafe(32)}"
    key = session.get_one(Key, grant.key_id)
    key.secret_hash, key.hint, key.expires_at = hash_secret(access), access[-4:], session.now + ACCESS_LIFETIME
    grant.refresh_hash, grant.refreshed_at = hash_secret(refresh_token), session.now
    return OAuthToken(access_token=access, refresh_token=refresh_token, expires_in=int(ACCESS_LIFETIME.total_seconds()))


def _approved(session: Session, code: str) -> OAuthRequest | None:
    matching = (OAuthRequest.code_hash == hash_secret(code), OAuthRequest.expires_at > session.now)
    return session.scalar(select(OAuthRequest).where(*matching))


def _family(token: str) -> str:
    return token.partition(".")[0]


def _of_family(session: Session, token: str) -> OAuthGrant | None:
    return session.scalar(live_grants().where(OAuthGrant.family_hash == hash_secret(_family(token))))


def _of_access_token(session: Session, token: str) -> OAuthGrant | None:
    return session.scalar(live_grants().where(Key.secret_hash == hash_secret(token)))


@sweep(seconds=3600)
def expire_oauth(runtime: Runtime) -> None:
    """An abandoned grant would otherwise stay among the keys, and keep its agent's id reserved."""
    with runtime.database.write() as session:
        session.lock("keys")
        session.execute(delete(OAuthRequest).where(OAuthRequest.expires_at < session.now))
        for grant in session.scalars(live_grants().where(OAuthGrant.refreshed_at < session.now - IDLE_LIFETIME)).all():
            revoke_key(session, ORBIT, grant.key_id)
