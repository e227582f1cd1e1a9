"""The kinds `claude-code` and `codex`. `orbit_coding` reads their output."""
