from types import SimpleNamespace

import pytest

OLD, NEW = "Acme uses python-dotenv 1.2.2.", "Acme uses python-dotenv 1.2.4."


@pytest.fixture
def writer(orbit):
    return orbit.agent("writer")


@pytest.fixture
def built(orbit, owner, scout, writer):
    """A fact, three items that rest on it, and one that only looks as if it did."""
    fact = owner.post("/entries", content=OLD, trust="authoritative", project="acme")["id"]
    audit = scout.result(
        title="Audit", content="Acme uses python-dotenv v1.2.2.", trust="conclusion", ref="audit", project="acme"
    )
    advice = scout.result(content="No upgrade is needed this month.", sources=[fact], project="acme")
    digest = writer.file_put_text(ref="digest.md", content="# Acme\n\n- python-dotenv==1.2.2\n", project="acme")
    other = writer.result(content="Brightside uses python-dotenv 1.2.2.", project="acme")
    ids = {"audit": audit["id"], "advice": advice["id"], "digest": digest["id"]}
    return SimpleNamespace(fact=fact, other=other["id"], resting=set(ids.values()), **ids)


@pytest.fixture
def marked(orbit, scout):
    """The ids that a search serves as outdated, once the jobs have run."""

    def ids():
        orbit.work()
        return {hit["id"] for hit in scout.search(query="*", project="*", limit=50)["hits"] if hit["outdated"]}

    return ids
