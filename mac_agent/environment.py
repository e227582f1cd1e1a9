"""The variables that a child process gets. They are listed by name, because a token can be in any other."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

_LOCALE = ("LANG", "LC_ALL", "LC_CTYPE", "LC_COLLATE", "LC_MESSAGES", "LC_NUMERIC", "LC_TIME", "TZ")
_EVERY_PROGRAM = ("PATH", "HOME", "USER", "LOGNAME", "TMPDIR", "__CF_USER_TEXT_ENCODING", *_LOCALE)
PYTHON = ("PYTHONPATH", "PYTHONHOME", "PYTHONUSERBASE")
_PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")
NETWORK = (*_PROXIES, *map(str.lower, _PROXIES), "SSL_CERT_FILE", "SSL_CERT_DIR")
BROWSER = ("XDG_RUNTIME_DIR", "FONTCONFIG_FILE", "FONTCONFIG_PATH", "LD_LIBRARY_PATH", "CHROME_DEVEL_SANDBOX")
# What libraries in this process look up for themselves.
_OWN = ("ORBIT_HOME", "PLAYWRIGHT_NODEJS_PATH")


def for_child(*needed: str) -> dict[str, str]:
    return {name: os.environ[name] for name in (*_EVERY_PROGRAM, *needed) if name in os.environ}


@contextmanager
def without_tokens() -> Iterator[None]:
    """Playwright's driver, and an app that macOS opens for this process, get whatever is in its own environment."""
    kept = for_child(*PYTHON, *NETWORK, *BROWSER, *_OWN)
    removed = {name: os.environ.pop(name) for name in list(os.environ) if name not in kept}
    try:
        yield
    finally:
        os.environ.update(removed)
