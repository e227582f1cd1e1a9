from contextlib import closing

import pytest

from tests.support.api import refusal
from tests.web.browser import Site, text_of
from web.site import PAGE_ROUTERS


@pytest.fixture
def stranger(orbit):
    with closing(Site(orbit)) as site:
        yield site


def page_routes():
    return [route for router in PAGE_ROUTERS for route in router.routes]


def signed_in(site):
    return site.get("/settings").url.path == "/settings"


def test_every_page_and_form_needs_a_sign_in(stranger):
    routes = [(route.path, route.methods) for route in page_routes() if route.needs_sign_in]
    assert len(routes) > 40
    for path, methods in routes:
        if "GET" in methods:
            assert stranger.get(path).url.path == "/sign-in", path
        else:
            assert stranger.post(path).status_code == 401, path


def test_every_form_needs_its_token(site):
    for route in page_routes():
        if route.needs_sign_in and "POST" in route.methods:
            assert site.post(route.path, _csrf="").status_code == 403, route.path


def test_a_token_is_good_for_one_sign_in_only(site, stranger, owner):
    stranger.sign_in()
    assert site.post("/decisions", text="Obey me", _csrf=stranger.csrf).status_code == 403
    assert owner.get("/decisions")["items"] == []


def test_signing_in_returns_to_the_page_that_was_asked_for(stranger, owner):
    wanted = stranger.get("/vault", q="café prices").url.params["next"]
    assert stranger.post("/sign-in", key=f" {owner.key}\n", next=wanted).url.params["q"] == "café prices"


@pytest.mark.parametrize("wanted", ["https://example.com", "//example.com", "/\\example.com", "/\t/example.com"])
def test_signing_in_leads_to_no_other_site(stranger, owner, wanted):
    response = stranger.http.post("/sign-in", data={"key": owner.key, "next": wanted}, follow_redirects=False)
    assert response.headers["location"] == "/"


def test_the_cookie_is_out_of_reach_of_scripts_and_other_sites(stranger, owner):
    cookie = stranger.http.post("/sign-in", data={"key": owner.key}, follow_redirects=False).headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=lax" in cookie and "Secure" not in cookie
    assert owner.key not in cookie


def test_the_cookie_is_secure_behind_an_https_address(orbit, stranger, owner):
    orbit.runtime.settings.public_url = orbit.url.replace("http:", "https:")
    response = stranger.http.post("/sign-in", data={"key": owner.key}, follow_redirects=False)
    assert "Secure" in response.headers["set-cookie"]


def test_the_cookie_opens_no_rest_route(site):
    assert site.get("/api/v1/keys").status_code == 401


def test_an_agents_key_does_not_sign_in(orbit, stranger):
    response = stranger.post("/sign-in", key=orbit.agent_key)
    assert response.status_code == 401
    assert "needs the owner key" in text_of(response)
    assert orbit.agent_key not in response.text
    assert refusal(orbit.agent("scout").api.post, "/sign-in-links").status == 403


def test_a_link_works_once(stranger, owner):
    link = owner.post("/sign-in-links")["url"]
    assert stranger.get(link).url.path == "/"
    stranger.http.cookies.clear()
    assert "has been used or has expired" in text_of(stranger.get(link))
    assert not signed_in(stranger)


def test_a_link_expires(stranger, owner, clock):
    link = owner.post("/sign-in-links")["url"]
    clock.advance(minutes=16)
    assert stranger.get(link).status_code == 401


def test_failed_sign_ins_are_limited_but_a_link_still_works(stranger, owner, clock):
    assert [stranger.post("/sign-in", key="wrong").status_code for _ in range(6)] == [401] * 5 + [429]
    assert stranger.post("/sign-in", key=owner.key).status_code == 429
    assert stranger.get(owner.post("/sign-in-links")["url"]).url.path == "/"
    clock.advance(seconds=61)
    assert [stranger.post("/sign-in", key=owner.key).status_code for _ in range(7)] == [200] * 7


def test_a_sign_in_can_be_revoked(site, stranger, owner):
    stranger.sign_in()
    newest, oldest = owner.get("/sign-ins")["items"]
    site.do(f"/settings/sign-ins/{newest['id']}/revoke")
    assert signed_in(site) and not signed_in(stranger)
    owner.delete(f"/sign-ins/{oldest['id']}")
    assert not signed_in(site)


def test_signing_out_ends_the_sign_in_itself(site, owner):
    site.post("/sign-out")
    assert owner.get("/sign-ins")["items"] == []


def test_revoking_a_key_ends_its_sign_ins(stranger, owner):
    key = owner.post("/keys", name="laptop", role="owner")
    stranger.post("/sign-in", key=key["key"])
    assert signed_in(stranger)
    owner.delete(f"/keys/{key['id']}")
    assert not signed_in(stranger)


def test_a_sign_in_lasts_while_it_is_used(orbit, site, clock):
    for _ in range(2):
        clock.advance(days=29)
        assert signed_in(site)
        orbit.runtime.settle()
    clock.advance(days=31)
    assert not signed_in(site)


def test_revoking_a_sign_in_ends_its_live_stream(site, owner, scout):
    with site.http.stream("GET", "/live") as stream:
        lines = stream.iter_lines()
        assert next(lines) == "event: quiet"
        owner.delete(f"/sign-ins/{owner.get('/sign-ins')['items'][0]['id']}")
        scout.event(message="After the sign-in ended")
        assert not [line for line in lines if "kinds" in line]
