import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console
from rich.progress import track

from app.cli.import_folders import (
    ENDINGS,
    Earlier,
    checksum,
    is_it_the_same,
    places_in_exports,
    recognise,
    spelled,
    stamp_of,
)
from app.cli.output import CommandError, Json, print_json, say
from app.cli.owner import owner_client
from app.cli.syncing.rules import IGNORE_FILE, Rules, is_private, properties_of
from app.core.arguments.warnings import collect_warnings
from app.transfer import layout
from app.transfer.note_text import NOTE_BYTES, NOTE_ENDINGS
from orbit_client import Refused
from orbit_client.api import Api
from orbit_wrapper.terminal import complain

# A refusal of one file. Any other would meet every file.
_ABOUT_THE_FILE = (409, 413)
_SECONDS = 600


@dataclass
class Outcome:
    path: str
    status: str
    id: str | None = None
    version: int | None = None
    warnings: list[str] = field(default_factory=list)


def command(
    path: Annotated[Path, typer.Argument(help="A folder, such as an Obsidian vault, or one file.")],
    project: Annotated[str | None, typer.Option(help="Default: general, or what an export says.")] = None,
    trust: Annotated[str | None, typer.Option(help="For notes: exploratory, conclusion or authoritative.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Also store pictures and files of other kinds.")] = False,
    moved_from: Annotated[
        str | None, typer.Option(metavar="FOLDER", help="Where this folder was when it was last imported.")
    ] = None,
    as_json: Json = False,
) -> None:
    path = path.expanduser().resolve(strict=True)
    root = path if path.is_dir() else path.parent
    outcomes: list[Outcome] = []
    rules = Rules(())
    files = list(_walk(path, rules, outcomes)) if path.is_dir() else [path]
    places = places_in_exports(files)

    def is_wanted(file: Path) -> bool:
        if (place := places.get(file)) and place["kind"] == "files":
            return not file.name.endswith(layout.MISSING)
        return everything or file == path or file.suffix.lower() in ENDINGS

    wanted = list(filter(is_wanted, files))
    options = {"folder": spelled(root), "project": project, "trust": trust}
    console = Console(stderr=True)
    with owner_client(timeout=_SECONDS) as orbit:
        left_out, wanted = len(files) - len(wanted), _without_synced(orbit.api, project, wanted, outcomes)
        known = recognise(orbit.api, project, root, wanted, moved_from, is_it_the_same)
        wanted.sort(key=lambda file: _turn(file, places.get(file), known.get(file), root))
        trusted = orbit.api.items("/entries", project=project, trust=trust, limit=500) if trust and known else ()
        notes = {each.id for each in known.values() if trust and each.id.startswith("ent_")}
        other_trust = notes - {each["id"] for each in trusted}
        for file in track(wanted, "Importing", console=console, transient=True, disable=not console.is_terminal):
            exported = places[file][0] if file in places else None
            name = spelled(file.relative_to(root))
            query = options | {"path": name, "exported": exported}
            private = _ignored(rules, root, file, known.get(file))
            private = private or (None if exported else _kept_private(file, name, known.get(file)))
            outcomes.append(private or _send(orbit.api, file, known.get(file), query, other_trust))
    _report(outcomes, left_out, as_json)


def _without_synced(api: Api, project: str | None, files: list[Path], passed_over: list[Outcome]) -> list[Path]:
    """Importing a synced note would copy it, and importing one that sync keeps out would show it to agents."""
    for folder in api.get("/sync/folders", project=project or "general")["items"]:
        others = [file for file in files if not spelled(file).startswith(f"{folder['path']}/")]
        if len(others) < len(files):
            said = "It is synced with this project. `orbit sync` brings its changes in."
            passed_over.append(Outcome(folder["path"], "skipped", warnings=[said]))
        files = others
    return files


def _kept_private(file: Path, name: str, earlier: Earlier | None) -> Outcome | None:
    if file.suffix.lower() not in NOTE_ENDINGS:
        return None
    try:
        with file.open("rb") as content:
            properties, head = properties_of(content.read(NOTE_BYTES + 1))
    except OSError as error:
        return Outcome(name, "failed", warnings=[f"{error.strerror}."])
    with collect_warnings() as doubts:
        if not is_private(properties, head):
            return None
    return _left_out(name, doubts or ["Its front matter says that it is private, so it was left out."], earlier)


