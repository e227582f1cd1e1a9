import os
import plistlib
import shutil
import signal
from contextlib import closing

import pytest
from playwright.sync_api import expect

from mac_agent.cli import launchd
from mac_agent.cli.parser import parse
from mac_agent.control.client import Control
from mac_agent.control.hosting import Host
from mac_agent.control.messages import Event
from tests.mac_agent.areas.apps.test_frontmost import in_front
from tests.mac_agent.fakes.desktop import point
from tests.mac_agent.fakes.screen import Node
from tests.mac_agent.launcher import ROOT, running
from tests.support.clock import eventually

KEY = "option+space"
JOB = "Library/LaunchAgents/local.orbit.mac.plist"


def menu_text(desktop):
    return " ".join(desktop.open_menu())


def test_the_hotkey_shows_the_real_page_with_the_selection_and_escape_hides_it(mac, app, chromium):
    desktop, carbon = mac.fakes.desktop, mac.fakes.carbon
    in_front(mac, Node("TextArea", SelectedText="By Friday"))

    def owner(page):
        expect(page.locator("#standing")).not_to_be_empty()
        carbon.press(KEY)
        assert not desktop.shown  # until the agent has read the selection
        yield lambda: desktop.shown
        panel = desktop.panel
        assert panel.key and panel.responder is desktop.view and panel.floats_over_full_screen_apps
        expect(page.get_by_text("By Friday")).to_be_visible()
        page.keyboard.press("Escape")
        yield lambda: not desktop.shown
        assert not panel.key and len(desktop.loaded) == 1

        # A page that has lost the agent gets a new link when it is next shown.
        page.evaluate("sessionStorage.clear()")
        page.reload()
        expect(page.get_by_role("alert").filter(has_text="expired")).to_be_visible()
        carbon.press(KEY)
        yield lambda: len(desktop.loaded) == 2
        expect(page.locator("#standing")).not_to_be_empty()
        desktop.choose("Quit Orbit")

    with closing(chromium.new_context(viewport={"width": 720, "height": 480})) as context:
        desktop.browser = context.new_page()
        app(owner(desktop.browser))
    assert not Control(mac.agent.settings).is_running()


def test_the_window_and_the_menu_follow_an_agent_that_runs_already(mac, app, shell):
    desktop, carbon, file = mac.fakes.desktop, mac.fakes.carbon, mac.file("Documents/plan #2.txt")

    def owner(agent):
        own = desktop.loaded[0].partition("#")[0]
        others = ("https://example.com/", f"{own}static/orbit.svg", f"{own[:-1]}0/", file.as_uri())
        assert desktop.navigates_to(own) and not any(map(desktop.navigates_to, others))
        keys = {item.keyEquivalent(): item.action() for item in desktop.app.mainMenu().every_item()}
        assert [keys[key] for key in "cvaxz"] == ["copy:", "paste:", "selectAll:", "cut:", "undo:"]

        # Each way of hiding reaches the agent, or the next press would hide a hidden window.
        desktop.screens.append((-800, 200, 800, 400))
        ways = (desktop.panel.resign, lambda: desktop.panel.cancelOperation_(None), lambda: carbon.press(KEY))
        places = {(10, 900): (360, 744), (-5, 300): (-760, 576), (5000, 0): (360, 744)}
        for hide, (pointer, corner) in zip(ways, places.items(), strict=True):
            desktop.pointer = point(*pointer)
            carbon.press(KEY)
            yield lambda: desktop.shown
            assert desktop.panel.values["frameTopLeftPoint"] == corner
            hide()
            yield lambda: not desktop.shown

        desktop.choose("Show Panel")
        yield lambda: desktop.shown
        agent.publish(Event(kind="drag", path="/let/go/too/soon"))
        agent.inbox.items = [object()] * 3
        agent.announce()
        yield lambda: desktop.title == "3"
        desktop.buttons = 1
        agent.publish(Event(kind="drag", path=str(file)))
        yield lambda: desktop.dragged
        assert desktop.dragged == [(str(file), 1)]

        desktop.choose("Pause")
        yield lambda: "Paused. 3 things need you" in desktop.open_menu()
        assert mac.call("list_folder", path="~").status == "refused"
        desktop.choose("Resume")
        yield lambda: "Pause" in desktop.open_menu()
        agent.paused_in_orbit = True
        agent.announce()
        yield lambda: "Paused in Orbit. 3 things need you" in desktop.open_menu()
        assert "agent page" in menu_text(desktop) and "Resume" not in desktop.open_menu()
        desktop.choose("Start at Login")
        yield lambda: "orbit-mac install --app" in menu_text(desktop)
        assert not (mac.home / JOB).exists()
        # Not SIGINT, which a test run that was started in the background ignores.
        os.kill(os.getpid(), signal.SIGTERM)

    with closing(Host(mac.agent)) as host, pytest.MonkeyPatch.context() as patch:
        patch.setattr(host.agent.inbox, "refresh", lambda: None)
        status = host.agent.status
        patch.setattr(host.agent, "status", lambda: status().model_copy(update={"pid": 4711}))
        assert shell("app", "--read-only").code == 2
        assert "process 4711" in app(owner(host.agent)).err
        assert not host.agent.ended.is_set()


