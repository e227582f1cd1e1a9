import pytest

from tests.cli.conftest import cli, user_home  # noqa: F401
from tests.coding.machine import clean_machine


@pytest.fixture
def database():
    return "sqlite"


@pytest.fixture(params=["claude-code", "codex"])
def client(request):
    return request.param


@pytest.fixture
def machine(tmp_path, orbit):
    with clean_machine(tmp_path / "machine", orbit) as machine:
        yield machine
