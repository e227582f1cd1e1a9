"""Which repository a folder belongs to. Starting git would take much of a hook's time."""

from contextlib import suppress
from pathlib import Path


def main_checkout(folder: Path) -> Path | None:
    """The same for a subfolder and for a worktree. A home folder that is kept in git is no project."""
    for top in (folder, *folder.parents):
        marker = top / ".git"
        if top == Path.home().resolve():
            break
        if marker.is_dir():
            return top
        with suppress(OSError, ValueError):
            own = top / marker.read_text().removeprefix("gitdir:").strip()
            if not (own / "commondir").exists():
                return top  # A submodule.
            shared = (own / (own / "commondir").read_text().strip()).resolve()
            # `.git`, the `.bare` that some keep beside their worktrees, or a bare `shop.git`.
            return shared.parent if shared.name.startswith(".") else shared
    return None


def project_of(folder: Path) -> str | None:
    name = checkout.name.removesuffix(".git") if (checkout := main_checkout(folder)) else ""
    return name if any(map(str.isalnum, name)) else None
