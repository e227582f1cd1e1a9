"""Who is acting: the owner, an agent, or Orbit itself. Every change, and every read for a key, names one.

The way in decides which. An owner's route or a signed-in page gives an `Owner`. A tool call gives an
`AgentPrincipal`, even with the owner's key. Sweeps, jobs and start-up use `ORBIT`.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeVar

from sqlalchemy import ColumnElement, SQLColumnExpression, select, true

from app.core.errors import NotFound
from app.core.storage.session import Session

Model = TypeVar("Model")


@dataclass(frozen=True)
class Principal(ABC):
    key_id: str | None
    # The projects that the key is limited to, or None for all. Features ask `visible` or `sees` instead.
    _projects: tuple[str, ...] | None = None

    @property
    @abstractmethod
    def label(self) -> str:
        """How a change records who made it: `owner`, `orbit` or `agent:ID`."""

    @property
    def limited(self) -> bool:
        return self._projects is not None

    @property
    def first_project(self) -> str | None:
        """Where a limited key works when it names no project."""
        return self._projects[0] if self._projects else None

    def visible(self, project: SQLColumnExpression[Any]) -> ColumnElement[bool]:
        """The condition for the rows that may be read. A row with no project is for the whole workspace."""
        return true() if self._projects is None else project.is_(None) | project.in_(self._projects)

    def sees(self, project: str | None) -> bool:
        """`visible`, for what has no SQL to put it in: a prepared statement's rows, and the index in memory."""
        return project is None or self._projects is None or project in self._projects

    def no_such_project(self, slug: str) -> NotFound:
        """The same answer whether or not the project exists, so that a limited key learns no names."""
        return NotFound(f"project {slug!r} is not one of this key's projects: {', '.join(self._projects or ())}.")


@dataclass(frozen=True)
class Owner(Principal):
    key_id: str
    label = "owner"


class OrbitItself(Principal):
    label = "orbit"


@dataclass(frozen=True, kw_only=True)
class AgentPrincipal(Principal):
    key_id: str = field(kw_only=False)
    # The key's role: owner, agent, mac or runner.
    role: str
    # The agent that the key is bound to. A shared key has none until `named` says which agent is calling.
    agent_id: str | None = None
    # The id that the caller knows its agent by, which after a merge may be an earlier one.
    called_as: str | None = None
    mac_access: bool = False
    mac_grant: str | None = None
    calls_per_minute: int | None = None
    # Set for the token of a run that a runner started. Every call with it belongs to that run.
    run_key: str | None = None

    @property
    def label(self) -> str:
        assert self.agent_id, "a change is made only once its agent is known"
        return f"agent:{self.agent_id}"

    def calling_itself(self, agent_id: str | None) -> Self:
        return replace(self, called_as=agent_id) if agent_id and not self.called_as else self

    def named(self, agent_id: str) -> Self:
        return self if agent_id == self.agent_id else replace(self, agent_id=agent_id)


ORBIT = OrbitItself(None)


def find_visible(
    session: Session, by: Principal, model: type[Model], row_id: str, *, hold: bool = False
) -> Model | None:
    """The row with this id, unless it is in a project that the principal may not read. `hold` locks it."""
    if not by.limited:
        # There is no condition to add, and this may find the row in the session.
        return session.get(model, row_id, with_for_update=hold or None)
    table: Any = model
    # Knowledge that is shown to the whole workspace still stores the project that it came from.
    wanted = select(model).where(table.id == row_id, by.visible(getattr(table, "shown_project", table.project)))
    return session.scalar(wanted.with_for_update() if hold else wanted)
