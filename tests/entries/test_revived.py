import pytest


@pytest.mark.parametrize("how", ["archived", "superseded", "restored"])
def test_keep_existing_brings_back_no_text_that_had_been_put_away(orbit, owner, scout, how):
    owner.post("/entries", content="The Pro plan costs $49 a month.", trust="authoritative")
    entry = scout.result(content="Calls went well.", ref="calls")["id"]
    if how == "superseded":
        scout.result(content="Nobody answered.", supersedes=entry)
    else:
        owner.delete(f"/entries/{entry}")
    if how == "restored":
        owner.patch(f"/entries/{entry}", archived=False)
    scout.result(content="We quoted Pro at $59 a month.", ref="calls"), orbit.work()
    owner.resolve(owner.inbox(kind="conflict")[0], "keep_existing")
    assert scout.read(id=entry)["status"] == ("active" if how == "restored" else "archived")
