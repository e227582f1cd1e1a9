"""One search in at most two stages: a plain request and, only if that brings no answer, a browser that nobody sees."""

import asyncio
from collections.abc import Sequence
from urllib.parse import urljoin

from mac_agent.areas.browser.gate import Gate
from mac_agent.areas.browser.launch import contained_profile
from mac_agent.areas.web.providers import Challenged, Hit, NoAnswer, Query, check_no_challenge
from mac_agent.links.reach import endpoint
from mac_agent.settings import Settings
from mac_protocol.errors import MacError, Refused, TimedOut, TooMuchOutput
from orbit_client import local_network

REQUEST_SECONDS = 10.0
BROWSER_SECONDS = 20.0
MAX_BYTES = 2 * 2**20
MAX_REDIRECTS = 3
_USER_AGENT = "Mozilla/5.0 (compatible; Orbit)"
_CHALLENGE_STATUSES = (202, 403, 418, 429)


async def search(settings: Settings, query: Query) -> list[Hit]:
    try:
        return await asyncio.wait_for(_by_request(query), REQUEST_SECONDS)
    except TimeoutError:
        raise TimedOut(f"The search provider did not answer within {REQUEST_SECONDS:g} seconds.") from None
    except NoAnswer as error:
        if not query.is_web_page:
            raise
        first = error
    try:
        return await _by_browser(settings, query)
    except Challenged:
        raise
    except MacError as second:
        raise NoAnswer(f"{first} Asking through a browser failed too. {second}") from second


def _read(query: Query, status: int, text: str) -> list[Hit]:
    if status == 200:
        return query.read(text)
    check_no_challenge(text)
    if status in query.refusals:
        raise MacError(query.refusals[status])
    if status in _CHALLENGE_STATUSES:
        raise Challenged
    raise NoAnswer(f"The search provider answered with status {status}.")


def _too_large() -> TooMuchOutput:
    return TooMuchOutput(f"The search provider's answer is larger than {MAX_BYTES // 2**20} MB.")


async def _by_request(query: Query) -> list[Hit]:
    import httpx2

    url, headers = query.url, {"User-Agent": _USER_AGENT, "Accept-Encoding": "identity", **query.headers}
    try:
        async with httpx2.AsyncClient(headers=headers, timeout=None, trust_env=False) as client:
            for _ in range(MAX_REDIRECTS + 1):
                async with client.stream("GET", url) as response:
                    if not response.has_redirect_location:
                        body = bytearray()
                        async for chunk in response.aiter_bytes():
                            body += chunk
                            if len(body) > MAX_BYTES:
                                raise _too_large()
                        return _read(query, response.status_code, body.decode(errors="replace"))
                url = urljoin(url, response.headers["location"])
                if endpoint(url) != endpoint(query.url):
                    raise Refused("The search provider redirected to another host, whose results are not accepted.")
    except httpx2.HTTPError as error:
        advice = local_network.advice(url, error)
        raise NoAnswer(f"The search provider could not be reached ({type(error).__name__}).{advice}") from error
    raise MacError(f"The search provider redirected more than {MAX_REDIRECTS} times.")


async def _by_browser(settings: Settings, query: Query) -> list[Hit]:
    def objection(host: str, port: int, addresses: Sequence[str]) -> str | None:
        return None if (host, port) == endpoint(query.url) else "it is not the search provider"

    deadline = asyncio.get_running_loop().time() + BROWSER_SECONDS
    async with contained_profile(settings, Gate(objection)) as profile:
        from playwright.async_api import Error

        try:
            async with asyncio.timeout_at(deadline):
                page = await profile.new_page()
                response = await page.goto(query.url, wait_until="networkidle")
                text = await page.content()
        except (Error, TimeoutError) as error:
            raise NoAnswer("The page of results did not load.") from error
    if len(text) > MAX_BYTES:
        raise _too_large()
    return _read(query, response.status if response else 200, text)
