import asyncio
import json
import platform
import plistlib
import shutil

import pytest
from mcp import Client, StdioServerParameters

from mac_agent import settings
from mac_agent.catalog import catalog
from mac_agent.cli import launchd
from mac_agent.cli.parser import parse
from tests.mac_agent.launcher import ROOT, command


def names(done):
    return [row.split()[0] for row in done.out.splitlines()]


def test_tools_lists_what_is_granted_or_all(shell):
    assert names(shell("tools", "--grant", "files=destructive,*=none")) == ["delete_file"]
    assert names(shell("tools", "--all")) == list(catalog())
    assert {tool["class"] for tool in json.loads(shell("tools", "--json", "--read-only").out)} == {"read"}


def test_another_system_says_what_needs_macos(shell, monkeypatch):
    monkeypatch.setattr(settings, "is_macos", lambda: False)
    done = shell("tools")
    assert names(done) == ["list_folder", "read_file", "move_file", "trash_file", "write_file"] and "macOS" in done.err
    assert [shell(each).code for each in ("doctor", "install", "uninstall")] == [0, 3, 3]


def test_doctor_shows_states_and_prompts_only_on_request(mac, shell):
    statuses, only_notes = mac.fakes.automation, ("--grant", "notes=read,*=none")
    statuses["com.apple.Notes"] = -1743
    done = shell("doctor", *only_notes)
    [row] = [row for row in done.out.splitlines() if row.startswith("Automation: Notes")]
    assert done.code == 3 and "denied" in row and "Privacy & Security > Automation" in row
    statuses |= {"com.apple.Notes": -1744, "com.apple.Music": -1744}
    assert shell("doctor", *only_notes).code == 0 and statuses["com.apple.Notes"] == -1744
    shell("doctor", "--request", *only_notes)
    assert statuses == {"com.apple.Notes": 0, "com.apple.Music": -1744}


def test_the_self_test_reads_changes_nothing_and_prints_no_content(mac, shell):
    mac.fakes.notes.start().add("Hunter2")
    grant = ("--grant", "files=all,notes=all,calendar=all,reminders=all,contacts=all,photos=all,*=none")
    done = shell("doctor", "--self-test", *grant)
    passed = {row.split()[0] for row in done.out.splitlines() if " ok in " in row}
    assert (done.code, passed) == (0, set(names(shell("tools", "--read-only", *grant)))), done.out
    assert "Hunter2" not in done.out and mac.fakes.osascript.writes == []
    mac.fakes.osascript.garble()
    assert shell("doctor", "--self-test", *grant).code == 1


def test_install_writes_a_private_job_that_runs_with_the_same_options(mac, shell, monkeypatch):
    state, file = mac.home / "job", mac.home / "Library/LaunchAgents/local.orbit.mac.plist"
    mac.fakes.world.program(launchd.LAUNCHCTL, shutil.copy(ROOT / "tests/support/launchctl.sh", mac.home))
    assert shell("install").code == 2
    monkeypatch.setenv("ORBIT_KEY", "orbit_secret")
    monkeypatch.setenv("ORBIT_PUBLIC_URL", "https://orbit.example")
    assert shell("install", "--grant", "-open_url", "--air-gap", "--confirm", "local").code == 0
    job = plistlib.loads(file.read_bytes())
    options = parse(job["ProgramArguments"][3:])
    assert (options.grant, options.air_gap, options.confirm) == (["-open_url"], True, "local")
    assert job["EnvironmentVariables"]["ORBIT_KEY"] == "orbit_secret" and file.stat().st_mode & 0o077 == 0
    assert job["EnvironmentVariables"]["ORBIT_PUBLIC_URL"] == "https://orbit.example"
    monkeypatch.setattr(platform, "mac_ver", lambda: ("15.3", ("", "", ""), "arm64"))
    monkeypatch.setenv("ORBIT_URL", "http://192.168.1.20:7420")
    again = shell("install")
    assert (again.code, state.read_text(), "> Local Network" in again.out) == (0, "running\n", True)
    assert shell("uninstall").code == 0 and not file.exists() and state.read_text() == "releasing\n"


def test_a_misspelt_address_does_not_lead_to_the_default_one(shell, monkeypatch):
    monkeypatch.setenv("ORBIT_ULR", "https://orbit.example")
    done = shell("run")
    assert (done.code, "Did you mean ORBIT_URL?" in done.err) == (2, True)


@pytest.mark.parametrize("database", ["sqlite"])
def test_run_refuses_a_key_that_is_not_this_macs(orbit, shell, monkeypatch):
    monkeypatch.setenv("ORBIT_URL", orbit.url)
    assert shell("run").code == 2
    monkeypatch.setenv("ORBIT_KEY", orbit.agent("scout", mac_access=True).key)
    assert "role mac" in shell("run").err
    monkeypatch.setenv("ORBIT_KEY", orbit.agent("studio", role="mac").key)
    assert shell("run", "--agent-id", "laptop").code == 4
    assert orbit.owner.get("/agents")["items"] == []


def test_mcp_serves_the_granted_tools_with_a_dialog_as_the_card(mac):
    mac.fakes.dialogs.press("Create", "Decline")
    process = command(mac, "mcp", "--grant", "files=write,*=none")
    server = StdioServerParameters(command=process["args"][0], **process | {"args": process["args"][1:]})

    async def session():
        async with Client(server) as client:
            listed = await client.list_tools()
            return listed, [await client.call_tool("write_file", {"path": f"~/{n}", "content": "x"}) for n in "ab"]

    listed, results = asyncio.run(session())
    assert [tool.name for tool in listed.tools] == ["move_file", "trash_file", "write_file"]
    assert [(each.is_error, each.structured_content["status"]) for each in results] == [
        (False, "succeeded"),
        (True, "declined"),
    ]
