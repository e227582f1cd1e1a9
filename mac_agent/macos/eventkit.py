"""What events and reminders share in EventKit: the permissions, the one store, and its calendars."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from mac_agent import skipped
from mac_agent.context import Context
from mac_agent.macos.frameworks import error_text, load, permission_state, pool, prompt
from mac_agent.permissions import Permission, PermissionState
from mac_protocol.errors import Changed, MacError, Unreadable

BUSY_SECONDS = 30


class Entity(IntEnum):
    """EKEntityType."""

    EVENT = 0
    REMINDER = 1

    @property
    def noun(self) -> str:
        return "calendar" if self is Entity.EVENT else "reminder list"


@dataclass(frozen=True)
class Calendar:
    """A calendar or a reminder list."""

    id: str
    title: str
    account: str
    writable: bool
    default: bool
    local: bool


def _permission(name: str, entity: Entity, request: str) -> Permission:
    def probe(_: Context) -> PermissionState:
        status = load("EventKit").EKEventStore.authorizationStatusForEntityType_(int(entity))
        return permission_state(status, fourth=PermissionState.WRITE_ONLY)

    return Permission(name, name, probe, lambda _: prompt(getattr(_new_store(), request)))


def _new_store() -> Any:
    return load("EventKit").EKEventStore.alloc().init()


CALENDARS = _permission("Calendars", Entity.EVENT, "requestFullAccessToEventsWithCompletion_")
REMINDERS = _permission("Reminders", Entity.REMINDER, "requestFullAccessToRemindersWithCompletion_")


class _Shared:
    def __init__(self, _: Context) -> None:
        self.store = _new_store()
        self.lock = threading.Lock()


@contextmanager
def opened(context: Context) -> Iterator[Any]:
    """The store, for one caller at a time. No EventKit object may outlive the block.

    Change notices need a run loop, which this process lacks, so the store is reset at each use. That also picks up a
    new permission and drops what a failed save left behind.
    """
    shared = context.resource(_Shared)
    if not shared.lock.acquire(timeout=BUSY_SECONDS):
        raise Unreadable("EventKit is still busy with an earlier call. Try again later.")
    try:
        with pool():
            shared.store.reset()
            yield shared.store
    finally:
        shared.lock.release()


def calendars(context: Context, entity: Entity) -> list[Calendar]:
    with opened(context) as store:
        default = (
            store.defaultCalendarForNewEvents() if entity is Entity.EVENT else store.defaultCalendarForNewReminders()
        )

        def read(each: Any) -> Calendar:
            return Calendar(
                id=str(each.calendarIdentifier()),
                title=str(each.title() or ""),
                account="" if each.source() is None else str(each.source().title() or ""),
                writable=bool(each.allowsContentModifications()),
                default=default is not None and default.calendarIdentifier() == each.calendarIdentifier(),
                local=each.type() == load("EventKit").EKCalendarTypeLocal,
            )

        found = skipped.each(f"{entity.noun}s", store.calendarsForEntityType_(int(entity)) or (), read)
    # Every Mac has a calendar. A store that has lost its daemon answers with none instead of an error.
    if not found and entity is Entity.EVENT:
        raise Unreadable("EventKit shows no calendar at all, so its store could not be read. Open Calendar once.")
    return found


def calendar_object(store: Any, calendar_id: str) -> Any:
    found = store.calendarWithIdentifier_(calendar_id)
    if found is None:
        raise Changed("That calendar or list no longer exists.")
    return found


def calendar_objects(store: Any, ids: Sequence[str] | None) -> list[Any] | None:
    return None if ids is None else [calendar_object(store, each) for each in ids]


def check(answer: tuple[bool, Any], app: str) -> None:
    """Raises unless a save or removal went through."""
    done, error = answer
    if not done:
        raise MacError(f"{app} refused the change, and nothing was changed: {error_text(error)}.")
