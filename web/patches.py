"""A git diff, split into its files for a page."""

from dataclasses import dataclass, field

_LONGEST_LINE = 2_000
_KINDS = {"+": "added", "-": "removed", " ": "same"}


@dataclass
class ChangedFile:
    name: str
    # Each with its class in the style sheet.
    lines: list[tuple[str, str]] = field(default_factory=list)

    def count(self, kind: str) -> int:
        return sum(each == kind for each, _ in self.lines)


def changed_files(diff: str) -> list[ChangedFile]:
    files: list[ChangedFile] = []
    in_hunk = False
    # Not `splitlines`: a form feed or a lone CR in a file's text must not start a line that passes for git's own.
    for line in diff.removesuffix("\n").split("\n"):
        if line.startswith("diff --git "):
            names, in_hunk = line.removeprefix("diff --git "), False
            # Both halves are the same path, unless a later line says that it was renamed.
            files.append(ChangedFile(names[len(names) // 2 + 1 :].replace("b/", "", 1)))
        elif not files:
            continue
        elif in_hunk := in_hunk or line.startswith("@@"):
            kind = _KINDS.get(line[:1], "gap")
            text = line if kind == "gap" else line[1:]
            more = len(text) - _LONGEST_LINE
            files[-1].lines.append((kind, f"{text[:_LONGEST_LINE]}… ({more:,} more characters)" if more > 0 else text))
        elif line.startswith("rename to "):
            files[-1].name = line.removeprefix("rename to ")
        elif not line.startswith(("index ", "--- ", "+++ ", "similarity ")):
            files[-1].lines.append(("gap", line))
    return files
