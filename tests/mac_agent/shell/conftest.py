import pytest

from tests.mac_agent.cli.conftest import shell
from tests.web.conftest import chromium

__all__ = ["chromium", "shell"]


@pytest.fixture
def app(mac, shell, caplog):
    """Runs `orbit-mac app`, with the generator as the owner once the page has been loaded."""

    def run(script, *arguments):
        def whole():
            yield lambda: mac.fakes.desktop.loaded
            yield from script

        mac.fakes.desktop.script = whole()
        done = shell("app", *arguments)
        assert done.code == 0 and "The shell failed" not in caplog.text, done.err + caplog.text
        assert not mac.fakes.carbon.registered and not mac.fakes.desktop.activities
        mac.fakes.desktop.__init__()  # The process has ended.
        return done

    return run
