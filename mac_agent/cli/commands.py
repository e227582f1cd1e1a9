"""`ask`, `tools` and `mcp`. Each imports what it needs only when it runs."""

import json
import sys
from argparse import Namespace

from mac_agent.asking.terminal import ask_in_terminal
from mac_agent.calls import Mac
from mac_agent.catalog import catalog
from mac_agent.checks import offered, why_not_offered
from mac_agent.schemas import described
from mac_protocol.content import spelled_out


def say_what_needs_macos(mac: Mac) -> None:
    if not mac.settings.macos:
        print(
            "This is not a Mac: files by path, the browser and web search work; the rest need macOS.", file=sys.stderr
        )


def ask(mac: Mac, options: Namespace) -> int:
    """Ask the assistant, which uses the granted tools."""
    from mac_agent.assistant.conversation import Conversation

    reply = Conversation(mac).ask(" ".join(options.text), ask_in_terminal)
    print(spelled_out(reply.text))
    return int(reply.exit_code)


def tools(mac: Mac, options: Namespace) -> int:
    """List the granted tools."""
    listed = list(catalog().values()) if options.all else offered(mac.settings)
    if options.json:
        print(json.dumps([described(tool) | {"off": why_not_offered(tool, mac.settings)} for tool in listed]))
        return 0
    for tool in listed:
        print(f"{tool.name:<24}{tool.area:<11}{tool.risk:<13}{why_not_offered(tool, mac.settings) or ''}".rstrip())
    say_what_needs_macos(mac)
    return 0


def mcp(mac: Mac, options: Namespace) -> int:
    """Serve the granted tools over stdio to an MCP client on this Mac."""
    from mac_agent.mcp_face import serve

    serve(mac)
    return 0
