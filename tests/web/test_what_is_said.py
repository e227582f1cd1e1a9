"""After an action in the Inbox, the Vault or Decisions, what the page says has happened, and agents get the same."""

import html
import re

import pytest
from playwright.sync_api import expect

from tests.web.browser import accessibility_faults, overflows, text_of

PRICE = "The Pro plan costs $49 a month."


@pytest.fixture
def database():
    return "sqlite"


def knowledge(agent, **run):
    return [entry["title"] for entry in agent.start(**run)["active_knowledge"]]


def test_bulk_buttons_are_those_that_apply_to_the_selection(page, orbit, owner, scout):
    owner.post("/entries", content=PRICE, trust="authoritative")
    scout.result(content="We quoted Pro at $59 a month.")
    scout.result(content="A fact", trust="authoritative")
    scout.message(text="Which one?", needs_reply=True)
    orbit.work()
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto("/inbox")
    offered = page.locator(".selection button:visible")
    page.get_by_label("Select: Which one?").check()
    expect(offered).to_have_text(["Dismiss", "Reply"])
    page.locator("article", has_text="A fact").focus()
    page.keyboard.press("a")
    page.locator("[data-select-all]").check()
    expect(offered).to_have_count(7)
    assert accessibility_faults(page) == [] and not overflows(page) and len(owner.inbox()) == 3
    page.get_by_role("button", name="Approve 1 of 3").click()
    expect(page.locator("#notices")).to_contain_text("Approved 1 proposal.")
    expect(page.locator("#notices")).to_contain_text(
        "1 message stayed: Approve does not apply. Choose reply or dismiss."
    )
    page.locator("[data-select-all]").check()
    page.get_by_role("button", name="Keep both 1 of 2").click()
    expect(page.locator("#notices")).to_contain_text("Kept both sides of 1 conflict.")
    assert [item["kind"] for item in owner.inbox()] == ["question"]


def test_clearing_a_later_page_leads_to_what_remains(page, orbit, scout):
    for number in range(16):
        scout.result(content=f"Check {number}")
    orbit.agent("writer").result(content="A draft")
    page.goto("/inbox?group=ready_to_file&agent_id=scout")
    page.get_by_role("link", name="Older").click()
    expect(page.get_by_role("article")).to_have_count(1)
    page.get_by_role("button", name="File").click()
    expect(page.get_by_role("article")).to_have_count(15)
    expect(page.locator("#notices")).to_contain_text("Check 0")
    page.locator("[data-select-all]").check()
    page.locator(".selection").get_by_role("button", name="File").click()
    expect(page.get_by_text("Nothing left from scout")).to_be_visible()


def test_an_edit_changes_a_made_title_and_the_old_text_can_be_filed_again(page, site, scout):
    scout.result(content=PRICE, trust="authoritative")
    page.goto("/inbox")
    page.get_by_role("link", name="Edit").click()
    page.get_by_label("Text").fill("Pro is $59.")
    page.get_by_role("button", name="Save and approve").click()
    expect(page.locator("#notices")).to_contain_text("Approved: Pro is $59.")
    path = site.post("/vault/new", content="Team is $90.", trust="authoritative").url.path
    page.goto(f"{path}/edit")
    page.get_by_label("Text").fill("Team is $99.")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("heading", name="Team is $99.", level=2)).to_be_visible()
    assert sorted(knowledge(scout)) == ["Pro is $59.", "Team is $99."]
    assert "already filed" not in site.do("/vault/new", content="Team is $90.", trust="authoritative")
    assert "already filed" in site.do("/vault/new", content="Team is $90.", trust="authoritative")
    lowered = site.post("/vault/new", content="Solo is $9.", trust="authoritative", project="acme").url.path
    site.do(lowered, trust="exploratory")
    assert "already filed" not in site.do("/vault/new", content="Solo is $9.", trust="authoritative", project="acme")


