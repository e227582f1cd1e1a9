"""Whether the database takes writes, found out by making one."""

import secrets
import threading

from sqlalchemy import delete

from app.core.errors import Unavailable
from app.core.runtime import Runtime
from app.core.storage.models import StateValue
from app.core.storage.state import set_state

_NAME = "readiness_probe"
# A full disk often has room for one more page, so after a failure only a write of some size shows that it is over.
_BYTES_AFTER_A_FAILURE = 256 * 1024


class WriteProbe:
    """Anyone may ask, so those who ask during a probe share its answer, and probes never queue ahead of agents."""

    def __init__(self, runtime: Runtime) -> None:
        self._database = runtime.database
        self._turn = threading.Lock()
        self._probes = self._failures_outlived = 0
        self._problem: str | None = None

    def check(self) -> None:
        seen = self._probes
        with self._turn:
            if seen == self._probes:
                self._problem = self._try_a_write()
                self._probes += 1
            if self._problem:
                raise Unavailable(self._problem)

    def _try_a_write(self) -> str | None:
        failures = self._database.failed_writes
        filler = secrets.token_hex(_BYTES_AFTER_A_FAILURE // 2 if failures > self._failures_outlived else 8)
        try:
            with self._database.write() as session:
                set_state(session, _NAME, filler)
                session.execute(delete(StateValue).filter_by(name=_NAME))
        except Unavailable as error:
            return error.detail
        self._failures_outlived = failures
        return None
