import pytest


@pytest.fixture(autouse=True)
def price(owner):
    owner.post("/entries", content="The Pro plan costs $49 a month.", trust="authoritative")


def test_keep_existing_goes_back_to_the_version_before_the_claim_and_can_be_undone(orbit, owner, scout):
    for text in ("Calls went well.", "We quoted Pro at $59 a month.", "We quoted Pro at $59 a month. Acme agreed."):
        scout.result(content=text, ref="calls")
    orbit.work()
    [item] = owner.inbox()
    for _ in range(2):
        owner.resolve(item, "keep_existing")
        orbit.work()
        assert [hit["title"] for hit in scout.search(query="*", kind="report")["hits"]] == ["Calls went well."]
        assert owner.inbox() == []
        owner.post(f"/inbox/{item['id']}/undo")
        assert scout.read(ref="calls")["content"].endswith("Acme agreed.")


def test_keep_existing_archives_a_report_whose_every_version_makes_the_claim(orbit, owner, scout):
    for more in ("", " Acme agreed."):
        scout.result(content=f"We quoted Pro at $59 a month.{more}", ref="calls")
    orbit.work()
    owner.resolve(owner.inbox()[0], "keep_existing")
    assert scout.read(ref="calls")["status"] == "archived"
