import sys
from types import SimpleNamespace

import pytest

from mac_agent.cli import main


@pytest.fixture
def shell(mac, monkeypatch, capsys, tmp_path):
    """Runs `orbit-mac` in this process, on the `mac` fixture's home, with `typed` as its input."""
    monkeypatch.setenv("HOME", str(mac.home))

    def run(*arguments, typed=""):
        mac.fakes.frameworks.subclasses.clear()  # as in a new process
        (tmp_path / "typed").write_text(typed)
        with open(tmp_path / "typed") as stdin:
            monkeypatch.setattr(sys, "stdin", stdin)
            try:
                code = main(arguments)
            except SystemExit as leaving:
                code = leaving.code
        return SimpleNamespace(code=code, **capsys.readouterr()._asdict())

    return run
