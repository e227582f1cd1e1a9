"""The values of `kind` in runner.toml."""

from orbit_runner.adapter import Adapter
from orbit_runner.command import Command

KINDS: dict[str, Adapter] = {"command": Command()}
