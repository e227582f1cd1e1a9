"""What a search works out only once."""

import pytest

from app.index.keywords import bm25
from app.search import doubts


@pytest.fixture
def database():
    return "sqlite"


def test_a_deeper_look_and_other_projects_repeat_no_work(scout, monkeypatch):
    for day in range(45):
        scout.result(content=f"Daily count: {day} walruses were seen on the beach", project="coast")
    scout.result(content="A walrus census is planned", project="zoo")
    scorings, asked, score, outdated = [], [], bm25.score, doubts.outdated
    monkeypatch.setattr(bm25, "score", lambda *given: scorings.append(1) or score(*given))
    monkeypatch.setattr(doubts, "outdated", lambda *given: asked.extend(given[-1]) or outdated(*given))
    found = scout.search(query="walrus census", project="coast")
    assert (len(found["hits"]), found["elsewhere"]) == (10, ["zoo"])
    # Once within the project, and once across all, since BM25's statistics come from what passes the filters.
    assert len(scorings) == 2
    assert len(asked) == len(set(asked)) >= 45
