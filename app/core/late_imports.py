"""Importing a module of Orbit's once the server runs, because its libraries would hold up the start."""

import asyncio
import importlib
import threading
from types import ModuleType

# Two threads that enter one package's import circle at different places can each get a half-made module.
_importing = threading.Lock()
_imported: dict[str, ModuleType] = {}


async def import_late(name: str) -> ModuleType:
    """Off the event loop, so that other calls are answered meanwhile."""
    if name not in _imported:
        _imported[name] = await asyncio.to_thread(_import, name)
    return _imported[name]


def _import(name: str) -> ModuleType:
    with _importing:
        return importlib.import_module(name)
