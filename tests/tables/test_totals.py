import pytest

from tests.support.api import refusal

LEADS = [
    {"name": "a", "stage": "Won", "value": "$1,200", "due": "2031-02-01"},
    {"name": "b", "stage": "won", "value": 0.1, "due": "14 Jan 2031"},
    {"name": "c", "stage": "lost", "value": 0.2},
    {"name": "d", "stage": "lost", "value": "n/a"},
    {"name": "e", "value": 0.1},
]


def test_groups_and_totals(scout):
    def rows(**query):
        return scout.table_get(table_ref="leads", **query)["rows"]

    scout.table_write(table_ref="leads", key="name", rows=LEADS)
    assert rows(group_by="stage", compact=True) == [["Won", 2], ["lost", 2], [None, 1]]
    by_stage = {"group_by": ["stage"], "aggregate": {"value": "sum"}, "order_by": "value_sum", "limit": 2}
    first = scout.table_get(table_ref="leads", **by_stage)
    assert (first["rows"][1], first["total"]) == ({"stage": "lost", "value_sum": 0.2}, 3)
    assert rows(**by_stage, cursor=first["next_cursor"]) == [{"stage": "Won", "value_sum": 1200.1}]
    assert rows(aggregate={"value": ["avg", "max"], "due": "min,count"}, where={"stage": "won"}) == [
        {"value_avg": 600.05, "value_max": "$1,200", "due_min": "14 Jan 2031", "due_count": 2}
    ]
    assert rows(aggregate={"value": "sum"}, where={"name": ["b", "c"]}) == [{"value_sum": 0.3}]
    assert rows(aggregate={"value": "sum", "*": "count"}, where={"stage": "new"}) == [{"value_sum": 0, "count": 0}]
    assert rows(columns=["name", "due"], compact=True, limit=3)[1:] == [["b", "14 Jan 2031"], ["c", None]]
    assert "Use sum" in str(refusal(rows, aggregate={"value": "median"}))
    for odd, cause in (("€5", "different units"), ("about 900", "not numbers")):
        scout.table_write(table_ref="leads", rows=[{"name": "f", "value": odd}])
        assert cause in str(refusal(rows, aggregate={"value": "sum"}))
    scout.table_write(table_ref="leads", mode="replace", rows=[{"name": "g", "value": "1.200"}])
    assert "how they are read" in str(refusal(rows, aggregate={"value": "sum"}))


@pytest.mark.parametrize("key", ["name", None])
def test_rows_changed_since_a_version(scout, key):
    a, b, c, d, e = LEADS
    for rows in ([a, b, c, d], [a, b | {"value": 7}, c, d], [d, e, b | {"value": 7}, a]):
        scout.table_write(table_ref="leads", key=key, mode="replace", rows=rows)
    read = scout.table_get(table_ref="leads", changed_since=1)
    assert (read["rows"], read["total"], read["deleted"]) == ([e, b | {"value": 7}], 2, ["c"] if key else [b, c])
    assert scout.table_get(table_ref="leads", changed_since=3)["rows"] == []
    assert scout.table_get(table_ref="leads", changed_since=1, aggregate={"value": "sum"})["rows"] == [
        {"value_sum": 7.1}
    ]
    assert "later than" in str(refusal(scout.table_get, table_ref="leads", changed_since=3, version=2))
