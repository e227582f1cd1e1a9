"""`orbit-mac doctor` on the shell, and proof that the stand-ins refuse a shell's mistakes."""

import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from mac_agent.control.hosting import Host
from mac_agent.macos.frameworks import load
from mac_agent.shell import checks
from tests.mac_agent.fakes.frameworks import SdkViolation
from tests.mac_agent.shell.test_app import JOB


def findings(done):
    return {row[:24].strip(): row[24:] for row in done.out.partition("\n\n")[2].splitlines()}


def test_doctor_runs_the_page_and_names_each_thing_that_is_wrong(mac, shell, chromium, monkeypatch):
    self_test = ("doctor", "--self-test", "--grant", "*=none")
    monkeypatch.setenv("ORBIT_MAC_MODEL", "ollama:small")
    with closing(chromium.new_context()) as context:
        mac.fakes.desktop.browser = context.new_page()
        done = shell(*self_test)
    found = findings(done)
    assert done.code == 0, done.out
    assert (found["Agent"], found["Web view"]) == ("not running", "runs the panel's page")
    assert "small" in found["Assistant"] and not mac.fakes.desktop.shown and not mac.fakes.carbon.registered

    mac.fakes.desktop.browser, mac.fakes.desktop.page_answer = None, False
    mac.fakes.carbon.other_apps = ["option+space"]
    mac.fakes.world.program(checks.previews.QLMANAGE, "true")
    mac.file(JOB, "<plist")
    monkeypatch.setenv("ORBIT_MAC_MODEL", "small")
    monkeypatch.setattr(checks, "PAGE_SECONDS", 0.2)
    with closing(Host(mac.agent)):
        done = shell(*self_test)
    failed = {name for name, finding in findings(done).items() if finding.startswith("FAILED")}
    assert (done.code, failed) == (1, {"Hotkey", "At login", "Assistant", "Web view", "Thumbnails"})
    assert findings(done)["Agent's permissions"] == "as above"
    monkeypatch.setitem(sys.modules, "WebKit", None)
    assert "`mac` extra" in findings(shell("doctor"))["Menu-bar app"]


def misspelt_callback():
    class Delegate(load("AppKit").NSObject):
        def windowDidLoseKey_(self, notification):
            pass


def off_the_main_thread():
    with ThreadPoolExecutor() as threads:
        threads.submit(lambda: load("AppKit").NSStatusBar.systemStatusBar()).result()


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (misspelt_callback, "windowDidLoseKey_ is not in"),
        (off_the_main_thread, "off the main thread"),
        (lambda: load("WebKit").WKWebView.alloc().loadURL_(None), "loadURL_ is not in"),
        (lambda: load("WebKit").WKNavigationActionPolicyDeny, "PolicyDeny is not in"),
    ],
)
def test_a_planted_mistake_is_rejected(mac, mistake, message):
    with pytest.raises(SdkViolation, match=message):
        mistake()
    mac.fakes.frameworks.violations.clear()
