"""A page from the columns in memory is the page that the database gives."""

import random

import pytest

from app.tables import held_columns, plain_columns
from app.tables.held_columns import HeldColumns
from tests.secrets.test_secrets import KEY

CELLS = {
    "word": ["Zoe", "éclair", "ana", "Ana", "a!b", "100%", "日本", None],
    "number": [-2.5, -10, 0, 9, "9", 10, 100.25, None],
    "day": ["2031-02-01T23:00Z", "2031-02-02T00:00Z", "2031-02-01T08:00Z", "2030-12-31T08:00Z", None],
}
QUERIES = [
    {"order_by": "-word,number"},
    {"order_by": "day,-number", "where": {"word": {"ne": ["ana", None]}}},
    {"where": {"word": ["ANA", "日本", None, "x" * 300]}},
    {"where": {"word": {"gt": "ana"}, "number": {"ne": 9}}},
    {"where": {"number": {"gte": -2.5, "lt": 10}}, "order_by": "-number"},
    {"where": {"number": [9, 0], "day": {"lte": "2031-02-01"}}},
    {"where": {"day": "2031-02-01", "word": {"contains": "!"}}},
    {"where": {"number": {"contains": "1"}}},
]


@pytest.fixture(autouse=True)
def small_tables_too(monkeypatch):
    monkeypatch.setattr(held_columns, "_FEWEST_ROWS", 0)


def pages(table, **query):
    page = table.get(limit=25, **query)
    return page["total"], page["rows"] + (
        table.rows(cursor=page["next_cursor"], **query) if page["next_cursor"] else []
    )


def test_held_columns_follow_writes_in_both_directions(table, monkeypatch):
    chance, passing, answered = random.Random(0), HeldColumns.passing, []

    def rows(ids):
        return [{"id": id} | {name: chance.choice(cells) for name, cells in CELLS.items()} for id in ids]

    def recorded(*arguments):
        answered.append(found := passing(*arguments))
        return found

    def compare(**version):
        monkeypatch.setattr(HeldColumns, "passing", recorded)
        held = [pages(table, **query, **version) for query in QUERIES]
        plain_columns._known_kinds.cache_clear()
        with monkeypatch.context() as patch:
            patch.setattr(held_columns, "_MOST_ROWS", 0)
            patch.setattr(HeldColumns, "passing", passing)
            assert held == [pages(table, **query, **version) for query in QUERIES]

    table.write(rows(range(60)), key="id")
    compare()
    table.write(rows(range(40, 80)))
    table.write([{"id": id} for id in range(30, 50)], mode="delete")
    compare()
    table.write(rows(reversed(range(20, 90))), mode="replace")
    compare()
    compare(version=2)
    assert answered and all(found is not None for found in answered)


@pytest.mark.parametrize("database", ["sqlite"])
@pytest.mark.parametrize("odd", ["v" * 120, "v\x1fv"])
def test_a_cell_that_cannot_be_held_is_left_to_the_database(table, odd):
    table.write([{"name": "a"}])
    assert table.names(where={"name": {"ne": "b"}}) == ["a"]
    table.write([{"name": f"{odd}z"}, {"name": f"{odd}y"}])
    assert table.names(where={"name": {"contains": "z"}}) == [f"{odd}z"]
    assert table.names(order_by="name") == ["a", f"{odd}y", f"{odd}z"]


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_redaction_reaches_the_columns_of_other_processes(table, owner, orbit, monkeypatch):
    monkeypatch.setattr(held_columns, "_forget", lambda: None)
    table.write([{"name": KEY}])
    orbit.work()
    assert table.get(where={"name": KEY})["total"] == 1
    [item] = owner.inbox(kind="secret")
    owner.resolve(item, "redact")
    assert table.get(where={"name": KEY})["total"] == 0


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_first_page_reads_its_columns_in_one_pass(table, monkeypatch):
    table.write([{"name": "é" * 60, "stage": "won", "value": 2}, {"name": "b", "stage": "lost", "value": 3}])
    passes, read = [], held_columns._read
    monkeypatch.setattr(held_columns, "_read", lambda *given: passes.append(given[1]) or read(*given))
    for _ in range(2):
        assert table.names(where={"stage": "won", "value": {"gte": 1}}, order_by="name") == ["é" * 60]
    assert passes == [["name", "stage", "value"]]
