"""How the owner's commands reach the running server."""

import logging
from urllib.parse import quote

from orbit_client import Orbit
from orbit_client.local import default_key
from orbit_wrapper.terminal import complain


class _Complaints(logging.Handler):
    """Prints the server's warnings as Orbit's other remarks are, with control characters replaced."""

    def emit(self, record: logging.LogRecord) -> None:
        complain(record.getMessage().removeprefix("Orbit: "))


_COMPLAINTS = _Complaints(logging.WARNING)


def owner_client(*, timeout: float = 60) -> Orbit:
    """With `ORBIT_KEY`, or else `owner.key`. A person is waiting, so a stopped server is reported at once."""
    logging.getLogger("orbit_client").addHandler(_COMPLAINTS)
    return Orbit(key=default_key("owner.key"), timeout=timeout, retry_seconds=0)


def segment(typed: str) -> str:
    """An id as one part of a route's path, whatever was typed."""
    return quote(typed.strip(), safe="", errors="replace").replace(".", "%2E")
