from decimal import Decimal

from hypothesis import given, settings
from hypothesis import strategies as st

from app.tables.comparing import comparable
from app.tables.meanings import Style, meaning
from tests.support.api import refusal


def test_where(leads):
    cases = [
        ({"stage": "won"}, ["Ana", "Bo"]),
        ({"stage": "won", "value": {"gte": 500}}, ["Ana"]),
        ({"email": " BO@example.com", "stage": "won"}, ["Bo"]),
        ({"stage": None}, ["di"]),
        ({"stage": {"ne": "won"}}, ["Çelik", "di"]),
        ({"stage": {"ne": None}}, ["Ana", "Bo", "Çelik"]),
        ({"stage": {"in": ["LOST", None]}}, ["Çelik", "di"]),
        ({"stage": {"in": []}}, []),
        ({"stage": ["lost"]}, ["Çelik"]),
        ({"value": {"gt": "120.5", "lte": 1500}}, ["Ana", "Çelik"]),
        ({"value": {"lt": 900}}, ["Bo"]),
        ({"value": 1500}, ["Çelik"]),
        ({"value": {"contains": 50}}, ["Çelik"]),
        ({"Name": {"contains": "çEL"}}, ["Çelik"]),
        ({"name": {"contains": "%"}}, []),
        ({"name": {"lt": "c"}}, ["Ana", "Bo"]),
        ({"stage": {"ne": ["won", None]}}, ["Çelik"]),
    ]
    for where, names in cases:
        assert leads.names(where=where) == names, where
    assert leads.get(where='{"stage": "won"}', limit=1)["total"] == 2


def test_order_puts_empty_cells_last_and_numbers_by_size(leads):
    assert leads.names(order_by="value") == ["Bo", "Ana", "Çelik", "di"]
    assert leads.names(order_by="-value") == ["Çelik", "Ana", "Bo", "di"]
    assert leads.names(order_by="-stage, value") == ["Bo", "Ana", "Çelik", "di"]


def test_columns_are_chosen_and_ordered(leads):
    read = leads.get(columns=["value", "name"], limit=1)
    assert (read["columns"], list(read["rows"][0])) == (["value", "name"], ["value", "name"])


def test_column_names_are_never_syntax(table):
    names = ['a"b', "$.x[0]", "-neg", "a,b", "'; drop table tables; --", "%(x)s", "名"]
    table.write([dict.fromkeys(names, 2), dict.fromkeys(names, 1)])
    for name in names:
        assert table.rows(where={name: {"lt": 3}}, order_by=name, columns=[name]) == [{name: 1}, {name: 2}]


def test_an_unknown_column_is_refused_with_the_real_ones(leads):
    for query in ({"where": {"stag": 1}}, {"order_by": "-stag"}, {"columns": ["stag"]}):
        refused = refusal(leads.get, **query)
        assert refused.status == 422
        assert "Did you mean 'stage'? The columns are: 'email', 'name', 'stage', 'value'." in refused.detail


def test_a_wrong_filter_or_version_names_the_cause(leads):
    assert "not an operator" in refusal(leads.get, where={"value": {"over": 1}}).detail
    assert "needs text or a number" in refusal(leads.get, where={"value": {"gt": [1]}}).detail
    assert "needs text or a number" in refusal(leads.get, where={"value": {"lt": ""}}).detail
    assert "twice" in refusal(leads.get, where={"value": {"gt": 1, "$gt": 2}}).detail
    assert "needs a value" in refusal(leads.get, where={"value": {}}).detail
    assert refusal(leads.get, where={"value": {"in": list(range(10_001))}}).status == 413
    assert "versions 1 to 1" in refusal(leads.get, version=2).detail


def test_every_operator_on_every_column_of_the_widest_table(table):
    row = {f"c{n}": 5 for n in range(200)}
    table.write([row])
    test = {"eq": 5, "ne": 4, "gt": 4, "gte": 5, "lt": 6, "lte": 5, "in": [5, None], "contains": 5}
    assert table.rows(where=dict.fromkeys(row, test), order_by=",".join(row)) == [row]


def test_pages_come_from_one_version_whatever_is_written_between_them(table):
    for order_by, expected in ((None, [0, 1, 2, 3, 4]), ("-n", [4, 3, 2, 1, 0])):
        table.write([{"n": n} for n in range(5)], key="n", mode="replace")
        page = table.get(limit=2, order_by=order_by)
        seen = page["rows"]
        table.write([{"n": 9}, {"n": 2}], mode="replace")
        while page["next_cursor"]:
            page = table.get(limit=2, order_by=order_by, cursor=page["next_cursor"])
            seen += page["rows"]
        assert ([row["n"] for row in seen], page["total"]) == (expected, 5)


def test_a_cursor_belongs_to_its_query(leads):
    cursor = leads.get(limit=1)["next_cursor"]
    for query in ({"cursor": cursor, "order_by": "name"}, {"cursor": "é"}, {"cursor": "YQ"}):
        assert "next_cursor" in refusal(leads.get, **query).detail


def test_a_page_of_large_rows_ends_early(table, monkeypatch):
    monkeypatch.setattr("app.tables.reading.MAX_BODY_BYTES", 1000)
    table.write([{"text": "x" * 600}] * 3)
    first = table.get(limit=1000)
    assert (len(first["rows"]), len(table.rows(cursor=first["next_cursor"]))) == (2, 1)


NUMBERS = st.integers(-(10**30), 10**30) | st.floats(allow_nan=False, allow_infinity=False) | st.integers(-20, 20)


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(NUMBERS, NUMBERS)
def test_stored_forms_sort_as_the_numbers_do(one, other):
    exact = [Decimal(repr(number)) for number in (one, other)]
    read = [meaning(one, Style()).size, meaning(repr(other), Style()).size]
    assert read == exact
    assert (comparable(one) < comparable(other)) == (exact[0] < exact[1])
    assert (comparable(one) == comparable(other)) == (exact[0] == exact[1])
