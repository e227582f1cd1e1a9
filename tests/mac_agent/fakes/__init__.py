"""Stand-ins for macOS.

Every module or package here that has `install(world)` is installed for each test and in the launcher, so keep that
function cheap. What it returns is `mac.fakes.<module name>` in tests. State that another process must see belongs in
files under `world.folder`; the launcher installs over the same folder again, so keep what is already there.
"""

import importlib
import pkgutil
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace

import pytest

from mac_agent import environment, settings
from mac_agent.macos import process


@dataclass
class World:
    home: Path
    folder: Path
    monkeypatch: pytest.MonkeyPatch
    programs: dict = field(default_factory=dict)

    def program(self, path, *argv):
        """Start `argv` wherever the product starts the program at `path`, with the product's arguments after it."""
        self.programs[path] = [str(part) for part in argv]


def install_all(home, folder, monkeypatch):
    home.mkdir(exist_ok=True)
    folder.mkdir(exist_ok=True)
    world, spawn = World(home, folder, monkeypatch), process.spawn

    def spawn_fake(argv, stdin):
        return spawn([*world.programs.get(argv[0], argv[:1]), *argv[1:]], stdin)

    monkeypatch.setattr(process, "spawn", spawn_fake)
    # The fakes find Apple's SDK headers through this, also in a child process.
    monkeypatch.setattr(environment, "PYTHON", (*environment.PYTHON, "ORBIT_TEST_DATA"))
    monkeypatch.setattr(settings, "is_macos", lambda: True)
    fakes = SimpleNamespace(world=world)
    for found in pkgutil.iter_modules(__path__):
        module = importlib.import_module(f"{__name__}.{found.name}")
        if hasattr(module, "install"):
            setattr(fakes, found.name, module.install(world))
    return fakes
