"""The command line."""

import sys
from argparse import REMAINDER, ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from importlib.metadata import version

from mac_agent.calls import Mac
from mac_agent.cli import agent, call, commands, doctor, launchd
from mac_agent.cli.options import add_policy_options, not_empty
from mac_agent.shell import commands as shell


def _add_run_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--agent-id",
        metavar="ID",
        type=not_empty,
        help="this Mac's name in Orbit (default: the one its key is bound to)",
    )
    parser.add_argument("--confirm", choices=("dashboard", "local"), default="dashboard", help="where cards appear")


def parse(argv: Sequence[str] | None) -> Namespace:
    parser = ArgumentParser("orbit-mac", description="Does on this Mac what your agents ask, as far as you allow.")
    parser.add_argument("--version", action="version", version=f"orbit-mac {version('orbit')}")
    commands_parser = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, function: Callable[[Mac, Namespace], int], *, policy: bool = True) -> ArgumentParser:
        added = commands_parser.add_parser(
            name, help=function.__doc__, description=function.__doc__, allow_abbrev=False
        )
        added.set_defaults(command=function)
        if policy:
            add_policy_options(added)
        else:
            added.set_defaults(grant=[], read_only=False, air_gap=False)
        return added

    _add_run_options(command("app", shell.app))
    _add_run_options(command("run", agent.run))
    panel = command("panel", agent.panel)
    _add_run_options(panel)
    panel.add_argument("--print", action="store_true", help="print a link that works once, and open nothing")
    call.add_json_option(command("status", agent.status, policy=False))
    command("pause", agent.pause, policy=False)
    command("resume", agent.resume, policy=False)
    command("quit", agent.quit_agent, policy=False)
    command("hotkey", shell.hotkey, policy=False).add_argument("keys", metavar="KEYS", nargs="?")
    one = command("call", call.call)
    call.add_json_option(one)
    one.add_argument("name", metavar="NAME", help="a tool; `orbit-mac call NAME --help` lists its flags")
    one.add_argument("rest", metavar="JSON or FLAGS", nargs=REMAINDER)
    command("ask", commands.ask).add_argument("text", metavar="TEXT", nargs="+")
    tools = command("tools", commands.tools)
    tools.add_argument("--all", action="store_true", help="the whole catalog")
    call.add_json_option(tools)
    command("mcp", commands.mcp)
    check = command("doctor", doctor.doctor)
    check.add_argument("--request", action="store_true", help="bring up the prompts that are still undecided")
    check.add_argument(
        "--self-test", action="store_true", help="run every granted reading tool once, and the panel's page"
    )
    install = command("install", launchd.install)
    _add_run_options(install)
    install.add_argument("--app", action="store_true", help="start `orbit-mac app` in place of `run`; needs no key")
    command("uninstall", launchd.uninstall)

    words = list(sys.argv[1:] if argv is None else argv)
    # A policy may start with a dash, as in `--grant -open_url`, which argparse would take for an option.
    while "--grant" in words[:-1]:
        at = words.index("--grant")
        words[at : at + 2] = [f"--grant={words[at + 1]}"]
    options = parser.parse_args(words)
    return call.with_tool_flags(options) if options.command is call.call else options
