import pytest
from playwright.sync_api import expect


@pytest.fixture
def database():
    return "sqlite"


def test_the_owner_prices_a_model_and_limits_a_project(orbit, page, scout, clock):
    scout.finish(project="shop", model="gpt-x", input_tokens=1_000_000, output_tokens=100_000)
    orbit.agent("chat").finish()
    clock.advance(seconds=1)
    page.goto("/")
    expect(page.locator("#spend")).to_contain_text("Unknown (2 runs)")

    page.goto("/settings/costs")
    page.get_by_role("button", name="Set price of gpt-x").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Input").fill("2")
    dialog.get_by_role("button", name="Save").click()
    expect(dialog).to_contain_text("needs both input_usd and output_usd")
    dialog.get_by_label("Output").fill("10")
    dialog.get_by_role("button", name="Save").click()
    expect(page.locator("#projects")).to_contain_text("$3.00")

    for budget, paused in (("2.5", True), ("", False)):
        page.get_by_role("button", name="Budget of shop").click()
        dialog.get_by_label("Monthly budget").fill(budget)
        dialog.get_by_role("button", name="Save").click()
        expect(page.locator("#projects").get_by_text("Paused")).to_have_count(int(paused))
        if paused:
            assert scout.start(project="shop")["paused"]
            page.goto("/inbox")
            page.get_by_role("link", name="Its budget").click()
    page.goto("/")
    expect(page.locator("#spend")).to_contain_text("$3.00 + 1 run of unknown cost")
    assert not scout.start(project="shop")["paused"]


def test_the_owner_monitors_a_job_and_quietens_it(orbit, owner, page, clock):
    page.goto("/agents")
    page.get_by_role("button", name="Monitor a job").click()
    page.get_by_label("Name", exact=True).fill("Nightly backup")
    page.get_by_label("Expected").fill("0 3 * * *")
    page.get_by_role("button", name="Make the URL").click()
    url = page.locator("#url").inner_text()
    orbit.http.post(f"{url}/2", content="<b>Copying</b>\n" + "file.txt\n" * 9 + "x" * 300 + "\nDisk full")
    page.goto("/agents/nightly-backup")
    page.get_by_role("link", name="Exit status 2: Disk full").first.click()
    expect(page.locator(".log")).to_contain_text("<b>Copying</b>")

    page.goto("/agents/nightly-backup")
    page.get_by_role("button", name="Replace the ping URL").click()
    page.get_by_role("dialog").get_by_role("button", name="Replace").click()
    new = page.locator("#url").inner_text()
    assert [orbit.http.get(each).status_code for each in (url, new)] == [404, 200]

    page.goto("/agents/nightly-backup/settings")
    page.get_by_label("Show its results in my Inbox").uncheck()
    page.get_by_label("Days to keep").fill("7")
    page.get_by_label("Uses a model").select_option("No")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved", exact=True)).to_be_visible()
    agent = owner.get("/agents/nightly-backup")
    saved = [agent[name] for name in ("schedule", "review_results", "keep_days", "uses_model")]
    assert saved == ["0 3 * * *", False, 7, False]

    job = orbit.agent("nightly-backup")
    for text in ("Old", "New"):
        clock.advance(days=8)
        entry = job.result(content=text, ref="log")
    orbit.sweep("delete_what_is_old")
    page.goto(f"/vault/{entry['id']}/history")
    expect(page.get_by_role("heading", name="Version 2")).to_be_visible()
