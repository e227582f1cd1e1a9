"""Which app a name means. Only a single clear fit is ever acted on."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Annotated

from pydantic import Field, StringConstraints

from mac_agent.areas.apps.installed import App, read_app
from mac_agent.macos import workspace
from mac_agent.macos.workspace import RunningApp
from mac_protocol.content import fold, line
from mac_protocol.errors import Ambiguous, Invalid, NotFound

AppName = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=200),
    Field(description="The app's name as Finder shows it, or its bundle identifier."),
]
_MAX_LISTED = 40


def _words(name: str) -> tuple[str, ...]:
    """A capital inside a name starts a word, as in TextEdit."""
    return tuple(re.findall(r"[^\W_]+", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))))


def _starts_words(wanted: str, name: str) -> bool:
    """Whether `wanted` is made of beginnings of the name's words, in order: "vsc", "vs code", "studio"."""
    letters, words = "".join(_words(wanted)), _words(name)

    @cache
    def fits(done: int, first: int) -> bool:
        return done == len(letters) or any(
            fits(done + size, index + 1)
            for index in range(first, len(words))
            for size in range(1, len(words[index]) + 1)
            if letters.startswith(words[index][:size], done)
        )

    return bool(letters) and fits(0, 0)


def _is_scattered_in(wanted: str, name: str) -> bool:
    remaining = iter(fold(name))
    return all(letter in remaining for letter in wanted.replace(" ", ""))


def _fitting(wanted: str, apps: Sequence[App], test: Callable[[str, str], bool]) -> list[App]:
    return [app for app in apps if any(test(wanted, name) for name in app.names)]


def _listed(apps: Sequence[App]) -> str:
    return ", ".join(f"{line(app.name)} ({line(app.bundle_id or str(app.path))})" for app in apps[:_MAX_LISTED])


def choose(name: str, apps: Sequence[App], state: str) -> App:
    """`state` words the refusal: "installed" or "running"."""
    wanted = fold(name).removesuffix(".app")
    if not wanted:
        raise Invalid("name: give the app's name.")
    fits = (
        [app for app in apps if app.bundle_id.casefold() == name.casefold()]
        or _fitting(wanted, apps, lambda wanted, known: fold(known) == wanted)
        or _fitting(wanted, apps, lambda wanted, known: fold(known).startswith(wanted))
        or _fitting(wanted, apps, _starts_words)
    )
    if len(fits) == 1:
        return fits[0]
    if fits:
        message = f'Several {state} apps fit "{line(name)}": {_listed(fits)}. Ask the owner which one.'
        raise Ambiguous(message, disclosed={"app names": len(fits[:_MAX_LISTED])})
    similar = _fitting(wanted, apps, _is_scattered_in)[:10]
    hint = f" Similar names: {_listed(similar)}." if similar else ""
    raise NotFound(f'No {state} app is named "{line(name)}".{hint}', disclosed={"app names": len(similar)})


def find_running(name: str) -> RunningApp:
    languages, by_app = workspace.preferred_languages(), {}
    # Of two copies that run, the one in front comes last and wins.
    for running in sorted(workspace.running_apps(), key=lambda app: app.active):
        path = Path(running.path)
        names = (running.name, *read_app(path, languages).names)
        by_app[running.bundle_id or str(running.pid)] = (App(path, running.bundle_id, names), running)
    candidates = dict(by_app.values())
    return candidates[choose(name, list(candidates), "running")]
