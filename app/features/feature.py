"""What a feature can bring."""

from collections.abc import Sequence
from dataclasses import dataclass

from fastapi import APIRouter

from app.citations.subjects import Citable
from app.core.background.jobs import JobKind, Loop
from app.core.background.sweeps import Sweep
from app.core.storage.columns import Base
from app.core.tools.registry import NewsSource, Tool, WriteCheck
from app.entries.sources import Source
from app.events import (
    Listener,
)
from app.inbox.kinds import InboxKind
from app.notifications.outbox import NoticeCheck
from app.tasks.asking import TaskPart


@dataclass(frozen=True)
class Feature:
    name: str
    tables: Sequence[type[Base]] = ()
    routers: Sequence[APIRouter] = ()
    tools: Sequence[Tool] = ()
    # An event's listeners run in the order of `FEATURES`.
    listeners: Sequence[Listener] = ()
    jobs: Sequence[JobKind] = ()
    sweeps: Sequence[Sweep] = ()
    loops: Sequence[Loop] = ()
    inbox_kinds: Sequence[InboxKind] = ()
    # For `orbit_get`.
    readers: Sequence[Source] = ()
    notice_checks: Sequence[NoticeCheck] = ()
    task_parts: Sequence[TaskPart] = ()
    citables: Sequence[Citable] = ()
    news: Sequence[NewsSource] = ()
    write_checks: Sequence[WriteCheck] = ()

    def named_parts(self) -> list[object]:
        return [
            *self.tools,
            *self.write_checks,
            *self.jobs,
            *self.sweeps,
            *self.loops,
            *self.inbox_kinds,
            *self.readers,
            *self.notice_checks,
            *self.task_parts,
            *self.citables,
            *self.news,
        ]
