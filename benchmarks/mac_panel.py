"""From a key press in the panel to its hits on the screen, in Chromium, on the tests' stand-ins for macOS.

ORBIT_TEST_DATA=… python -m benchmarks.mac_panel [--searches 30] [--apps 300] [--contacts 500] [--files 300]

The stand-ins check every call against Apple's SDK data, which ORBIT_TEST_DATA holds. Their Spotlight is a program that
reads every file, so the times of Contacts, Events and Files say nothing about a Mac.
"""

import argparse
import importlib
import random
import statistics
import time
from collections import defaultdict
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pytest
from playwright.sync_api import Page, sync_playwright

from mac_agent.areas.files import spotlight
from mac_agent.calls import Mac
from mac_agent.control.hosting import Host
from mac_agent.settings import Settings

WORDS = "invoice harbour garden teapot summer budget lantern meadow copper window".split()
SLOW_SECONDS = 3
# Notes when each group's first row for this word has been drawn, counted from the last key's own time stamp.
WATCH = """word => {
    window.shown = {};
    const watcher = new MutationObserver(() => {
        for (const group of document.querySelectorAll("[role=group]")) {
            const name = group.ariaLabel, times = window.shown;
            if (name in times || name === "More" || !group.textContent.toLowerCase().includes(word)) continue;
            times[name] = null;
            requestAnimationFrame(() => setTimeout(() => (times[name] = performance.now() - pressed)));
        }
    });
    let pressed;
    addEventListener("keydown", event => {
        pressed = event.timeStamp;
        watcher.observe(document.querySelector("#rows"), {childList: true, subtree: true});
    }, {once: true, capture: true});
    window.stopWatching = () => watcher.disconnect();
}"""


def fill(fakes: Any, home: Path, options: argparse.Namespace) -> None:
    chance = random.Random(1)

    def names(count: int) -> list[str]:
        return [f"{WORDS[number % len(WORDS)].title()} {chance.randrange(10**9)}" for number in range(count)]

    for name in names(options.apps):
        fakes.workspace.install_app(home / f"Applications/{name}.app", f"org.example.{name.replace(' ', '')}")
    for name in names(options.contacts):
        fakes.contacts.add(*name.split(), emails=["someone@example.com"])
    for number, name in enumerate(names(60)):
        fakes.eventkit.event(name, f"{datetime.now(UTC) + timedelta(days=number + 2):%F}T10:00")
    (home / "Documents").mkdir()
    for name in names(options.files):
        (home / f"Documents/{name}.txt").write_text("A short note.")


def measure(page: Page, searches: int, awaited: list[str]) -> dict[str, list[float]]:
    """The start of the word is put in without a search, so that no row is left from the key before."""
    times = defaultdict(list)
    for number in range(searches):
        word = WORDS[number % len(WORDS)]
        page.fill("#box", "")
        page.evaluate("text => document.querySelector('#box').value = text", word[:-1])
        page.evaluate(WATCH, word)
        page.keyboard.press(word[-1])
        page.wait_for_function("names => names.every(name => window.shown[name])", arg=awaited, polling=50)
        shown = page.evaluate("() => (stopWatching(), window.shown)")
        times["First hits"].append(min(filter(None, shown.values())))
        for name in awaited:
            times[name].append(shown[name])
    return times


def slow_spotlight(*_: object) -> tuple[list[Path], bool]:
    time.sleep(SLOW_SECONDS)
    return [], False


def report(title: str, times: dict[str, list[float]]) -> None:
    print(title)
    for name, taken in times.items():
        slow = statistics.quantiles(taken, n=20, method="inclusive")[-1]
        target = " (target: under 100)" * (name == "First hits")
        print(f"  {name:<12}median {statistics.median(taken):4.0f} ms, 95th percentile {slow:4.0f} ms{target}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("searches", 30), ("apps", 300), ("contacts", 500), ("files", 300)):
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    # By name, since the tests have no type annotations.
    stand_ins, needs = map(importlib.import_module, ("tests.mac_agent.fakes", "tests.support.needs"))
    with TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        home = Path(folder, "home")
        fill(stand_ins.install_all(home, Path(folder, "fakes"), patch), home, options)
        with (
            closing(Host(Mac(Settings(home, env={})))) as host,
            closing(playwright.chromium.launch(executable_path=needs.chromium())) as browser,
        ):
            page = browser.new_page(viewport={"width": 720, "height": 480}, bypass_csp=True)
            page.goto(host.agent.panel_url())
            page.locator("#standing:not(:empty)").wait_for()
            quick = ["Apps", "Contacts", "Events"]
            measure(page, 2, [*quick, "Files"])
            report("With every source at its own speed", measure(page, options.searches, [*quick, "Files"]))
            patch.setattr(spotlight, "find", slow_spotlight)
            report(f"While Spotlight takes {SLOW_SECONDS} seconds", measure(page, options.searches, quick))


if __name__ == "__main__":
    main()
