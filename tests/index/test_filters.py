from datetime import UTC, datetime, timedelta

import pytest

from app.index import service
from app.index.ranking.query import LiveIndex
from app.index.schemas import Filters

DAY = datetime(2020, 5, 5, tzinfo=UTC)


@pytest.fixture
def database():
    return "sqlite"


@pytest.mark.parametrize(
    ("document", "filters"),
    [
        ({"project": "ops"}, {"projects": ("ops",)}),
        ({"project": None}, {"projects": ()}),
        ({"project": None}, {"without_projects": ("general",)}),
        ({"audience": None}, {"audiences": ("agent:scout",)}),
        ({"audience": "agent:scout"}, {"audiences": ("all", "agent:scout")}),
        ({"kind": "file"}, {"kinds": ("file", "table")}),
        ({"trust": "conclusion"}, {"min_trust": "conclusion"}),
        ({"author": "owner"}, {"author": "owner"}),
        ({"tags": ("a", "b", "c")}, {"tags": ("a", "b")}),
        ({"created_at": DAY}, {"since": DAY, "until": DAY}),
    ],
)
def test_a_filter_applies_before_the_cut(index, document, filters):
    with index.runtime.database.write() as session:
        for number in range(60):
            created_at = DAY + timedelta(seconds=(-1) ** number)
            index.put_in(session, f"n{number}", "budget", audience="agent:clerk", tags=("a",), created_at=created_at)
        index.put_in(session, "wanted", "A long note that mentions the budget in passing.", **document)
    assert index.ids("budget", 1, **filters) == index.ids("*", 1, **filters) == ["wanted"]


def test_a_document_expires_by_the_clock(index, clock):
    index.put("a", "budget", expires_at=clock() + timedelta(hours=1))
    assert index.ids("budget") == ["a"]
    clock.advance(hours=1)
    assert index.ids("budget") == []


def test_a_star_lists_the_newest_whatever_their_trust(index):
    for number, trust in enumerate(["exploratory", "authoritative", "exploratory", "conclusion"]):
        index.put(f"n{number}", "same", trust=trust, created_at=DAY + timedelta(days=min(number, 2)))
    assert index.ids(" * ", 3) == ["n3", "n2", "n1"]


def test_trust_orders_equals_and_lifts_nothing_irrelevant(index):
    for days, trust in enumerate(["authoritative", "conclusion", "exploratory"]):
        index.put(trust, "The refund window is 30 days.", trust=trust, created_at=DAY + timedelta(days=days))
    index.put("aside", "Close the window when you leave.", trust="authoritative")
    assert index.ids("refund window") == ["authoritative", "conclusion", "exploratory", "aside"]
    assert len({match.relevance for match in index.matches("refund window", 3)}) == 1


def test_what_a_filter_hides_does_not_sway_a_score(index):
    index.put_all(a="merger talks", b="lunch talks")
    before = index.matches("merger talks", projects=("general",))
    index.put("secret", "merger", project="board")
    assert index.matches("merger talks", projects=("general",)) == before


def test_rank_gives_the_relevant_ids_in_order(index):
    index.put_all(weak="a budget among many other words", strong="travel budget", none="lunch")
    query = service.prepare(index.runtime, "travel budget")
    with index.runtime.database.read() as session:
        assert service.rank(session, index.runtime.component(LiveIndex), query, Filters(), 10) == ["strong", "weak"]
