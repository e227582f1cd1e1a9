"""What the Inbox shows of a correction: each item that it touched, and how that stands now."""

from typing import Any

from sqlalchemy import func, select

from app.citations.models import STANDING, Mark
from app.citations.subjects import find_subject
from app.core.storage.session import Session
from app.corrections.overlap import COVERED
from app.corrections.subjects import SEEING_ALL
from app.inbox.schemas import ItemView

_MOST_SHOWN = 50


def outdated_values(session: Session, item: ItemView) -> dict[str, Any]:
    own = (Mark.correction_id == (item.detail or {})["correction"]) & (Mark.state != COVERED)
    order = (Mark.state != STANDING, Mark.change.is_(None), Mark.item_id)
    marks = session.scalars(select(Mark).where(own).order_by(*order).limit(_MOST_SHOWN)).all()
    return {
        "touched": [(found, mark) for mark in marks if (found := find_subject(session, SEEING_ALL, mark.item_id))],
        "total": session.scalar(select(func.count()).where(own)),
    }
