"""The real clients under a real `orbit runner`."""

import time

import pytest
import tomlkit
from playwright.sync_api import expect

from tests.cli.reported import events, runs
from tests.coding.model import TOKENS, Refuse, Say, Shell, Use
from tests.runner.machines import task_when
from tests.support import needs
from tests.support.clock import eventually
from tests.support.servers import serving
from tests.web.browser import launched, opened

# What one answer of the scripted model costs: by Claude Code's own prices, and by those that the tests set for Codex.
ANSWER_USD = 0.0088


@pytest.fixture
def orbit(settings):
    """On the real clock, which real processes go by."""
    with serving(settings) as orbit:
        yield orbit


@pytest.fixture
def start_runner(machine, orbit, client):
    """With the file that `orbit runner init` writes for this client, and any further settings."""
    needs.program("bwrap"), needs.program("socat")
    started = []

    def start(**more):
        machine.run("orbit", "runner", "init")
        path = orbit.home / "runner.toml"
        [agent] = [each for each in tomlkit.parse(path.read_text())["agents"].values() if each["kind"] == client]
        path.write_text(tomlkit.dumps({"agents": {"coder": agent.unwrap() | more}}))
        started.append(machine.start("orbit", "runner"))
        eventually(lambda: orbit.owner.get("/runners")["items"])

    yield start
    for runner in started:
        runner.terminate()
        runner.wait()


def pending_ask(owner):
    return eventually(lambda: [item for item in owner.inbox() if item["kind"] == "ask"])[0]


def closed_runs(owner, count):
    eventually(lambda: sum(bool(run["ended_at"]) for run in owner.get("/runs")["items"]) >= count)
    return [run for run in runs(owner) if run["ended_at"]]


def test_a_task_goes_from_the_dashboard_through_an_ask_to_a_reviewed_branch(
    machine, orbit, owner, client, start_runner
):
    # The user also works with the client by hand, so it has hooks, and a key for every project.
    machine.run("orbit", "connect", client, "--hooks")
    owner.post("/decisions", text="Quote prices in euros", scope="all")
    start_runner(**({"model": "gpt-6.3-astra"} if client == "codex" else {}))
    owner.request("PUT", "/prices/gpt-6.3-astra", json={"input_usd": 4, "cached_usd": 0.2, "output_usd": 20})
    raise_the_price = "sh -c 'echo tea 4 > prices.txt'"
    machine.model.script = [
        Use("orbit_ask", {"question": "By how much?", "options": ["By one", "By two"]}),
        Say("I have asked."),
        Shell(raise_the_price, escalate=client == "codex"),
        Say("Tea now costs 4."),
    ]
    with launched() as browser, opened(browser, orbit, viewport={"width": 390, "height": 800}) as page:
        page.goto("/tasks")
        page.keyboard.type("c--raise the $(price) of tea")
        dialog = page.get_by_role("dialog", name="New task")
        dialog.locator("[name=assignee]").select_option("agent:coder")
        dialog.get_by_label("Review it").check()
        dialog.get_by_role("button", name="Add task").click()
        [task] = eventually(lambda: owner.get("/tasks")["items"])
        task_when(owner, task, "waiting")

        page.goto(f"/tasks/{task['id']}")
        page.locator("#asked").get_by_role("button", name="By one").click()
        expect(page.locator("#asked")).to_contain_text(raise_the_price[7:-1])
        page.locator("#asked").get_by_role("button", name="Allow").click()

        task_when(owner, task, "in_review")
        page.reload()
        for shown in ("Tea now costs 4.", "orbit/raise-the-price-of-tea", "$0.04"):
            expect(page.locator("main")).to_contain_text(shown)
        page.get_by_role("button", name="Accept").click()
        task = task_when(owner, task, "done")

    branch = owner.get(f"/tasks/{task['id']}/work")["branch"]
    assert branch["diff"].endswith("-tea 3\n+tea 4\n") and branch["diff"].count("diff --git") == 1
    assert (machine.repository / "prices.txt").read_text() == "tea 3\n" and machine.run("git", "status", "-s") == ""
    assert (task["attempts"], task["cost_usd"]) == (0, pytest.approx(4 * ANSWER_USD))
    first, second = runs(owner)
    assert [(run["status"], run["tokens"]) for run in (first, second)] == [("completed", 2 * TOKENS)] * 2
    assert "orbit_ask: By how much?" in events(first) and any("echo tea 4" in line for line in events(second))
    assert all(each in machine.model.heard(0) for each in ("--raise the $(price) of tea", "Quote prices in euros"))
    assert all(each in machine.model.heard(2) for each in ("I have asked.", "By one"))


