"""The connection to Orbit, which outlasts sleep and restarts of the server."""

import logging
import secrets
import threading
from collections.abc import Callable
from typing import Any

from pydantic import BaseModel
from tenacity import Retrying, retry_if_exception, wait_random_exponential

from orbit_client import Orbit, Refused, Unreachable

log = logging.getLogger(__name__)

_FIRST_WAIT, _LONGEST_WAIT = 0.2, 5.0


class Closing(Exception):
    """The process is ending. What was not reported is in the journal, for the next one."""


class Link:
    def __init__(self, orbit: Orbit) -> None:
        self.orbit = orbit
        self.instance = secrets.token_hex(16)
        self.closing = threading.Event()
        self.on_change: Callable[[], None] = lambda: None  # Orbit went away, came back, or paused or resumed this Mac.
        self._causes: set[str] = set()

    @property
    def away(self) -> bool:
        return bool(self._causes)

    def send(
        self, path: str, body: BaseModel | dict[str, Any] | None = None, *, method: str = "POST", **options: Any
    ) -> Any:
        """Tries until Orbit answers. Raises `Refused` if the answer is no."""
        sent = body.model_dump(mode="json") if isinstance(body, BaseModel) else body
        retrying = Retrying(
            retry=retry_if_exception(_is_outage),
            wait=wait_random_exponential(_FIRST_WAIT, _LONGEST_WAIT, min=_FIRST_WAIT / 2),
            before_sleep=lambda state: self._note_away(state.outcome.exception() if state.outcome else None),
            sleep=self._wait,
        )
        return retrying(self._attempt, method, path, body=sent, **options)

    def _attempt(self, method: str, path: str, **options: Any) -> Any:
        if self.orbit.api.http.is_closed:
            raise Closing
        answer = self.orbit.api.json(method, path, retry_seconds=0, **options)
        self._note_away(None)
        return answer

    def _wait(self, seconds: float) -> None:
        if self.closing.wait(seconds):
            raise Closing

    def _note_away(self, error: BaseException | None) -> None:
        """Each cause of an outage is logged once. At login the first is often only that the network is not up yet."""
        if error is None and self._causes:
            self._causes.clear()
            log.info("Orbit answers again.")
            self.on_change()
        elif error and str(error) not in self._causes:
            self._causes.add(str(error))
            log.info("%s Trying again until it answers.", error)
            self.on_change()


def _is_outage(error: BaseException) -> bool:
    return error.status >= 500 or error.status == 429 if isinstance(error, Refused) else isinstance(error, Unreachable)
