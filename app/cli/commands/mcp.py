import sys

from mcp_server.stdio import Bridge


def command() -> None:
    Bridge(sys.stdout.buffer).serve(sys.stdin.buffer)
