"""Putting right an item that is outdated already tells the owner nothing new."""

import pytest

from tests.corrections.conftest import NEW, OLD


def titles(orbit):
    orbit.work()
    return [each["title"] for each in orbit.owner.inbox(kind="outdated")]


@pytest.mark.parametrize(
    ("way", "answer"), [("keep_existing", None), ("keep_existing", "dismiss"), ("edit", "send_back"), ("reject", None)]
)
@pytest.mark.parametrize("database", ["sqlite"])
def test_the_others_are_not_listed_again(orbit, owner, scout, built, way, answer):
    owner.patch(f"/entries/{built.fact}", content=NEW)
    assert titles(orbit) == ["3 items still say 1.2.2"]
    if answer:
        owner.resolve(owner.inbox(kind="outdated")[0], answer)
    orbit.clock.advance(minutes=1)
    late = orbit.agent("late").result(content=OLD, trust="conclusion", project="acme")["id"]
    orbit.work()
    if way == "edit":
        owner.patch(f"/entries/{late}", content=NEW)
    else:
        kind = "result" if way == "reject" else "conflict"
        owner.resolve(owner.get("/inbox", subject_id=late, kind=kind)["items"][0], way)
    assert titles(orbit) == ([] if answer else ["3 items still say 1.2.2"])


def test_the_second_correction_marks_them_if_the_first_is_undone(orbit, owner, scout, built, marked):
    owner.patch(f"/entries/{built.audit}", content=NEW)
    assert marked() == {built.fact, built.digest}
    owner.patch(f"/entries/{built.fact}", content=NEW)
    assert marked() == {built.advice, built.digest}
    assert sorted(titles(orbit)) == [f"1 item rests on “{OLD}”", "1 item still says v1.2.2"]
    owner.patch(f"/entries/{built.audit}", restore_version=1)
    assert built.digest in marked() and scout.read(id=built.digest)["outdated"]["id"] == built.fact
    assert "2 items still say 1.2.2" in titles(orbit)


@pytest.mark.parametrize("database", ["sqlite"])
def test_another_new_value_is_news(orbit, owner, built):
    owner.patch(f"/entries/{built.fact}", content=NEW)
    orbit.work()
    owner.patch(f"/entries/{built.audit}", content=NEW.replace("1.2.4", "1.3.0"))
    assert len(titles(orbit)) == 2
