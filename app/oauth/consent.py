"""A client's request for access, and the owner's answer."""

import secrets
from contextlib import suppress
from datetime import timedelta

from mcp.server.auth.provider import AuthorizationParams, construct_redirect_uri
from sqlalchemy import select

from app.access.schemas import KeyCreate
from app.access.service import hash_secret
from app.agents.binding import takeover_of, unused_agent_id
from app.core.arguments.slugs import slugify
from app.core.arguments.warnings import warn
from app.core.errors import NotFound
from app.core.ids import new_id
from app.core.principal import Owner
from app.core.settings import LOOPBACK_NAMES
from app.core.storage.session import Session
from app.events import AccessAnswered, publish
from app.oauth import clients, documents
from app.oauth.models import OAuthRequest
from app.oauth.schemas import AccessRequest, Answered, Approval
from app.roster.new_keys import missing_projects

TO_ANSWER = timedelta(minutes=30)
TO_REDEEM = timedelta(minutes=5)


def ask(session: Session, client_id: str, parameters: AuthorizationParams) -> str:
    request = OAuthRequest(
        id=new_id("ask"),
        client_id=client_id,
        parameters=parameters.model_dump(mode="json"),
        expires_at=session.now + TO_ANSWER,
    )
    session.add(request)
    return request.id


def describe(session: Session, request_id: str) -> AccessRequest:
    request = _waiting(session, request_id)
    target = AuthorizationParams(**request.parameters).redirect_uri
    name, agent_id = _client_name(session, request), "chat"
    with suppress(ValueError):
        agent_id = slugify(name)
    return AccessRequest(
        id=request.id,
        client_name=name,
        published_by=documents.host_of(request.client_id),
        returns_to_this_computer=(target.host or "").strip("[]") in LOOPBACK_NAMES,
        free_agent_id=unused_agent_id(session, agent_id),
        returns_to=str(target.host) if target.scheme in ("http", "https") else f"{target.scheme}://{target.host or ''}",
        expires_at=request.expires_at,
    )


def approve(session: Session, owner: Owner, request_id: str, approval: Approval) -> Answered:
    session.lock(request_id)
    request = _waiting(session, request_id)
    key = KeyCreate.parse(dict(approval) | {"name": f"{_client_name(session, request)} (OAuth)", "role": "agent"})
    for caution in filter(
        None, [takeover_of(session, approval.agent_id), *missing_projects(session, key.projects or ())]
    ):
        warn(caution)
    code = secrets.token_urlsafe(32)
    request.approved, request.code_hash = key.model_dump(), hash_secret(code)
    request.expires_at = session.now + TO_REDEEM
    publish(session, AccessAnswered(owner, f"Gave access to {_client_name(session, request)}", request.id))
    return _answer(session, request, code=code)


def deny(session: Session, owner: Owner, request_id: str) -> Answered:
    session.lock(request_id)
    request = _waiting(session, request_id)
    publish(session, AccessAnswered(owner, f"Denied access to {_client_name(session, request)}", request.id))
    session.delete(request)
    return _answer(session, request, error="access_denied")


def _waiting(session: Session, request_id: str) -> OAuthRequest:
    unanswered = (OAuthRequest.code_hash.is_(None), OAuthRequest.expires_at > session.now)
    request = session.scalar(select(OAuthRequest).where(OAuthRequest.id == request_id, *unanswered))
    if request is None:
        raise NotFound("This request for access has expired or was answered already. Connect again from the client.")
    return request


def _client_name(session: Session, request: OAuthRequest) -> str:
    client = clients.find(session, request.client_id)
    assert client, "a client's requests are deleted with it"
    return client.name


def _answer(session: Session, request: OAuthRequest, **outcome: str) -> Answered:
    sent = AuthorizationParams(**request.parameters)
    issuer = session.settings.base_url
    return Answered(
        redirect_url=construct_redirect_uri(str(sent.redirect_uri), **outcome, state=sent.state, iss=issuer)
    )
