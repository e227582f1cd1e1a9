import pytest


@pytest.fixture
def database():
    return "sqlite"


def test_several_items_are_resolved_where_the_resolution_applies(cli, owner, scout):
    scout.result(content="A report"), scout.message(text="For your information")
    scout.message(text="Which one?", needs_reply=True)
    said = cli("inbox", "resolve", *(item["id"] for item in owner.get("/inbox")["items"]), "approve", status=1)
    assert said.out == "Filed 1 result. 2 messages stayed: Approve does not apply. Choose reply or dismiss.\n"
    outcome = owner.post("/inbox/resolve", agent_id="scout", resolution="approve")
    assert (outcome["summary"], outcome["done"][0]["resolution"]) == ("Dismissed 1 message.", "dismiss")
    assert [item["title"] for item in owner.get("/inbox")["items"]] == ["Which one?"]
