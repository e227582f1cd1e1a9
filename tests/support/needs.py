"""What a test needs from the machine. A missing thing skips the test, which counts as a failure in CI."""

import os
import shutil
from pathlib import Path

import pytest


def program(*names):
    """The path of the first of these programs that is installed."""
    for name in names:
        if path := shutil.which(name):
            return path
    pytest.skip(f"needs {names[0]} on the PATH")


def chromium():
    return program("chromium", "chromium-browser", "google-chrome")


def headless_chromium():
    """Without a browser's own interface, it opens a tab in half the time."""
    return shutil.which("chromium-headless-shell") or chromium()


def data(*parts):
    """A path inside the public test data."""
    root = os.environ.get("ORBIT_TEST_DATA")
    if not root:
        pytest.skip("needs the public test data: set ORBIT_TEST_DATA to its folder")
    return Path(root, *parts)
