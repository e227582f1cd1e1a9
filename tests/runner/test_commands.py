"""A real runner, with real processes."""

import json
import signal
from pathlib import Path

import psutil
import pytest

from tests.runner.machines import Machine, task_when
from tests.support.api import Api, refusal
from tests.support.clock import eventually
from tests.support.servers import server_process

# A child, and a daemon that has left its session, its parent and its environment.
SPAWN = """
    note("pids", os.getpid())
    note("pids", subprocess.Popen(["sleep", "600"]).pid)
    daemon = "import subprocess; print(subprocess.Popen(['/bin/sleep', '600'], env={}, start_new_session=True, "
    daemon += "stdout=subprocess.DEVNULL).pid)"
    note("pids", int(subprocess.check_output([sys.executable, "-c", daemon])))
"""


@pytest.fixture
def database():
    return "sqlite"


def add(owner, title, **more):
    return owner.post("/tasks", title=title, assignee="coder", **more)


def test_a_task_goes_through_an_ask_and_a_review_to_a_branch(live, machine):
    owner, hostile = live.owner, "--help $(touch pwned); `id`"
    machine.make_repository()
    (machine.folder / "draft.txt").write_text("the owner's own, uncommitted")
    script = """
        from orbit_client import Orbit
        note("runs", json.dumps([os.getcwd(), os.environ["ORBIT_KEY"], task["title"], context["state"]]))
        print("Looking", file=sys.stderr)
        with Orbit() as orbit, orbit.run() as run:
            if not task["asks"]:
                open("prices.txt", "a").write("coffee 4\\n")
                run.call("ask", question="Cake too?", options=["yes", "no"])
            else:
                open(f"cake-{len(task['notes'])}.txt", "w").write(task["asks"][0]["option"])
                run.call("heartbeat", status="running", cost_usd=0.25)
                print("Added the prices")
        json.dump({"runs": context["state"].get("runs", 0) + 1}, open(os.environ["ORBIT_STATE"], "w"))
    """
    machine.configure(coder=machine.script(script) | {"worktree": True})
    machine.start(owner)
    task = add(owner, hostile, review=True)

    assert task_when(owner, task, "waiting")["attempts"] == 0
    owner.resolve(owner.inbox(kind="ask")[0], "answer", option="yes")
    task_when(owner, task, "in_review")
    owner.resolve(owner.inbox(kind="task_review")[0], "reject", text="Once more")
    eventually(lambda: len(machine.noted("runs")) == 3)
    done = task_when(owner, task, "in_review")

    folders, tokens, titles, states = zip(*map(json.loads, machine.noted("runs")), strict=True)
    assert (len(set(folders)), len(set(tokens)), set(titles)) == (1, 3, {hostile})
    assert states == ({}, {"runs": 1}, {"runs": 2})
    assert refusal(Api(live.http, tokens[-1]).get, "/key").status == 401
    assert (done["outcome"], done["cost_usd"], done["attempts"]) == ("Added the prices", 0.5, 0)
    assert owner.get(f"/entries/{done['entry_id']}")["content"] == "Added the prices\n"
    runs = owner.get("/runs")["items"]
    assert [run["status"] for run in runs] == ["completed"] * 3
    assert [each["message"] for each in owner.get(f"/runs/{runs[0]['id']}/events")["items"]] == ["Looking"]
    branch = owner.get(f"/tasks/{task['id']}/work")["branch"]
    assert all(line in branch["diff"] for line in ("+coffee 4", "b/cake-0.txt", "b/cake-1.txt"))
    assert machine.git("status", "--porcelain", "--branch") == "## main\n?? draft.txt"
    assert (machine.folder / "prices.txt").read_text() == "tea 3\n"

    # Accepted work stays until it is merged. A worktree in which nothing was done goes with its branch.
    owner.resolve(owner.inbox(kind="task_review")[0], "approve")
    machine.stop()
    machine.configure(coder=machine.script("note('empty', os.getcwd())") | {"worktree": True})
    machine.start(owner)
    task_when(owner, add(owner, "Nothing"), "done")
    eventually(lambda: machine.git("branch", "--format=%(refname:short)").split() == ["main", branch["name"]])
    assert Path(folders[0], "cake-1.txt").exists() and not Path(machine.noted("empty")[0]).exists()
    machine.git("merge", branch["name"])
    add(owner, "Nothing again")
    eventually(lambda: not Path(folders[0]).exists())


