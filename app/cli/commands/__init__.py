"""One file for each command: `search.py` is `orbit search`, and `import_.py` is `orbit import`.

A file defines `command`: a function with typer's annotations, or a `typer.Typer()` that has subcommands. Only the file
of the command that runs is imported, so each command's line in `orbit --help` is kept here.
"""

COMMANDS = {
    "agent": "List, pause and resume agents, and show or clear their state.",
    "ask": "Ask the owner and wait, so that a script can gate a step on the answer.",
    "backup": "Save everything in one archive, while the server runs.",
    "briefing": "Print what needs you, what shipped and what broke.",
    "connect": "Print or write the set-up for Claude Code, Claude Desktop, Cursor or Codex.",
    "decide": "File a decision that agents follow from their next run, or list, edit or end decisions.",
    "demo": "Look around a throwaway workspace of sample data.",
    "doctor": "Check the home folder, server, database, model, clock zone and public URL.",
    "export": "Write the vault into a folder as plain Markdown, CSV and files.",
    "get": "Print a search hit in full.",
    "import": "File a folder of Markdown, text, PDF and Word files. A second run files only what changed.",
    "inbox": "List what waits for you, and resolve it.",
    "key": "List, create and revoke keys.",
    "mcp": "Speak MCP on stdin and stdout, as a bridge to the running server.",
    "message": "Leave a message that agents get with their next run.",
    "note": "Write a note into the vault.",
    "open": "Open the dashboard, signed in, with a one-time link.",
    "restore": "Load a backup into an empty home or database, with the server stopped.",
    "run": "Run a command as an agent, so that a cron job or script shows on the dashboard.",
    "runner": "Start the agents of runner.toml on this machine whenever Orbit has work for them.",
    "runs": "List runs, or show one.",
    "search": "Search the vault.",
    "serve": "Start the server: REST, MCP and the dashboard on one port.",
    "service": "Keep the server, the runner or a sync running, through launchd or a systemd user unit.",
    "skill": "Print SKILL.md, which teaches a model the lifecycle of a run.",
    "status": "Show the server, the agents, and what needs you.",
    "sync": "Keep a project in step with a folder of notes, once or with --watch.",
    "table": "List the tables, or print the rows of one.",
    "task": "Add, list, show and finish tasks.",
    "why": "Show what the agents believe about a topic, who says so, and on what evidence.",
    "worker": "Do the indexing and other background work apart from the API. Needs Postgres.",
}
