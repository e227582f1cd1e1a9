import fcntl
import json
import os
import signal
import subprocess
import sys
import termios

from orbit_client import Orbit
from orbit_wrapper.report import LiveReporter, Report
from tests.cli.reported import events, filed, runs, stored_files
from tests.support.clock import eventually
from tests.support.servers import environment, serving

SHOW_CONTEXT = 'cat "$ORBIT_CONTEXT"'


def test_output_passes_through_and_is_reported(run, owner):
    done = run('echo working >&2; cat; echo "$ORBIT_RUN_ID"', "--project", "Acme", stdin=b"# Report\n")
    [stored] = runs(owner)
    assert (done.returncode, done.stdout, done.stderr) == (0, f"# Report\n{stored['run_id']}\n".encode(), b"working\n")
    assert (stored["status"], stored["project"], events(stored)) == ("completed", "acme", ["working"])
    assert filed(owner, stored) == [done.stdout.decode()]


def test_a_failure_keeps_its_status_and_does_not_replace_the_last_good_result(run, orbit, owner):
    run("echo good", "--ref", "daily")
    assert run("echo partial; echo disk full >&2; exit 3", "--ref", "daily").returncode == 3
    failed = runs(owner)[1]
    assert (failed["status"], failed["summary"]) == ("failed", "Exit status 3: disk full")
    assert (filed(owner, failed), orbit.agent("job").read(ref="daily")["content"]) == (["partial\n"], "good\n")


def test_a_missing_program_is_a_failed_run(run, owner):
    assert run(["no-such-program-here"]).returncode == 127
    assert "no-such-program-here" in runs(owner)[0]["summary"]


def test_a_script_with_no_interpreter_line_runs_even_with_its_output_closed(home, owner):
    (home / "job").write_text("echo ran")
    (home / "job").chmod(0o755)
    subprocess.run(["sh", "-c", "orbit run --agent job ./job >&-"], cwd=home, env=environment(home), check=True)
    assert filed(owner, runs(owner)[0]) == ["ran\n"]


def test_messages_are_taken_only_when_asked_for(run, orbit, owner):
    orbit.agent("job").declare(role="Job")
    owner.post("/decisions", text="Be brief")
    owner.post("/messages", to="agent:job", text="Hello")
    contexts = [json.loads(run(SHOW_CONTEXT, *options).stdout) for options in ([], ["--messages"], ["--messages"])]
    assert contexts[0]["active_decisions"][0]["text"] == "Be brief"
    assert [len(context["pending_messages"]) for context in contexts] == [0, 1, 0]


def test_a_schedule_is_registered_and_a_bad_one_refused(run, owner):
    run("true", "--schedule", "30 7 * * *", "--timezone", "UTC")
    assert owner.get("/agents/job")["next_run_at"].startswith("2030-03-05T07:30")
    refused = run("echo ran", "--schedule", "at dawn")
    assert (refused.returncode, refused.stdout, b"schedule" in refused.stderr) == (1, b"", True)


def test_a_paused_agents_command_is_skipped(run, orbit, owner):
    orbit.agent("job").declare(role="Job")
    owner.patch("/agents/job", paused=True)
    done = run("echo ran", "--schedule", "@daily")
    assert (done.returncode, done.stdout, b"paused" in done.stderr, runs(owner)) == (0, b"", True, [])


def test_events_arrive_while_it_runs_and_a_signal_is_passed_on(start, owner):
    with start("echo started >&2; exec cat") as process:
        eventually(lambda: [run for run in runs(owner) if events(run) == ["started"]])
        process.terminate()
        assert process.wait() == -signal.SIGTERM
    assert runs(owner)[0]["summary"].startswith("Ended by signal 15")


def test_a_signal_ends_it_while_its_reader_is_stalled(start, owner):
    with start(["yes"]) as process:
        eventually(
            lambda: int.from_bytes(fcntl.ioctl(process.stdout, termios.FIONREAD, bytes(4)), sys.byteorder) > 32_768
        )
        process.terminate()
        assert process.wait(30) == -signal.SIGTERM
    assert runs(owner)[0]["summary"].startswith("Ended by signal 15")


