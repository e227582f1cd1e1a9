import pytest

from tests.mac_agent.fakes import install_all
from tests.mac_agent.harness import Harness

# The product gives up on these within seconds, which a busy test machine can take for what would have worked.
SHORT_LIMITS = (
    "mac_agent.assistant.reporting._PATIENCE_SECONDS",
    "mac_agent.control.agent._LATE_SELECTION_SECONDS",
    "mac_agent.control.inbox._TIMEOUT_SECONDS",
    "mac_agent.panel.previews._THUMBNAIL_SECONDS",
)


@pytest.fixture
def mac(tmp_path, monkeypatch):
    for limit in SHORT_LIMITS:
        monkeypatch.setattr(limit, 60)
    harness = Harness(tmp_path / "home", install_all(tmp_path / "home", tmp_path / "fakes", monkeypatch))
    yield harness
    harness.agent.resources.close()
    harness.fakes.frameworks.verify()
    assert harness.fakes.osascript.violations == []
