"""Keeping a file that holds a key out of git."""

import os
import re
import subprocess
from itertools import takewhile
from pathlib import Path

from app.cli.output import CommandError

# A hook sets these, and they would make git answer about another repository or index.
_LOCATING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")


def refuse_if_tracked(path: Path) -> None:
    """No ignore rule holds for a file that git already tracks."""
    path = path.resolve()
    # An outer repository may have tracked the file before the inner one was made.
    for root in _repositories(path):
        if _git(root, "--literal-pathspecs", "ls-files", "--", str(path.relative_to(root))):
            raise CommandError(
                f"{path} was left as it is, because git tracks it and the next commit would hold the key. Run "
                "`git rm --cached` on it and try again, or write to a file outside the repository. If a key was "
                "ever committed in it, revoke that key."
            )


def ignore(path: Path, *, even_outside: bool) -> bool:
    """True if git now ignores `path`. `even_outside` is for a project's folder, which may become a repository later."""
    path = path.resolve()
    root = next(iter(_repositories(path)), None)
    if not (root or even_outside):
        return False
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if root:
        # This list is the clone's own, so the rule outlasts `git clean`, a checkout and a change of branch.
        exclude = root / _git(root, "rev-parse", "--git-path", "info/exclude")
        exclude.parent.mkdir(exist_ok=True)
        _append(exclude, [_pattern(path.relative_to(root))])
        if _git(root, "check-ignore", "--", f"./{path.relative_to(root)}", allowed=(0, 1)):
            return True
    # A rule beside the file wins over any `!` rule further up. A new list names itself, so that nothing is staged.
    beside = path.with_name(".gitignore")
    _append(beside, [_pattern(Path(path.name)), *([] if beside.exists() else ["/.gitignore"])])
    return True


def _repositories(path: Path) -> list[Path]:
    """Innermost first. In a worktree or a submodule, `.git` is a file."""
    return [folder for folder in path.parents if (folder / ".git").is_file() or (folder / ".git" / "HEAD").exists()]


def _pattern(relative: Path) -> str:
    return "/" + re.sub(r"[\\*?\[ ]", r"\\\g<0>", relative.as_posix()).replace("\n", "?")


def _append(file: Path, patterns: list[str]) -> None:
    earlier = file.read_bytes() if file.exists() else b""
    # A `!` rule may undo any rule before it.
    standing = list(takewhile(lambda line: not line.startswith(b"!"), reversed(earlier.splitlines())))
    if new := [line for line in map(os.fsencode, patterns) if line not in standing]:
        with file.open("ab") as rules:
            rules.write(b"\n" * (earlier[-1:] not in (b"", b"\n")) + b"\n".join(new) + b"\n")


def _git(root: Path, *arguments: str, allowed: tuple[int, ...] = (0,)) -> str:
    variables = {name: value for name, value in os.environ.items() if name not in _LOCATING}
    try:
        done = subprocess.run(["git", *arguments], cwd=root, env=variables, capture_output=True)
    except FileNotFoundError:
        reason = "git is not installed"
    else:
        if done.returncode in allowed:
            return os.fsdecode(done.stdout).removesuffix("\n")
        reason = done.stderr.decode(errors="replace").strip().partition("\n")[0]
    raise CommandError(f"No key was written, because it could not be kept out of the repository {root}: {reason}.")
