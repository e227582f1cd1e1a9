"""Keeping agents' results as Markdown files in one subfolder."""

import hashlib
import json
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from itertools import count
from pathlib import Path
from typing import Any

from app.cli.import_folders import checksum
from app.cli.output import CommandError
from app.core.credentials.finding import find_in, without
from app.transfer.layout import safe_name
from app.transfer.notes import write_note
from orbit_client import Refused
from orbit_client.api import Api
from orbit_client.private_files import sync

# The property by which a scan knows one of these files, wherever the owner has moved it.
MARK = "orbit_id"
# In the subfolder: what was written there, so that an edit of the owner's is told from Orbit's own text.
LEDGER = ".orbit-results.json"
_ONE_NAME = re.compile(r"[^/\\\0.][^/\\\0]*\.md")


@dataclass
class Written:
    name: str
    sha256: str
    revision: int
    folder_id: str


def subfolder_of(root: Path, typed: str) -> Path:
    target = Path(os.path.realpath(root / Path(typed).expanduser()))
    if target == root or not target.is_relative_to(root):
        raise CommandError(f"--write-back: {typed} must be a subfolder of {root}, such as Orbit.")
    if os.path.exists(target) and not target.is_dir():
        raise CommandError(f"--write-back: {target} is a file.")
    return target


def names_in(subfolder: Path) -> set[str]:
    written, edited = _read_ledger(subfolder)
    return {each.name for each in written.values()} | edited


def write_back(api: Api, folder_id: str, subfolder: Path, *, dry_run: bool) -> Iterator[tuple[Path, str, str | None]]:
    """Each file that was `written`, `removed` or has `failed`, with what there is to say about it."""
    revisions = api.get(f"/sync/folders/{folder_id}/results")["revisions"]
    written, edited = _read_ledger(subfolder)
    ended = [key for key, each in written.items() if key not in revisions and each.folder_id == folder_id]
    due = [key for key, revision in revisions.items() if key not in written or written[key].revision != revision]
    if not (ended or due):
        return
    if not dry_run:
        subfolder.mkdir(parents=True, exist_ok=True)
    try:
        for entry_id in ended:
            earlier = written.pop(entry_id)
            if not _is_untouched(subfolder, earlier):
                edited.add(earlier.name)
                continue
            if not dry_run:
                (subfolder / earlier.name).unlink()
            yield subfolder / earlier.name, "removed", None
        for entry_id in due:
            if (entry := _entry(api, entry_id)) is None:
                continue
            data, before = _rendered(entry), written.get(entry_id)
            now = Written(
                before.name if before else "", hashlib.sha256(data).hexdigest(), revisions[entry_id], folder_id
            )
            if not (before and before.sha256 == now.sha256):
                try:
                    remark = _write(subfolder, entry, data, before, now, dry_run)
                except OSError as error:
                    yield subfolder / now.name, "failed", f"{error.strerror}."
                    continue
                if before and before.name != now.name:
                    edited.add(before.name)
                yield subfolder / now.name, "written", remark
            written[entry_id] = now
    finally:
        if not dry_run:
            still_there = sorted(name for name in edited if os.path.lexists(subfolder / name))
            ledger = {"written": {key: asdict(each) for key, each in written.items()}, "edited": still_there}
            with _draft(subfolder, json.dumps(ledger, indent=1).encode()) as draft:
                os.replace(draft, subfolder / LEDGER)


def _entry(api: Api, entry_id: str) -> Any:
    """Without credentials: the folder may be in git or a cloud, where redacting does not reach."""
    try:
        entry = api.get(f"/entries/{entry_id}")
    except Refused as refused:
        if refused.status != 404:
            raise
        return None
    found = find_in([entry["title"], entry["content"], entry["tags"]])
    texts = {name: without(entry[name], found) for name in ("title", "content")}
    return entry | texts | {"tags": [without(tag, found) for tag in entry["tags"]]}


def _rendered(entry: dict[str, Any]) -> bytes:
    properties = {MARK: entry["id"]} | {name: entry[name] for name in ("title", "author", "trust", "tags")}
    return write_note(properties | {"updated": entry["updated_at"]}, entry["content"]).encode()


def _write(
    subfolder: Path, entry: dict[str, Any], data: bytes, before: Written | None, now: Written, dry_run: bool
) -> str | None:
    """Sets the name in `now`. A file that is there already with these bytes is from a pass that broke off."""

    def choose_name() -> None:
        if not (before and (_is_untouched(subfolder, before) or _is_untouched(subfolder, now))):
            stem = f"{safe_name(entry['title'])} ({entry['id'][-6:]})"
            for now.name in (f"{stem}{f' {number}' * (number > 1)}.md" for number in count(1)):
                if not os.path.lexists(subfolder / now.name) or _is_untouched(subfolder, now):
                    break

    if dry_run:
        choose_name()
    else:
        # The slow part comes first, so that the owner's file is looked at just before it is replaced.
        with _draft(subfolder, data) as draft:
            choose_name()
            os.replace(draft, subfolder / now.name)
    if before and before.name != now.name and os.path.lexists(subfolder / before.name):
        return f"You have edited {before.name}, so the new version is beside it."
    return None


def _is_untouched(subfolder: Path, written: Written) -> bool:
    file = subfolder / written.name
    return file.is_file() and not file.is_symlink() and checksum(file) == written.sha256


@contextmanager
def _draft(subfolder: Path, data: bytes) -> Iterator[str]:
    descriptor, path = tempfile.mkstemp(dir=subfolder, prefix=".orbit-")
    try:
        with open(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            sync(descriptor)
        yield path
    finally:
        with suppress(FileNotFoundError):
            os.unlink(path)


def _read_ledger(subfolder: Path) -> tuple[dict[str, Written], set[str]]:
    """Without it, every file that differs from its entry counts as the owner's, so nothing is lost."""
    try:
        ledger = json.loads((subfolder / LEDGER).read_bytes())
        written = {key: Written(**each) for key, each in ledger["written"].items() if _ONE_NAME.fullmatch(each["name"])}
        return written, set(filter(_ONE_NAME.fullmatch, ledger["edited"]))
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return {}, set()
