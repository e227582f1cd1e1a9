"""The server and key that a report was made for. Sent any other way, it could land in another project or Orbit."""

from dataclasses import dataclass
from typing import Self

from orbit_client import NotConfigured, Orbit
from orbit_client.api import checked_url
from orbit_client.local import default_url, home_url, read_in_home, variable
from orbit_client.names import fingerprint, same_server

# The home folder's own server, which may come back on another port, or the `agent.key` that its first start will make.
_OF_THE_HOME = "home"


@dataclass(frozen=True)
class Destination:
    """The key itself is never stored, so only a job that has the same key can send the report."""

    server: str | None
    key_fingerprint: str | None

    @classmethod
    def of(cls, orbit: Orbit | None) -> Self:
        """`orbit` is None when the job's settings gave no usable address or key."""
        if orbit:
            return cls(_server(orbit.api.url), fingerprint(orbit.api.key))
        try:
            if variable("ORBIT_KEY") is None and not read_in_home("agent.key"):
                return cls(_server(checked_url(default_url())), _OF_THE_HOME)
        except NotConfigured:
            pass
        return cls(None, None)

    @property
    def is_known(self) -> bool:
        return self.server is not None

    def is_reached_by(self, orbit: Orbit) -> bool:
        try:
            server = home_url() if self.server == _OF_THE_HOME else self.server
            key = fingerprint(read_in_home("agent.key")) if self.key_fingerprint == _OF_THE_HOME else None
            same_key = (key or self.key_fingerprint) == fingerprint(orbit.api.key)
            return same_key and server is not None and same_server(server, orbit.api.url)
        except NotConfigured:
            return False


def _server(url: str) -> str:
    try:
        named = variable("ORBIT_URL") is not None
        # A home with no server of its own says nothing about an address that was named.
        is_the_homes = not named or (bool(read_in_home("server.url")) and same_server(url, home_url()))
    except NotConfigured:
        return url
    return _OF_THE_HOME if is_the_homes else url
