"""Real servers on a free loopback port: in a thread of the test's process, or as `orbit serve`."""

import os
import subprocess
import threading
from contextlib import closing, contextmanager

import httpx2

from app.access.key_files import ensure_key_files
from app.core.background.jobs import JobKind, work_once
from app.core.background.sweeps import Sweep, run_sweep
from app.core.storage.columns import Base
from app.core.times import system_clock
from app.features import WIRING
from app.main import open_runtime
from app.serve import Server, listen
from tests.support import needs
from tests.support.api import Workspace
from tests.support.clock import eventually


class LiveOrbit(Workspace):
    """Nothing happens in the background unless the test asks for it, with `sweep` or `work`."""

    def __init__(self, runtime):
        super().__init__(runtime.settings.local_url, runtime.settings.home)
        self.runtime, self.clock = runtime, runtime.clock

    def sweep(self, *names):
        for name in names or WIRING.of(Sweep):
            run_sweep(self.runtime, name)

    def stored_text(self):
        """Every row of every table, to show that something is not there or has not changed."""
        with self.runtime.database.read() as session:
            rows = (row for table in Base.metadata.sorted_tables for row in session.execute(table.select()))
            return "\n".join(sorted(repr(tuple(row)) for row in rows))

    def work(self):
        """Do every job that is due."""
        self.runtime.settle()
        while [kind for kind in WIRING.of(JobKind).values() if work_once(self.runtime, kind)]:
            pass


@contextmanager
def serving(settings, clock=system_clock, background=False):
    with open_runtime(settings, clock) as runtime, listen(settings) as listener:
        ensure_key_files(runtime)
        (settings.home / "server.url").write_text(settings.local_url)
        server = Server(runtime, background=background)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            eventually(lambda: server.started or not thread.is_alive())
            with closing(LiveOrbit(runtime)) as orbit:
                yield orbit
        finally:
            server.should_exit = True
            thread.join()


def environment(home, database_url=None, **settings):
    """For a command that should use this home. `settings` are ORBIT_* variables by their lower-case names."""
    settings = {"home": home, "database_url": database_url or "", "embedding_model": "none"} | settings
    return os.environ | {f"ORBIT_{name.upper()}": str(value) for name, value in settings.items()}


@contextmanager
def server_process(home, database_url=None, *arguments, port=0, **settings):
    """A `Workspace` with `.process` and `.port`. The output goes to `server.log` in the home folder."""
    address = home / "server.url"
    address.unlink(missing_ok=True)
    command = [needs.program("orbit"), "serve", "--port", str(port), *arguments]
    with open(home / "server.log", "ab") as log:
        process = subprocess.Popen(command, env=environment(home, database_url, **settings), stdout=log, stderr=log)

    def ready():
        assert process.poll() is None, (home / "server.log").read_text()
        try:
            return address.exists() and httpx2.get(f"{address.read_text()}/healthz", trust_env=False).is_success
        except httpx2.TransportError:
            return False

    try:
        eventually(ready, seconds=120)
        with closing(Workspace(address.read_text(), home)) as workspace:
            workspace.process, workspace.port = process, int(workspace.url.rpartition(":")[2])
            yield workspace
    finally:
        process.terminate()
        process.wait()
