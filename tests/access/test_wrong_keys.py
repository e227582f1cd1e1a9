import pytest

from app.access.schemas import KeyCreate
from app.access.service import create_key
from app.core.principal import ORBIT
from tests.support.api import Api, refusal


@pytest.fixture
def database():
    return "sqlite"


def status(orbit, key):
    return Api(orbit.http, key).request("GET", "/key").status_code


def test_wrong_keys_are_limited_and_no_other_key_of_the_address_is(orbit, owner, scout, clock):
    revoked = owner.post("/keys", name="old")
    owner.delete(f"/keys/{revoked['id']}")
    assert [status(orbit, f"guess-{number}") for number in range(32)] == [401] * 30 + [429] * 2
    over_mcp = orbit.http.post("/mcp", headers={"Authorization": "Bearer guess"})
    assert (over_mcp.status_code, 0 < int(over_mcp.headers["retry-after"]) <= 60) == (429, True)
    assert [status(orbit, key) for key in (owner.key, scout.key, revoked["key"])] == [200, 200, 401]
    clock.advance(minutes=1)
    assert status(orbit, "guess") == 401


def test_a_guesser_cannot_tell_a_short_key_from_a_wrong_one(orbit, clock):
    for secret in ("in-use-all-along", "first-used-now", "never-used-yet"):
        orbit.runtime.write(create_key, ORBIT, KeyCreate(name=secret), secret)
    assert status(orbit, "in-use-all-along") == 200
    assert [status(orbit, "a-stale-client") for _ in range(31)][-1] == 429
    assert status(orbit, "first-used-now") == 200
    for number in range(31):
        status(orbit, f"guess-{number}")
    right, wrong = (refusal(Api(orbit.http, key).get, "/key") for key in ("never-used-yet", "never-used-yex"))
    assert (right.status, right.detail, status(orbit, "in-use-all-along")) == (429, wrong.detail, 200)
    clock.advance(minutes=1)
    assert status(orbit, "never-used-yet") == 200
