"""The owner's own session in a coding agent may be idle, and may file nothing."""

from playwright.sync_api import expect

from orbit_coding.session import new_run_id


def test_an_idle_or_empty_session_is_no_problem_and_a_silent_job_still_is(page, orbit, owner, scout, clock):
    client = orbit.agent("claude-code")
    for number in range(5):
        client.start(run_id=(run_id := new_run_id()))
        if not number:
            client.result(content="Tea costs 4", run_id=run_id)
        client.finish(run_id=run_id)
        clock.advance(seconds=1)
    client.start(run_id=(idle := new_run_id()))
    scout.start(surface="claude-code")
    clock.advance(hours=1)
    for _before_and_after_the_sweep in range(2):
        briefing = owner.get("/briefing")
        assert ([run["agent_id"] for run in briefing["runs"]], briefing["totals"]["incomplete"]) == (["scout"], 1)
        orbit.sweep("mark_silent_runs")
    assert [(item["kind"], item["agent_id"]) for item in owner.inbox()] == [("incomplete_run", "scout")]

    for agent, counted in (("scout", ["1 incomplete"]), ("claude-code", ["5 completed", "1 idle"])):
        page.goto(f"/agents/{agent}")
        expect(page.locator(".timeline figcaption .status")).to_have_text(counted)

    page.goto("/runs?agent_id=claude-code")
    page.locator(".run", has_text="Idle").get_by_role("link").first.click()
    expect(page.locator("#run")).to_contain_text("It goes on with your next prompt")
    client.start(run_id=idle)
    expect(page.locator("#run")).to_contain_text("Running")
