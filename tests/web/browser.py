"""Using the dashboard in tests: over plain HTTP, or in a real browser."""

import html
import re
import ssl
from collections import Counter
from contextlib import closing, contextmanager
from pathlib import Path

import httpx2
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import needs

_AXE = Path(__file__).parents[1] / "node_modules/axe-core/axe.min.js"
_OPTIONS = {"resultTypes": ["violations"], "preload": False}

# Ids, slugs and the query's values, but for the Inbox's groups, which are different pages.
_VARYING = re.compile(r"\b[a-z]{3}_[0-9a-z]{20}|(?<=/agents/)[^/]+|(?<!group)=[^&]*")


class Site:
    """Posts as a browser without scripts would. Redirects are followed."""

    def __init__(self, orbit):
        self.orbit, self.csrf = orbit, ""
        no_certificates = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        self.http = httpx2.Client(
            base_url=orbit.url, follow_redirects=True, verify=no_certificates, trust_env=False, timeout=60
        )

    def sign_in(self):
        self.post("/sign-in", key=self.orbit.owner.key, next="/settings")
        self.csrf = re.search(r'name="csrf" content="(\w+)"', self.get("/settings").text)[1]

    def get(self, path, /, **query):
        return self.http.get(path, params=query or None, headers={"Accept": "text/html"})

    def post(self, path, /, **fields):
        return self.http.post(path, data={"_csrf": self.csrf, "_page": "/settings"} | fields)

    def read(self, path, /, **query):
        """The words of a page that must exist."""
        response = self.get(path, **query)
        assert response.status_code == 200, text_of(response)
        return text_of(response)

    def do(self, path, /, **fields):
        """The words of the page that an accepted form leads to."""
        response = self.post(path, **fields)
        assert response.status_code == 200, text_of(response)
        return text_of(response)

    def close(self):
        self.http.close()


def text_of(response):
    """The words of the page's main part and its notice."""
    main = response.text.partition("<main")[2].partition(">")[2].partition('<dialog id="confirm"')[0]
    joined = re.sub(r"</?(mark|b|code)>", "", main)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", joined)).split())


@contextmanager
def launched():
    expect.set_options(timeout=30_000)
    with (
        sync_playwright() as playwright,
        closing(playwright.chromium.launch(executable_path=needs.headless_chromium())) as browser,
    ):
        yield browser


@contextmanager
def opened(browser, orbit, **options):
    """A signed-in tab. A script error, a breach of the policy or a request to another host fails the test."""
    faults = []
    with closing(browser.new_context(base_url=orbit.url, **options)) as context:
        context.request.post("/sign-in", form={"key": orbit.owner.key}, max_redirects=0)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(orbit.url) or faults.append(request.url))
        yield page
    assert faults == []


def accessibility_faults(page):
    """What axe-core finds serious or critical on the open page, in either theme."""
    if not _AXE.exists():
        pytest.skip("needs axe-core: run npm install in tests/")
    # A form that is being sent greys its buttons out.
    expect(page.locator("[aria-busy]")).to_have_count(0)
    page.evaluate(_AXE.read_text())
    faults = []
    # A theme changes colours only, so the other rules need to run once.
    for theme, rules in (("light", {}), ("dark", {"runOnly": ["color-contrast", "link-in-text-block"]})):
        page.emulate_media(color_scheme=theme)
        violations = page.evaluate("options => axe.run(options).then(result => result.violations)", _OPTIONS | rules)
        serious = (violation for violation in violations if violation["impact"] in ("serious", "critical"))
        faults += [f"{theme}: {one['id']}: {node['html'][:200]}" for one in serious for node in one["nodes"][:3]]
    return faults


def addresses(site, each=1):
    """Up to `each` addresses of every kind that the dashboard's links lead to, starting from the home page."""
    found, waiting = Counter(), ["/"]
    for address in waiting:
        kind = _VARYING.sub("", address)
        if found[kind] < each:
            found[kind] += 1
            response = site.get(address)
            assert response.status_code == 200, f"{address}: {text_of(response)}"
            if response.headers["content-type"].startswith("text/html"):
                links = (html.unescape(link) for link in re.findall(r'<a [^>]*href="(/[^"#]*)', response.text))
                waiting += [link for link in dict.fromkeys(links) if link not in waiting]
                yield address


def overflows(page):
    """Whether the page scrolls sideways."""
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")
