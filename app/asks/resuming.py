"""Posting an ask's outcome to its `resume_url`, such as that of an n8n Wait node."""

from typing import Any
from urllib.parse import unquote, urlsplit

from pydantic import HttpUrl

from app.agents.service import get_agent
from app.asks.models import Ask
from app.core.errors import Forbidden, Invalid
from app.core.storage.session import Session
from app.events import AskEnded
from app.inbox.service import short_title
from app.notifications.models import Notice
from app.notifications.outbox import NoticeCheck, queue
from app.runs.acting import Actor


def checked_resume_url(actor: Actor, typed: str) -> str:
    """Orbit calls it from inside the owner's network, so the owner says where it may lead."""
    origin = actor.agent.resume_origin if actor.agent else None
    if origin is None:
        raise Forbidden(f"resume_url: the owner must first set a resume_origin for {actor.name}. Nothing was asked.")
    try:
        url = str(HttpUrl(typed.strip()))
    except ValueError:
        raise Invalid("resume_url must be an address such as https://n8n.example.com/webhook-waiting/12.") from None
    if not is_under(url, origin):
        raise Forbidden(f"resume_url must be under this agent's resume_origin, which is {origin}. Nothing was asked.")
    return url


def is_under(url: str, origin: str) -> bool:
    """Both have been through `HttpUrl`, which resolves dots in a path but not those behind an encoded slash."""
    parts, allowed = urlsplit(url), urlsplit(origin)
    climbs = ".." in unquote(parts.path).replace("\\", "/").split("/")
    return parts[:2] == allowed[:2] and f"{parts.path}/".startswith(f"{allowed.path}/") and not climbs


def queue_resume(session: Session, ask: Ask, outcome: dict[str, Any]) -> None:
    queue(
        session,
        resumes=ask.agent_id,
        url=ask.resume_url,
        type="resume",
        subject_id=ask.id,
        title=short_title(f"Resume after: {ask.question}"),
        payload={"type": AskEnded.kind, "timestamp": session.now.isoformat(), "data": outcome},
    )


def _check_resume(session: Session, notice: Notice) -> str | None:
    agent = get_agent(session, str(notice.resumes))
    if not (agent.resume_origin and is_under(str(notice.url), agent.resume_origin)):
        return f"Its address is no longer under the resume origin of {agent.id}."
    notice.signing_secret = agent.resume_secret
    notice.payload = notice.payload | {"data": notice.payload["data"] | {"agent_id": agent.id}}
    return None


RESUME_CHECK = NoticeCheck("resume", _check_resume)
