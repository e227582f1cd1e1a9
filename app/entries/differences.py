"""What changed between two versions of a text, as a unified diff."""

from patiencediff import PatienceSequenceMatcher, unified_diff

from app.core.arguments.warnings import warn
from app.core.errors import Invalid
from app.entries.sources import Readable


def as_diff(earlier: Readable, later: Readable) -> Readable:
    if earlier.version > later.version:
        raise Invalid(f"changed_since is {earlier.version}, which is later than the version read, {later.version}.")
    old, new = ([f"{line}\n" for line in each.content.splitlines()] for each in (earlier, later))
    names = (f"version {earlier.version}", f"version {later.version}")
    # difflib's own matcher takes quadratic time or worse on a long text.
    diff = "".join(unified_diff(old, new, *names, n=1, sequencematcher=PatienceSequenceMatcher))
    if not diff:
        warn(f"The text has not changed since version {earlier.version}.")
    return later.model_copy(update={"content": diff})
