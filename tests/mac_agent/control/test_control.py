import json
import socket
import stat
import subprocess
import threading
from contextlib import closing

import pytest

from mac_agent.calls import Call
from mac_agent.control.address import socket_path
from mac_agent.control.client import Control
from mac_agent.control.hosting import Host, joined
from mac_agent.hotkey import Hotkey
from mac_protocol.errors import Invalid
from tests.mac_agent.areas.apps.test_frontmost import finder_with, in_front
from tests.mac_agent.fakes.screen import Node
from tests.mac_agent.launcher import command
from tests.support.clock import eventually


def test_a_shell_needs_only_the_events(mac):
    in_front(mac, Node("TextArea", SelectedText="By Friday"))
    with joined(mac.agent) as control, closing(control.events(shell=True)) as events:
        first = next(events).status
        assert (first.shell, first.badge, first.hotkey.label) == (True, "", "⌥Space")
        control.toggle_panel()
        control.toggle_panel()
        control.set_hotkey("Cmd-Shift-K")
        control.pause()
        seen = []
        while not (seen and seen[-1].status and seen[-1].status.paused):
            seen.append(next(events))
        assert [event.kind for event in seen if not event.status] == ["show", "hide"]
        assert seen[-1].status.hotkey == Hotkey("shift+command+k", "⇧⌘K", 40, 768)
        assert {each.name: each.state for each in control.permissions()}["Calendars"] == "granted"
        control.quit()
        assert all(event.kind == "status" for event in events)
    assert not control.is_running()


def test_only_this_user_reaches_the_socket_and_nonsense_gets_an_answer(mac, control):
    state = mac.agent.settings.state
    assert [stat.S_IMODE(path.stat().st_mode) for path in (state, state / "control.sock")] == [0o700, 0o600]
    for sent in ("hello", '{"method": "close"}', '{"method": "pause", "arguments": {"for": 1}}'):
        with socket.socket(socket.AF_UNIX) as connection, socket_path(mac.agent.settings) as path:
            connection.connect(path)
            connection.sendall(sent.encode() + b"\n")
            assert json.loads(connection.recv(9999))["code"] == "invalid"
    assert not control.status().paused


def test_a_long_home_folder_and_a_second_agent(mac):
    mac.configure(home=mac.home / ("long" * 30))
    first, control = Host(mac.agent), Control(mac.agent.settings)
    with closing(Host(mac.agent)) as second:
        assert control.is_running()
        first.close()
        eventually(control.is_running)
        control.quit()
        assert second.agent.ended.is_set()


def test_a_pause_stops_work_and_binds_every_process_but_not_the_owners_own_hand(mac, control, shell):
    mac.file("a.txt")
    with control.agent.stoppable(stop := threading.Event()):
        assert shell("pause").code == 0 and stop.is_set()
    assert "orbit-mac resume" in mac.call("read_file", path="~/a.txt").text
    assert shell("call", "read_file", "--path", "~/a.txt").code == 4
    assert mac.agent.call(Call("read_file", {"path": "~/a.txt"}), None).status == "succeeded"
    assert json.loads(shell("status", "--json").out)["paused"]
    shell("resume")
    assert mac.call("write_file", path="~/b.txt", content="x", meanwhile=control.pause).status == "refused"


def test_the_commands_with_and_without_an_agent(mac, shell, monkeypatch):
    assert (shell("status").code, shell("quit").code) == (1, 0)
    assert [shell("hotkey", keys).code for keys in ("k", "shift+k", "cmd+nope", "ctrl+a+b", "")] == [2] * 5
    assert [shell("hotkey", keys).out for keys in ("⌃⌥-", "F5")] == ["control+option+-\n", "f5\n"]
    with subprocess.Popen(**command(mac, "panel", "--print"), stdout=subprocess.PIPE, text=True) as process:
        try:
            link = process.stdout.readline()
            assert f"process {process.pid}. Nothing needs you on this Mac" in shell("status").out
            assert "running already" in shell("panel", "--read-only").err
            for grant, code in [("*=read", 2), ("*=all", 0)]:
                monkeypatch.setenv("ORBIT_MAC_GRANT", grant)
                second = shell("panel", "--print")
                assert (second.code, "`orbit-mac quit`" in second.err) == (code, True)
            assert shell("panel").code == 0
            assert [each.partition("#")[0] for each in mac.fakes.workspace.opened] == [link.partition("#")[0]]
            assert (shell("quit").code, shell("status").code, process.wait()) == (0, 1, 0)
        finally:
            process.kill()


def test_key_codes_are_those_of_hitoolbox():
    codes = {"a": 0, "b": 11, "5": 23, "0": 29, "p": 35, "l": 37, "\\": 42, ".": 47, "`": 50, "space": 49, "f12": 111}
    assert {key: Hotkey.parse(f"control+{key}").key_code for key in codes} == codes
    with pytest.raises(Invalid, match="no longer type space"):
        Hotkey.parse("space")


def test_the_selection_is_text_files_or_the_page_and_never_a_secret(mac, control):
    def chips():
        return [(chip.kind, chip.value) for chip in control.selection().chips]

    field = Node("TextField", SelectedText="<b>Friday")
    page = Node("Group", Node("WebArea", field, URL="https://ann:pw@example.com/a?b=1#token=x"))
    in_front(mac, field, "com.apple.Safari", inside=page)
    assert chips() == [("text", "<b>Friday"), ("page", "https://example.com/a?b=1")]
    in_front(mac, Node("TextField"), "com.google.Chrome", Document=control.panel_url())
    assert chips() == []
    in_front(mac, Node("TextField", Subrole="AXSecureTextField", SelectedText="hunter2"), "com.example.login")
    assert chips() == []
    finder_with(mac, ["a.txt", "passwords.csv", ".ssh/config"])
    assert chips() == [("file", "~/a.txt")]
