"""The Python client of Orbit.

with Orbit() as orbit, orbit.run("scout", task="Find leads") as run:
    run.result("Three leads: …")
"""

from importlib import import_module
from typing import TYPE_CHECKING

from orbit_client.errors import NotConfigured, OrbitError, Paused, Refused, Unreachable

if TYPE_CHECKING:
    from orbit_client.client import Orbit
    from orbit_client.runs import Run
else:

    def __getattr__(name: str) -> type:
        """The server shares this package's small modules, and would start slower for loading an HTTP client."""
        if module := {"Orbit": "client", "Run": "runs"}.get(name):
            return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


__all__ = ["NotConfigured", "Orbit", "OrbitError", "Paused", "Refused", "Run", "Unreachable"]
