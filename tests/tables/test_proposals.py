"""Less trust does not rewrite a table that more trust rests on."""

from tests.support.api import refusal

PRICES = [{"plan": "pro", "price": 49}]
CHEAP = [{"plan": "pro", "price": 1}]


def test_a_write_to_the_table_of_knowledge_waits_for_the_owner(table, owner):
    entry = owner.post("/entries", content="Our prices are attached.", trust="authoritative")
    owner.post("/tables/leads/rows", rows=PRICES, key="plan", entry_id=entry["id"])
    assert not table.write(PRICES)["pending_review"]
    assert refusal(table.write, [{"price": 1}]).status == 422
    for rows, options in [([{"plan": "free"}], {}), (PRICES, {"mode": "delete"}), (CHEAP, {}), (CHEAP, {})]:
        assert table.write(rows, **options)["pending_review"]
    assert table.rows() == PRICES

    items = sorted(owner.inbox(), key=lambda item: item["id"])
    for item, resolution in zip(items, ("reject", "reject", "approve"), strict=True):
        owner.resolve(item, resolution)
    assert table.rows() == CHEAP
    assert owner.get("/tables/leads/versions")["items"][0]["author"] == "scout"
    table.write(PRICES)
    owner.delete("/tables/leads", purge=True)
    assert owner.inbox() == []


def test_anothers_conclusion_may_be_added_to_but_not_rewritten(orbit, table, scout):
    table.write(PRICES, key="plan", entry_id=scout.result(content="Prices, checked.", trust="conclusion")["id"])
    other = orbit.agent("other")

    def waits(rows, **options):
        return other.table_write(table_ref="leads", rows=rows, **options)["pending_review"]

    assert not waits([{"plan": "free"}, {"plan": "pro", "note": "popular"}])
    assert waits(CHEAP) and waits(PRICES, mode="replace") and waits([], title="Wrong")
    assert table.write([{"plan": "pro", "price": 59}])["updated"] == 1
    assert not waits(CHEAP, entry_id=other.result(content="Checked again.", trust="conclusion")["id"])


def test_an_archived_table_says_so(leads, scout, owner):
    table_id = owner.delete("/tables/leads")["id"]
    assert "is archived" in refusal(scout.read, id=table_id).detail
    assert owner.get("/tables/leads/rows")["archived_at"]
    assert "leads-archived.csv" in leads.download().headers["content-disposition"]
