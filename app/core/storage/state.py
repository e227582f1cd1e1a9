"""Named values of the workspace."""

from datetime import datetime
from typing import Any

from sqlalchemy import select

from app.core.storage.models import StateValue
from app.core.storage.session import Session


def get_state(session: Session, name: str) -> Any:
    return session.scalar(select(StateValue.value).where(StateValue.name == name))


def set_state(session: Session, name: str, value: Any) -> None:
    insert = session.upsert(StateValue).values(name=name, value=value)
    session.execute(insert.on_conflict_do_update(index_elements=["name"], set_={"value": insert.excluded.value}))


def get_time(session: Session, name: str) -> datetime | None:
    stored = get_state(session, name)
    return datetime.fromisoformat(stored) if stored else None


def set_time(session: Session, name: str, value: datetime) -> None:
    set_state(session, name, value.isoformat())
