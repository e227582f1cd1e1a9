"""A git worktree and branch for each task. Nothing here changes the owner's checkout, pushes or merges."""

import os
import re
import subprocess
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from orbit_runner.process import without_orbits_variables

MAX_DIFF_BYTES = 200_000
_MAX_STAT_BYTES = 20_000
# The agent may have written a hook, and these commands run outside its sandbox.
_SAFELY = ("core.hooksPath=/dev/null", "core.fsmonitor=false", "commit.gpgSign=false", "core.quotePath=false")
_NO_UPKEEP = ("gc.auto=0", "maintenance.auto=false")
_DIFF = ("diff", "--no-color", "--no-ext-diff", "--no-textconv", "--find-renames")


class GitError(Exception):
    pass


def _start_git(folder: str, *arguments: str) -> "subprocess.Popen[bytes]":
    variables = without_orbits_variables()
    for name in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"):
        variables.pop(name, None)
    settings = [word for each in (*_SAFELY, *_NO_UPKEEP) for word in ("-c", each)]
    try:
        return subprocess.Popen(
            ["git", "-C", folder, *settings, *arguments],
            env=variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
    except FileNotFoundError:
        raise GitError("git is not installed, or not on the PATH.") from None


def git(folder: str, *arguments: str) -> str:
    process = _start_git(folder, *arguments)
    output, complaint = process.communicate()
    if process.returncode:
        raise GitError(f"git failed in {folder}: {' '.join(complaint.decode(errors='replace').split())[:500]}")
    return os.fsdecode(output).removesuffix("\n")


def _succeeds(folder: str, *arguments: str) -> bool:
    with suppress(GitError):
        git(folder, *arguments)
        return True
    return False


def repository_of(folder: str) -> str:
    repository = git(folder, "rev-parse", "--show-toplevel")
    if not _succeeds(repository, "rev-parse", "--verify", "HEAD"):
        raise GitError(f"The repository {repository} has no commit yet.")
    return repository


def default_place(repository: str) -> str:
    """Not in Orbit's home, which the agent is kept out of, and not in the checkout."""
    return f"{repository}-worktrees"


@dataclass(frozen=True)
class Worktree:
    repository: str
    path: str
    branch: str
    # The commit that the branch began at.
    base: str
    # Noted before the agent runs, since it can rewrite the `.git` file that points there.
    git_folder: str = ""

    @classmethod
    def plan(cls, folder: str, place: str | None, title: str, unique: str) -> Self:
        repository = repository_of(folder)
        name = "-".join([*re.findall(r"[a-z0-9]{1,20}", title.lower())[:5], unique])
        path = Path(place or default_place(repository), name)
        return cls(repository, str(path), f"orbit/{name}", git(repository, "rev-parse", "HEAD"))

    def opened(self) -> Self:
        """Made, or made again if its folder was removed."""
        if self.git_folder and Path(self.path, ".git").exists():
            return self
        # Forgets a folder that was deleted by hand. It refuses one that holds changes.
        _succeeds(self.repository, "worktree", "remove", self.path)
        made = self
        if not _succeeds(self.repository, "rev-parse", "--verify", f"refs/heads/{self.branch}"):
            made = replace(self, base=git(self.repository, "rev-parse", "HEAD"))
            git(self.repository, "branch", "--no-track", self.branch, made.base)
        git(self.repository, "worktree", "add", "--quiet", self.path, self.branch)
        return replace(made, git_folder=git(self.path, "rev-parse", "--absolute-git-dir"))

    def counterpart_of(self, folder: str) -> Path:
        """The agent's folder may be a subfolder of the repository."""
        inside = Path(self.path, git(folder, "rev-parse", "--show-prefix"))
        inside.mkdir(parents=True, exist_ok=True)
        return inside

    def committed(self, message: str, author: str) -> Self:
        """With all that the agent left in the folder on its branch."""
        kept = self
        if (current := self._git("branch", "--show-current")) != self.branch:
            # It has switched away, perhaps to a branch of the owner's, which must get no commit from here.
            kept = replace(self, branch=f"{self.branch}-{os.urandom(2).hex()}")
            self._git("switch", "--quiet", "--create", kept.branch)
            message += f"\n\nThe agent had switched to {current or 'a detached HEAD'}."
        self._git("add", "--all")
        if self._git("diff", "--cached", "--name-only"):
            identity = ("-c", f"user.name={author}", "-c", "user.email=agent@orbit.invalid")
            self._git(*identity, "commit", "--quiet", "--message", message)
        return kept

    def review(self) -> dict[str, Any] | None:
        """For the run's report. None if the branch has no commit of its own."""
        head = git(self.repository, "rev-parse", f"refs/heads/{self.branch}")
        if head == self.base:
            return None
        stat, _ = self._start_of(_MAX_STAT_BYTES, "--stat=100", "--stat-count=100", self.base, head)
        diff, cut = self._start_of(MAX_DIFF_BYTES, self.base, head)
        where = {"name": self.branch, "folder": self.path, "base": self.base, "head": head}
        return where | {"stat": stat, "diff": diff, "diff_is_cut": cut}

    def remove_if_merged(self) -> bool:
        """Whether it is gone. It stays if it has changes, or commits that the owner's checkout lacks."""
        if Path(self.path).exists():
            try:
                git(self.repository, "merge-base", "--is-ancestor", self._git("rev-parse", "HEAD"), "HEAD")
                if self._git("status", "--porcelain", "--untracked-files=all"):
                    return False
                git(self.repository, "worktree", "remove", self.path)
            except GitError:
                return False
        # Only a branch that never got a commit, and that nobody has checked out.
        with suppress(GitError):
            if git(self.repository, "rev-parse", f"refs/heads/{self.branch}") == self.base:
                git(self.repository, "branch", "--delete", self.branch)
        with suppress(OSError):
            if str(Path(self.path).parent) == default_place(self.repository):
                Path(self.path).parent.rmdir()
        return True

    def _git(self, *arguments: str) -> str:
        return git(self.path, f"--git-dir={self.git_folder}", f"--work-tree={self.path}", *arguments)

    def _start_of(self, most: int, *arguments: str) -> tuple[str, bool]:
        with _start_git(self.repository, *_DIFF, *arguments) as process:
            assert process.stdout
            output = process.stdout.read(most + 1)
            process.kill()
        cut = len(output) > most
        return (output[: output.rfind(b"\n", 0, most) + 1] if cut else output).decode(errors="replace"), cut
