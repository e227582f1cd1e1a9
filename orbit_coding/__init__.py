"""What Orbit knows of Claude Code and Codex: reading their output, and the hooks of an interactive session.

A hook starts many times in a session, so this package imports only the standard library.
"""

CLIENTS = {"claude-code": "Claude Code", "codex": "Codex"}
# Begins the run_id of an interactive session, which may be idle for as long as its user likes.
SESSION_PREFIX = "interactive-session-"
