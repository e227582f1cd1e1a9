"""Schemathesis over the whole OpenAPI description. ORBIT_TEST_FUZZ_EXAMPLES=100 makes a long run of every phase."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from app.notifications import channels
from tests.compatibility import sample
from tests.support import needs

LONG_RUN = os.environ.get("ORBIT_TEST_FUZZ_EXAMPLES")
# The lists whose items' names can follow them in a path.
LISTS = {"tables": "table_ref", "projects": "slug"} | dict.fromkeys(
    ["agents", "decisions", "deliveries", "destinations", "entries", "files", "inbox", "macs", "runs", "sign-ins"], "id"
)


@pytest.fixture
def addresses_called(monkeypatch, receiver):
    """A second guard after the hooks: the server is stopped from calling anything but the receiver."""
    called, send = set(), channels.send

    def send_to_receiver(notice, destination):
        called.add(url := destination.url if destination else notice.url)
        if url not in (receiver.url, receiver.apprise_url):
            raise channels.NotDelivered("Not the receiver.")
        send(notice, destination)

    monkeypatch.setattr(channels, "send", send_to_receiver)
    return called


def what_exists(orbit, receiver, keys):
    parts = {name: [item[field] for item in orbit.owner.get(f"/{name}")["items"]] for name, field in LISTS.items()}
    calls = [call["id"] for call in orbit.owner.get(f"/macs/{sample.MAC}/calls")["items"]]
    return {
        "url": receiver.url,
        "apprise_url": receiver.apprise_url,
        "keys": keys | {"owner": orbit.owner.key},
        "roles": [("/api/v1/mac/", "mac"), ("/api/v1/tools/mac_", "mac_access"), ("/", "owner")],
        "agents": {"owner": "scout", "mac_access": "assistant"},
        "parts": parts | {"calls": calls, "mac-calls": calls, "versions": [1, 2], "images": [0]},
        "arguments": {
            "id": parts["entries"] + parts["decisions"],
            "entry_id": parts["entries"],
            "supersedes": parts["entries"] + parts["decisions"],
            "reply_to": [message["id"] for message in orbit.owner.get("/messages")["items"]],
            "table_ref": parts["tables"],
            "project": parts["projects"],
            "scope": ["all", "project:sales"],
            "to": ["all", "owner", "sales"],
            "resolution": ["approve", "reject", "dismiss", "reply"],
            "version": [1, 2],
            "instance": [sample.MAC_INSTANCE],
            "mac": [sample.MAC],
        },
    }


@pytest.mark.timeout(0 if LONG_RUN else 1200)
def test_no_call_is_answered_500(orbit, receiver, addresses_called, tmp_path):
    keys = sample.fill(orbit, receiver)
    (tmp_path / "given.json").write_text(json.dumps(what_exists(orbit, receiver, keys)))
    # Streams and long polls now end at once. The only other change is that /readyz answers 503.
    orbit.runtime.begin_stopping()
    (tmp_path / "schemathesis.toml").write_text(
        '[[operations]]\ninclude-path = "/readyz"\nchecks.not_a_server_error.expected-statuses = [405, 503]\n'
    )
    # Schemathesis waits only 10 s for a description, which a busy machine can need to build it.
    (tmp_path / "openapi.json").write_bytes(orbit.http.get("/openapi.json").content)
    command = [needs.program("schemathesis"), "run", "openapi.json", f"--url={orbit.url}"]
    command += ["--checks=not_a_server_error"]
    command += ["--seed=1", "--generation-database=none", "--suppress-health-check=all", "--no-shrink"]
    command += ["--max-redirects=0", "--request-timeout=60", "--warnings=off", f"--max-examples={LONG_RUN or 6}"]
    hooks = {"SCHEMATHESIS_HOOKS": Path(__file__).with_name("fuzzing_hooks.py"), "ORBIT_TEST_FUZZ_FOLDER": tmp_path}
    run = subprocess.run(command + ([] if LONG_RUN else ["--phases=fuzzing"]), env=os.environ | hooks, cwd=tmp_path)

    answers = [json.loads(line) for line in (tmp_path / "answers.jsonl").read_text().splitlines()]
    assert {operation for operation, status in answers if status >= 500} <= {"GET /readyz"}
    assert run.returncode == 0
    paths = orbit.http.get("/openapi.json").json()["paths"]
    operations = {f"{method.upper()} {path}" for path in paths for method in paths[path]}
    assert {operation for operation, status in answers if status != 401} >= operations
    succeeded = {operation for operation, status in answers if status < 300}
    print(f"{len(answers):,} calls; {len(succeeded)} of {len(operations)} operations also succeeded.")
    assert len(succeeded) > len(operations) / 2
    assert addresses_called <= {receiver.url, receiver.apprise_url}
