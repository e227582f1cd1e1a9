"""A real `orbit runner`, and a stand-in that only speaks its protocol."""

import subprocess
import sys
import textwrap

import psutil
import tomlkit

from tests.support import needs
from tests.support.api import Agent, Api
from tests.support.clock import eventually
from tests.support.servers import environment

_PREAMBLE = """
import json, os, pathlib, subprocess, sys, time
context = json.load(open(os.environ["ORBIT_CONTEXT"]))
task = context["task"]
notes = pathlib.Path(os.environ["NOTES"])
def note(name, value):
    with open(notes / name, "a") as file:
        print(value, file=file)
"""


class Machine:
    def __init__(self, home, folder, **variables):
        self.home, self.folder, self.notes = home, folder, folder.with_name(f"{folder.name}-notes")
        self.variables, self.process = variables, None
        for each in (home, folder, self.notes):
            each.mkdir(exist_ok=True)

    def script(self, *parts):
        """The settings of a command. It has `context` and `task`, and leaves lines for `noted` with `note`."""
        command = [sys.executable, "-c", "\n".join([_PREAMBLE, *map(textwrap.dedent, parts)])]
        return {"kind": "command", "command": command, "env": {"NOTES": str(self.notes)}}

    def configure(self, max_parallel=2, **agents):
        agents = {name: {"folder": str(self.folder), "project": "shop"} | own for name, own in agents.items()}
        (self.home / "runner.toml").write_text(tomlkit.dumps({"max_parallel": max_parallel, "agents": agents}))

    def start(self, owner=None):
        """Given the owner, it waits until the runner is online."""
        with open(self.notes / "log", "ab") as log:
            command = [needs.program("orbit"), "runner"]
            self.process = subprocess.Popen(command, env=environment(self.home, **self.variables), stderr=log)

        def is_online():
            assert self.process.poll() is None, self.noted("log")
            path = self.home / "runner" / "id"
            online = [each["id"] for each in owner.get("/runners")["items"] if each["online"]]
            return path.exists() and path.read_text() in online

        if owner:
            eventually(is_online)

    def noted(self, name):
        return (self.notes / name).read_text().splitlines() if (self.notes / name).exists() else []

    def living(self, name):
        """Those of the noted process ids that still run."""

        def lives(pid):
            try:
                return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
            except psutil.NoSuchProcess:
                return False

        return [pid for pid in map(int, self.noted(name)) if lives(pid)]

    def git(self, *arguments):
        command = ["git", "-C", self.folder, "-c", "user.name=Owner", "-c", "user.email=owner@example.com", *arguments]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()

    def make_repository(self):
        (self.folder / "prices.txt").write_text("tea 3\n")
        for step in (("init", "-b", "main"), ("add", "."), ("commit", "-m", "Begin")):
            self.git(*step)

    def stop(self):
        if self.process:
            self.process.terminate()
            self.process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_error):
        self.stop()
        print(*self.noted("log"), sep="\n")


def task_when(owner, task, *statuses):
    return eventually(lambda: (now := owner.get(f"/tasks/{task['id']}"))["status"] in statuses and now)


class StandIn:
    def __init__(self, orbit, name="laptop", key=None, **agent):
        self.orbit, self.api = orbit, Api(orbit.http, key or (orbit.home / "runner.key").read_text())
        self.who = {"runner_id": f"rnr_{name}", "instance": "first"}
        self.greeting = {"name": name, "agents": [{"name": "coder", "kind": "codex", "project": "shop"} | agent]}
        self.hello()

    def hello(self):
        return self.api.post("/runner/hello", **self.who, **self.greeting)

    def look(self, *running, **more):
        running = [run["run_id"] for run in running]
        return self.api.post("/runner/wait", **self.who, free=["coder"], running=running, **more)

    def start(self):
        return self.api.post("/runner/start", **self.who, free=["coder"])["start"]

    def agent(self, run):
        return Agent(Api(self.orbit.http, run["token"]), None)

    def end(self, run, ending="finished", **report):
        self.api.post(f"/runner/runs/{run['run_id']}/end", runner_id=self.who["runner_id"], ending=ending, **report)
