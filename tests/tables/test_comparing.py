"""A filter or an order compares rightly, or refuses and names the cells."""

import pytest

from app.tables import reading
from app.tables.plain_columns import PlainColumns
from tests.support.api import Refused, refusal

MONEY = ["$900", "1,200", 120, "(50.00)", "n/a", None]
GERMAN = ["1.200", "950,50", "n/a", "7"]
DATES = ["14.03.2031", "tbd", "2031-02-01T23:00", "2 Jan 2032"]
VERSIONS = ["3.9", "3.10", "3.11", "3.1"]


@pytest.fixture
def ask(table):
    def ask(cells, test=None, column="v", **query):
        table.write([{"id": n, column: cell} for n, cell in enumerate(cells)], key="id", mode="replace")
        where = {} if test is None else {"where": {column: test}}
        return [row[column] for row in table.rows(**where, **query)]

    return ask


def test_a_filter_goes_by_what_cells_mean(ask):
    for cells, test, found in [
        (MONEY, {"gte": 500}, ["$900", "1,200"]),
        (MONEY, {"lt": "$1,000"}, ["$900", 120, "(50.00)"]),
        (MONEY, 1200, ["1,200"]),
        (MONEY, {"in": [900, "120.0"]}, ["$900", 120]),
        (MONEY, {"ne": 900}, MONEY[1:]),
        (GERMAN, {"lt": 10}, ["7"]),
        (GERMAN, {"contains": "200", "gt": 1000}, ["1.200"]),
        (GERMAN, 950.5, ["950,50"]),
        (["1.200", "0.5"], {"gt": 1, "lt": 2}, ["1.200"]),
        (["1.200", "7"], {"gt": 0}, ["1.200", "7"]),
        ([1.234, "0,5"], {"lt": 2}, [1.234, "0,5"]),
        (["007", 7, "80331"], 7, [7]),
        (["01067", "80331"], {"lt": 10000}, ["01067"]),
        (["USD 900", "-$5", "$-7", "8 USD"], {"lt": 9}, ["-$5", "$-7", "8 USD"]),
        (["March 3, 2031", "May 1, 2031"], {"lt": "2031-04"}, ["March 3, 2031"]),
        (["5 kg", "12 kg"], {"gt": 9}, ["12 kg"]),
        (DATES, {"lte": "2031-02-01"}, ["2031-02-01T23:00"]),
        (DATES, {"gte": "2031-03"}, ["14.03.2031", "2 Jan 2032"]),
        (DATES, "2031-03-14", ["14.03.2031"]),
        (["3/14/2031", "1/2/2031"], {"lt": "2031-01-15"}, ["1/2/2031"]),
        (["2031-02-01T10:00+05:00", "2031-02-01T08:00Z"], {"lt": "2031-02-01T06:00Z"}, ["2031-02-01T10:00+05:00"]),
        (VERSIONS, "3.10", ["3.10"]),
        (["about 900", 900, 5], {"gt": 9, "ne": ["about 900"]}, [900]),
        (["Ana", 7, "Zoe"], {"lt": "m"}, ["Ana", 7]),
    ]:
        assert ask(cells, test) == found, (cells, test)
    assert ask(VERSIONS, {"gte": 3.9}, column="version") == VERSIONS[:3]


def test_plain_numbers_give_the_same_answers_beside_a_placeholder(ask):
    numbers = [10, -2.5, "9", None, 0, 100.25]
    for cells in (numbers, [*numbers, "n/a"]):
        assert ask(cells, {"gt": -2.5, "lte": "10"}, order_by="-v") == [10, "9", 0]
        assert ask(cells, {"gte": -2.5, "lt": 9}) == [-2.5, 0]
        assert ask(cells, [9, 100.25]) == ["9", 100.25]
        assert ask(cells, {"ne": [9, 10]}, limit=4) == [-2.5, None, 0, 100.25]


@pytest.mark.parametrize(
    ("cells", "bound", "plain"),
    [
        (["Zoe", "3M", None, "éclair", "Unknown", "ana", "Ana", "v" * 200, "x\ny"], "Ana", True),
        (["2031-02-01", None, "2030-12-31", "2031-02-02", "2031-02-01"], "2031-02-01", True),
        (["2031-02-01T23:00Z", "2031-02-02T00:00Z", "2031-02-01T08:00Z"], "2031-02-01", True),
        (["2031-02-01T00:00", "2031-02-01", "2031-01-31T10:00:00"], "2031-02-01", False),
        (["2031-02-01T10:00+05:00", "2031-02-01T08:00+00:00"], "2031-02-01", False),
        (["2031-02-30", "2031-03-01"], "2031-03-01", False),
        (["USD 900", "USD 1000"], "USD 950", False),
        (["Zoe", "May 1, 2031", "Ana", "Bo"], "Bo", False),
        (["2031-02-01\x1f2!2031-02-03", "2031-02-02"], "2031-02-02", False),
    ],
)
def test_the_database_compares_plain_columns_as_the_judge_would(table, monkeypatch, cells, bound, plain):
    def answers():
        queries = [{"where": {"v": {word: bound}}} for word in ("gt", "gte", "lt", "lte", "eq", "ne")]
        for query in [*queries, {"order_by": "v"}, {"order_by": "-v"}]:
            try:
                yield table.rows(**query)
            except Refused as refused:
                yield refused.detail

    table.write([{"id": n, "v": cell} for n, cell in enumerate(cells)], key="id")
    with monkeypatch.context() as patch:
        if plain:
            patch.delattr(reading, "Judge")
        quick = list(answers())
    monkeypatch.setattr(PlainColumns, "_kind", lambda *_: None)
    assert quick == list(answers())


