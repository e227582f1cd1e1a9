import pytest

from tests.index.index import opened


@pytest.fixture
def index(settings, clock):
    with opened(settings, clock) as index:
        yield index
