"""A script that uses orbit_client under `orbit run`."""

import sys

import pytest

from tests.cli.reported import filed, runs
from tests.support.servers import serving


@pytest.fixture
def script(run, orbit):
    def script(text, *options):
        return run([sys.executable, "-c", f"from orbit_client import Orbit\norbit = Orbit()\n{text}"], *options)

    return script


def outcomes(owner):
    return [(run["agent_id"], run["status"], run["summary"]) for run in runs(owner)]


@pytest.mark.parametrize("agent", ["'Job'", "None"])
def test_the_script_and_the_command_are_one_run(script, orbit, owner, agent):
    orbit.agent("job").declare(role="Job")
    owner.post("/messages", to="agent:job", text="Hello")
    done = script(f"""
with orbit.run({agent}, task="Count") as run:
    result = run.result(run.context["pending_messages"][0]["text"])
    run.summary, run.cost_usd, run.tokens = "Counted", 0.5, 7
assert [item["id"] for item in run.closed["shipped"]] == [result["id"]]
print("printed")""")
    [stored] = runs(owner)
    assert (done.returncode, outcomes(owner)) == (0, [("job", "completed", "Counted")])
    assert (stored["task"], stored["cost_usd"], stored["tokens"]) == ("Count", 0.5, 7)
    assert filed(owner, stored) == ["Hello", "printed\n"]
    assert orbit.agent("job").start()["pending_messages"] == []


@pytest.mark.parametrize(
    ("text", "summary"),
    [
        ("with orbit.run('job'): 1 / 0", "Exit status 1: ZeroDivisionError: division by zero"),
        ("try:\n with orbit.run('job'): {}['a']\nexcept KeyError: pass", "KeyError: 'a'"),
        ("with orbit.run('job') as run: run.summary = 'Half'\nexit('no')", "Exit status 1: no. Before that: Half"),
        ("orbit.agent_id = 'job'\norbit.heartbeat('running')\norbit.heartbeat('failed', summary='No')", "No"),
    ],
)
def test_a_failure_of_either_fails_the_run_and_keeps_its_messages(script, orbit, owner, text, summary):
    orbit.agent("job").declare(role="Job")
    owner.post("/messages", to="agent:job", text="Hello")
    script(text)
    assert outcomes(owner) == [("job", "failed", summary)]
    assert len(orbit.agent("job").start()["pending_messages"]) == 1


def test_the_scripts_project_becomes_the_runs(script, owner):
    owner.post("/decisions", text="Quote euros", scope="project:acme")
    script("with orbit.run('job', project='Acme') as run: print(run.context['active_decisions'][0]['text'])")
    [stored] = runs(owner)
    assert (stored["project"], filed(owner, stored)) == ("acme", ["Quote euros\n"])


@pytest.mark.parametrize(("opening", "own"), [("'other'", ("other", "general")), ("'job', project='b'", ("job", "b"))])
def test_another_agent_or_project_has_a_run_of_its_own(script, owner, opening, own):
    script(f"with orbit.run({opening}): pass", "--project", "a")
    assert [(run["agent_id"], run["project"]) for run in runs(owner)] == [("job", "a"), own]
    assert {run["status"] for run in runs(owner)} == {"completed"}


def test_later_runs_are_the_scripts_own_and_get_no_message_twice(script, orbit, owner):
    orbit.agent("job").declare(role="Job")
    owner.post("/messages", to="agent:job", text="Hello")
    done = script("""
for cost in (1, 2):
    with orbit.run("job") as run:
        print(len(run.context["pending_messages"]))
        run.cost_usd = cost""")
    assert (done.stdout, [run["cost_usd"] for run in runs(owner)]) == (b"1\n0\n", [1, 2])


def test_a_script_joins_the_innermost_of_nested_commands(run, orbit, owner):
    text = "from orbit_client import Orbit\nwith Orbit().run() as run: run.summary = 'Inner'"
    run(["orbit", "run", "--agent", "step", sys.executable, "-c", text])
    assert outcomes(owner) == [("job", "completed", "Exit status 0"), ("step", "completed", "Inner")]


def test_a_script_that_ends_while_orbit_is_unreachable_is_reported_later(start, run, settings, clock):
    text = """from orbit_client import Orbit
with Orbit().run("job") as run:
    print(flush=True)
    input()
    run.summary, run.cost_usd = "Done", 3"""
    with serving(settings, clock):
        process = start([sys.executable, "-c", text])
        process.stdout.readline()
    process.communicate(b"\n")
    with serving(settings, clock) as orbit:
        run("true")
        late, _ = runs(orbit.owner)
    assert (process.returncode, late["status"], late["cost_usd"]) == (0, "completed", 3)
    assert late["summary"].endswith("Done")
