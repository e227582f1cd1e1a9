"""The limit on open files, which every connection counts against. macOS starts a program with 256."""

import errno
import logging
import math
import os
import sys
import time
from contextlib import suppress

log = logging.getLogger(__name__)

# macOS reports no hard limit, and yet refuses more than its own ceiling, which is at least 10,240.
_WANTED = (65_536, 10_240)
_REPEAT_SECONDS = 60


def raise_limit() -> None:
    if sys.platform == "win32":
        return
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    for wanted in _WANTED:
        limit = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        if soft == resource.RLIM_INFINITY or soft >= limit:
            return
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (limit, hard))
            return


def is_the_limit(error: OSError) -> bool:
    return error.errno in (errno.EMFILE, errno.ENFILE)


class LimitWatch:
    """At the limit, the event loop drops new connections without a word."""

    def __init__(self) -> None:
        self._logged_at = -math.inf

    def look(self) -> None:
        try:
            os.close(os.open(os.devnull, os.O_RDONLY))
        except OSError as error:
            if is_the_limit(error) and time.monotonic() > self._logged_at + _REPEAT_SECONDS:
                self._logged_at = time.monotonic()
                log.error(
                    "The limit on open files is reached, so new connections are dropped. Raise the hard limit: "
                    "`ulimit -Hn` in a shell, LimitNOFILE under systemd, or kern.maxfilesperproc on macOS."
                )