def test_a_taken_hotkey_is_named_and_can_be_changed(mac, app, shell):
    desktop, carbon = mac.fakes.desktop, mac.fakes.carbon
    carbon.other_apps = [KEY, "shift+command+space"]
    refusals = {KEY: "", "cmd+shift+space": "another app", "cmd+space": "of macOS", "ctrl+f2": "of macOS"}
    for keys, reason in (refusals | {"optoin+k": "is no hotkey"}).items():
        done = shell("hotkey", keys)
        assert (done.code, reason in done.err) == (2 * bool(reason), True)
    assert shell("hotkey").out == f"{KEY}\n"

    def owner():
        assert desktop.title == "!" and "option+space is taken by another app" in menu_text(desktop)
        carbon.other_apps.remove(KEY)
        assert "taken" not in menu_text(desktop) and carbon.holds(KEY) and desktop.title == ""
        desktop.choose("⇧⌘Space")
        yield lambda: "shift+command+space is taken" in menu_text(desktop)
        assert carbon.holds(KEY)
        desktop.choose("⌃⌥O")
        yield lambda: carbon.holds("control+option+o")
        assert desktop.open_menu()["⌃⌥O"].state() == 1 and desktop.title == ""
        Control(mac.agent.settings).set_hotkey("control+space")
        yield lambda: carbon.holds("control+space")
        carbon.press("control+space")
        yield lambda: desktop.shown
        os.kill(os.getpid(), signal.SIGTERM)

    app(owner())
    carbon.refuses_option_alone = True
    assert "neither control nor command" in shell("hotkey", KEY).err


def test_a_second_app_shows_the_first_ones_panel_and_logging_out_closes_the_agent(mac, app):
    desktop, control = mac.fakes.desktop, Control(mac.agent.settings)

    def owner():
        with running(mac, "app") as second:
            yield lambda: second.poll() is not None and desktop.shown
        assert second.returncode == 0 and "in the menu bar already" in second.log.read_text()
        desktop.app.delegate().applicationWillTerminate_(None)
        assert not (mac.home / ".orbit-mac/control.sock").exists() and not control.is_running()

    app(owner())


def test_the_shell_waits_for_an_agent_that_crashed_and_ends_with_one_that_quits(mac, app):
    desktop, control = mac.fakes.desktop, Control(mac.agent.settings)

    def owner(first):
        first.kill()
        first.wait()
        yield lambda: "Waiting for the agent to start" in desktop.open_menu()
        mac.fakes.carbon.press(KEY)
        assert not control.is_running()
        with running(mac, "panel", "--print", "--read-only"):
            yield lambda: len(desktop.loaded) == 2
            assert "write" not in control.status().grant and "Pause" in desktop.open_menu()
            control.quit_and_wait()

    with running(mac, "panel", "--print", "--read-only") as first:
        eventually(control.is_running)
        app(owner(first))


def test_start_at_login_keeps_the_owners_grant(mac, app, shell, monkeypatch):
    desktop, file = mac.fakes.desktop, mac.home / JOB
    mac.fakes.world.program(launchd.LAUNCHCTL, shutil.copy(ROOT / "tests/support/launchctl.sh", mac.home))

    def job():
        options = parse(plistlib.loads(file.read_bytes())["ProgramArguments"][3:])
        return options.command.__name__, options.grant

    def owner(grant):
        desktop.choose("Start at Login")
        assert job() == ("app", grant) and file.stat().st_mode & 0o077 == 0
        assert desktop.open_menu()["Start at Login"].state() == 1
        desktop.choose("Start at Login")
        assert desktop.open_menu()["Start at Login"].state() == 0
        desktop.choose("Quit Orbit")
        yield lambda: True

    app(owner(["-open_url"]), "--grant", "-open_url")
    assert not file.exists() and not (mac.home / "job").exists()
    with monkeypatch.context() as patch:
        patch.setenv("ORBIT_KEY", "orbit_secret")
        shell("install", "--grant", "*=read")
    installed = file.read_bytes()
    app(owner(["*=read"]))
    assert file.read_bytes() == installed

    with closing(Host(mac.agent)):
        assert "at the next login" in shell("install", "--app").out and (mac.home / "job").read_text() != "running\n"
    assert shell("install", "--app").code == 0 and job() == ("app", [])
    assert (mac.home / "job").read_text() == "running\n"


def test_without_a_desktop_nothing_starts(mac, shell, monkeypatch):
    mac.fakes.frameworks.define(CGSessionCopyCurrentDictionary=lambda: None)
    done = shell("app")
    assert (done.code, "not over SSH" in done.err) == (3, True)
    assert shell("hotkey", "cmd+k").code == shell("doctor").code == 0 and mac.fakes.desktop.app is None
    monkeypatch.setattr("mac_agent.settings.is_macos", lambda: False)
    assert "`orbit-mac panel`" in shell("app").err
