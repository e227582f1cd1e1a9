"""Reading `runner.toml`. Every mistake is reported with its line."""

import codecs
import re
import socket
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from orbit_client import NotConfigured
from orbit_client.names import name_words
from orbit_client.schedules import normal_schedule
from orbit_runner.kinds import KINDS
from orbit_runner.settings import AgentSettings, Check, RunnerSettings, amount, count, flag, one_of, path, text, texts
from orbit_runner.worktrees import GitError, default_place, repository_of

FILE_NAME = "runner.toml"
_MAX_BYTES = 100_000
_MAX_NAME_CHARS = 200
_MOST_AGENTS = _MOST_PARALLEL = 200
_MOST_SHOWN = 10
_SCOPE_KINDS = ("agent", "project", "department", "surface")

Place = tuple[str, ...]


def _name(value: Any) -> str:
    if not name_words(text(value)) or len(value) > _MAX_NAME_CHARS:
        raise ValueError(f"must have a letter or digit, and at most {_MAX_NAME_CHARS} characters")
    return str(value)


def _parallel(value: Any) -> int:
    if count(value) > _MOST_PARALLEL:
        raise ValueError(f"must be at most {_MOST_PARALLEL}")
    return int(value)


def _schedule(value: Any) -> str:
    try:
        return normal_schedule(text(value))
    except ValueError as error:
        raise ValueError(f"is wrong: {error}") from None


def _zone(value: Any) -> str:
    try:
        return ZoneInfo(text(value)).key
    except (KeyError, ValueError, OSError):
        raise ValueError("must be a zone such as Europe/Berlin") from None


def _senders(value: Any) -> list[str]:
    for each in texts(value):
        kind, colon, name = each.lower().partition(":")
        if not name_words(name if colon else kind) or (colon and kind.strip() not in _SCOPE_KINDS):
            raise ValueError(f"has {each!r}, and may hold owner, all, agent:ID, project:, department: or surface:NAME")
    return list(value)


def _variables(value: Any) -> dict[str, str]:
    if not isinstance(value, dict) or not all(isinstance(each, str) and "\0" not in each for each in value.values()):
        raise ValueError('must be a table of texts, such as { LANG = "C" }')
    for name in value:
        if name.upper().startswith("ORBIT_") or not re.fullmatch(r"[^=\0]+", name):
            raise ValueError(f"cannot set {name!r}. The runner sets Orbit's variables itself")
    return value


