"""`orbit-mac mcp` under a client that macOS denies everything, beside an agent that it does not."""

import asyncio
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import pytest
from mcp import Client, StdioServerParameters

from mac_agent import prompts
from mac_agent.calls import Call, Mac
from mac_agent.catalog import catalog
from mac_agent.control.client import Control
from mac_agent.control.forwarding import Forwarding
from mac_agent.control.hosting import Host
from mac_agent.control.messages import MCP_CLIENT, ForwardedCall
from mac_protocol.grants import Policy
from tests.mac_agent.launcher import command, running
from tests.support.clock import eventually

TODAY = {"from": "today", "to": "today"}


def client(mac, grant="", **env):
    forwarding = Forwarding(Mac(replace(mac.agent.settings, policy=Policy.parse(grant, catalog()), env=env)))
    return lambda name, arguments, **more: forwarding.call(Call(name, arguments, MCP_CLIENT, **more))


def test_following_the_advice_gets_a_denied_client_its_calendar(mac):
    """The fakes' permissions are those of one process, as a Mac's are those of one app."""
    mac.fakes.eventkit.privacy[0].status = 2
    call = client(mac, "calendar=read,reminders=read,*=none", ORBIT_MAC_LIMITS="list_reminders=1")
    assert "runs `orbit-mac panel` in Terminal" in call("list_events", TODAY).text
    with running(mac, "panel", "--grant", "reminders=none"):
        eventually(Control(mac.agent.settings).is_running)
        assert call("list_events", TODAY).status == "succeeded"
        assert call("create_event", {"title": "x", "start": "tomorrow 9:00"}).status == "refused"
        # What the agent does not grant runs in the client's process, as far as macOS lets it.
        assert [call("list_reminders", {}).status for _ in range(2)] == ["succeeded", "refused"]
        mac.fakes.eventkit.privacy[1].status = 2
        assert "with the same --grant" in client(mac)("list_reminders", {}).text


def test_a_real_mcp_process_has_its_work_done_by_the_agent_which_asks_the_owner(mac, control):
    mac.fakes.dialogs.press("Create")
    process = command(mac, "mcp", "--grant", "reminders=write,*=none")
    server = StdioServerParameters(command=process["args"][0], **process | {"args": process["args"][1:]})

    async def session():
        async with Client(server) as mcp:
            return await mcp.call_tool("create_reminder", {"title": "Call"}), await mcp.call_tool("list_reminders", {})

    assert [each.structured_content["status"] for each in asyncio.run(session())] == ["succeeded", "refused"]
    assert len(mac.fakes.eventkit.reminders) == 1 and "asked by an MCP client" in mac.fakes.dialogs.shown[0]


@pytest.mark.parametrize(("agents", "callers"), [("*=all", "calendar=write"), ("*=all", ""), ("*=none", "*=all")])
def test_a_call_needs_the_grants_of_both(mac, agents, callers):
    mac.configure(grant=agents)
    wanted = ForwardedCall(id="1", name="list_events", arguments=TODAY, grant=callers, air_gap=False)
    with closing(Host(mac.agent)):
        assert Control(mac.agent.settings).call(wanted, threading.Event())[0].status == "refused"


def test_with_a_shell_the_card_waits_in_the_panel_until_the_client_gives_up(mac, control):
    stop, events = threading.Event(), []
    with control.agent.listening(events.append, shell=True), ThreadPoolExecutor() as pool:
        outcome = pool.submit(client(mac), "create_reminder", {"title": "Call"}, stop=stop)
        eventually(lambda: control.status().badge == "1")
        stop.set()
        eventually(lambda: control.status().needs_owner == 0)
    assert (outcome.result().code, mac.fakes.eventkit.reminders) == ("stopped", {})
    assert "show" in [event.kind for event in events]


def test_a_prompt_that_ends_its_process_ends_only_a_child(mac, monkeypatch):
    mac.configure(prompts_apart=True)
    mac.fakes.photos.status = 0
    monkeypatch.setattr(prompts, "CHILD", (sys.executable, "-c", "import os; os.kill(os.getpid(), 9)"))
    outcome = mac.call("search_photos")
    assert (outcome.code, "in Terminal" in outcome.text, mac.fakes.photos.prompts) == ("not_permitted", True, 0)
    fakes = "from tests.mac_agent.launcher import *; install_all(*map(Path, sys.argv[1:3]), pytest.MonkeyPatch())"
    child = (sys.executable, "-c", f"{fakes}; from mac_agent import prompts; prompts.main()")
    monkeypatch.setattr(prompts, "CHILD", (*child, str(mac.home), str(mac.fakes.world.folder)))
    monkeypatch.setenv("HOME", str(mac.home))
    mac.ok("search_photos")
