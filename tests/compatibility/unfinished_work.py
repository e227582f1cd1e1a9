"""How the unfinished work in `released/1.0.0` was made. It is kept as a record: never write those files again.

This script ran on the code of 1.0.0, which `OldCode.python` puts first on the path. It wrote:

- `webhooks.json`: every type of webhook and wake call, as it was received.
- `interrupted.tar.xz`: a home whose server stopped with two notices waiting and a run open.
- `spool`: the rest of that run's report, and the reports of two runs made while the server was down.
- `journal.db`: a Mac's journal, with a call in each state.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from notices import send_one_of_each

from app.core.settings import Settings
from mac_agent.calls import Call
from tests.compatibility.releases import _pack
from tests.mac_agent.fakes import install_all
from tests.mac_agent.harness import Harness
from tests.support.clock import FakeClock, eventually
from tests.support.receiver import receiving
from tests.support.servers import environment, serving

STORED = Path(__file__).with_name("released") / "1.0.0"


def write_spool_and_notices(home):
    def wrap(script, *options):
        command = ["orbit", "run", *options, "--", "sh", "-c", script]
        return subprocess.Popen(command, env=environment(home), stdin=subprocess.PIPE)

    settings = Settings(home=home, listen_port=0, timezone="Europe/Berlin", embedding_model="none")
    with receiving() as receiver, serving(settings, FakeClock()) as orbit:
        send_one_of_each(orbit, receiver)
        payloads = json.dumps(receiver.bodies, indent=1, ensure_ascii=False).replace(orbit.url, "")
        (STORED / "webhooks.json").write_text(payloads + "\n")
        orbit.owner.post("/messages", to="agent:scout", text="And then samovars.")
        job = wrap("echo Copying >&2; read go; echo Checking >&2; echo 12 files copied", "--agent", "copier")
        eventually(lambda: "Copying" in orbit.stored_text())
    job.communicate(b"\n")
    options = ["--agent", "disk", "--project", "ops", "--task", "Measure", "--title", "Disk space", "--ref", "disk"]
    wrap("echo Mounting >&2; echo Größe messen >&2; printf '41 %% used\\n記録\\n'", *options).communicate()
    wrap("echo Half a list; echo No paper >&2; exit 3", "--agent", "printer").communicate()
    shutil.move(home / "spool", STORED / "spool")
    _pack(home, STORED / "interrupted.tar.xz")


def write_journal(home, world):
    mac = Harness(home, install_all(home, world, pytest.MonkeyPatch()))
    mac.fakes.notes.start()
    states = ("done", "declined", "waiting", "cut-off")
    calls = {state: Call("create_note", {"title": state, "body": "Milk"}, mac.caller, state) for state in states}
    for call in calls.values():
        mac.agent.begin(call)
    mac.agent.approve(calls["done"], {})
    mac.agent.decline("declined")
    # As if the process were killed between the change and writing down its outcome.
    mac.agent.journal.finish = lambda *_: None
    mac.agent.approve(calls["cut-off"], {})
    assert len(mac.fakes.notes.all()) == 2
    shutil.copy(home / ".orbit-mac/journal.db", STORED)


if __name__ == "__main__":
    if (STORED / "journal.db").exists():
        sys.exit("The files of 1.0.0 are written already.")
    with TemporaryDirectory() as folder:
        for name in ("mac", "fakes"):
            Path(folder, name).mkdir()
        write_spool_and_notices(Path(folder, "orbit"))
        write_journal(Path(folder, "mac"), Path(folder, "fakes"))
