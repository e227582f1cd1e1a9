"""`orbit run` around the real clients."""

import json

import pytest

from orbit_coding.recognising import Sessions
from tests.cli.reported import filed, runs
from tests.coding.machine import HEADLESS
from tests.coding.model import TOKENS, Refuse, Say, Use

WRAPPED = ["orbit", "run", "--agent", "nightly", "--"]


def test_the_answer_and_the_cost_come_from_the_output_and_a_resumed_session_pays_the_difference(machine, owner, client):
    machine.run("orbit", "connect", client, "--hooks")
    owner.post("/decisions", text="Quote prices in euros", scope="all")
    machine.model.script = [Say("# Tea costs 3\n\nNothing else changed."), Say("Still 3.")]
    assert '"type":"' in machine.run(*WRAPPED, *HEADLESS[client], "Check prices")
    again = ["resume", "--last"] if client == "codex" else ["--continue", "--verbose"]
    machine.run(*WRAPPED, *HEADLESS[client], *again, "And now?")

    # The hooks opened no runs of their own, and gave the model this one's context.
    first, second = runs(owner)
    assert "Quote prices in euros" in machine.model.heard(0) and first["run_id"] in machine.model.heard(0)
    assert [filed(owner, first), filed(owner, second)] == [["# Tea costs 3\n\nNothing else changed."], ["Still 3."]]
    assert first["shipped"][0]["title"] == "Tea costs 3"
    for run in (first, second):
        assert (run["status"], run["tokens"], run["model"]) == ("completed", TOKENS, machine.model.requests[0]["model"])
        assert run["cost_usd"] == (None if client == "codex" else pytest.approx(0.0088))


def test_a_denied_tool_and_an_error_of_the_model_fail_the_run(machine, owner, client):
    machine.run("orbit", "connect", client, "--write")
    machine.model.script = [Use("orbit_result", {"agent_id": "nightly", "content": "Found"}), Say("All done.")]
    machine.run(*WRAPPED, *HEADLESS[client], "File it")
    machine.model.script = [Refuse(400, {"type": "invalid_request_error", "message": "No such model"})]
    machine.run(*WRAPPED, *HEADLESS[client], "File it", status=1)

    denied, refused = runs(owner)
    assert (denied["status"], denied["summary"]) == ("failed", "A tool was denied: orbit_result")
    assert (refused["status"], filed(owner, refused)) == ("failed", []) and "No such model" in refused["summary"]


def _result(session, text, cost, **more):
    usage = {"modelUsage": {"m": {"costUSD": cost, "inputTokens": 5, "outputTokens": 1}}}
    line = {"type": "result", "subtype": "success", "session_id": session, "uuid": "u", "result": text}
    return json.dumps(line | usage | more)


def _read(*lines):
    sessions, output = Sessions(), "\n".join(lines).encode()
    for start in range(0, len(output), 7):
        sessions.feed(output[start : start + 7])
    sessions.finish()
    return sessions


def test_a_script_keeps_its_own_lines_and_pays_for_every_session():
    sessions = _read("Starting", _result("a", "Überall", 0.5), '{"type": "note"}', _result("b", "Two", 0.25), "Bye")
    assert sessions.text == 'Starting\nÜberall\n{"type": "note"}\nTwo\nBye'
    assert (sessions.usage.cost_usd, sessions.usage.tokens, sessions.outcome()) == (0.75, 12, {})


def test_other_json_is_no_session_and_a_broken_session_is_a_failure():
    assert not _read('{"type": "result", "session_id": "a"}', '[{"thread_id": 1}]', '{"session_id": ')
    cut = _read('{"type":"thread.started","thread_id":"t"}', '{"type":"item.completed","item":7}', '{"type":"tur')
    assert cut.outcome() == {"status": "failed", "summary": "The session ended before its answer"}


def test_a_wrong_orbit_key_fails_the_run(machine, orbit, owner, client):
    machine.run("orbit", "connect", client, "--write")
    config = machine.home / (".codex/config.toml" if client == "codex" else ".claude.json")
    config.write_text(config.read_text().replace(orbit.agent_key, "orbit_wrong"))
    if client == "codex":
        machine.run(*WRAPPED, *HEADLESS[client], "-c", "mcp_servers.orbit.required=true", "Go", status=1)
    else:
        machine.run(*WRAPPED, "claude", "-p", "--verbose", "--output-format", "stream-json", "Go")
    [run] = runs(owner)
    assert run["status"] == "failed" and ("orbit" in run["summary"].lower() or "401" in run["summary"])
