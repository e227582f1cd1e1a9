import pytest

from tests.support.api import refusal


@pytest.fixture
def database():
    return "sqlite"


def test_a_misspelled_department_is_refused_and_a_new_one_is_named_as_empty(orbit, owner):
    for name in ("sales", "sales-eu"):
        orbit.agent(name).declare(role="Seller", department=name)
    assert "Did you mean 'sales'?" in refusal(owner.post, "/decisions", text="Rule", scope="department:slaes").detail
    filed = owner.post("/decisions", text="Rule", scope="department:sales")
    assert filed["warnings"] == []
    assert refusal(owner.patch, f"/decisions/{filed['id']}", scope="department:sale").status == 422
    for scope in ("department:sales-us", "department:legal", "surface:n8n", "agent:nobody"):
        assert "No agent" in owner.post("/decisions", text="Rule", scope=scope)["warnings"][0]


def test_a_proposal_past_its_last_day_is_approved_only_with_a_later_one(owner, scout, clock):
    assert scout.decide(text="Over", expires_at="2020-01-01")["status"] == "expired"
    scout.decide(text="Freeze", scope="all", expires_at="2030-03-05")
    clock.advance(days=3)
    [item] = owner.inbox()
    assert "last day has passed" in refusal(owner.resolve, item, "approve").detail
    owner.resolve(item, "approve", edits={"expires_at": "2031-01-01"})
    assert owner.get(f"/decisions/{item['subject_id']}")["status"] == "open"
