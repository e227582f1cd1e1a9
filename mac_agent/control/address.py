"""Where the control socket is. Only this user can enter its folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from mac_agent.settings import Settings

SOCKET = "control.sock"
_LONGEST_PATH = 103  # of a Unix socket on macOS, in bytes


@contextmanager
def socket_path(settings: Settings) -> Iterator[str]:
    """A spelling to bind or connect with. A home folder with a long path is reached through a private link."""
    if len(bytes(settings.state / SOCKET)) <= _LONGEST_PATH:
        yield str(settings.state / SOCKET)
        return
    with TemporaryDirectory(dir="/tmp") as folder:
        Path(folder, "state").symlink_to(settings.state)
        yield f"{folder}/state/{SOCKET}"