def test_every_kind_of_stop_ends_the_process_and_all_its_children(live, machine):
    owner = live.owner
    script = """
        if task["title"] == "spend":
            from orbit_client import Orbit
            Orbit().call("heartbeat", status="running", cost_usd=3)
        if task["title"] == "deaf":
            import signal
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
        if task["title"] != "leave":
            time.sleep(600)
    """
    slow = machine.script(SPAWN, script) | {"timeout_seconds": 3}
    machine.configure(coder=machine.script(SPAWN, script) | {"max_usd": 2}, slow=slow)
    machine.start(owner)

    def ended_by(act, title, assignee="coder"):
        before = len(machine.noted("pids"))
        task = owner.post("/tasks", title=title, assignee=assignee)
        eventually(lambda: len(machine.noted("pids")) >= before + 3)
        run_key = owner.get("/runs")["items"][0]["id"]
        act(f"/tasks/{task['id']}", f"/runs/{run_key}")
        eventually(lambda: not set(machine.living("pids")) & set(map(int, machine.noted("pids")[: before + 3])))
        run = eventually(lambda: (run := owner.get(f"/runs/{run_key}"))["status"] != "running" and run)
        task = owner.get(f"/tasks/{task['id']}")
        return run["status"], run["summary"], task["status"], task["attempts"]

    def wait(*_paths):
        pass

    assert ended_by(wait, "leave") == ("completed", None, "done", 0)
    assert ended_by(lambda _, run: owner.post(f"{run}/stop"), "a") == ("failed", "Stopped by the owner", "failed", 0)
    cancelled = ended_by(lambda task, _: owner.patch(task, status="cancelled"), "b")
    assert cancelled == ("failed", "Stopped because its task was cancelled", "cancelled", 0)
    paused = ended_by(lambda *_: owner.patch("/agents/coder", paused=True), "c")
    assert paused == ("failed", "Stopped because it was paused", "open", 0)
    assert owner.inbox() == []
    owner.delete(f"/tasks/{owner.get('/tasks', status='open')['items'][0]['id']}")
    owner.patch("/agents/coder", paused=False)
    assert ended_by(wait, "spend") == ("failed", "It spent $3.00, and max_usd is $2.00", "failed", 0)
    assert ended_by(wait, "deaf", "slow")[1::2] == ("Timed out after 3 s", 1)

    # Shutting down costs the task no attempt.
    eventually(lambda: len(machine.living("pids")) == 3)
    machine.stop()
    assert (machine.process.returncode, machine.living("pids")) == (0, [])
    assert [each["attempts"] for each in owner.get("/tasks", status="open")["items"]] == [1]
    assert not owner.get("/runners")["items"][0]["online"]


def test_failures_endless_output_and_one_process_to_a_folder(live, machine):
    owner = live.owner
    script = """
        if task["title"] == "fail":
            print("Half done"); sys.exit("No such table")
        os.mkdir("busy")
        if task["title"] == "flood":
            sys.stdout.buffer.write(b"x" * 3_000_000 + b"\\xff")
            sys.stderr.write("line\\n" * 100_000)
        else:
            print(sorted(name for name in os.environ if name.startswith("ORBIT_")))
        os.rmdir("busy")
    """
    machine.variables = {"owner_key": owner.key}
    machine.configure(coder=machine.script(script))
    machine.start(owner)
    failing, flood, plain = (add(owner, title) for title in ("fail", "flood", "plain"))

    assert "Exit status 1: No such table" in task_when(owner, failing, "failed")["outcome"]
    flood, plain = task_when(owner, flood, "done"), task_when(owner, plain, "done")
    assert (flood["attempts"], plain["attempts"]) == (0, 0)
    assert "All 3,000,001 bytes are in the file" in owner.get(f"/entries/{flood['entry_id']}")["content"]
    assert sorted(each["size"] for each in owner.get("/files")["items"]) == [500_000, 3_000_001]
    given = ["AGENT_ID", "CONTEXT", "KEY", "RUNNER_RUN", "RUN_ID", "STATE", "URL"]
    assert plain["outcome"] == str([f"ORBIT_{name}" for name in given])


