"""How soon a ready task starts its process, and what an idle runner uses: `python -m benchmarks.runner`."""

import argparse
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

import psutil

from benchmarks.serving import DATABASES, Served, empty_storage, serving

_SETTINGS = """[agents.job]
kind = "command"
command = ["sh", "-c", "date +%s.%N"]
folder = "{folder}"
worktree = {worktree}
"""


def _start_seconds(served: Served, number: int) -> float:
    """From just before the task is sent until the process reads the clock."""
    sent = time.time()
    path = f"/tasks/{served.call('/tasks', title=f'Task {number}', assignee='job')['id']}"
    time.sleep(1)
    while (task := served.call(path))["status"] != "done":
        time.sleep(0.2)
    return float(task["outcome"]) - sent


def measure(database: str, worktree: bool, tasks: int, idle_seconds: float) -> None:
    with empty_storage(database) as storage, serving(storage) as served:
        (folder := storage.home / "work" / "shop").mkdir(parents=True)
        git = ["git", "-C", str(folder), "-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com"]
        for step in (["init", "--quiet"], ["commit", "--quiet", "--allow-empty", "--message", "Begin"]):
            subprocess.run([*git, *step], check=True)
        (storage.home / "runner.toml").write_text(_SETTINGS.format(folder=folder, worktree=str(worktree).lower()))
        command = [str(Path(sys.executable).with_name("orbit")), "runner"]
        variables = os.environ | {"ORBIT_HOME": str(storage.home)}
        with subprocess.Popen(command, env=variables, stderr=subprocess.DEVNULL) as process:
            try:
                while not served.call("/runners")["items"]:
                    time.sleep(0.1)
                starts = [_start_seconds(served, number) for number in range(tasks)]
                time.sleep(1)
                runner = psutil.Process(process.pid)
                runner.cpu_percent()
                time.sleep(idle_seconds)
                start, megabytes, percent = (
                    statistics.median(starts),
                    runner.memory_info().rss / 1e6,
                    runner.cpu_percent(),
                )
                print(
                    f"{database}, {'with' if worktree else 'no'} worktree: a task starts after "
                    f"{start * 1000:.0f} ms (slowest {max(starts) * 1000:.0f} ms). Idle: "
                    f"{megabytes:.0f} MB, {percent:.1f}% of a core."
                )
                if start > 1 or megabytes > 60 or percent > 1:
                    sys.exit("The targets are 1 s, 60 MB and 1%.")
            finally:
                process.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database", choices=DATABASES, default="sqlite")
    parser.add_argument("--worktree", action="store_true")
    parser.add_argument("--tasks", type=int, default=20)
    parser.add_argument("--idle-seconds", type=float, default=60)
    options = parser.parse_args()
    measure(options.database, options.worktree, options.tasks, options.idle_seconds)


if __name__ == "__main__":
    main()