def _table(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError("must be a table: begin each agent with a line such as [agents.coder]")
    return value


_OF_RUNNER: dict[str, Check] = {"name": _name, "max_parallel": _parallel, "agents": _table}
_OF_AGENT: dict[str, Check] = {
    "kind": one_of(*KINDS),
    "folder": path,
    "project": _name,
    "worktree": flag,
    "worktrees": path,
    "schedule": _schedule,
    "timezone": _zone,
    "prompt": text,
    "accept_from": _senders,
    "max_usd": amount,
    "timeout_seconds": amount,
    "env": _variables,
}


def load(home: Path) -> RunnerSettings:
    file = _File(home / FILE_NAME)
    top = file.checked((), file.content, _OF_RUNNER)
    if not 0 < len(top.get("agents", ())) <= _MOST_AGENTS and not file.mistakes:
        file.note(("agents",), f"It needs 1 to {_MOST_AGENTS} agents, each under a line such as [agents.coder].")
    agents: dict[str, AgentSettings] = {}
    for name, table in top.get("agents", {}).items():
        if twin := next((each for each in agents if name_words(each) == name_words(name)), None):
            file.note(("agents", name), f"To Orbit, {name!r} and {twin!r} are the same agent.")
        elif agent := _agent(file, name, table):
            agents[name] = agent
    if file.mistakes:
        raise NotConfigured("\n".join(file.mistakes))
    return RunnerSettings(top.get("name") or socket.gethostname() or "runner", top.get("max_parallel", 2), agents)


def _agent(file: "_File", name: str, table: Any) -> AgentSettings | None:
    place, before = ("agents", name), file.count
    if not isinstance(table, dict):
        file.note(place, f"{name} must stand under a line that names its agent, such as [agents.coder].")
        return None
    if name_words(name) in ([], ["owner"]) or len(name) > _MAX_NAME_CHARS:
        file.note(place, f"{name[:_MAX_NAME_CHARS]!r} cannot be an agent's name.")
        return None
    kind = table.get("kind")
    adapter = KINDS.get(kind) if isinstance(kind, str) else None
    # With no kind to go by, a setting of any kind is no further mistake.
    own = (
        adapter.settings if adapter else {key: check for each in KINDS.values() for key, check in each.settings.items()}
    )
    values = file.checked(place, table, {**_OF_AGENT, **own})
    if file.count == before:
        for missing in (key for key in ("kind", "folder") if key not in table):
            file.note(place, f"The agent {name} needs a line with {missing}.")
    if adapter is None or file.count > before:
        return None
    options = {key: values.pop(key) for key in own if key in values}
    if "schedule" in values:
        values.setdefault("timezone", _machine_zone())
    agent = AgentSettings(name, **values, options=options)
    for key, mistake in [*_mistakes_on_this_machine(agent, file.path.parent)] or adapter.mistakes(agent).items():
        file.note((*place, key if key in table else "kind"), mistake)
    return agent


def _mistakes_on_this_machine(agent: AgentSettings, home: Path) -> Iterator[tuple[str, str]]:
    if not Path(agent.folder).is_dir():
        yield "folder", f"There is no folder {agent.folder}."
    elif agent.worktree:
        try:
            repository = repository_of(agent.folder)
        except GitError as error:
            yield "worktree", f"worktree needs a git repository with a commit. {error}"
            return
        place = Path(agent.worktrees or default_place(repository)).resolve()
        if agent.worktrees and (place.is_relative_to(repository) or place.is_relative_to(home.resolve())):
            yield "worktrees", "worktrees must be outside the repository, and outside Orbit's home folder."
    elif agent.worktrees:
        yield "worktrees", "worktrees has no use without worktree = true."


def _machine_zone() -> str | None:
    from tzlocal import get_localzone_name

    with suppress(LookupError, ValueError):
        return get_localzone_name()
    return None


class _File:
    def __init__(self, path: Path) -> None:
        self.path, self.count = path, 0
        self.mistakes: list[str] = []
        self._lines = self._read().replace("\r\n", "\n").split("\n")
        try:
            self.content = tomllib.loads("\n".join(self._lines))
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            cause, _, where = str(error).partition(" (at ")
            named = re.match(r"line (\d+)", where)
            # A string or list that is never closed is noticed only later, so the line is where it began.
            line = max(number for number, _ in self._beginnings(int(named[1]) - 1 if named else len(self._lines))) + 1
            curly = " Use straight quotes." if re.search("[“”‘’]", self._lines[line - 1]) else ""
            raise NotConfigured(f"{path}, line {line}: This is not valid TOML: {cause}.{curly}") from None

    def checked(self, place: Place, table: Mapping[str, Any], checks: Mapping[str, Check]) -> dict[str, Any]:
        values = {}
        for key, value in table.items():
            if key not in checks:
                self.note((*place, key), f"{key} is not a setting here. {_advice(key, checks)}")
                continue
            try:
                values[key] = checks[key](value)
            except ValueError as error:
                self.note((*place, key), f"{key} {error}.")
        return values

    def note(self, place: Place, mistake: str) -> None:
        self.count += 1
        if self.count <= _MOST_SHOWN:
            self.mistakes.append(f"{self.path}, line {self._line_of(place)}: {mistake}")

    def _read(self) -> str:
        try:
            with self.path.open("rb") as file:
                content = file.read(_MAX_BYTES + 1)
        except FileNotFoundError:
            raise NotConfigured(f"There is no {self.path}. `orbit runner init` writes one.") from None
        if len(content) > _MAX_BYTES:
            raise NotConfigured(f"{self.path} is over the limit of {_MAX_BYTES:,} bytes.")
        is_utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        try:
            return content.decode("utf-16" if is_utf16 else "utf-8-sig")
        except UnicodeDecodeError as error:
            line = content[: error.start].count(b"\n") + 1
            raise NotConfigured(f"{self.path}, line {line}: This is not UTF-8 text. Save it as UTF-8.") from None

    def _beginnings(self, most: int) -> Iterator[tuple[int, dict[str, Any]]]:
        """Each number of first lines that is valid TOML by itself, with its content. No parser here gives positions."""
        for number in range(most + 1):
            with suppress(tomllib.TOMLDecodeError, RecursionError):
                yield number, tomllib.loads("\n".join(self._lines[:number]))

    def _line_of(self, place: Place) -> int:
        without = 0
        for number, content in self._beginnings(len(self._lines)):
            found: Any = content
            for key in place:
                found = found.get(key) if isinstance(found, dict) else None
            if found is not None:
                return without + 1
            without = number
        return 1


def _advice(key: str, known: Mapping[str, Check]) -> str:
    if key in _OF_RUNNER:
        return "It belongs at the top, before the first agent."
    if key in _OF_AGENT:
        return "It belongs under an agent's line, such as [agents.coder]."
    similar = get_close_matches(key, known, n=1)
    return f"Did you mean {similar[0]}?" if similar else f"The settings are: {', '.join(known)}."
