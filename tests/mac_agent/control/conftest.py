from contextlib import closing

import pytest

from mac_agent.control.client import Control
from mac_agent.control.hosting import Host
from tests.mac_agent.cli.conftest import shell

__all__ = ["shell"]


@pytest.fixture
def control(mac):
    with closing(Host(mac.agent)) as host:
        control = Control(mac.agent.settings)
        control.agent = host.agent
        yield control
