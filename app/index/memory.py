"""Having glibc give back what models, searches and the index have freed, which it would otherwise keep."""

import ctypes
import platform
from functools import cache

from app.core.background.jobs import background_loop
from app.core.runtime import Runtime

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_KEPT_BYTES = 4_000_000
# Threads mostly take turns in the interpreter, so they seldom wait for each other here.
_HEAPS = 2
_RELEASE_SECONDS = 10


@cache
def _glibc() -> ctypes.CDLL | None:
    return ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def keep_little_freed_memory() -> None:
    """Left alone, each thread gets a heap, which comes to keep twice the largest block ever freed, up to 64 MB.

    Call it before threads start: glibc settles the number of heaps once.
    """
    if glibc := _glibc():
        glibc.mallopt(_M_ARENA_MAX, _HEAPS)
        glibc.mallopt(_M_TRIM_THRESHOLD, _KEPT_BYTES)
        glibc.mallopt(_M_MMAP_THRESHOLD, _KEPT_BYTES)


def release_freed_memory() -> None:
    if glibc := _glibc():
        glibc.malloc_trim(0)


@background_loop
def keep_releasing_memory(runtime: Runtime) -> None:
    """By itself glibc gives back only the end of a heap, and a busy spell leaves gaps all through it."""
    while not runtime.stopping.wait(_RELEASE_SECONDS):
        release_freed_memory()
