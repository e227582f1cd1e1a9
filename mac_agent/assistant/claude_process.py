"""The owner's Claude Code as a child process, with nothing of its own but the model and its sign-in."""

import json
import os
import socket
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from tempfile import TemporaryFile

from mac_agent import environment
from mac_agent.assistant.lines import Ended, Lines
from mac_agent.assistant.models import Model
from mac_agent.assistant.prompt import MAX_CALLS
from mac_agent.context import Context
from mac_protocol.content import line
from mac_protocol.errors import MacError

SERVER = "mac"
_PARTING_SECONDS = 2
# Not --bare, which would also turn the subscription's sign-in off.
_ARGUMENTS = (
    *("--print", "--verbose", "--include-partial-messages"),
    *("--input-format", "stream-json", "--output-format", "stream-json"),
    *("--tools", "", "--setting-sources", "", "--safe-mode", "--disable-slash-commands", "--no-chrome"),
    # A server of the type "sdk" is served over these same streams, so no other process can reach the tools.
    *("--strict-mcp-config", "--mcp-config", json.dumps({"mcpServers": {SERVER: {"type": "sdk", "name": SERVER}}})),
    *("--permission-mode", "dontAsk", "--allowedTools", f"mcp__{SERVER}"),
    # Calls to a tool that does not exist never reach Orbit, and so escape its own count.
    *("--max-turns", str(MAX_CALLS + 2), "--no-session-persistence"),
)
_VARIABLES = {
    # Even with no tools, it would read the file behind any @path in the prompt.
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "ENABLE_CLAUDEAI_MCP_SERVERS": "false",
    "ENABLE_TOOL_SEARCH": "false",
    "DISABLE_AUTO_COMPACT": "1",
    "CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK": "1",  # Only a stream tells how each message ended.
    "CLAUDE_CODE_MAX_RETRIES": "2",  # as the other providers' libraries; its own ten take minutes
    # A card may wait for a day.
    "CLAUDE_CODE_MCP_AUTO_BACKGROUND_MS": "0",
    "CLAUDE_CODE_MCP_TOOL_IDLE_TIMEOUT": "0",
    "MCP_TOOL_TIMEOUT": str(2**31 - 1),
}


def _environment(model: Model, context: Context) -> dict[str, str]:
    """By name only, so that no API key, token, cloud provider or other address is inherited."""
    env = environment.for_child(*environment.NETWORK) | _VARIABLES | {"HOME": str(context.home)}
    for name in ("CLAUDE_CONFIG_DIR", "NODE_EXTRA_CA_CERTS"):
        if value := context.settings.env.get(name):
            env[name] = value
    # Installed with npm, it may need the Node that lies beside it.
    return env | {"PATH": os.pathsep.join([env.get("PATH", os.defpath), os.path.dirname(model.program)])}


@contextmanager
def claude_process(model: Model, context: Context, stop: threading.Event) -> Iterator[Lines]:
    command = [model.program, *_ARGUMENTS, *[f"--model={model.name}"] * bool(model.name)]
    ours, theirs = socket.socketpair()
    with ours, theirs, TemporaryFile() as complaints:
        try:
            child = subprocess.Popen(
                command,
                stdin=theirs.fileno(),
                stdout=theirs.fileno(),
                stderr=complaints,
                cwd=context.state_folder("claude-code"),
                env=_environment(model, context),
                start_new_session=True,
            )
        except OSError as error:
            raise MacError(f"Claude Code at {model.program} could not be started: {error.strerror}.") from None
        theirs.close()  # Or this copy would hide the end of the process.
        try:
            yield Lines(ours, stop)
        except Ended:
            complaints.seek(0)
            said = line(complaints.read(2000).decode(errors="replace"), 300) or "no reason given"
            raise MacError(
                f"Claude Code ended without an answer ({said}). If it is old, run `claude update`."
            ) from None
        finally:
            child.terminate()  # Not killed at once: it may be saving a renewed sign-in.
            with suppress(subprocess.TimeoutExpired):
                child.wait(_PARTING_SECONDS)
            child.kill()
            child.wait()
