import plistlib
import shutil
import sys
from pathlib import Path

import pytest

from app.cli.commands import service
from app.cli.service_files import Launchd, Systemd
from orbit_client import launchd


@pytest.fixture(autouse=True)
def calls(tmp_path, monkeypatch):
    """Stand-ins for systemctl and launchctl, which note how they were called."""
    folder, log = tmp_path / "bin", tmp_path / "calls"
    folder.mkdir()
    log.touch()
    for name in ("systemctl", "launchctl"):
        (folder / name).write_text(
            f'#!/bin/sh\necho "$*" >> "{log}"\n[ -z "$BROKEN" ] || {{ echo no bus >&2; exit 1; }}'
        )
        (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.setattr(sys, "argv", ["/opt/my 100% tools/orbit"])
    monkeypatch.setattr(service, "service_manager", Systemd)
    return lambda: log.read_text().splitlines()


def test_a_unit_carries_the_servers_settings_as_text_and_no_clients_key(cli, calls, home, monkeypatch):
    monkeypatch.setenv("ORBIT_DATABASE_URL", 'postgresql://u:p%40"$x@db/orbit')
    monkeypatch.setenv("ORBIT_KEY", "orbit_client_key")
    cli("service", "install", "--port", "7500")
    unit = Systemd().path.read_text()
    assert 'ExecStart="/opt/my 100%% tools/orbit" "serve" "--host" "127.0.0.1" "--port" "7500"\n' in unit
    assert 'Environment="ORBIT_DATABASE_URL=postgresql://u:p%%40\\"$x@db/orbit"\n' in unit
    assert f"ORBIT_HOME={home}" in unit and "orbit_client_key" not in unit
    assert calls() == ["--user daemon-reload", "--user enable --now orbit.service"]


def test_uninstalling_stops_the_server_and_can_be_repeated(cli, calls):
    cli("service", "install")
    cli("service", "uninstall")
    assert calls()[-1] == "--user disable --now orbit.service" and not Systemd().path.exists()
    assert "not installed" in cli("service", "uninstall").out


def test_a_launchd_agent_is_reloaded_when_installed_again(cli, home, tmp_path, monkeypatch):
    monkeypatch.setattr(service, "service_manager", Launchd)
    shutil.copy(Path(__file__).parents[1] / "support/launchctl.sh", tmp_path / "bin/launchctl")
    job = tmp_path / "bin/job"
    cli("service", "install")
    cli("service", "install", "--port", "7500")
    agent = plistlib.loads(Launchd().path.read_bytes())
    assert (agent["KeepAlive"], agent["ProgramArguments"][-1]) == (True, "7500")
    assert agent["EnvironmentVariables"]["ORBIT_HOME"] == str(home)
    assert job.read_text() == "running\n"
    job.write_text("stuck\n")
    monkeypatch.setattr(launchd, "_PATIENCE_SECONDS", 0)
    assert "has not stopped" in cli("service", "uninstall", status=1).err and Launchd().path.exists()


def test_a_failure_says_why_and_leaves_nothing_behind(cli, monkeypatch):
    monkeypatch.setenv("BROKEN", "1")
    assert "no bus" in cli("service", "install", status=1).err
    assert not Systemd().path.exists()


def test_a_server_started_by_hand_must_be_stopped_first(cli, calls, orbit):
    assert "already using" in cli("service", "install", status=1).err
    assert "ExecStart" in cli("service", "install", "--print").out
    assert calls() == []