def _ignored(rules: Rules, root: Path, file: Path, earlier: Earlier | None) -> Outcome | None:
    """A link to an ignored file is ignored too."""
    name, target = (spelled(os.path.relpath(each, root)) for each in (file, os.path.realpath(file)))
    if not (rules.excludes(name) or rules.excludes(target)):
        return None
    return _left_out(name, [f"It matches a line of {IGNORE_FILE}, so it was left out."], earlier)


def _left_out(name: str, said: list[str], earlier: Earlier | None) -> Outcome:
    if earlier:
        said = [*said, f"What was imported earlier is still there, as {earlier.id}. Purge it to take it from agents."]
    return Outcome(name, "private", warnings=said)


def _walk(root: Path, rules: Rules, passed_over: list[Outcome]) -> Iterator[Path]:
    """Also reads each folder's ignore file into `rules`."""

    def failed(error: OSError) -> None:
        passed_over.append(Outcome(spelled(error.filename), "failed", warnings=[f"{error.strerror}."]))

    for folder, folders, names in os.walk(root, onerror=failed):
        inside = "" if folder == str(root) else spelled(Path(folder).relative_to(root))
        rules.read_if_among(names, inside, folder)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        # Word keeps a `~$` file beside each open document.
        for file in (Path(folder, name) for name in sorted(names) if not name.startswith((".", "~$"))):
            if file.is_symlink() and not _stays_in(root, file):
                said = "It is a link to something hidden or outside the folder, and was not followed."
                passed_over.append(Outcome(spelled(file.relative_to(root)), "skipped", warnings=[said]))
            elif file.is_file():
                yield file


def _stays_in(root: Path, link: Path) -> bool:
    target = Path(os.path.realpath(link))
    return target.is_relative_to(root) and not any(part.startswith(".") for part in target.relative_to(root).parts)


def _has_moved(earlier: Earlier, folder: str, path: str) -> bool:
    return f"{earlier.folder}/{earlier.path}" != f"{folder}/{path}"


def _turn(file: Path, place: re.Match[str] | None, earlier: Earlier | None, root: Path) -> int:
    """What is archived follows what replaced it. In a folder that has moved, the unchanged files go last, so that
    they still show which folder it is if this run breaks off."""
    if earlier and not place and _has_moved(earlier, spelled(root), spelled(file.relative_to(root))):
        return checksum(file) == earlier.sha256
    return bool(place and place["archived"])


def _send(api: Api, file: Path, earlier: Earlier | None, query: dict[str, Any], other_trust: set[str]) -> Outcome:
    name = query["path"]
    if earlier and not query["exported"] and _has_moved(earlier, query["folder"], name):
        query["was"] = earlier.id
    elif earlier and earlier.id not in other_trust and checksum(file) == earlier.sha256:
        return Outcome(name, "unchanged")
    try:
        with file.open("rb") as content:
            query["modified_at"] = datetime.fromtimestamp(file.stat().st_mtime, UTC)
            query["stamp"] = stamp_of(file)
            with api.stream("POST", "/imports", query=query, content=content) as response:
                response.read()
                return Outcome(name, **response.json())
    except OSError as error:
        return Outcome(name, "failed", warnings=[f"{error.strerror}."])
    except Refused as refused:
        if refused.status not in _ABOUT_THE_FILE:
            raise
        return Outcome(name, "failed", warnings=[refused.detail])


def _report(outcomes: list[Outcome], left_out: int, as_json: bool) -> None:
    counts = Counter(outcome.status for outcome in outcomes)
    if as_json:
        print_json({"counts": counts, "left_out": left_out, "items": [asdict(outcome) for outcome in outcomes]})
    else:
        for outcome in outcomes:
            for warning in outcome.warnings:
                complain(f"{outcome.path}: {warning}")
        say(
            ", ".join(f"{number:,} {status}" for status, number in counts.items()) + "."
            if counts
            else "Nothing to file."
        )
        if left_out:
            say(f"Left out {left_out:,} of other kinds. --all stores those too.")
    if counts["failed"]:
        raise CommandError(f"{counts['failed']:,} could not be imported. Running this again tries only those.")
