"""How long each hook of `orbit connect --hooks` takes, from the start of its shell to its exit."""

import argparse
import json
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from benchmarks.serving import empty_storage, serving
from orbit_coding.hook import EVENTS

TRANSCRIPT_BYTES = 20_000_000


def session(user: Path, session_id: str) -> dict[str, float]:
    """Milliseconds for each hook."""
    hooks, taken = json.loads((user / ".claude/settings.json").read_bytes())["hooks"], {}
    for name in EVENTS:
        event = {"hook_event_name": name, "session_id": session_id, "cwd": str(user / "shop"), "prompt": "Hello"}
        text = json.dumps(event | {"transcript_path": str(user / "transcript")})
        start = time.perf_counter()
        subprocess.run(hooks[name][0]["hooks"][0]["command"], shell=True, input=text.encode(), capture_output=True)
        taken[name] = 1000 * (time.perf_counter() - start)
    return taken


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sessions", type=int, default=30)
    sessions = parser.parse_args().sessions
    with empty_storage("sqlite") as storage, serving(storage) as served, tempfile.TemporaryDirectory() as folder:
        (user := Path(folder)).joinpath("shop/.git").mkdir(parents=True)
        # It has no totals, so all of it is searched.
        (user / "transcript").write_text('{"type":"user"}\n' * (TRANSCRIPT_BYTES // 16))
        connect = [str(Path(sys.executable).with_name("orbit")), "connect", "claude-code", "--hooks"]
        variables = {"HOME": folder, "ORBIT_HOME": str(storage.home), "PYTHONPATH": os.environ.get("PYTHONPATH", "")}
        subprocess.run(connect, env=variables, check=True, stdout=subprocess.DEVNULL)
        for number in range(30):
            served.call("/decisions", text=f"Rule {number}: keep supplier {number} on net 30 terms", scope="all")
        served.wait_until_embedded()
        times = defaultdict(list)
        for number in range(sessions):
            for name, milliseconds in session(user, f"session-{number}").items():
                times[name].append(milliseconds)
        served.close()
        if len(served.call("/runs?status=completed&limit=200")["items"]) != min(sessions, 200):
            sys.exit("Not every session became a completed run.")
        for name, each in times.items():
            print(f"{name}: median {statistics.median(each):.0f} ms, slowest {max(each):.0f} ms")
        os.kill(served.pid, signal.SIGSTOP)
        try:
            print(f"Orbit hangs: slowest {max(session(user, 'unanswered').values()):.0f} ms")
        finally:
            os.kill(served.pid, signal.SIGCONT)


if __name__ == "__main__":
    main()
