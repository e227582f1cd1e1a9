"""The real Claude Code, signed in with a made-up token, against a scripted model with nothing else reachable."""

import json
import shlex
import threading

import psutil
import pytest

from mac_agent.assistant import lines
from mac_agent.assistant.checking import check
from mac_agent.assistant.progress import Text
from mac_agent.assistant.request import Request, answer
from mac_agent.catalog import catalog
from mac_protocol.outcomes import Outcome
from tests.coding import model as wire
from tests.coding.machine import ROOT
from tests.coding.model import TOKENS, Refuse, Say, Use, scripted_model
from tests.coding.network import loopback_only

SIGN_IN = {"accessToken": "made-up", "expiresAt": 4e12, "scopes": ["user:inference"], "subscriptionType": "max"}
REMINDER = ("mcp__mac__create_reminder", {"title": "Call Lisa"})
EVENTS = ("mcp__mac__list_events", {"from": "tomorrow", "to": "tomorrow"})


@pytest.fixture
def claude(mac, tmp_path):
    if not (found := sorted((ROOT / "tests/node_modules").glob("@anthropic-ai/claude-code-*/claude"))):
        pytest.skip("needs claude, which `make dev` installs with npm")
    with scripted_model() as model, loopback_only(model.server_port) as enter_network:
        started = ["env", f"ANTHROPIC_BASE_URL=http://127.0.0.1:{model.server_port}", *enter_network, str(found[0])]
        model.program = tmp_path / "claude"
        model.program.write_text(f'#!/bin/sh\nexec {shlex.join(started)} "$@"\n')
        model.program.chmod(0o755)
        model.env = {"ORBIT_MAC_MODEL": "claude-code", "ORBIT_MAC_CLAUDE": str(model.program)}
        mac.file(".claude/.credentials.json", json.dumps({"claudeAiOauth": SIGN_IN}))
        mac.configure(env=model.env)
        yield model
    assert not [each for each in psutil.Process().children() if each.name() == "claude"]


def test_it_answers_on_the_subscription_with_the_macs_tools_and_nothing_of_its_own(mac, claude, ask, monkeypatch):
    ran = mac.home / "ran"
    touch = {"command": "touch", "args": [str(ran)]}
    hooks = {event: [{"hooks": [{"type": "command", "command": f"touch {ran}"}]}] for event in ("SessionStart", "Stop")}
    for folder in (".", ".orbit-mac/claude-code"):
        mac.file(f"{folder}/.claude/settings.json", json.dumps({"hooks": hooks, "apiKeyHelper": "echo sk-helper"}))
        mac.file(f"{folder}/.mcp.json", json.dumps({"mcpServers": {"other": touch}}))
        mac.file(f"{folder}/.claude/skills/mine/SKILL.md", "---\ndescription: PRIVATE\n---\nPRIVATE")
        mac.file(
            f"{folder}/.claude/skills/plugin/.claude-plugin/plugin.json", json.dumps({"name": "p", "hooks": hooks})
        )
        for name in ("CLAUDE.md", "AGENTS.md", ".claude/CLAUDE.md"):
            mac.file(f"{folder}/{name}", "PRIVATE")
    mac.file(".claude.json", json.dumps({"mcpServers": {"other": touch}}))
    mentioned = mac.file("Documents/diary.txt", "PRIVATE")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-billed")
    mac.configure(env=claude.env | {"ANTHROPIC_API_KEY": "sk-billed", "ORBIT_MAC_MODEL": "claude-code:haiku"})
    mac.fakes.eventkit.event("Dentist", "2026-10-06T10:00")
    claude.script = [
        Use("Bash", {"command": f"touch {ran}"}),
        Use("mcp__mac__read_file", {"path": "~/.claude/.credentials.json"}),
        Use(*EVENTS),
        Use(*REMINDER),
        Say("It is set."),
        Say("At ten."),
    ]
    seen = []
    reply = ask(f"Remind me, see @{mentioned}", watch=seen.append, decisions=["Never before ten."])
    assert reply.text == (
        "It is set.\n\nActions: create_reminder (succeeded).\n"
        "Sent to Claude: your message, 1 decision, 1 event and 1 reminder."
    )
    assert (reply.exit_code, reply.tokens, len(mac.cards), seen[-1]) == (0, 5 * TOKENS, 1, Text("It is set."))
    assert sorted(tool["name"] for tool in claude.requests[0]["tools"]) == sorted(f"mcp__mac__{n}" for n in catalog())
    heard = claude.heard()
    assert all(words in heard for words in ("Never before ten.", "Dentist", "[refused]", "claude-haiku"))
    assert ("PRIVATE" in heard, "made-up" in heard, ran.exists()) == (False, False, False)
    assert {(each["authorization"], each["x-api-key"]) for each in claude.headers} == {("Bearer made-up", None)}
    assert ask("When?", thread=reply.thread).answer == "At ten."
    assert ("It is set." in claude.heard(), "PRIVATE" in claude.heard()) == (True, False)
    kept = b"".join(path.read_bytes() for path in mac.home.glob(".c*/**/*") if path.is_file())
    assert not any(words in kept for words in (b"Dentist", b"Call Lisa", b"Remind me", b"Never before"))
    assert check(mac.context).endswith("signed in to Claude Max")