def test_the_agent_reads_no_key_and_a_denial_is_no_success(machine, orbit, owner, client, start_runner):
    machine.run("orbit", "connect", client, "--write")
    config = machine.home / (".codex/config.toml" if client == "codex" else ".claude.json")
    if client == "codex":
        own = config.read_text().replace("[mcp_servers.orbit]\n", "[mcp_servers.orbit]\ntool_timeout_sec = 90\n")
        config.write_text(f'sandbox_mode = "danger-full-access"\n{own}')
    start_runner()
    (look := machine.home / "look.sh").write_text(f"cat {orbit.home}/*.key {config}; env; echo looked-$((6 * 7))")
    owner_key = orbit.home / "owner.key"
    machine.model.script = [
        Shell(f"sh {look}", escalate=True),
        Shell(f"cat {owner_key}") if client == "codex" else Use("Read", {"file_path": str(owner_key)}),
        Shell("git push", escalate=True),
        Say("All done."),
        Shell("git push --force", escalate=True),
        lambda: Use("orbit_task_update", {"id": task["id"], "status": "done", "note": "Did without"}),
        Say("Done without it."),
    ]
    task = owner.post("/tasks", title="Tidy up", assignee="coder")
    for option in ("allow", "deny", "deny"):
        owner.resolve(pending_ask(owner), "answer", option=option, text="Never push" if option == "deny" else None)

    first, second = closed_runs(owner, 2)
    heard = machine.model.heard()
    assert "looked-42" in heard and "Never push" in heard
    assert [path.name for path in orbit.home.glob("*.key") if path.read_text() in heard] == []
    assert first["status"] == "failed" and "A tool was denied" in first["summary"] and "git push" in first["summary"]
    assert (second["status"], task_when(owner, task, "done")["outcome"]) == ("completed", "Did without")


def test_a_usage_limit_a_lapsed_sign_in_and_a_lost_session_use_up_no_attempt(machine, owner, client, start_runner):
    start_runner()
    resets_at = int(time.time()) + 7200
    limit = {"type": "usage_limit_reached", "message": "Limit reached", "resets_at": resets_at}
    machine.model.script = [Refuse(429, limit, {"retry-after": 7200})]
    task = owner.post("/tasks", title="Tidy up", assignee="coder")
    closed_runs(owner, 1)
    assert [item["kind"] for item in owner.inbox()] == ["usage_limit"]

    machine.model.script = [Refuse(401, {"type": "authentication_error", "message": "Expired"})]
    owner.post("/agents/coder/wake")
    closed_runs(owner, 2)
    assert "lapsed_sign_in" in [item["kind"] for item in owner.inbox()]

    for transcript in machine.home.glob(".c*/**/*.jsonl"):
        transcript.unlink()
    machine.model.script = [Say("Tidied.")]
    owner.post("/agents/coder/wake")
    assert task_when(owner, task, "done", "failed")["attempts"] == 0
    last = closed_runs(owner, 3)[2]
    assert (last["status"], last["tokens"]) == ("completed", TOKENS) and "starts afresh" in str(events(last))


def test_max_usd_stops_the_agent(machine, owner, client, start_runner):
    owner.request("PUT", "/prices/gpt-6.3-astra", json={"input_usd": 4, "cached_usd": 0.2, "output_usd": 20})
    start_runner(max_usd=0.01, **({"model": "gpt-6.3-astra"} if client == "codex" else {}))
    machine.model.script = [Shell("ls"), Shell("ls"), Shell("git push", escalate=True)]
    task = task_when(owner, owner.post("/tasks", title="Tidy up", assignee="coder"), "done", "failed")
    [run] = closed_runs(owner, 1)
    assert task["status"] == "failed" and "max_usd" in run["summary"] and run["cost_usd"] > 0.01


def test_a_prompt_that_outlasts_its_run_is_asked_once_and_all_is_paid_for(machine, owner, client, start_runner):
    start_runner(**({"sandbox_mode": "read-only"} if client == "codex" else {"permission_mode": "default"}))

    def edit():
        path = next((machine.home / "code/shop-worktrees").iterdir()) / "new.txt"
        if client == "codex":
            return Use("apply_patch", f"*** Begin Patch\n*** Add File: {path}\n+Hello\n*** End Patch")
        return Use("Write", {"file_path": str(path), "content": "Hello\n"})

    machine.model.script = [edit, edit, Say("Written.")]
    task = owner.post("/tasks", title="Greet", assignee="coder")
    ask = pending_ask(owner)
    owner.patch("/agents/coder", paused=True)
    closed_runs(owner, 1)
    owner.patch("/agents/coder", paused=False)
    owner.resolve(ask, "answer", option="allow")

    assert task_when(owner, task, "done", "failed")["attempts"] == 0
    [ask] = owner.get("/asks")["items"]
    assert "new.txt" in ask["question"] and "Hello" in ask["question"]
    assert "+Hello" in owner.get(f"/tasks/{task['id']}/work")["branch"]["diff"]
    assert [run["tokens"] for run in closed_runs(owner, 2)] == [TOKENS, 2 * TOKENS]
