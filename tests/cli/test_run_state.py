"""`orbit run`: ORBIT_STATE, --no-result and --timeout."""

import sys

import psutil

from tests.cli.reported import filed, runs
from tests.support.servers import serving

COUNT = [
    sys.executable,
    "-Sc",
    "import json, os; path = os.environ['ORBIT_STATE']; state = json.load(open(path)); state.pop('gone', None);"
    "state['n'] += 1; json.dump(state, open(path, 'w')); print(state['n'])",
]


def test_state_is_saved_only_after_a_success_and_bad_state_fails_the_run(run, orbit, owner):
    orbit.agent("job").finish(state={"n": 1, "gone": 1})
    assert run(COUNT, "--no-result").stdout == b"2\n"
    assert filed(owner, runs(owner)[-1]) == []
    run("""echo '{"n": 99}' > "$ORBIT_STATE"; exit 1""")
    for script, cause in ((":", "not JSON"), ("""printf '{"n": "%09000d"}' 0""", "8,000")):
        done = run(f'{script} > "$ORBIT_STATE"; echo work')
        last = runs(owner)[-1]
        assert (last["status"], cause in last["summary"], cause in done.stderr.decode()) == ("failed", True, True)
        assert filed(owner, last) == ["work\n"]
    assert orbit.agent("job").start()["state"] == {"n": 2}


def test_runs_during_an_outage_go_on_from_the_last_state(run, settings):
    with serving(settings) as orbit:
        orbit.agent("job").finish(state={"n": 1})
        run(COUNT)
    assert [run(COUNT).stdout for _ in range(2)] == [b"3\n", b"4\n"]
    with serving(settings):
        assert run(COUNT).stdout == b"5\n"


def test_a_timeout_ends_the_command_with_its_children(run, cli, owner):
    script = """echo '{"n": 1}' > "$ORBIT_STATE"; (sleep 600 & echo $!); setsid sleep 600 & echo $!; wait"""
    done = run(script, "--timeout", "1")
    [stored] = runs(owner)
    assert (done.returncode, stored["status"], stored["summary"]) == (124, "failed", "Timed out after 1 s")
    children = [int(pid) for pid in done.stdout.split()]
    assert len(children) == 2
    assert all(not psutil.pid_exists(pid) or psutil.Process(pid).status() == "zombie" for pid in children)
    assert owner.get("/agents/job/state")["items"] == []
    assert run("exit 3", "--timeout", "600").returncode == 3
    for options in (["--timeout", "0"], ["--no-result", "--ref", "daily"]):
        cli("run", "--agent", "job", *options, "true", status=2)
