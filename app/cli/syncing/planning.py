"""The steps that make the project equal to the folder, and what must wait."""

import posixpath
import time
from collections.abc import Iterator
from dataclasses import dataclass, field

from app.cli.syncing.matching import Item, Matching
from app.cli.syncing.scanning import ON_ANOTHER_DISK, Local, Scan

# How long a note must stay away before that counts. Editors save by removing a file and writing it again.
GRACE_SECONDS = 2.0
# So many notes are not all replaced between two syncs, unless it is another folder.
_MANY = 10
# What is private goes first, and a path is given up before another file takes it.
_ORDER = ("withdrawn", "archived", "moved", "revived", "updated", "unchanged", "added")


@dataclass
class Step:
    # put, archive, withdraw or forget.
    action: str
    # What is expected to come of it, as `--dry-run` shows it.
    status: str
    item: Item | None
    file: Local | None = None

    @property
    def path(self) -> str:
        either = self.file or self.item
        assert either
        return either.path


@dataclass
class Plan:
    steps: list[Step] = field(default_factory=list)
    # Some steps were left out until their grace has passed.
    waiting: bool = False
    # Why nothing but withdrawals is done.
    refusal: str | None = None
    # Why some entries are not archived.
    held: set[str] = field(default_factory=set)


class Grace:
    """Remembers from one pass to the next since when something has been so."""

    def __init__(self) -> None:
        self._since: dict[str, float] = {}
        self._before: dict[str, float] = {}

    def next_pass(self) -> None:
        self._before, self._since = self._since, {}

    def is_over(self, what: str) -> bool:
        now = time.monotonic()
        return now - self._since.setdefault(what, self._before.get(what, now)) >= GRACE_SECONDS


@dataclass(frozen=True)
class Circumstances:
    trust: str | None
    # Something else is at the folder's path than last time, as when a disk is not mounted on it.
    replaced: bool
    # An `.orbitignore` has only just changed, and may be in the middle of being saved.
    rules_unsettled: bool
    archive_missing: bool


def plan(scan: Scan, matching: Matching, grace: Grace, now: Circumstances) -> Plan:
    made = Plan(refusal=None if now.archive_missing else _refusal(scan, matching, now.replaced))
    for step in (*_for_files(matching, now.trust), *_for_missing(scan, matching, made, now.archive_missing)):
        if step.action != "withdraw":
            if made.refusal:
                continue
            left_its_path = step.item and step.item.state != "gone" and not (step.file and step.path == step.item.path)
            comes_in = step.status in ("added", "revived")
            if (left_its_path and step.item and not grace.is_over(step.item.id)) or (comes_in and now.rules_unsettled):
                made.waiting = True
                continue
        made.steps.append(step)
    made.steps.sort(key=lambda step: _ORDER.index(step.status))
    return made


def _refusal(scan: Scan, matching: Matching, replaced: bool) -> str | None:
    missing = [item for item in matching.items if item.state == "present" and not _is_unreadable(scan, item.path)]
    if not missing or matching.pairs or (matching.files and not replaced and len(missing) < _MANY):
        return None
    state = "has none of the notes that it had" if matching.files else "is empty"
    return (
        f"{scan.root} {state}, so nothing was archived. Is its disk mounted? "
        f"If its {len(missing):,} synced notes are really gone, add --archive-missing."
    )


def _for_files(matching: Matching, trust: str | None) -> Iterator[Step]:
    for file, item in matching.pairs.items():
        if file.kept_out:
            if item.state != "withdrawn" or (item.path, item.inode) != (file.path, file.inode):
                yield Step("withdraw", "unchanged" if item.state == "withdrawn" else "withdrawn", item, file)
        elif file.problem:
            continue
        elif item.state != "present":
            yield Step("put", "revived", item, file)
        elif item.path != file.path:
            yield Step("put", "moved", item, file)
        elif item.sha256 != file.sha256 or (item.trust != trust and item.id.startswith("ent_")):
            yield Step("put", "updated", item, file)
        elif item.stamp != file.stamp:
            yield Step("put", "unchanged", item, file)
    yield from (Step("put", "added", None, file) for file in matching.files if not (file.kept_out or file.problem))


def _for_missing(scan: Scan, matching: Matching, made: Plan, archive_missing: bool) -> Iterator[Step]:
    # An archived entry can still be read by its id, so it is withdrawn with the note that now has its path.
    private = {file.path for file in (*matching.pairs, *matching.files) if file.private}
    for item in matching.items:
        if item.path in private or scan.rules.excludes(item.path):
            if item.state != "withdrawn":
                yield Step("withdraw", "withdrawn", item)
        elif item.state == "gone" or _is_unreadable(scan, item.path):
            continue
        elif ON_ANOTHER_DISK in item.stamp and not (archive_missing or scan.mounted & {*_with_parents(item.path)}):
            made.held.add(posixpath.dirname(item.path))
        else:
            yield Step("forget", "unchanged", item) if item.state == "withdrawn" else Step("archive", "archived", item)


def _is_unreadable(scan: Scan, path: str) -> bool:
    return any(each in scan.unreadable or each in scan.passed_over for each in _with_parents(path))


def _with_parents(path: str) -> Iterator[str]:
    yield path
    while path := path.rpartition("/")[0]:
        yield path
    yield ""
