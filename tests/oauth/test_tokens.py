from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.oauth.chat import Chat
from tests.support.api import Agent, Api, refusal


def oauth_keys(owner):
    return [key for key in owner.get("/keys")["items"] if key["name"] == "Chat (OAuth)"]


def test_a_token_is_the_agent_and_projects_that_the_owner_chose(orbit, chat):
    api = Api(orbit.http, chat.connect(agent_id="My Chat", projects=["Acme"])["access_token"])
    assert Agent(api, None).start()["project"] == "acme"
    assert refusal(Agent(api, "scout").start).status == 403
    assert refusal(Agent(api, None).search, query="*", project="other").status == 404
    assert refusal(api.get, "/keys").status == 403


def test_an_approval_cannot_name_a_role(owner, chat):
    assert refusal(owner.post, f"{chat.ask()}/approve", agent_id="chat", role="owner").status == 422
    assert refusal(owner.post, f"{chat.ask()}/approve", agent_id="owner").status == 422


def test_a_code_needs_its_verifier_and_its_client(orbit, chat):
    code = chat.code()
    assert chat.redeem(code, code_verifier="another")["error"] == "invalid_grant"
    assert Chat(orbit).redeem(code)["error"] == "invalid_grant"
    assert chat.redeem(code, client_secret="wrong")["error"] == "invalid_client"
    assert chat.works(chat.redeem(code))


def test_a_code_expires(chat, clock):
    code = chat.code()
    clock.advance(minutes=6)
    assert chat.redeem(code)["error"] == "invalid_grant"


def test_in_parallel_a_code_works_once_and_every_refresh_gets_the_same_tokens(owner, chat):
    with ThreadPoolExecutor(6) as pool:
        [first] = [answer for answer in pool.map(chat.redeem, [chat.code()] * 6) if "error" not in answer]
        second, *others = pool.map(chat.refresh, [first] * 6)
    assert [each | {"expires_in": 0} for each in others] == [second | {"expires_in": 0}] * 5
    assert (chat.works(first), chat.works(second), len(oauth_keys(owner))) == (False, True, 1)


def test_an_expired_token_is_renewed_by_a_refresh(chat, clock):
    tokens = chat.connect()
    clock.advance(seconds=tokens["expires_in"])
    assert not chat.works(tokens)
    assert chat.works(chat.refresh(tokens))


def test_a_refresh_that_is_repeated_late_keeps_the_grant_and_is_reported(orbit, chat, clock):
    first = chat.connect()
    second = chat.refresh(first)
    clock.advance(minutes=10)
    assert chat.works(chat.refresh(first)) and chat.works(second)
    clock.advance(days=2)
    assert chat.works(chat.refresh(first)) and not chat.works(second)
    assert chat.works(chat.refresh(second))
    assert "renewed again with its earlier token" in orbit.stored_text()


@pytest.mark.parametrize(("method", "survives"), [("none", False), ("client_secret_post", True)])
def test_a_still_older_refresh_token_ends_the_grant_only_of_a_client_with_no_secret(orbit, clock, method, survives):
    chat = Chat(orbit, token_endpoint_auth_method=method)
    first = chat.connect()
    newest = chat.refresh(chat.refresh(first))
    assert chat.refresh(first)["error"] == "invalid_grant" and chat.works(newest)
    clock.advance(minutes=2)
    assert chat.refresh(first)["error"] == "invalid_grant"
    assert chat.works(newest) == survives


@pytest.mark.parametrize("kind", ["access_token", "refresh_token"])
def test_revoking_either_token_ends_both(orbit, chat, kind):
    tokens = chat.connect()
    Chat(orbit).post("revoke", token=tokens[kind])
    assert chat.works(tokens)
    assert chat.post("revoke", token=tokens[kind]).status_code == 200
    assert not chat.works(tokens)
    assert chat.refresh(tokens)["error"] == "invalid_grant"


def test_the_owner_ends_a_grant_by_revoking_its_key(owner, chat):
    tokens = chat.connect()
    owner.delete(f"/keys/{oauth_keys(owner)[0]['id']}")
    assert chat.refresh(tokens)["error"] == "invalid_grant"


def test_only_a_grant_left_unused_for_ninety_days_is_revoked(orbit, owner, chat, clock):
    chat.connect(agent_id="idle")
    busy = chat.connect(agent_id="busy")
    clock.advance(days=60)
    chat.refresh(busy)
    clock.advance(days=31)
    orbit.sweep("expire_oauth")
    assert [key["agent_id"] for key in oauth_keys(owner) if key["revoked_at"]] == ["idle"]


@pytest.mark.parametrize("database", ["sqlite"])
def test_no_secret_is_stored(orbit, chat):
    code = chat.code()
    tokens = chat.redeem(code)
    stored = b"".join(path.read_bytes() for path in orbit.home.glob("orbit.db*"))
    assert chat.credentials["client_id"].encode() in stored
    for secret in (
        code,
        tokens["access_token"],
        *tokens["refresh_token"].split("."),
        chat.credentials["client_secret"],
    ):
        assert secret.encode() not in stored