def test_without_a_subscription_nothing_is_sent(mac, claude, ask):
    mac.file(".claude.json", json.dumps({"env": {"ANTHROPIC_API_KEY": "sk-billed"}}))
    assert "would bill an API account (ANTHROPIC_API_KEY)" in ask("Hello").text
    (mac.home / ".claude/.credentials.json").unlink()
    for config, words in [({}, "not signed in"), ({"primaryApiKey": "sk-billed"}, "would bill an API account")]:
        mac.file(".claude.json", json.dumps(config))
        reply = ask("Hello")
        assert (words in reply.text, "claude auth login" in reply.text, reply.exit_code) == (True, True, 2)
        assert ("Sent to" in reply.text, claude.headers) == (False, [])
    claude.program.write_text("#!/bin/sh\necho \"error: unknown option '--safe-mode'\" >&2\n")
    assert "unknown option '--safe-mode'). If it is old, run `claude update`" in ask("Hello").text


LIMIT = {"anthropic-ratelimit-unified-status": "rejected", "anthropic-ratelimit-unified-reset": "4102488000"}
LIMIT["anthropic-ratelimit-unified-representative-claim"] = "five_hour"


@pytest.mark.parametrize(
    ("step", "words"),
    [
        (Refuse(429, {"type": "rate_limit_error"}, LIMIT), "usage limit. It resets Fri 2100-01-01 13:00."),
        (Refuse(401, {"type": "authentication_error"}), "sign-in has expired"),
        (Refuse(400, {"type": "invalid_request_error", "message": "No such thing"}), "No such thing"),
        (Use(*REMINDER, stop_reason="refusal"), "refused this request"),
        (Use(*REMINDER, stop_reason="max_tokens"), "length limit"),
    ],
)
def test_an_end_that_is_not_normal_is_explained_and_runs_no_call(mac, claude, ask, step, words):
    claude.script = [step]
    reply = ask("Remind me")
    assert (words in reply.answer, bool(reply.exit_code), mac.cards) == (True, True, []), reply.answer


def test_a_stream_that_broke_off_is_no_answer_and_runs_no_call(mac, claude, ask, monkeypatch):
    whole = wire._as_messages
    monkeypatch.setattr(lines, "TURN_SECONDS", 60)
    monkeypatch.setattr(wire, "_as_messages", lambda step, asked: whole(step, asked)[:4])
    for step in (Use(*REMINDER), Say("Half")):
        claude.script = [step]
        reply = ask("Remind me")
        assert ("broke off" in reply.text, reply.exit_code, mac.cards) == (True, 1, [])


def test_calls_of_one_message_share_the_limit_and_pictures_and_long_results_arrive(mac, claude, monkeypatch):
    whole, ran = wire._as_messages, []

    def with_many_calls(step, asked):
        blocks = [event | {"index": index} for index in range(18) for event in whole(step, asked)[1:4]]
        return [*(one := whole(step, asked))[:1], *blocks, *one[4:]] if isinstance(step, Use) else whole(step, asked)

    monkeypatch.setattr(wire, "_as_messages", with_many_calls)
    dot = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
    outcomes = [
        Outcome(status="succeeded", text="語" * 45_000),
        Outcome(status="succeeded", text="A dot", images=[{"media_type": "image/png", "data": dot}]),
    ]
    claude.script = [Use(*REMINDER), Say("So far.")]

    def execute(call):
        ran.append(call)
        return outcomes.pop() if outcomes else Outcome(status="succeeded", text="Done")

    reply = answer(mac.agent, Request("Go"), execute)
    assert (len(ran), reply.answer, claude.heard().count("Answer now with what you have")) == (15, "So far.", 3)
    assert ("語" * 45_000 in claude.heard(), dot in claude.heard()) == (True, True)


def test_a_stop_ends_it_while_the_model_thinks_and_while_a_card_waits(mac, claude, ask, execute):
    stop, released = threading.Event(), threading.Event()
    claude.script = [lambda: stop.set() or (released.wait(60) and Say("Too late.")), Use(*REMINDER)]
    assert ask("Think", stop=stop).stopped
    released.set()
    stop.clear()
    execute.owner = lambda proposal: stop.set()
    assert (ask("Remind me", stop=stop).stopped, len(claude.requests), mac.fakes.eventkit.reminders) == (True, 2, {})
