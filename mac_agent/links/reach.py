"""Where the browser and screen tools may go: the public web and what the owner listed, but never Orbit's dashboard."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Network, IPv6Network, ip_network
from urllib.parse import urlsplit

from mac_agent.links.hosts import BadLink, as_address, canonical_host, is_local_host, is_within
from mac_agent.links.rules import DEFAULT_PORTS
from mac_agent.settings import Settings
from mac_protocol.errors import Invalid

DASHBOARD = "it is Orbit's dashboard or panel, where an agent could approve its own cards"
LOCAL = "it is on this Mac or its local network, and ORBIT_MAC_BROWSER_ALLOW does not list it"
_DEFAULT_DASHBOARD = "http://localhost:7420"
_ENTRY = re.compile(r"(?:https?://)?(?P<host>\[[^\]]*\]|[^:/]+)(?::(?P<port>[0-9]{1,5}))?/?", re.IGNORECASE)


def endpoint(url: str) -> tuple[str, int] | None:
    """The host and port of a web address that a browser or a setting gave, however long or odd the rest of it is."""
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in DEFAULT_PORTS:
            return canonical_host(parts.hostname or ""), parts.port or DEFAULT_PORTS[parts.scheme]
    return None


@dataclass(frozen=True)
class _Listed:
    place: str | IPv4Network | IPv6Network
    port: int | None = None

    def covers(self, host: str, port: int) -> bool:
        if isinstance(self.place, str):
            return host == self.place and self.port in (None, port)
        address = as_address(host)
        return address is not None and address in self.place


def _listed(entry: str) -> _Listed:
    with suppress(ValueError):
        return _Listed(ip_network(entry, strict=False))
    if match := _ENTRY.fullmatch(entry):
        with suppress(BadLink):
            return _Listed(canonical_host(match["host"]), int(match["port"]) if match["port"] else None)
    raise Invalid(f'ORBIT_MAC_BROWSER_ALLOW has "{entry}", where it takes a host, host:port or address range.')


def _is_this_mac(host: str) -> bool:
    address = as_address(host)
    return address.is_loopback or address.is_unspecified if address else is_within(host, "localhost")


class Reach:
    def __init__(self, settings: Settings) -> None:
        self._allowed = [_listed(entry) for entry in re.findall(r"[^\s,;]+", settings.variables.browser_allow)]
        urls = (
            settings.orbit_url,
            settings.env.get("ORBIT_PUBLIC_URL", ""),
            _DEFAULT_DASHBOARD,
            settings.kept.panel_origin,
        )
        self._dashboards = [found for url in urls if (found := endpoint(url))]

    def is_dashboard(self, host: str, port: int) -> bool:
        # One server has many local names, so a port of its own gives it away under any of them.
        by_port = is_local_host(host) and port not in DEFAULT_PORTS.values()
        return any(
            port == its_port and (by_port or host == its_host or (_is_this_mac(host) and _is_this_mac(its_host)))
            for its_host, its_port in self._dashboards
        )

    def objection(self, host: str, port: int, addresses: Sequence[str] = ()) -> str | None:
        """Why a canonical host is out of reach, if it is. `addresses` are what its name resolved to."""
        spellings = [host, *addresses]
        if any(self.is_dashboard(each, port) for each in spellings):
            return DASHBOARD
        if self._is_listed(host, port):
            return None
        if any(is_local_host(each) and not self._is_listed(each, port) for each in spellings):
            return LOCAL
        return None

    def _is_listed(self, host: str, port: int) -> bool:
        return any(entry.covers(host, port) for entry in self._allowed)
