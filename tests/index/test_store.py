from concurrent.futures import ThreadPoolExecutor

import pytest

from app.core.storage.state import set_state
from app.index import service
from app.index.keywords import corpus
from app.index.keywords.mirror import Mirror
from app.index.ranking import finding
from app.index.ranking.query import LiveIndex
from app.index.schemas import Filters
from tests.index.index import opened


def test_a_document_is_found_once_committed(index):
    assert index.ids("pricing") == []
    index.put("a", "The pricing page is live.", title="Launch", tags=("web",))
    (match,) = index.matches("pricing")
    assert (match.document.title, match.document.tags, match.snippet) == (
        "Launch",
        ("web",),
        "The pricing page is live.",
    )


def test_a_new_version_replaces_the_old(index):
    index.put("a", "apples")
    assert index.ids("apples") == ["a"]
    index.put("a", "pears")
    assert (index.ids("apples"), index.ids("pears"), index.ids("*")) == ([], ["a"], ["a"])


def test_a_removed_document_can_come_back(index):
    index.put("a", "apples")
    assert index.ids("apples") == ["a"]
    index.remove("a")
    assert index.ids("apples") == []
    index.put("a", "apples")
    index.remove("a")
    index.put("a", "apples")
    assert index.ids("apples") == ["a"]


def test_a_search_inside_a_transaction_that_fails_leaves_nothing(index):
    query = service.prepare(index.runtime, "apples")
    with pytest.raises(ZeroDivisionError), index.runtime.database.write() as session:
        index.put_in(session, "lost", "apples")
        service.rank(session, index.runtime.component(LiveIndex), query, Filters(), 10)
        raise ZeroDivisionError
    index.put("kept", "apples")
    with index.runtime.database.read() as session:
        assert service.rank(session, index.runtime.component(LiveIndex), query, Filters(), 10) == ["kept"]


def test_parts_are_one_hit_on_their_whole(index):
    index.put("t#1", "apples and plums")
    assert index.ids("apples") == []
    index.put("t", "name | fruit", title="Stock", version=2)
    index.put("t#2", "apples apples")
    (match,) = index.matches("apples")
    assert (match.document.id, match.document.version, match.snippet) == ("t", 2, "apples apples")
    index.put("t", "name | fruit", project="shop")
    assert (index.ids("plums", projects=("shop",)), index.ids("*"), index.status().total) == (["t"], ["t"], 1)


def test_many_versions_do_not_pile_up_in_memory(index, monkeypatch):
    monkeypatch.setattr(corpus, "_TOLERATED_WASTE", 0)
    for number in range(10):
        index.put("a", f"apples {number}")
        assert index.ids(str(number)) == ["a"]
    with index.runtime.database.read() as session, index.runtime.component(Mirror).current(session) as held:
        assert len(held.catalog.ids) <= 4


def test_a_hit_that_is_replaced_during_a_search_is_still_found(index, monkeypatch):
    index.put("a", "apples")

    def overtaken(*arguments):
        monkeypatch.undo()
        index.put("a", "more apples")
        return finding.read_hits(*arguments)

    monkeypatch.setattr(finding, "read_hits", overtaken)
    assert index.ids("apples") == ["a"]


@pytest.mark.parametrize("database", ["postgresql"])
def test_another_process_sees_commits_in_any_order(index, settings):
    with opened(settings) as other:
        with index.runtime.database.write() as slow:
            index.put_in(slow, "slow", "apples")
            index.put("quick", "apples")
            assert other.ids("apples") == ["quick"]
        assert sorted(other.ids("apples")) == ["quick", "slow"]
        index.remove("quick")
        assert other.ids("apples") == ["slow"]


@pytest.mark.parametrize("database", ["postgresql"])
def test_a_transaction_that_searches_and_then_writes_is_not_missed(index):
    query = service.prepare(index.runtime, "apples")
    with index.runtime.database.write() as session:
        set_state(session, "begun", True)
        index.put("later", "apples")
        service.rank(session, index.runtime.component(LiveIndex), query, Filters(), 10)
        index.put_in(session, "earlier", "apples")
    assert sorted(index.ids("apples")) == ["earlier", "later"]


def test_writers_of_one_document_take_turns(index):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: (index.put("a", f"apples {number}"), index.ids("apples")), range(20)))
    assert index.ids("apples") == ["a"]