def test_after_kill_9_nothing_is_left_behind_runs_twice_or_is_lost(home, machine):
    script = """
        import psutil
        alive = {each.pid for each in psutil.process_iter() if each.status() != "zombie"}
        if (notes / "pids").exists() and alive & set(map(int, (notes / "pids").read_text().split())):
            note("overlaps", 1)
        note("pids", os.getpid())
        note("pids", subprocess.Popen(["sleep", "600"], start_new_session=True).pid)
        while not (notes / "go").exists():
            time.sleep(0.02)
        print("Finished")
    """
    machine.configure(coder=machine.script(script))
    with server_process(home) as server:
        machine.start(server.owner)
        task = add(server.owner, "Survive")
        eventually(lambda: len(machine.noted("pids")) == 2)
        machine.process.kill()
        machine.process.wait()
        eventually(lambda: not machine.living("pids"))
        assert task_when(server.owner, task, "open")["attempts"] == 1

        # With its worker too, so that only the restart can end the agent.
        machine.start()
        eventually(lambda: len(machine.noted("pids")) == 4)
        machine.process.send_signal(signal.SIGSTOP)
        psutil.Process(machine.process.pid).children()[0].kill()
        machine.process.kill()
        machine.process.wait()
        assert len(machine.living("pids")) == 2

        machine.start()
        eventually(lambda: len(machine.noted("pids")) == 6)
        server.process.kill()
    (machine.notes / "go").touch()
    eventually(lambda: any(line.endswith(": finished") for line in machine.noted("log")))
    machine.process.kill()
    machine.process.wait()

    machine.start()
    with server_process(home) as server:
        assert task_when(server.owner, task, "done")["outcome"] == "Finished"
        assert (len(machine.noted("pids")), machine.living("pids"), machine.noted("overlaps")) == (6, [], [])
        eventually(lambda: not list((home / "runner" / "runs").iterdir()))


def test_a_runner_that_wakes_ends_what_another_has_taken_over(orbit, machine, tmp_path):
    owner = orbit.owner
    machine.configure(coder=machine.script("note('pids', os.getpid()); time.sleep(600)"))
    machine.start(owner)
    task = add(owner, "Contested")
    eventually(lambda: machine.noted("pids"))
    key = owner.post("/keys", name="desk", role="runner", projects=["shop"])["key"]
    with Machine(tmp_path / "desk-home", tmp_path / "desk", url=orbit.url, key=key) as desk:
        desk.configure(coder=desk.script("print('From the desk')"))
        machine.process.send_signal(signal.SIGSTOP)
        try:
            orbit.clock.advance(hours=1)
            orbit.sweep("mark_silent_runs")
            desk.start(owner)
            assert task_when(owner, task, "done")["outcome"] == "From the desk"
        finally:
            machine.process.send_signal(signal.SIGCONT)
        eventually(lambda: not machine.living("pids"))
        eventually(lambda: {run["status"] for run in owner.get("/runs")["items"]} == {"completed", "failed"})
    assert owner.get(f"/tasks/{task['id']}")["outcome"] == "From the desk"


def test_a_command_lacks_no_cost_and_a_coding_agents_json_is_read(live, machine):
    script = """
        if task["title"] == "Count":
            sys.exit(print("Seven"))
        used = {"m": {"costUSD": 0.5, "inputTokens": 9}}
        result = {"type": "result", "subtype": "success", "session_id": "a", "result": "Triaged", "num_turns": 1}
        denied = [] if task["attempts"] else [{"tool_use_id": "t", "tool_name": "Bash", "tool_input": {}}]
        result |= {"uuid": "u", "modelUsage": used, "permission_denials": denied}
        print(json.dumps(result))
    """
    machine.configure(coder=machine.script(script))
    machine.start(owner := live.owner)
    assert task_when(owner, add(owner, "Count"), "done")["runs_without_cost"] == 0
    task = task_when(owner, add(owner, "Triage"), "done", "failed")
    assert (task["outcome"], task["attempts"], task["cost_usd"]) == ("Triaged", 1, 1.0)
