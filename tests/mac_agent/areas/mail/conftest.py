import pytest

from mac_agent.areas.mail import editor, spotlight
from tests.mac_agent.fakes.mail import FakeMail
from tests.mac_agent.fakes.mail_editor import MailEditor


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(editor, "STEP_SECONDS", 0)


@pytest.fixture
def indexed(mac):
    """Mail with Full Disk Access, where Spotlight shows none of its files."""
    mac.fakes.world.program(spotlight.MDFIND, "true")
    fake = FakeMail(mac.fakes.world, indexed=True)
    fake.editor = MailEditor(mac.fakes, fake)
    yield fake
    fake.index.db.close()


@pytest.fixture
def scripted(mac):
    fake = FakeMail(mac.fakes.world, indexed=False)
    fake.editor = MailEditor(mac.fakes, fake)
    return fake


@pytest.fixture(params=["indexed", "scripted"])
def mail(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def subjects(mac):
    return lambda *given, **more: [each["subject"] for each in mac.ok("search_mail", *given, **more).data["messages"]]


@pytest.fixture
def newest(mac):
    return lambda **given: mac.ok("search_mail", **given).data["messages"][0]["id"]
