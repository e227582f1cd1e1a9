"""A backup or export keeps a snapshot and every blob while its client reads, and a purge cannot wait for that."""

import shutil
import tempfile
import threading
from collections.abc import Generator
from contextlib import ExitStack
from typing import IO

from app.core.background.jobs import surviving
from app.core.errors import Unavailable
from app.core.runtime import Runtime

_MOST_SET_ASIDE = 1024**3
_SENT_AT_ONCE = 256 * 1024


class Releasable:
    """The same chunks. At a purge, the rest of them is put in a file that has no name, or else given up."""

    def __init__(self, runtime: Runtime, chunks: Generator[bytes, None, None]) -> None:
        self._runtime, self._chunks = runtime, chunks
        self._rest: IO[bytes] | None = None
        self._given_up = False
        self._guard = threading.Lock()
        runtime.database.long_reads.add(self._release)

    def __iter__(self) -> "Releasable":
        return self

    def __next__(self) -> bytes:
        with self._guard:
            if self._given_up:
                raise Unavailable("A purge ended this download, which held what was purged. Begin it again.")
            if self._rest is None:
                return next(self._chunks)
            if chunk := self._rest.read(_SENT_AT_ONCE):
                return chunk
            raise StopIteration

    def close(self) -> None:
        with self._guard:
            self._let_go()
            if self._rest:
                self._rest.close()

    def _release(self) -> None:
        with self._guard:
            if self._release not in self._runtime.database.long_reads:
                return
            with surviving("Setting a download aside for a purge"):
                self._rest = self._set_aside()
            self._given_up = self._rest is None
            self._let_go()

    def _set_aside(self) -> IO[bytes] | None:
        home = self._runtime.settings.home
        room = min(_MOST_SET_ASIDE, shutil.disk_usage(home).free // 2)
        with ExitStack() as unless_kept:
            rest = unless_kept.enter_context(tempfile.TemporaryFile(dir=home))
            for chunk in self._chunks:
                if rest.tell() + len(chunk) > room:
                    return None
                rest.write(chunk)
            rest.seek(0)
            unless_kept.pop_all()
        return rest

    def _let_go(self) -> None:
        self._chunks.close()
        self._runtime.database.long_reads.discard(self._release)