def test_a_cell_that_leaves_a_filter_open_is_named(ask):
    for cells, test, named in [
        ([900, "about 900"], {"gte": 500}, "'about 900' (id 1)"),
        ([900, "ask Bo"], {"gte": 500}, "'ask Bo'"),
        ([900, True], {"gte": 500}, "'true'"),
        (["1.200", "7", "n/a"], {"lt": 10}, "'1.200'"),
        (["1.200", "7"], 1200, "'1.200'"),
        (["$900", "€900"], {"gte": 500}, "'€900'"),
        (["5%", 0.5], {"gte": 1}, "'5%'"),
        (["01/02/2031", "tbd"], {"lt": "2031-01-15"}, "'01/02/2031'"),
        (["2031-02-01", "next week"], {"lt": "2031-03-01"}, "'next week'"),
        (["2031-02-01"], {"lt": "tomorrow"}, "'2031-02-01'"),
        (VERSIONS, {"gte": "3.9"}, "'3.10'"),
    ]:
        refused = refusal(ask, cells, test)
        assert refused.status == 422 and named in refused.detail, (cells, test)


def test_a_row_that_another_condition_rules_out_is_no_obstacle(table):
    table.write([{"stage": "won", "v": 900, "n": 1}, {"stage": "new", "v": "about 900", "n": 2}])
    for other in ({"stage": "won"}, {"n": {"lt": 2}}):
        assert table.get(where={"v": {"gte": 500}} | other, order_by="v")["total"] == 1


def test_rows_are_ordered_by_what_cells_mean(ask):
    assert ask(MONEY, order_by="-v") == ["1,200", "$900", 120, "(50.00)", "n/a", None]
    assert ask(GERMAN, order_by="v") == ["7", "950,50", "1.200", "n/a"]
    assert ask(DATES, order_by="v") == ["2031-02-01T23:00", "14.03.2031", "2 Jan 2032", "tbd"]
    assert ask(["1.10.0", "1.9", "1.9.2"], order_by="v") == ["1.9", "1.9.2", "1.10.0"]
    assert ask(["10:00", "1:30 PM", "9:30"], order_by="v") == ["9:30", "10:00", "1:30 PM"]
    assert ask(["Zoe", "Unknown", "Ana"], order_by="v") == ["Ana", "Unknown", "Zoe"]
    assert ask(["Fahrenheit 451", "1984", "Emma", "Dune"], order_by="v") == ["1984", "Dune", "Emma", "Fahrenheit 451"]


def test_a_cell_that_leaves_an_order_open_is_named(ask):
    for cells, named in [([5, "about 7", 9], "'about 7'"), (["1.200", "7"], "'1.200'"), (["$5", "€4"], "'€4'")]:
        assert named in refusal(ask, cells, order_by="v").detail


def test_magnitudes_months_and_spans_are_compared_by_their_size(ask):
    for ascending in [
        ["$950", "$900k", "$1.2M", "$2 billion"],
        ["900K", "1.2M", "15M"],
        ["800 Mio. €", "1,5 bn EUR"],
        ["Dec 2030", "01/2031", "Mar 2031", "2031-03-14", "April 2031"],
        ["Q4 2030", "Q1 2031"],
        ["45 min", "1h 30m", "36 hours", "2 days", "10 days", "2 weeks"],
        ["9 months", "1 year"],
        ["1 seat", "9 seats", "10 seats"],
        ["2nd", "10th"],
        ["1 New", "2 Won", "3 Lost"],
    ]:
        assert ask(ascending[::-1], order_by="v") == ascending
        assert ask(ascending, {"gte": ascending[-1]}) == ascending[-1:]
    assert ask(["$1.2M", "$900k"], {"gt": 1_000_000}) == ask(["$1.2M", "$900k"], 1_200_000) == ["$1.2M"]
    assert ask(["Mar 2031", "Apr 2031"], {"lte": "2031-03-31"}) == ["Mar 2031"]
    assert ask(["2 days", "10 days"], {"gt": "1 week"}) == ask(["2 days", "10 days"], {"gt": 7}) == ["10 days"]


def test_amounts_and_dates_that_cannot_be_read_are_named(ask):
    for cells in [
        ["1 month", "40 days"],
        ["1.2m", "900k"],
        ["2 days ago", "10 days ago"],
        ["$5-10", "$20-50"],
        ["Mar 14", "Apr 2"],
        ["3/14/31", "12/1/30"],
        ["2 ft", "10 in"],
    ]:
        assert repr(cells[0]) in refusal(ask, cells, order_by="v").detail
        assert "cannot be compared" in refusal(ask, cells, {"gt": cells[1]}).detail
    assert "'Mar 2031'" in refusal(ask, ["Mar 2031"], {"lt": "2031-03-15"}).detail
    assert "'2 days'" in refusal(ask, ["2 days", "3 weeks"], {"lt": 5}).detail
