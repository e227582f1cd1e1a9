import pytest
from playwright.sync_api import expect

from tests.secrets.made_up import cloud_key
from tests.web.browser import accessibility_faults


@pytest.fixture
def database():
    return "sqlite"


def test_redacting_from_the_inbox(page, scout):
    entry = scout.result(content=f"Deploy with {cloud_key()}.")
    page.goto("/inbox")
    expect(page.locator(".item")).to_contain_text("AKIA… (aws access token)")
    assert (cloud_key() in page.content(), accessibility_faults(page)) == (False, [])
    page.get_by_role("button", name="Redact").click()
    page.locator("#confirm").get_by_role("button", name="Redact").click()
    expect(page.get_by_text("Redacted: There seems")).to_be_visible()
    assert scout.read(id=entry["id"])["content"] == "Deploy with [redacted]."


def test_a_table_has_the_totals_that_agents_get(page, scout):
    rows = [{"id": n, "stage": "won" if n % 3 else "lost", "zip": "01067", "value": f"${n}00"} for n in range(1, 61)]
    page.goto("/tables/" + scout.table_write(table_ref="leads", key="id", rows=rows)["id"])
    expect(page.locator("tfoot td")).to_have_text(["", "", "", "183,000"])
    assert accessibility_faults(page) == []
    page.get_by_label("Total", exact=True).select_option("avg")
    expect(page.locator("tfoot td").last).to_have_text("3,050")
    page.get_by_label("Group by").select_option("stage")
    expect(page.locator("tbody td")).to_have_text(["won", "40", "3000", "lost", "20", "3150"])
    page.get_by_role("link", name="value_avg").click()
    page.get_by_role("link", name="count").click()
    expect(page.locator("tbody td").first).to_have_text("lost")
