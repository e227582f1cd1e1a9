"""Clients, which register themselves. Anyone may, so a registration grants nothing and their number is bounded."""

from datetime import timedelta

from mcp.shared.auth import OAuthClientInformationFull
from pydantic import AnyUrl, Field
from sqlalchemy import delete, select

from app.access.service import hash_secret
from app.core.arguments.jsontext import clean_text
from app.core.storage.session import Session
from app.oauth.issuer import protects_tokens
from app.oauth.models import OAuthClient, OAuthGrant

MOST_UNAPPROVED = 1000
REDIRECT_RULE = "must be HTTPS, on localhost or of an app's own scheme, and have no fragment"
_KEPT = {"client_name", "redirect_uris", "grant_types", "token_endpoint_auth_method"}
# Schemes that a browser handles itself. Any other belongs to an app, such as cursor://.
_NOT_APPS = ("javascript", "vbscript", "data", "blob", "file", "about", "ftp", "ws", "wss")


class Client(OAuthClientInformationFull):
    secret_hash: str | None = Field(None, exclude=True)

    def validate_scope(self, requested_scope: str | None) -> list[str] | None:
        """Scopes grant nothing here, since the owner chooses the access. So a client may ask for any."""
        return requested_scope.split() if requested_scope else None

    def validate_redirect_uri(self, redirect_uri: AnyUrl | None) -> AnyUrl:
        """An app on the owner's machine listens on whichever port is free (RFC 8252, section 7.3)."""
        registered = [_without_port(uri) for uri in self.redirect_uris or ()]
        if redirect_uri and redirect_uri.scheme == "http" and _without_port(redirect_uri) in registered:
            return redirect_uri
        return super().validate_redirect_uri(redirect_uri)


def _without_port(uri: AnyUrl) -> tuple[str | None, ...]:
    return uri.scheme, uri.username, uri.password, uri.host, uri.path or "/", uri.query, uri.fragment


def is_safe_redirect(uri: AnyUrl) -> bool:
    in_the_clear = uri.scheme == "http" and not protects_tokens(f"http://{uri.host}")
    return not in_the_clear and uri.scheme not in _NOT_APPS and uri.fragment is None


def find(session: Session, client_id: str) -> Client | None:
    row = session.get(OAuthClient, clean_text(client_id))
    return Client(**row.registration, client_id=row.id, secret_hash=row.secret_hash) if row else None


def register(session: Session, client: OAuthClientInformationFull) -> None:
    unapproved = select(OAuthClient.id).where(OAuthClient.id.not_in(select(OAuthGrant.client_id)))
    oldest = unapproved.order_by(OAuthClient.created_at.desc()).offset(MOST_UNAPPROVED - 1)
    session.execute(delete(OAuthClient).where(OAuthClient.id.in_(oldest)))
    session.add(
        OAuthClient(
            id=client.client_id,
            registration=client.model_dump(mode="json", include=_KEPT),
            secret_hash=client.client_secret and hash_secret(client.client_secret),
            created_at=session.now,
        )
    )


def is_fresh(session: Session, client_id: str) -> bool:
    row = session.get(OAuthClient, client_id)
    return bool(row and row.fresh_until and session.now < row.fresh_until)


def remember(session: Session, client: Client, lifetime: timedelta) -> None:
    """Keep what a client's document says now."""
    session.lock(client.client_id)
    if session.get(OAuthClient, client.client_id) is None:
        register(session, client)
    row = session.get_one(OAuthClient, client.client_id)
    row.registration, row.fresh_until = client.model_dump(mode="json", include=_KEPT), session.now + lifetime
