"""Having glibc give back what loading a model or the index has freed, which is more than they hold."""

import ctypes
import platform
from functools import cache

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_KEPT_BYTES = 4_000_000


@cache
def _glibc() -> ctypes.CDLL | None:
    return ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def keep_little_freed_memory() -> None:
    """Left alone, each thread comes to keep twice the largest block that was ever freed, up to 64 MB."""
    if glibc := _glibc():
        glibc.mallopt(_M_TRIM_THRESHOLD, _KEPT_BYTES)
        glibc.mallopt(_M_MMAP_THRESHOLD, _KEPT_BYTES)


def release_freed_memory() -> None:
    if glibc := _glibc():
        glibc.malloc_trim(0)
