"""An agent's change to a file that the owner stands behind."""

from contextlib import closing

import pytest

from tests.files.samples import download, upload
from tests.support.api import refusal
from tests.web.browser import Site

sqlite_only = pytest.mark.parametrize("database", ["sqlite"])


@pytest.fixture
def terms(owner):
    return owner.request("POST", "/files?ref=terms.md", content="Net 30").json()


def test_the_owners_file_changes_only_once_approved(orbit, owner, scout, terms):
    answers = [scout.file_put_text(ref="terms.md", content=text) for text in ("Net 30", "Net 90", "Net 90")]
    assert [each["pending_review"] for each in answers] == [False, True, True]
    [item] = owner.inbox()
    with closing(Site(orbit)) as site:
        site.sign_in()
        assert "A new version of terms.md" in site.read("/inbox")
    owner.resolve(item, "reject")
    assert upload(scout, b"Net 60", "terms.md")["pending_review"]
    assert download(scout.api, terms).content == b"Net 30"
    owner.resolve(*owner.inbox(), "approve")
    assert download(scout.api, terms).content == b"Net 60"
    assert [(each["ref"], each["version"], each["author"]) for each in owner.get("/files")["items"]] == [
        ("terms.md", 2, "scout")
    ]


@sqlite_only
def test_an_agent_cannot_relabel_it_or_swap_what_knowledge_points_to(owner, scout, terms):
    scout.file_put_text(ref="terms.md", content="Net 30", name="Void.md")
    assert owner.get(f"/files/{terms['id']}")["name"] == "terms.md"
    entry = scout.result(content="The prices are attached.")
    prices = scout.file_put_text(ref="prices.csv", content="40", entry_id=entry["id"])
    owner.patch(f"/entries/{entry['id']}", trust="authoritative")
    scout.file_put_text(ref="prices.csv", content="0")
    assert download(scout.api, prices).content == b"40"


@sqlite_only
def test_going_back_to_a_version_leaves_the_file_its_agents_and_a_new_name_keeps_the_type(owner, scout):
    stored = scout.file_put_text(ref="feed", content="one", content_type="application/atom+xml")
    scout.file_put_text(ref="feed", content="two")
    owner.patch(f"/files/{stored['id']}", restore_version=1)
    assert scout.file_put_text(ref="feed", content="three", name="News")["version"] == 4
    assert owner.get(f"/files/{stored['id']}")["content_type"] == "application/atom+xml"


@sqlite_only
@pytest.mark.parametrize("name", ["expires_in_seconds", "version"])
def test_an_empty_limit_makes_no_share_link(owner, terms, name):
    assert refusal(owner.post, f"/files/{terms['id']}/shares", **{name: ""}).status == 422


def test_a_file_under_a_conclusion_is_replaced_freely_only_by_the_agent_who_stands_by_it(orbit, owner, scout):
    intern = orbit.agent("intern")
    for ref, trust in (("draft.csv", "exploratory"), ("prices.csv", "conclusion")):
        entry = scout.result(content=f"See {ref}", trust=trust)
        prices = scout.file_put_text(ref=ref, content="40", entry_id=entry["id"])
    answers = [intern.file_put_text(ref=ref, content="0") for ref in ("draft.csv", "prices.csv")]
    assert ([each["pending_review"] for each in answers], download(owner, prices).text) == ([False, True], "40")
    assert scout.file_put_text(ref="prices.csv", content="45")["version"] == 2
