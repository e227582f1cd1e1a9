"""From macOS 15 on, a launchd job needs the owner's leave to connect to the local network (Apple's TN3179).

There is no way to ask how that permission stands. A connection that lacks it fails as if the host were not there.
"""

import errno
import ipaddress
import platform
import socket
import sys
from pathlib import Path
from urllib.parse import urlsplit

_LOCAL = [
    ipaddress.ip_network(block)
    for block in ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "169.254.0.0/16", "fc00::/7", "fe80::/10")
]


def advice(url: str, error: BaseException | None = None) -> str:
    """A sentence to append if the permission applies to this address and would explain the error, if there is one."""
    try:
        if not (_macos_asks() and (host := urlsplit(url).hostname)):
            return ""
    except ValueError:
        return ""
    # Even looking up a Bonjour name needs the permission.
    is_bonjour = host.rstrip(".").endswith(".local")
    if (error and not _looks_blocked(error, is_bonjour)) or not (is_bonjour or _is_local(host)):
        return ""
    return (
        f" macOS keeps background jobs from reaching {host} until you allow it: in System Settings > Privacy & "
        f"Security > Local Network, turn on Python ({Path(sys.executable).resolve()}). What you start in Terminal "
        "needs no permission."
    )


def _macos_asks() -> bool:
    major = platform.mac_ver()[0].partition(".")[0]
    return major.isdecimal() and int(major) >= 15


def _looks_blocked(error: BaseException | None, is_bonjour: bool) -> bool:
    """HTTP libraries wrap the system's error, in a group if they tried several addresses."""
    if isinstance(error, BaseExceptionGroup):
        return any(_looks_blocked(each, is_bonjour) for each in error.exceptions)
    if isinstance(error, socket.gaierror):
        return is_bonjour
    if isinstance(error, OSError) and error.errno == errno.EHOSTUNREACH:
        return True
    return error is not None and _looks_blocked(error.__cause__ or error.__context__, is_bonjour)


def _is_local(host: str) -> bool:
    try:
        addresses = [ipaddress.ip_address(found[4][0]) for found in socket.getaddrinfo(host, None)]
    except (OSError, ValueError):
        return False
    return any(address in block for address in addresses for block in _LOCAL)
