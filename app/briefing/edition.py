"""The morning edition."""

from dataclasses import dataclass

from app.briefing.periods import next_edition
from app.briefing.schemas import Briefing
from app.briefing.service import build_briefing
from app.briefing.text import as_text, headline
from app.core.storage.session import Session


@dataclass(frozen=True)
class Edition:
    title: str
    text: str
    markdown: str
    briefing: Briefing


def morning_edition(session: Session) -> Edition:
    """Everything since the previous edition. Queue it in this same write transaction, so that no stretch is lost."""
    briefing, base_url = build_briefing(session, next_edition(session)), session.settings.base_url
    return Edition(
        title=f"Orbit: {headline(briefing)}",
        text=as_text(briefing, base_url=base_url),
        markdown=as_text(briefing, markdown=True, base_url=base_url),
        briefing=briefing,
    )
