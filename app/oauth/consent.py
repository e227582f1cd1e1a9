"""A client's request for access, and the owner's answer."""

import secrets
from contextlib import suppress
from datetime import timedelta
from urllib.parse import parse_qsl, urlencode, urlsplit

from pydantic import AnyUrl, BaseModel
from sqlalchemy import select

from app.access.schemas import KeyCreate
from app.access.service import hash_secret
from app.agents.binding import takeover_of, unused_agent_id
from app.core.arguments.fields import one_line
from app.core.arguments.jsontext import clean_text
from app.core.arguments.slugs import slugify
from app.core.arguments.warnings import warn
from app.core.errors import NotFound
from app.core.ids import new_id
from app.core.principal import Owner
from app.core.settings import LOOPBACK_NAMES
from app.core.storage.session import Session
from app.events import AccessAnswered, publish
from app.oauth.models import OAuthClient, OAuthRequest
from app.oauth.schemas import AccessRequest, Answered, Approval
from app.roster.new_keys import missing_projects

TO_ANSWER = timedelta(minutes=30)
TO_REDEEM = timedelta(minutes=5)


def ask(session: Session, client_id: str, parameters: BaseModel) -> str:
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
    target = AnyUrl(request.parameters["redirect_uri"])
    name, agent_id = _client_name(session, request), "chat"
    with suppress(ValueError):
        agent_id = slugify(name)
    return AccessRequest(
        id=request.id,
        client_name=name,
        published_by=_publisher(request.client_id),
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
    given = session.get_one(OAuthClient, request.client_id).registration.get("client_name")
    return one_line(clean_text(given or ""))[:80] or "An unnamed client"


def _publisher(client_id: str) -> str | None:
    """Who publishes the client's document, if it has one. Such an id is ASCII, where no letter passes for another."""
    return urlsplit(client_id).hostname if client_id.startswith("https://") else None


def _answer(session: Session, request: OAuthRequest, **outcome: str) -> Answered:
    target = urlsplit(request.parameters["redirect_uri"])
    added = outcome | {"state": request.parameters["state"], "iss": session.settings.base_url}
    query = parse_qsl(target.query) + [(name, value) for name, value in added.items() if value is not None]
    return Answered(redirect_url=target._replace(query=urlencode(query)).geturl())
