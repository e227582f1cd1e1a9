"""Fetching an address that a stranger chose, without letting them reach the network that Orbit runs in."""

import asyncio
import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx2

MAX_BYTES = 16 * 1024
_TIMEOUT_SECONDS = 5
_NAT64 = ip_network("64:ff9b::/96")
_GLOBAL_UNICAST = ip_network("2000::/3")
# Python takes these for global: protocol assignments, Azure's host, and tunnels that lead to any IPv4 address.
_NOT_PUBLIC = [ip_network(each) for each in ("192.0.0.0/24", "168.63.129.16/32", "2001::/23", "2002::/16")]


class NotFetched(Exception):
    """The message is shown to the stranger."""


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if address in _NAT64:
        return is_public(IPv4Address(address.packed[-4:]))
    if address.version == 6 and address not in _GLOBAL_UNICAST:
        return False
    return address.is_global and not address.is_multicast and not any(address in each for each in _NOT_PUBLIC)


async def fetch_public(url: httpx2.URL) -> tuple[bytes, httpx2.Headers]:
    try:
        async with asyncio.timeout(_TIMEOUT_SECONDS):
            addresses = await resolve(url.raw_host.decode())
            # One answer for both, so that nobody learns which names exist inside.
            if not addresses or not all(is_public(ip_address(each)) for each in addresses):
                raise NotFetched("its host has no public address")
            for address in addresses:
                try:
                    return await get_from(address, url)
                except (httpx2.ConnectError, httpx2.ConnectTimeout):
                    continue
            raise NotFetched("no connection with a valid certificate could be made to its host")
    except (TimeoutError, httpx2.HTTPError):
        raise NotFetched(f"its host gave no whole answer within {_TIMEOUT_SECONDS} seconds") from None


async def resolve(host: str) -> list[str]:
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return []
    return list(dict.fromkeys(str(address[0]) for *_, address in found))


async def get_from(address: str, url: httpx2.URL) -> tuple[bytes, httpx2.Headers]:
    """From the address that was checked: a second look-up, a proxy or a redirect could each lead elsewhere."""
    headers = {"Host": url.netloc.decode(), "Accept": "application/json", "Accept-Encoding": "identity"}
    certified_for = {"sni_hostname": url.raw_host.decode()}
    # A host's first address may be one that cannot be reached from here, so the others need their turn.
    timeout = httpx2.Timeout(_TIMEOUT_SECONDS, connect=2)
    trusted = await asyncio.to_thread(httpx2.create_ssl_context)
    async with (
        httpx2.AsyncClient(verify=trusted, trust_env=False, timeout=timeout) as http,
        http.stream("GET", url.copy_with(host=address), headers=headers, extensions=certified_for) as response,
    ):
        if response.status_code != httpx2.codes.OK:
            raise NotFetched(f"its host answered with status {response.status_code}")
        body = b""
        async for chunk in response.aiter_raw():
            body += chunk
            if len(body) > MAX_BYTES:
                raise NotFetched(f"it is over the limit of {MAX_BYTES:,} bytes")
        return body, response.headers
