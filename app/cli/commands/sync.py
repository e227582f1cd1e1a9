import time
from collections import Counter
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from app.cli.output import CommandError, Json, one_line, print_json, say
from app.cli.owner import owner_client
from app.cli.syncing import arguments, planning
from app.cli.syncing.passes import Options, Report, sync_once, write_results
from app.cli.syncing.sending import Outcome
from orbit_wrapper.terminal import complain

_SECONDS = 600
# A file that is written without a pause never comes to rest.
_MOST_PASSES = 6
_NO_CHANGE = ("unchanged", "excluded", "private", "skipped", "left", "failed")


def command(
    folder: Annotated[Path, typer.Argument(help="A folder of notes, such as an Obsidian vault.", readable=False)],
    project: arguments.Project = None,
    trust: arguments.Trust = None,
    watch: Annotated[bool, typer.Option("--watch", help="Keep running, and sync each change.")] = False,
    exclude: arguments.Exclude = None,
    no_exclude: Annotated[bool, typer.Option("--no-exclude", help="Drop the patterns of earlier runs.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would happen, and change nothing.")] = False,
    write_back: arguments.WriteBack = None,
    moved_from: Annotated[
        str | None, typer.Option(metavar="FOLDER", help="Where this folder was when it was last synced or imported.")
    ] = None,
    new: Annotated[bool, typer.Option("--new", help="This is not the earlier folder that it resembles.")] = False,
    archive_missing: Annotated[
        bool, typer.Option("--archive-missing", help="Archive missing notes even if the folder looks unmounted.")
    ] = False,
    as_json: Json = False,
) -> None:
    if watch and (dry_run or as_json):
        raise typer.BadParameter("It cannot be combined with --dry-run or --json.", param_hint="--watch")
    root = folder.expanduser().resolve()
    project, trust, exclude = arguments.checked(root, project, trust, exclude, write_back)
    patterns = exclude or ([] if no_exclude else None)
    options = Options(root, project, trust, patterns, write_back, dry_run, moved_from, new, archive_missing)
    if watch:
        # Imported this late because a single sync has no use for the watching library.
        from app.cli.syncing import watching

        with suppress(KeyboardInterrupt):
            watching.watch(options, _Log(root).show)
    else:
        _show(_until_settled(options), options, as_json)


def _until_settled(options: Options) -> Report:
    grace, done = planning.Grace(), list[Outcome]()
    with owner_client(timeout=_SECONDS) as orbit:
        for number in range(_MOST_PASSES):
            if number:
                time.sleep(planning.GRACE_SECONDS)
            sync_once(orbit.api, options, grace, report := Report())
            if not report.unfinished:
                break
            if not options.dry_run:
                done += [outcome for outcome in report.outcomes if outcome.status not in _NO_CHANGE]
        else:
            report.outcomes = [outcome for outcome in report.outcomes if options.dry_run or outcome not in done]
        changed = {outcome.path for outcome in done}
        report.outcomes = done + [
            each for each in report.outcomes if each.status not in _NO_CHANGE[:3] or each.path not in changed
        ]
        write_results(orbit.api, options, report)
    return report


def _show(report: Report, options: Options, as_json: bool) -> None:
    counts = Counter(outcome.status for outcome in report.outcomes)
    if as_json:
        items = [asdict(outcome) for outcome in report.outcomes if outcome.status != "unchanged"]
        print_json({"project": report.project, "dry_run": options.dry_run, "counts": counts, "items": items})
    else:
        for outcome in report.outcomes:
            if options.dry_run and outcome.status != "unchanged":
                say(_line(outcome))
            for warning in outcome.warnings:
                complain(f"{outcome.path}: {warning}")
        if report.exclude and options.exclude is None:
            say(f"Excluding {', '.join(report.exclude)}, as before. --no-exclude ends that.")
        if counts or not report.refusal:
            say(f"{report.project}: {_counted(counts) or 'no notes'}.{' Nothing was changed.' * options.dry_run}")
    if report.refusal:
        raise CommandError(report.refusal)
    if counts["failed"]:
        raise CommandError(f"{counts['failed']:,} could not be synced. Everything else was.")
    if report.unfinished:
        raise CommandError("Some files kept changing, or another sync is at work. Run this again, or use --watch.")


def _line(outcome: Outcome) -> str:
    return one_line(f"{outcome.status}: {f'{outcome.was} -> ' if outcome.was else ''}{outcome.path}")


def _counted(counts: Counter[str]) -> str:
    return ", ".join(f"{number:,} {status}" for status, number in counts.items())


class _Log:
    """Says each change, and each trouble once for as long as it lasts."""

    _MOST_LINES = 20

    def __init__(self, root: Path) -> None:
        self._root, self._watching, self._said = root, False, set[str]()

    def show(self, report: Report) -> None:
        changes = [outcome for outcome in report.outcomes if outcome.status not in _NO_CHANGE]
        if len(changes) > self._MOST_LINES:
            say(f"{_counted(Counter(outcome.status for outcome in changes))}.")
        else:
            for outcome in changes:
                say(_line(outcome))
        troubles = [f"{outcome.path}: {warning}" for outcome in report.outcomes for warning in outcome.warnings]
        troubles += [report.refusal] if report.refusal else []
        for trouble in troubles:
            if trouble not in self._said:
                complain(trouble)
        if report.outcomes or troubles or not self._watching:
            self._said = set(troubles)
        if not (self._watching or report.refusal):
            say(f"Watching {self._root} for the project {report.project}.")
        self._watching = not report.refusal
