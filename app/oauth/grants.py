"""Tokens. A grant is an ordinary key whose secret is replaced at each refresh, so revoking the key ends it."""

import hmac
import math
import secrets
from base64 import urlsafe_b64encode
from datetime import timedelta

from mcp.server.auth.provider import AccessToken, AuthorizationCode, RefreshToken
from mcp.shared.auth import OAuthToken
from sqlalchemy import select

from app.access.models import Key
from app.access.schemas import KeyCreate
from app.access.service import create_key, hash_secret, revoke_key
from app.core.principal import ORBIT
from app.core.storage.session import Session
from app.events import AccessAnswered, publish
from app.oauth.expiry import IDLE_LIFETIME, live_grants
from app.oauth.models import OAuthClient, OAuthGrant, OAuthRequest

ACCESS_LIFETIME = timedelta(hours=1)
_SHORTEST_WORTH_GIVING = timedelta(minutes=5)
# A replaced token that comes back this soon is a client racing itself. Later, two parties may hold the grant.
RACE_WINDOW = timedelta(minutes=1)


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
    tokens = _rotate(session, grant, f"{family}.{secrets.token_urlsafe(32)}")
    session.add(grant)
    return tokens


def find_refresh_token(session: Session, token: str) -> RefreshToken | None:
    """Finds a replaced token too, for `refresh` to judge."""
    grant = _of_family(session, token)
    return RefreshToken(token=token, client_id=grant.client_id, scopes=grant.scopes) if grant else None


def refresh(session: Session, token: str) -> OAuthToken | None:
    session.lock("keys")
    grant = _of_family(session, token)
    if grant is None:
        return None
    age = session.now - grant.refreshed_at
    if age < IDLE_LIFETIME and hash_secret(token) == grant.refresh_hash:
        return _rotate(session, grant, token)
    if age < IDLE_LIFETIME and hash_secret(token) == grant.previous_hash:
        # The answer was lost, or two of the client's workers asked. Whichever answer it keeps has to work.
        if age > RACE_WINDOW:
            _report(session, grant, "was renewed again with its earlier token. Revoke it if that token may be stolen")
        return _tokens_after(session, grant, token)
    # Without the client's secret a stolen token is of no use, so a client that has one is only refused.
    if age >= IDLE_LIFETIME or (age > RACE_WINDOW and not session.get_one(OAuthClient, grant.client_id).secret_hash):
        _report(session, grant, "was sent a refresh token that is long out of date. Connect the client again")
        revoke_key(session, ORBIT, grant.key_id)
    return None


def _report(session: Session, grant: OAuthGrant, what: str) -> None:
    key = session.get_one(Key, grant.key_id)
    publish(session, AccessAnswered(ORBIT, f"The key {key.name} {what}", key.id, key.agent_id, level="warning"))


def find_access_token(session: Session, token: str) -> AccessToken | None:
    grant = _of_access_token(session, token)
    return AccessToken(token=token, client_id=grant.client_id, scopes=grant.scopes) if grant else None


def revoke(session: Session, token: str) -> None:
    if grant := _of_access_token(session, token) or _of_family(session, token):
        revoke_key(session, ORBIT, grant.key_id)


def _rotate(session: Session, grant: OAuthGrant, used: str) -> OAuthToken:
    session.get_one(Key, grant.key_id).expires_at = None
    grant.previous_hash, grant.salt, grant.refreshed_at = hash_secret(used), secrets.token_urlsafe(32), session.now
    return _tokens_after(session, grant, used)


def _tokens_after(session: Session, grant: OAuthGrant, used: str) -> OAuthToken:
    """They are derived from the token that was used, so a repeat gets the same ones although only hashes are stored."""

    def derived(purpose: str) -> str:
        digest = hmac.digest(used.encode(), f"{grant.salt} {purpose}".encode(), "sha256")
        return urlsafe_b64encode(digest).decode().rstrip("=")

    key = session.get_one(Key, grant.key_id)
    if key.expires_at is None or key.expires_at - session.now < _SHORTEST_WORTH_GIVING:
        key.expires_at = session.now + ACCESS_LIFETIME
    access = f"orbit_{derived(f'access until {key.expires_at.timestamp():.0f}')}"
    refresh_token = f"{_family(used)}.{derived('refresh')}"
    key.secret_hash, key.hint, grant.refresh_hash = hash_secret(access), access[-4:], hash_secret(refresh_token)
    expires_in = int((key.expires_at - session.now).total_seconds())
    return OAuthToken(access_token=access, refresh_token=refresh_token, expires_in=expires_in)


def _approved(session: Session, code: str) -> OAuthRequest | None:
    matching = (OAuthRequest.code_hash == hash_secret(code), OAuthRequest.expires_at > session.now)
    return session.scalar(select(OAuthRequest).where(*matching))


def _family(token: str) -> str:
    return token.partition(".")[0]


def _of_family(session: Session, token: str) -> OAuthGrant | None:
    return session.scalar(live_grants().where(OAuthGrant.family_hash == hash_secret(_family(token))))


def _of_access_token(session: Session, token: str) -> OAuthGrant | None:
    return session.scalar(live_grants().where(Key.secret_hash == hash_secret(token)))
