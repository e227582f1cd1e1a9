"""The programs of 1.0.0 against today's server, and the services that 1.0.0 installed on today's code."""

import os
import plistlib
import shlex
import socket
import subprocess
from contextlib import contextmanager
from datetime import UTC, datetime

import httpx2
import pytest

from tests.support import needs
from tests.support.clock import eventually

# What the `orbit` script of 1.0.0 does. Its first argument is the path at which it was installed.
ORBIT = "import sys; del sys.argv[0]; from app.cli.main import main; sys.exit(main())"
CLIENT = """
import orbit_client

with orbit_client.Orbit() as orbit:
    with orbit.run("scout", task="Compare prices") as run:
        run.event("Reading the catalogues")
        run.result("A teapot costs 30 euros.")
        run.summary, run.cost_usd = run.context["active_decisions"][0]["text"], 0.04
    try:
        orbit.call("get", id="ent_missing")
    except orbit_client.Refused as refusal:
        print(refusal.status, orbit_client.__file__)
"""


@pytest.fixture
def database():
    return "sqlite"


@pytest.fixture
def clock():
    return lambda: datetime.now(UTC)


@contextmanager
def started(**command):
    """Gives a function that waits for a check to be true, and fails if the program ends first."""
    with subprocess.Popen(**command, stdin=subprocess.DEVNULL) as process:

        def wait_for(check):
            eventually(lambda: process.poll() is not None or check(), seconds=120)
            assert process.poll() is None

        try:
            yield wait_for
        finally:
            process.terminate()


def the_run(owner):
    (run,) = owner.get("/runs")["items"]
    run = owner.get(f"/runs/{run['id']}")
    events = [event["message"] for event in run["events"]]
    return run, events, [owner.get(f"/entries/{item['id']}")["content"].strip() for item in run["shipped"]]


def test_the_python_client_completes_a_run(old, orbit, owner):
    owner.post("/decisions", text="Quote prices in euros.")
    assert old.output("-c", CLIENT, ORBIT_HOME=orbit.home) == f"404 {old.folder}/orbit_client/__init__.py\n"
    run, events, results = the_run(owner)
    assert (run["status"], run["summary"], run["cost_usd"]) == ("completed", "Quote prices in euros.", 0.04)
    assert (events, results) == (["Reading the catalogues"], ["A teapot costs 30 euros."])


def test_orbit_run_completes_a_run(old, orbit, owner):
    owner.post("/decisions", text="Quote prices in euros.")
    job = ["sh", "-c", 'echo Measuring >&2; grep -o "Quote prices in euros" "$ORBIT_CONTEXT"']
    old.output(
        "-c", ORBIT, "orbit", "run", "--agent", "disk", "--schedule", "@daily", "--", *job, ORBIT_HOME=orbit.home
    )
    run, events, results = the_run(owner)
    assert (run["status"], events, results) == ("completed", ["Measuring"], ["Quote prices in euros"])
    assert owner.get("/agents/disk")["schedule"] == "@daily"


@pytest.fixture
def old_mac(old, orbit, tmp_path):
    """The arguments that start the `orbit-mac` of 1.0.0, on the fakes of 1.0.0."""
    (tmp_path / "mac/Documents").mkdir(parents=True)
    (tmp_path / "mac/Documents/plan.txt").write_text("Ship on Friday")
    variables = {"HOME": tmp_path / "mac", "ORBIT_URL": orbit.url, "ORBIT_KEY": orbit.agent("studio", role="mac").key}
    return lambda *arguments: old.python(*arguments, **variables)


def mac_is_online(owner):
    return any(mac["online"] for mac in owner.get("/macs")["items"])


def read_the_plan(scout):
    return scout.mac_call(name="read_file", arguments={"path": "~/Documents/plan.txt"}, wait_seconds=50)["text"]


def test_orbit_mac_reads_and_carries_out_an_approved_card(old_mac, orbit, owner, tmp_path):
    scout, written = orbit.agent("scout", mac_access=True), tmp_path / "mac/Documents/list.txt"
    with started(**old_mac("-m", "tests.mac_agent.launcher", tmp_path / "fakes", "run")) as wait_for:
        wait_for(lambda: mac_is_online(owner))
        scout.start()
        assert "Ship on Friday" in read_the_plan(scout)

        arguments = {"path": "~/Documents/list.txt", "content": "Milk"}
        call = scout.mac_call(name="write_file", arguments=arguments, wait_seconds=50)
        assert call["status"] == "needs_confirmation" and not written.exists()
        owner.resolve(owner.inbox()[0], "approve")
        assert scout.mac_call(call_id=call["call_id"], wait_seconds=50)["status"] == "succeeded"
        scout.finish()
    assert written.read_text() == "Milk"
    assert [run["status"] for run in owner.get("/runs", agent_id="scout")["items"]] == ["completed"]


INSTALL_MAC = """
import sys
from pathlib import Path
import pytest
from mac_agent.cli import launchd, main
from tests.mac_agent.fakes import install_all

install_all(Path.home(), Path(sys.argv[1]), pytest.MonkeyPatch()).world.program(launchd.LAUNCHCTL, "true")
sys.exit(main(["install", "--grant", "files=read,*=none", "--agent-id", "studio", "--read-only", "--air-gap"]))
"""


def as_a_service(command, variables, home):
    """A service gets no shell's settings. PYTHONPATH stands in for the upgraded installation."""
    inherited = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
    return started(args=command, env=inherited | {"HOME": str(home)} | variables, cwd=home)


def test_the_installed_mac_service_still_starts(old_mac, orbit, owner, tmp_path):
    subprocess.run(**old_mac("-c", INSTALL_MAC, tmp_path / "fakes"), check=True)
    job = plistlib.loads((tmp_path / "mac/Library/LaunchAgents/local.orbit.mac.plist").read_bytes())
    with as_a_service(job["ProgramArguments"], job["EnvironmentVariables"], tmp_path / "mac") as wait_for:
        wait_for(lambda: mac_is_online(owner))
        assert "Ship on Friday" in read_the_plan(orbit.agent("scout", mac_access=True))


def read_launchd(text):
    job = plistlib.loads(text.encode())
    return job["ProgramArguments"], job["EnvironmentVariables"]


def read_systemd(text):
    lines = [line.partition("=") for line in text.splitlines()]
    (command,) = [shlex.split(value) for name, _, value in lines if name == "ExecStart"]
    return command, dict(shlex.split(value)[0].split("=", 1) for name, _, value in lines if name == "Environment")


@pytest.mark.parametrize(("manager", "read"), [("Launchd", read_launchd), ("Systemd", read_systemd)])
def test_the_installed_server_still_starts(old, home, tmp_path, manager, read):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    choose = f"import app.cli.service_files as files; files.service_manager = files.{manager}; "
    install = [needs.program("orbit"), "service", "install", "--print", "--port", port]
    definition = old.output("-c", choose + ORBIT, *install, ORBIT_HOME=home, ORBIT_EMBEDDING_MODEL="none")
    with as_a_service(*read(definition), tmp_path) as wait_for:
        wait_for((home / "server.url").exists)
        assert httpx2.get(f"http://127.0.0.1:{port}/healthz", trust_env=False, timeout=60).is_success