def test_knowledge_stays_workspace_wide_through_lowering_and_becomes_so_with_no_project(page, owner, scout):
    path = f"/vault/{owner.post('/entries', content=PRICE, trust='authoritative', project='acme')['id']}"
    page.goto(f"{path}/edit")
    page.get_by_label("Project").fill("")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#notices")).to_contain_text("Every project gets it now")
    for level, said, given in (("Conclusion", "so it is in acme", []), ("Authoritative", "Every project", [PRICE])):
        page.get_by_role("button", name="Change trust").click()
        page.get_by_role("radio", name=level).first.check()
        page.get_by_role("button", name="Save").click()
        expect(page.locator("#notices")).to_contain_text(said)
        assert knowledge(scout, project="sales") == given


def test_a_project_chosen_while_lowered_is_kept_and_only_knowledge_may_have_none(site, owner):
    entry_id = owner.post("/entries", content=PRICE, trust="authoritative")["id"]
    site.do(f"/vault/{entry_id}", trust="conclusion")
    assert "Name a project" in text_of(
        site.post(f"/vault/{entry_id}", trust="conclusion", project="", _project="general")
    )
    owner.patch(f"/entries/{entry_id}", project="acme")
    assert owner.patch(f"/entries/{entry_id}", trust="authoritative")["project"] == "acme"


def test_only_a_change_of_words_makes_an_old_version(site, owner, scout):
    entry = owner.post("/entries", content="Prices\r\nPro is $49.", trust="authoritative")
    path = f"/vault/{entry['id']}"
    scout.start()
    assert "given the old version" not in site.do(path, content="Prices\r\nPro is $49.", title="Prices", tags="money")
    assert "given the old version" in site.do(path, content="Prices\r\nPro is $59.", title="Prices")


def test_a_decision_says_when_no_agent_will_get_it_and_who_got_it(page, site, owner, scout):
    page.goto("/decisions")
    page.get_by_role("button", name="New decision").click()
    page.get_by_label("Decision", exact=True).fill("Freeze")
    page.get_by_label("Last day").fill("2020-01-01")
    page.get_by_role("button", name="File decision").click()
    expect(page.get_by_role("alert")).to_contain_text("That last day has passed")
    assert owner.get("/decisions")["items"] == []
    path = f"/decisions/{owner.post('/decisions', text='Freeze')['id']}"
    scout.start()
    page.goto(path)
    page.get_by_role("button", name="Close", exact=True).first.click()
    expect(page.locator("#reach")).to_contain_text(re.compile(r"Who was given version 1\s+Received\s*scout"))
    assert "agents do not get it" in site.do(path, status="open", expires_at="2020-01-01")


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_the_vault_lists_what_is_archived_of_each_kind(site, owner, scout):
    for name in ("old", "new"):
        made = {
            "entries": scout.result(content=f"Heading\n\nThe {name} text", title=f"{name}-report")["id"],
            "files": scout.file_put_text(ref=f"{name}-file.txt", content="Text")["id"],
            "tables": f"{name}-table",
        }
        scout.table_write(table_ref=f"{name}-table", rows=[{"a": 1}])
        decision = owner.post("/decisions", text=f"{name}-decision")
        if name == "old":
            owner.patch(f"/decisions/{decision['id']}", status="closed")
            for route, subject in made.items():
                owner.delete(f"/{route}/{subject}")

    def listed(**query):
        return re.findall(r"(?:old|new)-[a-z]+", html.unescape(site.read("/vault", **query)).lower())

    for kind in ("report", "file", "table", "decision"):
        assert listed(status="archived", kind=kind) == listed(status="archived", kind=kind, q="OLD") == [f"old-{kind}"]
        assert listed(status="superseded", kind=kind) == listed(status="archived", kind=kind, q="new") == []
    assert listed(status="archived", q="text old") == ["old-report"]
    assert listed(status="archived", kind="file", author="writer") == []
