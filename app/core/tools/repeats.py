"""`request_id`: a repeated call gets the first call's result and writes nothing."""

import hashlib
import json
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Self

from sqlalchemy import bindparam, delete, select, update

from app.core.arguments.inputs import N8N_ARGUMENTS, Input
from app.core.background.sweeps import sweep
from app.core.errors import Conflict
from app.core.principal import AgentPrincipal
from app.core.runtime import Runtime
from app.core.storage.models import AnsweredRequest
from app.core.storage.prepared import Prepared, inserting
from app.core.storage.session import Session

_REMEMBERED = timedelta(hours=24)
_FIND = Prepared(select(AnsweredRequest).where(AnsweredRequest.id == bindparam("id")))


class AlreadyAnswered(Exception):
    def __init__(self, result: str) -> None:
        self.result = result


class RequestIdReused(Conflict):
    code = "request_id_reused"


class AnswerPurged(Conflict):
    code = "answer_purged"


def _digest(value: Any) -> str:
    return hashlib.blake2b(json.dumps(value, sort_keys=True).encode(), digest_size=16).hexdigest()


@dataclass(frozen=True)
class Request:
    id: str
    fingerprint: str

    @classmethod
    def of(cls, operation: str, by: AgentPrincipal, args: Input, sent: dict[str, Any]) -> Self | None:
        request_id = getattr(args, "request_id", None)
        if request_id is None:
            return None
        agent_id = by.agent_id or getattr(args, "agent_id", None)
        arguments = {name: value for name, value in sent.items() if name != "request_id" and name not in N8N_ARGUMENTS}
        return cls(_digest([by.key_id, agent_id, request_id]), _digest([operation, arguments]))

    def claim(self, session: Session) -> None:
        session.lock(f"request:{self.id}")
        earlier = next(iter(_FIND.rows(session, id=self.id)), None)
        if earlier is None:
            return
        if earlier.created_at < session.now - _REMEMBERED:
            session.execute(delete(AnsweredRequest).where(AnsweredRequest.id == self.id))
        elif not earlier.result:
            raise AnswerPurged(
                "A call with this request_id has already taken effect, and the owner has since purged something that "
                "its answer named. Nothing was written again. Use a new request_id for a new call."
            )
        elif earlier.fingerprint == self.fingerprint:
            raise AlreadyAnswered(earlier.result)
        else:
            raise RequestIdReused(
                "This request_id was used in the last 24 hours with other arguments. Use a new one for a new call."
            )

    def record(self, session: Session, result: str) -> None:
        row = {"id": self.id, "fingerprint": self.fingerprint, "result": result, "created_at": session.now}
        inserting(AnsweredRequest).rows(session, **row)


def erase_answers(session: Session, subject_id: str) -> None:
    """The rows stay, or a late repeat would store the purged thing again."""
    naming_it = AnsweredRequest.result.contains(subject_id, autoescape=True)
    session.connection().execute(update(AnsweredRequest).where(naming_it).values(fingerprint="", result=""))


@sweep(seconds=600)
def forget_old_requests(runtime: Runtime) -> None:
    with runtime.database.write() as session:
        session.execute(delete(AnsweredRequest).where(AnsweredRequest.created_at < session.now - _REMEMBERED))
