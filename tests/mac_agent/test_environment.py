import socket
import sys

import psutil
import pytest

from mac_agent.assistant.dialogue import model_process
from mac_agent.cli import main
from mac_agent.macos import process
from tests.mac_agent.sites import browser_settings, serving


@pytest.fixture(autouse=True)
def tokens(monkeypatch):
    for name in ("ORBIT_KEY", "GITHUB_TOKEN", "DATABASE_URL", "LC_SECRET", "anything"):
        monkeypatch.setenv(name, "hunter2")


@pytest.mark.parametrize("argv", [["env"], [sys.executable, "-c", "import os; print(os.environ)"]])
def test_a_program_inherits_no_token(argv, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "http://ada:hunter2@proxy.example")
    printed = process.run(argv, timeout=30).stdout
    assert b"PATH" in printed and b"hunter2" not in printed


def test_the_models_process_gets_the_proxy_and_no_token(monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "http://proxy.example")
    ours, theirs = socket.socketpair()
    with ours, theirs, model_process(theirs):
        [child] = [each for each in psutil.Process().children() if "mac_agent.assistant.worker" in each.cmdline()]
        assert "HTTPS_PROXY" in child.environ() and "hunter2" not in child.environ().values()


def test_neither_the_browser_nor_its_driver_inherits_a_token(mac, monkeypatch, tmp_path):
    before, seen = set(psutil.Process().children(recursive=True)), []

    def page(request):
        for driver in set(psutil.Process().children()) - before:
            seen.extend(each.environ() for each in (driver, *driver.children()))
        return "Hi"

    (tmp_path / "typed").write_text("y\n")
    with serving() as site, open(tmp_path / "typed") as typed:
        site.pages["/"] = page
        settings = browser_settings() | {"HOME": str(mac.home), "ORBIT_MAC_BROWSER_ALLOW": f"127.0.0.1:{site.port}"}
        for name, value in settings.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setattr(sys, "stdin", typed)
        assert main(["call", "browser_open", "--url", site.url, "--grant", "browser=all"]) == 0
    assert len(seen) >= 2 and "hunter2" not in str(seen)
