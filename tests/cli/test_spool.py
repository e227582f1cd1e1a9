import json
import shutil

import pytest

from tests.cli.reported import events, filed, runs, stored_files
from tests.support.servers import serving


def limited_key(owner, project):
    return owner.post("/keys", name=project, projects=[project])


def spooled(home):
    return sorted(path.name for path in (home / "spool").iterdir())


def test_a_report_waits_for_the_key_that_it_was_made_with(run, settings, clock):
    with serving(settings, clock) as orbit:
        hr, acme = (limited_key(orbit.owner, project)["key"] for project in ("hr", "acme"))
    run("echo salary", key=hr)
    assert hr not in "".join(path.read_text() for path in (settings.home / "spool").iterdir())
    with serving(settings, clock) as orbit:
        run("true", key=acme)
        run("true")
        assert "salary" not in orbit.stored_text()
        # The agent has run only in other projects so far, which puts it out of that key's reach.
        run("true", key=hr, agent="another")
        orbit.owner.patch("/agents/job", project="hr")
        run("true", key=hr, agent="another")
        [late] = [each for each in runs(orbit.owner) if each["shipped"]]
        assert (late["project"], filed(orbit.owner, late), spooled(orbit.home)) == ("hr", ["salary\n"], [])


def test_a_report_does_not_get_past_a_revoked_key(run, orbit, owner):
    key = limited_key(owner, "hr")
    owner.delete(f"/keys/{key['id']}")
    assert run("echo salary", key=key["key"]).stdout == b"salary\n"
    run("true")
    assert "salary" not in orbit.stored_text() and len(spooled(orbit.home)) == 1


def test_a_report_does_not_go_to_another_server_that_knows_the_same_key(run, settings, clock, tmp_path):
    with serving(settings, clock):
        pass
    run("echo salary")
    shutil.copytree(settings.home, tmp_path / "staging")
    with serving(settings.model_copy(update={"home": tmp_path / "staging", "listen_port": 0}), clock) as staging:
        run("true", url=staging.url)
        assert len(runs(staging.owner)) == 1 and "salary" not in staging.stored_text()
    with serving(settings.model_copy(update={"listen_port": 0}), clock) as moved:
        run("true")
        assert "salary" in moved.stored_text()


def test_a_report_of_version_1_0_0_waits_for_its_agent(run, orbit, owner):
    report = {
        "agent_id": "Pay Roll", "run_id": "old", "started_at": "2030-03-01T07:00:00+01:00",
        "opening": {"project": None, "task": None, "surface": "cron"}, "opened": False, "events": [], "events_sent": 0,
        "result": {"content": "salary", "title": None, "ref": None}, "failed": False, "summary": "Exit status 0",
    }  # fmt: skip
    (orbit.home / "spool").mkdir()
    (orbit.home / "spool" / "1-old.json").write_text(json.dumps(report))
    run("true")
    assert "salary" not in orbit.stored_text()
    run("true", agent="pay-roll")
    assert "salary" in orbit.stored_text() and spooled(orbit.home) == []


@pytest.mark.parametrize("name", ["key", "url"])
def test_an_empty_variable_never_falls_back_to_the_homes_server_or_key(run, orbit, name):
    done = run("echo salary", **{name: ""})
    assert done.stdout == b"salary\n" and f"ORBIT_{name.upper()} is set but empty".encode() in done.stderr
    run("true")
    assert "salary" not in orbit.stored_text()
    assert "salary" in (orbit.home / "spool" / spooled(orbit.home)[0]).read_text()


def test_files_are_spooled_and_a_report_sent_twice_counts_once(run, settings, clock):
    with serving(settings, clock):
        pass
    run("cat; echo once >&2", stdin=b"once\n\0binary")
    spool = settings.home / "spool"
    shutil.copytree(spool, settings.home / "copy")
    assert {path.stat().st_mode & 0o077 for path in (spool, *spool.iterdir())} == {0}
    (spool / "0-damaged.json").write_text("{")
    with serving(settings, clock) as orbit:
        assert b"0-damaged.refused" in run("true").stderr
        shutil.copytree(settings.home / "copy", spool, dirs_exist_ok=True)
        run("true")
        late, _, _ = runs(orbit.owner)
        assert (late["status"], events(late), len(filed(orbit.owner, late))) == ("completed", ["once"], 1)
        assert set(stored_files(orbit.owner, late)) == {b"once\n\0binary"}
    assert spooled(settings.home) == ["0-damaged.refused"]


@pytest.mark.parametrize("held_back", [False, True])
def test_mondays_report_never_replaces_tuesdays(run, start, settings, held_back):
    with serving(settings):
        pass
    run("echo MONDAY", "--ref", "a")
    spool, aside = settings.home / "spool", settings.home / "aside"
    if held_back:
        spool.rename(aside)
    with start("echo TUESDAY; cat", "--ref", "a") as tuesday:
        tuesday.stdout.readline()
        with serving(settings) as orbit:
            tuesday.communicate()
            if held_back:
                shutil.copytree(aside, spool, dirs_exist_ok=True)
            context = json.loads(run('cat "$ORBIT_CONTEXT" >&2').stderr)
            [entry] = orbit.owner.get("/entries")["items"]
            assert (entry["title"], entry["latest_version"]) == ("TUESDAY", 2)
            assert context["last_run"]["summary"] == "Exit status 0"
