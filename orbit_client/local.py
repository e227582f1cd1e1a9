"""Where the server and its keys are, when the caller does not say."""

import os
from pathlib import Path

from orbit_client.errors import NotConfigured
from orbit_client.spelling import misspelling_of

DEFAULT_URL = "http://127.0.0.1:7420"
DEFAULT_HOME = "~/.orbit"


def variable(name: str) -> str | None:
    """`ORBIT_KEY=$HR_KEY` with HR_KEY unset leaves an empty value. Its default would be the key to every project."""
    if typed := misspelling_of(name):
        raise NotConfigured(f"{typed} is not a setting. Did you mean {name}?")
    value = os.environ.get(name)
    if value is not None and not value.strip():
        raise NotConfigured(f"{name} is set but empty. Give it a value, or unset it to use the default.")
    return value


def home() -> Path:
    return Path(variable("ORBIT_HOME") or DEFAULT_HOME).expanduser().absolute()


def default_url() -> str:
    return variable("ORBIT_URL") or home_url()


def home_url() -> str:
    """Where the home folder's own server last listened."""
    return read_in_home("server.url") or DEFAULT_URL


def default_key(file_name: str = "agent.key") -> str:
    if key := variable("ORBIT_KEY") or read_in_home(file_name):
        return key
    raise NotConfigured(
        f"There is no key: {home() / file_name} is missing. Start Orbit once with `orbit serve`, "
        "or set ORBIT_HOME to its folder, or set ORBIT_URL and ORBIT_KEY."
    )


def read_in_home(name: str) -> str:
    """Empty if there is no such file."""
    path = home() / name
    try:
        return path.read_text(errors="replace").strip()
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise NotConfigured(f"Cannot read {path}: {error.strerror}.") from None
