import pytest
from playwright.sync_api import expect

from tests.support.receiver import deliver


@pytest.fixture
def database():
    return "sqlite"


def test_a_runs_page_follows_it_and_leads_to_what_it_wrote(page, scout):
    scout.start(run_id="r", cost_usd=0.075)
    for run_id, word in (("r", "Leeds"), ("later", "York")):
        scout.start(run_id=run_id)
        scout.table_write(table_ref="leads", rows=[{"city": word}], mode="replace", run_id=run_id)
        scout.file_put_text(ref="city.txt", content=word, run_id=run_id)
    for number in range(100):
        scout.event(message=f"Step {number}", run_id="r")
    page.goto("/runs/r")
    scout.event(message="Step 100", run_id="r")
    scout.decide(text="Skip dentists", run_id="r"), scout.message(text="Which city?", run_id="r")
    for words in ("Step 100", "Skip dentists", "To owner: Which city?", "$0.08"):
        expect(page.locator("#run")).to_contain_text(words)
    page.get_by_role("link", name="Earlier").click()
    expect(page.locator(".log li")).to_contain_text(["Step 0"])
    for name in ("leads", "city.txt"):
        page.goto("/runs/r")
        page.locator("#run").get_by_role("link", name=name).click()
        expect(page.locator("main")).to_contain_text("Leeds")


def test_run_now_and_the_delivery_log_say_when_the_call_has_arrived(orbit, page, owner, scout, receiver):
    scout.ready(), owner.patch("/agents/scout", wake_url=receiver.url)
    page.goto("/agents/scout")
    page.get_by_role("button", name="Run now").click()
    expect(page.locator("#wake")).to_contain_text("Sending")
    deliver(orbit)
    expect(page.locator("#wake")).to_contain_text("Delivered")
    owner.post("/agents/scout/wake"), page.goto("/settings/notifications"), deliver(orbit)
    expect(page.locator("#deliveries")).not_to_contain_text("Sending")
