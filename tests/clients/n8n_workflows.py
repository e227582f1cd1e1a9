"""The example workflows in real n8n, which is too large for CI. So pytest collects this file only when it is named:

examples/n8n/install.sh FOLDER && ORBIT_TEST_N8N=FOLDER pytest tests/clients/n8n_workflows.py
"""

import json
import os
import socket
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2
import pytest

from tests.support.clock import eventually
from tests.support.servers import server_process

pytestmark = pytest.mark.timeout(900)

EXAMPLES = Path(__file__).parents[2] / "examples/n8n"
# All that would make n8n call another host.
FEATURES_OFF = """DIAGNOSTICS VERSION_NOTIFICATIONS VERSION_NOTIFICATIONS_WHATS_NEW TEMPLATES DYNAMIC_BANNERS
    PERSONALIZATION LICENSE_AUTO_RENEW COMMUNITY_PACKAGES VERIFIED_PACKAGES UNVERIFIED_PACKAGES
    MCP_COMMUNITY_NODE_DISCOVERY"""
MODULES_OFF = "community-packages,mcp-registry,otel,instance-ai,workflow-builder,quick-connect,agents"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class N8n:
    def __init__(self, installed, folder):
        self.port = free_port()
        self._program = [installed / "node/bin/node", installed / "node_modules/n8n/bin/n8n"]
        settings = {f"{feature}_ENABLED": "false" for feature in FEATURES_OFF.split()} | {
            "USER_FOLDER": folder,
            "ENCRYPTION_KEY": "only-for-this-test",
            "LISTEN_ADDRESS": "127.0.0.1",
            "PORT": self.port,
            "HOST": "127.0.0.1",
            "RUNNERS_BROKER_LISTEN_ADDRESS": "127.0.0.1",
            "RUNNERS_BROKER_PORT": free_port(),
            "LICENSE_DETACH_FLOATING_ON_SHUTDOWN": "false",
            "DISABLED_MODULES": MODULES_OFF,
        }
        self._environment = {f"N8N_{name}": str(value) for name, value in settings.items()}
        self._environment |= {"PATH": f"{installed}/node/bin:{os.defpath}", "HOME": str(folder)}

    def __call__(self, *arguments):
        subprocess.run([*self._program, *arguments], env=self._environment, check=True)

    @contextmanager
    def started(self):
        with subprocess.Popen([*self._program, "start"], env=self._environment) as process:
            try:
                yield
            finally:
                process.terminate()


@pytest.fixture(scope="module")
def orbit(tmp_path_factory):
    with server_process(tmp_path_factory.mktemp("orbit")) as orbit:
        yield orbit


@pytest.fixture(scope="module")
def n8n(orbit, tmp_path_factory):
    folder, workflows = tmp_path_factory.mktemp("n8n"), tmp_path_factory.mktemp("workflows")
    n8n = N8n(Path(os.environ["ORBIT_TEST_N8N"]).absolute(), folder)
    credential = {"id": "orbitAgentKey", "name": "Orbit agent key", "type": "httpBearerAuth"}
    (folder / "credentials.json").write_text(json.dumps([credential | {"data": {"token": orbit.agent_key}}]))
    for example in EXAMPLES.glob("*.json"):
        (workflows / example.name).write_text(example.read_text().replace("http://127.0.0.1:7420", orbit.url))
    n8n("import:credentials", f"--input={folder / 'credentials.json'}")
    n8n("import:workflow", "--separate", f"--input={workflows}")
    return n8n


def runs_of(owner, agent):
    return [owner.get(f"/runs/{run['id']}") for run in owner.get("/runs", agent_id=agent)["items"]]


@pytest.mark.parametrize(("workflow", "agent"), [("orbitHttpRequest", "n8n-http"), ("orbitMcpClient", "n8n-mcp")])
def test_a_workflow_completes_a_run_unless_paused(n8n, owner, workflow, agent):
    owner.post("/decisions", text="Quote euros", scope=f"agent:{agent}")
    n8n("execute", f"--id={workflow}")
    [run] = runs_of(owner, agent)
    assert (run["status"], [event["message"] for event in run["events"]]) == ("completed", ["Writing the report"])
    assert "Followed 1 decisions" in owner.get(f"/entries/{run['shipped'][0]['id']}")["content"]

    owner.patch(f"/agents/{agent}", paused=True)
    n8n("execute", f"--id={workflow}")
    assert len(runs_of(owner, agent)) == 1


def listening(url):
    # n8n tells a GET that it should be a POST once the webhook is registered.
    with suppress(httpx2.TransportError):
        return "POST" in httpx2.get(url, trust_env=False).text


def test_a_workflow_waits_for_the_owner_and_goes_on_with_their_draft(n8n, orbit, owner):
    wake_url = f"http://127.0.0.1:{n8n.port}/webhook/orbit-draft"

    def completed(count):
        runs = [run for run in runs_of(owner, "n8n-mailer") if run["status"] == "completed"]
        return len(runs) == count and runs[0]

    n8n("publish:workflow", "--id=orbitApproveADraft")
    orbit.agent("n8n-mailer").declare(role="Mailer")
    owner.patch("/agents/n8n-mailer", wake_url=wake_url, resume_origin=f"http://127.0.0.1:{n8n.port}/webhook-waiting")
    with n8n.started():
        eventually(lambda: listening(wake_url), seconds=400)
        for turn, option in enumerate(("approve", "reject")):
            owner.post("/agents/n8n-mailer/wake")
            [item] = eventually(lambda: owner.inbox(kind="ask"), seconds=180)
            owner.resolve(item, "answer", option=option, draft='Dear Ada,\n\nit is "€40".')
            run = eventually(lambda turn=turn: completed(2 * turn + 2), seconds=180)
            sent = [owner.get(f"/entries/{each['id']}")["content"] for each in run["shipped"]]
            assert sent == (['Dear Ada,\n\nit is "€40".'] if option == "approve" else [])
    assert orbit.agent("n8n-mailer").start()["answers"] == []


def test_a_message_wakes_a_workflow_that_answers_it(n8n, orbit, owner):
    wake_url = f"http://127.0.0.1:{n8n.port}/webhook/orbit-wake"
    n8n("publish:workflow", "--id=orbitWokenByMessage")
    orbit.agent("n8n-helper").declare(role="Helper")
    with n8n.started():
        eventually(lambda: listening(wake_url), seconds=400)
        owner.patch("/agents/n8n-helper", wake_url=wake_url)
        sent = owner.post("/messages", to="agent:n8n-helper", text='Are you "there"?')
        eventually(lambda: [run for run in runs_of(owner, "n8n-helper") if run["status"] == "completed"], seconds=180)
    [reply] = [message for message in owner.get("/messages")["items"] if message["reply_to"] == sent["id"]]
    assert (reply["to"], reply["text"]) == ("owner", 'Received: Are you "there"?')
