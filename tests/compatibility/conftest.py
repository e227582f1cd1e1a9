import pytest

from tests.compatibility.old_code import OldCode
from tests.mac_agent.conftest import mac

__all__ = ["mac"]


@pytest.fixture(scope="session")
def old(tmp_path_factory):
    return OldCode(tmp_path_factory.mktemp("orbit-1.0.0"))
