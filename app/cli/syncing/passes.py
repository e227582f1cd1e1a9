"""One pass over a folder."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from app.cli.import_folders import spelled
from app.cli.syncing import identity, write_back
from app.cli.syncing.matching import Item, Matching
from app.cli.syncing.planning import Circumstances, Grace, Plan, plan
from app.cli.syncing.scanning import Scan, scan
from app.cli.syncing.sending import OVERTAKEN, Outcome, Sender, expected
from orbit_client import Refused
from orbit_client.api import Api

_DEFAULT_PROJECT = "general"


@dataclass(frozen=True)
class Options:
    root: Path
    project: str | None = None
    # For these two, None means as last time.
    trust: str | None = None
    exclude: list[str] | None = None
    write_back: str | None = None
    dry_run: bool = False
    moved_from: str | None = None
    new: bool = False
    archive_missing: bool = False


@dataclass
class Report:
    project: str = ""
    folder_id: str | None = None
    exclude: list[str] = field(default_factory=list)
    outcomes: list[Outcome] = field(default_factory=list)
    # Another pass has to follow shortly.
    unfinished: bool = False
    refusal: str | None = None


def sync_once(api: Api, options: Options, grace: Grace, report: Report) -> None:
    """`report` is filled in as the pass goes on, so it also tells of one that ends in an error."""
    grace.next_pass()
    try:
        _sync(api, options, grace, report)
    except Refused as refused:
        if refused.code != OVERTAKEN:
            raise
        report.unfinished = True


def write_results(api: Api, options: Options, report: Report) -> None:
    """Never into a folder that seems not to be mounted."""
    if options.write_back and report.folder_id and not report.refusal:
        subfolder = write_back.subfolder_of(options.root, options.write_back)
        for file, status, remark in write_back.write_back(api, report.folder_id, subfolder, dry_run=options.dry_run):
            path = spelled(file.relative_to(options.root))
            report.outcomes.append(Outcome(path, status, warnings=[remark] if remark else []))


def _sync(api: Api, options: Options, grace: Grace, report: Report) -> None:
    root, folders = options.root, api.get("/sync/folders", project=options.project)["items"]
    folder = identity.find_folder(api, folders, root, options.moved_from, options.new)
    before = folder or {"project": options.project or _DEFAULT_PROJECT, "trust": None, "exclude": []}
    report.project = folders[0]["project"] if options.project and folders else before["project"]
    report.exclude = before["exclude"] if options.exclude is None else options.exclude
    apart = identity.folders_inside(folders, root, report.project, folder)
    if folder:
        revision, items = identity.items_of(api, folder)
    else:
        revision, items = 0, identity.imported_items(api, report.project, scan(root, [], (), apart), options.moved_from)
    found = scan(root, report.exclude, {item.path for item in items}, apart)
    (matching := Matching(items, found.files)).match(partial(_text_of, api))
    rules, trust = found.rules.checksum, options.trust or before["trust"]
    unsettled = before.get("rules", "") not in ("", rules) and not grace.is_over(f"rules {rules}")
    replaced = before.get("inode", found.inode) != found.inode
    made = plan(found, matching, grace, Circumstances(trust, replaced, unsettled, options.archive_missing))
    report.refusal, report.unfinished = made.refusal, made.waiting
    report.outcomes += _left_alone(found, matching, made)
    if options.dry_run:
        report.folder_id = before.get("id")
        report.outcomes += map(expected, made.steps)
        return
    wanted = {"machine": identity.machine(), "path": spelled(root), "trust": trust, "exclude": report.exclude}
    wanted["inode"] = before.get("inode", found.inode) if made.refusal else found.inode
    wanted["rules"] = before["rules"] if unsettled or (folder and made.refusal) else rules
    if folder is None:
        imported = {item.id: item.path for item in items}
        folder = api.post("/sync/folders", project=report.project, imported=imported, **wanted)
    elif any(folder[name] != value for name, value in wanted.items()):
        api.patch(f"/sync/folders/{folder['id']}", **wanted)
        revision += 1
    report.folder_id, report.project = folder["id"], folder["project"]
    sender = Sender(api, folder["id"], revision, report.outcomes.append)
    for step in made.steps:
        sender.send(step)
    sender.flush()
    report.unfinished |= sender.outdated


def _text_of(api: Api, item: Item) -> str:
    try:
        return str(api.get(f"/entries/{item.id}")["content"])
    except Refused as refused:
        if refused.status != 404:
            raise
        return ""


def _left_alone(found: Scan, matching: Matching, made: Plan) -> Iterator[Outcome]:
    for path, problem in found.unreadable.items():
        yield Outcome(path or ".", "failed", warnings=[problem])
    for path, reason in found.passed_over.items():
        if not (found.rules.excludes(path) or found.rules.excludes_folder(path)):
            yield Outcome(path, "skipped", warnings=[reason])
    for path in sorted(made.held):
        said = "Its disk is not mounted, so its notes were not archived. If they are gone, add --archive-missing."
        yield Outcome(path, "skipped", warnings=[said])
    planned = {step.file for step in made.steps}
    for file in (*matching.pairs, *matching.files):
        if file in planned:
            continue
        if file.kept_out:
            yield Outcome(file.path, "excluded" if file.excluded else "private", warnings=file.warnings)
        elif file.problem:
            yield Outcome(file.path, "failed", warnings=[file.problem])
        elif item := matching.pairs.get(file):
            yield Outcome(file.path, "unchanged", item.id)