def test_a_command_learns_that_its_reader_has_gone(start, owner):
    with start(["yes"]) as process:
        process.stdout.read(10)
        process.stdout.close()
        assert process.wait() == 128 + signal.SIGPIPE


def test_binary_output_passes_through_whole(run, owner):
    noise = b"\0" + os.urandom(3_000_000)
    assert run("cat", stdin=noise).stdout == noise
    assert "3,000,001 bytes" in filed(owner, runs(owner)[0])[0]
    assert stored_files(owner, runs(owner)[0]) == [noise]


def test_long_output_is_stored_whole_as_files_that_the_run_names(run, owner):
    done = run("seq 300000; seq 5000 >&2", "--ref", "numbers")
    [stored] = runs(owner)
    out, err = (item["ref"] for item in stored["shipped"] if item["kind"] == "file")
    assert stored_files(owner, stored) == [done.stdout, done.stderr]
    assert filed(owner, stored)[0].endswith(f"in the file {out}.]") and err.endswith("stderr.txt")


def test_output_that_is_too_large_for_the_server_stays_on_the_machine(run, orbit, owner):
    orbit.runtime.settings.max_upload_bytes = 5
    done = run("cat", stdin=b"one\n\0two")
    [kept], [stored] = (orbit.home / "spool").iterdir(), runs(owner)
    assert (kept.read_bytes(), stored["status"]) == (b"one\n\0two", "completed")
    assert str(kept) in done.stderr.decode() and str(kept) in filed(owner, stored)[0]


def test_a_ref_that_orbit_refuses_loses_neither_the_result_nor_the_run(run, owner):
    assert b"without its ref" in run("echo kept", "--ref", "!!!").stderr
    assert (runs(owner)[0]["status"], filed(owner, runs(owner)[0])) == ("completed", ["kept\n"])


def test_a_daemon_left_behind_holds_up_nothing_and_keeps_its_output(start, owner):
    with start("exec 3<&0; cat <&3 & echo started") as process:
        assert process.wait() == 0
        assert runs(owner)[0]["status"] == "completed"
        assert process.communicate(b"later\n")[0] == b"started\nlater\n"


def test_with_orbit_down_the_command_runs_and_is_reported_with_the_next(run, settings):
    with serving(settings):
        online = json.loads(run(SHOW_CONTEXT).stdout)
    done = run(f"{SHOW_CONTEXT}; echo broke >&2; exit 4", "--project", "acme")
    offline = json.loads(done.stdout)
    assert (done.returncode, offline["offline"], offline.keys()) == (4, True, online.keys())
    with serving(settings) as orbit:
        run("true")
        _, late, _ = runs(orbit.owner)
        assert (late["status"], late["project"], events(late)) == ("failed", "acme", ["broke"])
        assert filed(orbit.owner, late) == [done.stdout.decode()]
    assert not list((settings.home / "spool").iterdir())


def test_a_silent_command_keeps_its_run_alive(orbit, owner, clock):
    with Orbit(orbit.url, orbit.agent_key) as client, LiveReporter(client, Report("job", "1", "", {}), 0.02):
        eventually(lambda: runs(owner))
        clock.advance(hours=2)
        eventually(lambda: runs(owner)[0]["status"] == "running")


def test_ctrl_c_at_a_terminal_reaches_the_command_once(home, owner):
    count = (
        "import signal; signal.pthread_sigmask(signal.SIG_BLOCK, [2, 10]); print('ready', flush=True); "
        "import os; signal.sigwait([2]); os.kill(os.getppid(), 10); "
        "print('then', signal.sigwait([2, 10]).name)"
    )
    at_a_terminal = "import os, sys; os.login_tty(0); os.execvp(sys.argv[1], sys.argv[1:])"
    command = [sys.executable, "-c", at_a_terminal, "orbit", "run", "--agent", "job", sys.executable, "-c", count]
    keyboard, terminal = os.openpty()
    with (
        open(keyboard, "r+b", buffering=0) as user,
        open(terminal) as tty,
        subprocess.Popen(command, env=environment(home), stdin=tty),
    ):
        assert b"ready" in user.readline()
        user.write(b"\x03")
        # SIGUSR1 comes back through `orbit run` after any second SIGINT would have.
        assert b"then SIGUSR1" in user.readline()
