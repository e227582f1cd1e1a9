"""The values of `kind` in runner.toml."""

from orbit_runner.adapter import Adapter
from orbit_runner.coding.claude_code import ClaudeCode
from orbit_runner.coding.codex import Codex
from orbit_runner.command import Command

KINDS: dict[str, Adapter] = {"claude-code": ClaudeCode(), "codex": Codex(), "command": Command()}
