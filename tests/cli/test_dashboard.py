import re
import signal
import subprocess
import webbrowser
from pathlib import Path

import httpx2

from tests.support import needs
from tests.support.servers import environment, server_process


def opened(link):
    return httpx2.get(link, follow_redirects=True, trust_env=False, timeout=60)


def test_open_gives_the_browser_a_link_that_signs_in(cli, orbit, monkeypatch):
    links = []
    monkeypatch.setattr(webbrowser, "open", links.append)
    assert cli("open").out.split() == links
    assert "Welcome to Orbit" in opened(links[0]).text


def test_a_qr_code_for_a_loopback_address_says_that_no_phone_can_use_it(cli, orbit):
    local = cli("open", "--qr")
    assert "█" in local.out and "ORBIT_PUBLIC_URL" in local.err
    orbit.runtime.settings.public_url = "https://orbit.example.com"
    public = cli("open", "--qr")
    assert "https://orbit.example.com/sign-in?code=" in public.out and public.err == ""


def test_only_the_first_start_prints_a_link(home):
    with server_process(home):
        [link] = re.findall(r"http\S+/sign-in\S+", (home / "server.log").read_text())
        assert "Welcome to Orbit" in opened(link).text
    with server_process(home):
        assert (home / "server.log").read_text().count("/sign-in") == 1


def test_briefing_prints_the_day(cli, scout):
    scout.result(content="Rivals\nOne cut its price.\x1b[2J")
    scout.message(text="Shall we follow?", needs_reply=True)
    printed = cli("briefing").out
    assert printed.startswith("1 thing needs you, 1 shipped.") and "\x1b" not in printed
    assert "- Question: Shall we follow?\n\nSHIPPED\n- scout\n  - Rivals: One cut its price." in printed
    assert cli("briefing", "--date", "2030-03-03", "--json").json["shipped"] == []
    assert "DAY BY DAY\n- Mon 4 Mar: 0 done, 1 shipped, " in cli("briefing", "--week").out


def test_the_demo_touches_no_real_data_and_leaves_nothing_behind(home):
    settings = environment(home, "postgresql://nobody@db.invalid/real", public_url="https://orbit.example.com")
    command = [needs.program("orbit"), "demo", "--no-browser"]
    with subprocess.Popen(command, env=settings, stdout=subprocess.PIPE, text=True) as demo:
        try:
            link = next(line for line in demo.stdout if "/sign-in" in line).strip()
            throwaway = next(re.search(r"ORBIT_HOME=(\S+)", line)[1] for line in demo.stdout if "ORBIT_HOME" in line)
            assert "Sample data" in opened(link).text
        finally:
            demo.send_signal(signal.SIGINT)
    assert demo.returncode == 0
    assert not Path(throwaway).exists() and list(home.iterdir()) == []
