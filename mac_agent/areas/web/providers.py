"""How each search provider is asked, and how its answer is read."""

import html
import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from html.parser import HTMLParser
from typing import Any
from urllib.parse import parse_qs, urlencode, urlsplit

from mac_agent import skipped
from mac_agent.links.reach import endpoint
from mac_agent.settings import Settings
from mac_protocol.errors import Invalid, MacError, Unreadable

DEFAULT_URLS = {
    "duckduckgo": "https://html.duckduckgo.com/html/",
    "brave": "https://api.search.brave.com/res/v1/web/search",
}
_CHALLENGE_MARKS = {"anomaly-modal", "challenge-form", "cf-turnstile", "g-recaptcha", "h-captcha", "anubis_challenge"}


class Challenged(MacError):
    code = "challenged"

    def __init__(self) -> None:
        super().__init__(
            "The search provider asked for verification or is limiting requests, so the search stopped. "
            "Do not repeat it now. The owner can choose another provider with ORBIT_MAC_SEARCH."
        )


class NoAnswer(Unreadable):
    """The provider could not be reached, or sent something other than results."""


@dataclass
class Hit:
    title: str = ""
    url: str = ""
    snippet: str = ""


@dataclass(frozen=True)
class Query:
    provider: str
    url: str
    read: Callable[[str], list[Hit]]
    headers: Mapping[str, str] = field(default_factory=dict)
    refusals: Mapping[int, str] = field(default_factory=dict)  # what a status means; none of them is a challenge
    is_web_page: bool = False  # so a browser can load it too


class _Page(HTMLParser):
    """Reads DuckDuckGo's result list. Challenges are known by their markup, as a result may well mention one."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self.hits: list[Hit] = []
        self.says_no_results = self.is_challenge = False
        self._is_advert = False
        self._reading: tuple[str, str] | None = None  # the field of the last hit, and the tag that ends it
        self.feed(text)
        if self.is_challenge:
            raise Challenged

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = dict(attrs)
        marks = {*(given.get("class") or "").split(), given.get("id") or ""}
        self.is_challenge |= any(mark.partition("__")[0] in _CHALLENGE_MARKS for mark in marks)
        self.says_no_results |= bool(marks & {"no-results", "result--no-result"})
        if "result" in marks:
            self._is_advert = "result--ad" in marks
        if "result__a" in marks and not self._is_advert:
            self.hits.append(Hit(url=_destination(given.get("href") or "")))
            self._reading = ("title", tag)
        elif "result__snippet" in marks and self.hits and not self._is_advert:
            self._reading = ("snippet", tag)

    def handle_endtag(self, tag: str) -> None:
        if self._reading and self._reading[1] == tag:
            self._reading = None

    def handle_data(self, data: str) -> None:
        if self._reading:
            vars(self.hits[-1])[self._reading[0]] += data


def _destination(link: str) -> str:
    """DuckDuckGo may link to a result through a redirect of its own."""
    path, _, query = link.partition("?")
    is_redirect = re.fullmatch(r"((https?:)?//duckduckgo\.com)?/l/", path)
    return parse_qs(query).get("uddg", [""])[0] if is_redirect else link


def check_no_challenge(text: str) -> None:
    _Page(text)


def _read_duckduckgo(text: str) -> list[Hit]:
    page = _Page(text)
    if not page.hits and not page.says_no_results:
        raise NoAnswer("The search provider sent a page that holds no result list.")
    return page.hits


def _json_hits(text: str, rows_of: Callable[[Any], Any], snippet_key: str) -> list[Hit]:
    try:
        rows = rows_of(json.loads(text))
        hits = [
            Hit(*(str(row.get(key) or "") for key in ("title", "url", snippet_key)))
            for row in rows
            if isinstance(row, dict)
        ]
        if rows and not hits:
            raise TypeError
        skipped.count("results", len(rows) - len(hits))
        return hits
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        check_no_challenge(text)
        raise NoAnswer("The search provider's answer is not a result list.") from None


def _searxng_rows(answer: Any) -> Any:
    if not answer["results"] and answer.get("unresponsive_engines"):
        raise NoAnswer("SearXNG found nothing, but some of its engines did not answer.")
    return answer["results"]


def _brave_rows(answer: Any) -> Any:
    # Brave leaves the section out when it found nothing.
    return [] if answer["type"] == "search" and not answer.get("web") else answer["web"]["results"]


def _read_brave(text: str) -> list[Hit]:
    def plain(marked: str) -> str:
        return html.unescape(re.sub(r"</?strong>", "", marked))

    return [Hit(plain(hit.title), hit.url, plain(hit.snippet)) for hit in _json_hits(text, _brave_rows, "description")]


def query_for(settings: Settings, words: str, limit: int, period: str | None) -> Query:
    provider = settings.variables.search.lower()
    if provider not in ("duckduckgo", "searxng", "brave"):
        raise Invalid(f'ORBIT_MAC_SEARCH is "{provider}", where it takes duckduckgo, searxng or brave.')
    base = settings.variables.search_url or DEFAULT_URLS.get(provider, "")
    if endpoint(base) is None:
        raise Invalid(f"Searching with {provider} needs its http or https address in ORBIT_MAC_SEARCH_URL.")

    def url(path: str = "", **parameters: object) -> str:
        parts = urlsplit(base)
        query = urlencode({name: value for name, value in {"q": words, **parameters}.items() if value})
        return parts._replace(path=path or parts.path, query=query, fragment="").geturl()

    if provider == "searxng":
        path = urlsplit(base).path.rstrip("/").removesuffix("/search") + "/search"
        refusals = {403: "SearXNG refused the format. Add json to search.formats in its settings.yml."}
        address = url(path, format="json", time_range=period)
        return Query(provider, address, lambda text: _json_hits(text, _searxng_rows, "content"), refusals=refusals)
    if provider == "brave":
        key = settings.variables.search_key
        if not re.fullmatch(r"[!-~]+", key):
            raise Invalid("Searching with brave needs its API key in ORBIT_MAC_SEARCH_KEY.")
        headers = {"X-Subscription-Token": key, "Accept": "application/json"}
        refusals = dict.fromkeys((401, 403, 422), "Brave refused the query or the key in ORBIT_MAC_SEARCH_KEY.")
        return Query(provider, url(count=limit, freshness=period and f"p{period[0]}"), _read_brave, headers, refusals)
    return Query(provider, url(df=period and period[0]), _read_duckduckgo, is_web_page=True)
