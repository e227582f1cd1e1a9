"""Agents' text is untrusted, and addresses are typed by anyone."""

from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from tests.web.browser import addresses, overflows
from web.site import PAGE_ROUTERS

# It would close an attribute, a textarea and a title, and each part of it would be seen if it ran or loaded.
HOSTILE = (
    "\"'></textarea></title><script>window.ran = 1</script><img src=x onerror='window.ran = 1'><i class=planted>"
    "[link](javascript:window.ran=1) ![pixel](https://tracker.invalid/p.png) {{ 7 * 7 }}"
)
QUERY_FIELDS = ("cursor", "date", "since", "until", "version", "from", "runs", "given", "group", "agent_id", "q")
FORM_FIELDS = ("text", "content", "to", "id", "resolution", "expected_version", "restore_version", "expires_at", "name")


def say_everywhere(orbit, text):
    """Put the text in each field that an agent can fill."""
    short, title, long = text[:200], text[:2000], text[:200_000]
    agent = orbit.agent(short[:150])
    agent.declare(role=title, name=title, department=short, project=short, surface=short, cadence=title)
    agent.start(task=long, run_id=short)
    agent.event(message=long, level="error")
    for ending in ("", " again"):
        agent.result(content=text + ending, title=title, tags=[short], ref=short, reasoning=long, trust="authoritative")
        agent.update_self(instructions=text[:3000] + ending, reason=long)
    agent.result(content=text)
    agent.decide(text=text[:2000], rationale=long)
    agent.decide(text=text[:2000], rationale=long, scope="all")
    agent.message(text=text[:4000], needs_reply=True)
    agent.search(query=short)
    agent.finish("failed", summary=long, cost_usd=1)
    orbit.owner.post("/keys", name=short)
    orbit.runtime.settle()


@pytest.mark.parametrize("database", ["sqlite"])
def test_markup_in_any_field_stays_text(page, site, orbit):
    say_everywhere(orbit, HOSTILE)
    for address in [*addresses(site, each=4), "/vault?q=script+planted"]:
        page.goto(address)
        assert page.evaluate("window.ran") is None, address
        planted = ".planted, main script, main img, [onerror], a[href^='javascript:']"
        assert page.locator(planted).count() == 0, address
    expect(page.locator("#results")).to_contain_text("</script>")


@pytest.mark.parametrize("database", ["sqlite"])
def test_one_unbroken_line_of_two_million_characters_breaks_no_layout(page, site, orbit):
    say_everywhere(orbit, "W" * (2_000_000 - len(" again")))
    for address in addresses(site, each=2):
        page.set_viewport_size({"width": 390, "height": 844})
        page.goto(address)
        assert not overflows(page), address
        page.set_viewport_size({"width": 1280, "height": 800})
        assert not overflows(page), address


def test_every_page_has_the_strict_policy(site):
    for address in ("/", "/sign-in", "/nowhere", "/vault/ent_none"):
        policy = site.get(address).headers["content-security-policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy and "*" not in policy and "http" not in policy


@pytest.mark.parametrize("junk", ["\x00", "-1", "9" * 30, "0", "é/../..", "0001-01-01", "9999-12-31", "²", "x" * 3000])
def test_no_address_or_form_gives_a_500(site, owner, scout, junk):
    scout.start()
    entry = scout.result(content="A fact", trust="authoritative")
    known = {
        "agent_id": "scout",
        "entry_id": entry["id"],
        "item_id": owner.inbox()[0]["id"],
        "decision_id": owner.post("/decisions", text="A rule")["id"],
        "run_key": owner.get("/runs")["items"][0]["id"],
    }
    for route in (route for router in PAGE_ROUTERS for route in router.routes):
        if route.path in ("/live", "/sign-out") or not route.needs_sign_in:
            continue
        for values in ({}, known):
            path = route.path.format_map(
                {name: values.get(name, quote(junk, safe="")) for name in route.param_convertors}
            )
            if "POST" in route.methods:
                assert site.post(path, **dict.fromkeys(FORM_FIELDS, junk)).status_code < 500, path
            else:
                assert site.get(path, **dict.fromkeys(QUERY_FIELDS, junk)).status_code < 500, path
    for path in ("/", "/vault", "/activity", f"/vault/{entry['id']}", f"/vault/{entry['id']}/history"):
        for name in QUERY_FIELDS:
            assert site.get(path, **{name: junk}).status_code < 500, (path, name)
