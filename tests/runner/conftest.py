import pytest

from tests.runner.machines import Machine
from tests.support.servers import serving


@pytest.fixture
def live(settings):
    """A server on the real clock, which real processes go by."""
    with serving(settings) as orbit:
        yield orbit


@pytest.fixture
def machine(home, tmp_path):
    with Machine(home, tmp_path / "shop") as machine:
        yield machine
