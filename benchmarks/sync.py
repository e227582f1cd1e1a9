"""Time `orbit sync`: the first sync, one that finds nothing changed, and a save while watching.

python -m benchmarks.sync [--database postgresql] [--notes N ...]
"""

import argparse
import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks.serving import DATABASES, Served, empty_storage, serving

UNCHANGED_SECONDS = 2.0
FOUND_SECONDS = 3.0
# How much longer a note may take in the largest first sync than in the smallest.
MOST_GROWTH = 1.3
_ROUNDS = 5
_SYLLABLES = "ba ce di fo gu ha ke li mo nu pa re si to vu wa".split()


def write_notes(root: Path, count: int) -> None:
    """About 1 kB each, with tags and three links, a hundred to a folder."""
    chance = random.Random(0)
    words = ["".join(chance.choices(_SYLLABLES, k=3)) for _ in range(4000)]
    for number in range(count):
        (folder := root / f"Area {number // 1000}" / f"Topic {number // 100}").mkdir(parents=True, exist_ok=True)
        links = " ".join(f"[[Note {chance.randrange(count)}]]" for _ in range(3))
        text = "\n\n".join(" ".join(chance.choices(words, k=45)) + "." for _ in range(3))
        (folder / f"Note {number}.md").write_text(f"---\ntags: [{chance.choice(words[:50])}]\n---\n{text}\n\n{links}\n")


def timed(served: Served, command: list[str], environment: dict[str, str]) -> tuple[float, float]:
    """The seconds that passed, and those that the command and the server computed, which other load changes less."""

    def computed() -> float:
        return float(
            sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) + sum(psutil.Process(served.pid).cpu_times()[:2])
        )

    started, before = time.perf_counter(), computed()
    subprocess.run(command, env=environment, check=True, stdout=subprocess.DEVNULL)
    # The server has dropped the idle connection by now. The next call opens another.
    served.close()
    return time.perf_counter() - started, computed() - before


def seconds_until_found(served: Served, root: Path, number: int) -> float:
    """Saved as editors do it, by renaming a new file over the old one."""
    word, note = f"quokka{number}x", root / "Area 0" / "Topic 0" / f"Note {number}.md"
    (draft := root / ".saving").write_text(f"{note.read_text()}\n{word}\n")
    started = time.perf_counter()
    draft.replace(note)
    while not any(word in hit["snippet"] for hit in served.search(word, limit=1)):
        if time.perf_counter() - started > 60:
            sys.exit("A saved note was not found within a minute.")
        time.sleep(0.1)
    return time.perf_counter() - started


def measure(database: str, count: int) -> tuple[float, float, float]:
    with tempfile.TemporaryDirectory() as folder, empty_storage(database) as storage, serving(storage) as served:
        write_notes(root := Path(folder), count)
        served.wait_until_embedded()
        command = [str(Path(sys.executable).with_name("orbit")), "sync", folder]
        environment = os.environ | {"ORBIT_HOME": str(storage.home)}
        first, first_cpu = timed(served, command, environment)
        served.wait_until_embedded()
        unchanged, unchanged_cpu = zip(*(timed(served, command, environment) for _ in range(_ROUNDS)), strict=True)
        with subprocess.Popen([*command, "--watch"], env=environment, stdout=subprocess.PIPE) as watch:
            try:
                assert watch.stdout and b"Watching" in watch.stdout.readline()
                found = [seconds_until_found(served, root, number) for number in range(_ROUNDS)]
            finally:
                watch.terminate()
    print(
        f"{count:,} notes: first sync {first:.1f} s ({1000 * first / count:.1f} ms a note, "
        f"{1000 * first_cpu / count:.1f} ms of CPU); "
        f"nothing changed {statistics.median(unchanged):.2f} s (slowest {max(unchanged):.2f}, "
        f"{statistics.median(unchanged_cpu):.2f} s of CPU); "
        f"a save is found in {statistics.median(found):.2f} s (slowest {max(found):.2f})",
        flush=True,
    )
    return first / count, statistics.median(unchanged), statistics.median(found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database", choices=DATABASES, default="sqlite")
    parser.add_argument("--notes", type=int, nargs="+", default=[1000, 10_000])
    options = parser.parse_args()
    results = [measure(options.database, count) for count in sorted(options.notes)]
    per_note, unchanged, found = results[-1]
    if per_note > MOST_GROWTH * results[0][0] or unchanged > UNCHANGED_SECONDS or found > FOUND_SECONDS:
        sys.exit(
            f"Missed a target: growth in proportion, {UNCHANGED_SECONDS:g} s when nothing changed, "
            f"{FOUND_SECONDS:g} s until a save is found."
        )


if __name__ == "__main__":
    main()
