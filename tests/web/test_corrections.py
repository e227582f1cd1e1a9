"""A correction, from the edit to the last mark, in a real browser."""

import pytest
from playwright.sync_api import expect

from tests.conflicts.test_false_claims import CLAIM, REWORDED, rejection  # noqa: F401
from tests.corrections.conftest import NEW, OLD, built, writer  # noqa: F401


@pytest.fixture
def database():
    return "sqlite"


def test_the_owner_corrects_a_fact_sends_three_items_back_and_sees_the_marks_go(page, orbit, scout, writer, built):  # noqa: F811
    page.goto(f"/vault/{built.fact}")
    expect(page.locator("section", has_text="Used by")).to_contain_text("No upgrade is needed")
    page.get_by_role("link", name="Edit").click()
    page.locator("[name=content]").fill(NEW)
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#notices")).to_contain_text("Saved")
    orbit.work()

    expect(page.locator("#waiting")).to_contain_text("3 items still say 1.2.2")
    page.locator("#waiting .callout", has_text="3 items").get_by_role("link").click()
    expect(page.locator(".corrected dd")).to_have_text([OLD, NEW])
    expect(page.locator(".touched .badge")).to_have_text(["Outdated"] * 3)
    address = page.url
    page.get_by_role("button", name="Send back").click()
    expect(page.locator("#notices")).to_contain_text("Sent back: 3 items still say 1.2.2")

    page.goto(address)
    [offer] = scout.start(project="acme")["tasks"]
    scout.task_claim(id=offer["id"])
    scout.result(content="Audit: Acme pins python-dotenv at 1.2.4.", trust="conclusion", ref="audit")
    link = "javascript:alert('<b>x</b>')"
    advice = scout.result(content="Upgrade this month.", supersedes=built.advice, sources=[built.fact, link])
    expect(page.locator(".touched .badge")).to_have_text(["Outdated", "Updated", "Updated"])
    page.locator(".touched").get_by_role("link", name="digest.md").click()
    expect(page.locator("#outdated")).to_contain_text(NEW)
    writer.file_put_text(ref="digest.md", content="python-dotenv==1.2.4", project="acme")
    expect(page.locator("#outdated")).to_be_hidden()

    page.goto(f"/vault/{advice['id']}")
    expect(page.locator(".source-url")).to_have_text(link)
    expect(page.locator("a[href^=javascript]")).to_have_count(0)
    page.goto("/why")
    page.get_by_label("Topic").fill("Acme python-dotenv")
    expect(page.locator("#results .statement")).to_have_text(NEW)
    expect(page.locator("section", has_text="Earlier versions")).to_contain_text(OLD)


def test_a_held_rewording_leads_to_what_was_rejected_and_an_emptied_field_removes_tags(page, orbit, scout, rejection):  # noqa: F811
    held = scout.result(content=REWORDED, tags=["staff"])["id"]
    orbit.work()
    page.goto("/inbox")
    page.get_by_role("link", name="what you rejected as false").click()
    expect(page).to_have_url(f"/vault/{rejection['subject_id']}")
    expect(page.locator("main")).to_contain_text(CLAIM)

    page.goto(f"/vault/{held}")
    page.get_by_role("link", name="Edit").click()
    page.get_by_label("Tags").fill("")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#notices")).to_contain_text("Saved")
    assert scout.read(id=held)["tags"] == []
