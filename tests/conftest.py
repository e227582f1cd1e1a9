import os
from contextlib import closing

import pytest

from app.core import late_models  # noqa: F401
from app.core.collector import spare_what_exists
from app.core.settings import Settings
from tests.support.clock import FakeClock
from tests.support.databases import Templates
from tests.support.receiver import receiving
from tests.support.servers import serving

# A developer's own Orbit must never be what a test talks to.
for name in [name for name in os.environ if name.startswith("ORBIT_") and not name.startswith("ORBIT_TEST_")]:
    del os.environ[name]
# Servers with a home folder of their own would each compile the rules for credentials, which takes seconds.
os.environ.setdefault("KF_RULE_CACHE_DIR", os.path.expanduser("~/.cache/kingfisher/rule-cache"))


def pytest_collection_finish():
    """As a server does once it has loaded. Otherwise looking for garbage takes a tenth of the tests' time."""
    spare_what_exists()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"CI allows no skips. {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def templates(tmp_path_factory):
    with closing(Templates(tmp_path_factory.mktemp("template"))) as templates:
        yield templates


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request):
    """Override this with a fixture that returns "sqlite" where the database makes no difference."""
    return request.param


@pytest.fixture
def home(tmp_path):
    (tmp_path / "orbit-home").mkdir()
    return tmp_path / "orbit-home"


@pytest.fixture
def database_url(templates, database, home):
    with templates.copy(database, home) as url:
        yield url


@pytest.fixture
def clock():
    return FakeClock()


@pytest.fixture
def embedding_model():
    """Keyword search only. Override this to test with a real model."""
    return "none"


@pytest.fixture
def settings(home, database_url, embedding_model):
    return Settings(
        home=home,
        database_url=database_url,
        listen_port=0,
        timezone="Europe/Berlin",
        embedding_model=embedding_model,
        reranker_model="none",
    )


@pytest.fixture
def orbit(settings, clock):
    with serving(settings, clock) as orbit:
        yield orbit


@pytest.fixture
def owner(orbit):
    return orbit.owner


@pytest.fixture
def scout(orbit):
    return orbit.agent("scout")


@pytest.fixture
def receiver():
    with receiving() as receiver:
        yield receiver
