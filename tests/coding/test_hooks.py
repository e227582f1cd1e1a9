"""Sessions with `orbit connect --hooks`: through the real clients, and where that takes too long, the hook alone."""

import json
import os
import socket
import subprocess

import pytest

from tests.cli.reported import events, filed, runs
from tests.coding.machine import HEADLESS, ROOT
from tests.coding.model import TOKENS, Say, Shell, Use


def test_a_session_is_a_run_with_its_context_news_and_cost(machine, orbit, owner, client):
    machine.run("orbit", "connect", client, "--hooks")
    owner.post("/decisions", text="Quote prices in euros", scope="project:shop")
    machine.run("git", "worktree", "add", "../elsewhere")
    (folder := machine.home / "code/elsewhere/deep").mkdir()

    def write_to_it():
        owner.post("/messages", to=f"agent:{client}", text="Leave the coffee alone")
        for path in (orbit.home / "hooks/sessions").glob("*.json"):
            path.write_text(json.dumps(json.loads(path.read_text()) | {"checked_at": 0}))
        return Shell("ls")

    logging = Use("orbit_event", {"agent_id": client, "message": "Halfway"})
    machine.model.script = [write_to_it, logging, Say("A private answer"), Say("Again")]
    machine.run(*HEADLESS[client], "A private prompt", folder=folder)
    again = ["resume", "--last"] if client == "codex" else ["--continue"]
    machine.run(*HEADLESS[client], *again, "More", folder=folder)

    first, second = runs(owner)
    assert all(
        each in machine.model.heard(0) for each in ("Quote prices in euros", first["run_id"], "the owner's agents")
    )
    assert [machine.model.heard(each).count("Leave the coffee") for each in range(3)] == [0, 1, 1]
    assert (first["agent_id"], first["project"], first["status"], events(first)) == (
        client,
        "shop",
        "completed",
        ["Halfway"],
    )
    assert (first["tokens"], second["tokens"]) == (3 * TOKENS, TOKENS)
    assert second["cost_usd"] == (None if client == "codex" else pytest.approx(0.0088))
    assert "A private" not in orbit.stored_text() and not list((orbit.home / "hooks/sessions").iterdir())


@pytest.fixture
def fire(cli, orbit, user_home):
    """Runs the installed command as a client does, and returns what the model is told."""
    (user_home / "shop/.git").mkdir(parents=True)
    # Python would import this, if the session's folder were on its path.
    (user_home / "shop/json.py").write_text("raise SystemExit(2)")

    def fire(name, session="one", folder=user_home / "shop", **more):
        [group] = json.loads((user_home / ".claude/settings.json").read_text())["hooks"][name]
        event = json.dumps({"hook_event_name": name, "session_id": session, "cwd": str(folder), **more})
        variables = os.environ | {"PYTHONPATH": str(ROOT)}
        options = {"shell": True, "cwd": folder, "env": variables, "capture_output": True, "text": True}
        done = subprocess.run(group["hooks"][0]["command"], input=event, check=True, **options)
        assert not done.stderr
        output = json.loads(done.stdout or "{}")
        return output.get("systemMessage") or output.get("hookSpecificOutput", {}).get("additionalContext", "")

    return fire


def test_a_session_that_orbit_never_answered_is_sent_later(cli, orbit, owner, fire, tmp_path):
    cli("connect", "claude-code", "--hooks", "--transcripts")
    record, transcript = orbit.home / "hooks/claude-code.json", tmp_path / "transcript"
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"http://127.0.0.1:{silent.getsockname()[1]}"
        record.write_text(record.read_text().replace(orbit.url, address))
        assert fire("UserPromptSubmit", prompt="Raise the prices", transcript_path=str(transcript)) == ""
        fire("Stop", last_assistant_message="Raised")
        transcript.write_text(
            '{"type":"cost-state","modelUsage":{"m":{"costUSD":1.5,"inputTokens":9}}}\n{"type":"cost-state"'
        )
        fire("SessionEnd", transcript_path=str(transcript))
    [spooled] = (orbit.home / "hooks/sessions").iterdir()
    assert "wait to be sent" in cli("doctor").out
    for path in (record, spooled):
        path.write_text(path.read_text().replace(address, orbit.url))

    fire("SessionStart", "two")
    [late] = [run for run in runs(owner) if run["status"] == "completed"]
    assert (late["project"], late["cost_usd"], spooled.exists()) == ("shop", 1.5, False)
    assert filed(owner, late) == ["## User\n\nRaise the prices\n\n## Claude Code\n\nRaised\n\n"]


def test_a_cleared_session_gets_the_cost_that_is_written_after_its_end(cli, owner, fire, tmp_path):
    cli("connect", "claude-code", "--hooks")
    totals = '{"type":"cost-state","modelUsage":{"m":{"costUSD":%s,"inputTokens":9}}}\n'
    (transcript := tmp_path / "transcript").write_text(totals % 1)
    fire("SessionStart", transcript_path=str(transcript))
    fire("SessionEnd", transcript_path=str(transcript), reason="clear")
    transcript.write_text(totals % 1 + totals % 1.25 + totals % 7)
    fire("SessionStart", "two")
    assert [(run["status"], run["cost_usd"]) for run in runs(owner)] == [("completed", 0.25), ("running", None)]


def test_every_message_is_told_once_whatever_its_size_and_a_closed_run_gets_a_successor(cli, orbit, owner, fire):
    cli("connect", "claude-code", "--hooks")
    fire("SessionStart")
    for number in range(5):
        owner.post("/messages", to="agent:claude-code", text=f"Letter {number} " + "x" * 3_900)
    assert fire("Stop") == fire("UserPromptSubmit", agent_id="a-subagent") == ""
    told = [fire("UserPromptSubmit") for _ in range(6)]
    assert [" ".join(told).count(f"Letter {number}") for number in range(5)] == [1] * 5
    assert max(map(len, told)) < 10_000 and told[-1] == ""

    orbit.agent("claude-code").finish(run_id=runs(owner)[0]["run_id"])
    assert fire("UserPromptSubmit").count(runs(owner)[1]["run_id"]) == 1
    owner.patch("/agents/claude-code", paused=True)
    assert "paused" in fire("SessionStart", "two")
    fire("SessionEnd", "two")
    assert len(runs(owner)) == 2 and not list((orbit.home / "hooks/sessions").glob("*.ended"))


def test_hooks_for_one_folder_record_no_other_and_a_revoked_key_is_told(cli, owner, fire, user_home, monkeypatch):
    monkeypatch.chdir(user_home / "shop")
    cli("connect", "claude-code", "--hooks", "--here", "--project", "acme")
    assert fire("SessionStart", folder=user_home) == "" and runs(owner) == []
    assert "claude-code-acme in the project acme" in fire("SessionStart")
    [key] = [key for key in owner.get("/keys")["items"] if key["agent_id"]]
    owner.delete(f"/keys/{key['id']}")
    assert "does not record this session" in fire("SessionStart", "two")
