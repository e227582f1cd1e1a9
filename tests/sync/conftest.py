import pytest

from app.cli.syncing import planning
from tests.cli.conftest import cli, user_home

__all__ = ["cli", "user_home"]


@pytest.fixture(autouse=True)
def no_grace(monkeypatch):
    monkeypatch.setattr(planning, "GRACE_SECONDS", 0)


class Vault:
    def __init__(self, root, cli, owner):
        self.root, self._cli, self._owner = root, cli, owner
        root.mkdir(parents=True)

    def write(self, notes):
        for path, text in notes.items():
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_bytes(text if isinstance(text, bytes) else text.encode())

    def move(self, old, new):
        (self.root / new).parent.mkdir(parents=True, exist_ok=True)
        (self.root / old).replace(self.root / new)

    def sync(self, *options, status=0):
        return self._cli("sync", self.root, "--json", *options, status=status)

    def counts(self, *options):
        return self.sync(*options).json["counts"]

    def entries(self, **query):
        return {each["title"]: each for each in self._owner.get("/entries", limit=500, **query)["items"]}


@pytest.fixture
def vault(tmp_path, cli, owner):
    return Vault(tmp_path / "Notes", cli, owner)
