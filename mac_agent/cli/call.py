"""`orbit-mac call`: one tool from a shell."""

import json
import sys
from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction, Namespace
from base64 import b64decode
from functools import partial
from typing import Any

from mac_agent.asking.terminal import ask_in_terminal
from mac_agent.calls import Call, Mac
from mac_agent.catalog import catalog
from mac_agent.cli.options import add_policy_options
from mac_agent.context import Caller
from mac_agent.schemas import input_schema
from mac_protocol.content import spelled_out
from mac_protocol.errors import Invalid
from mac_protocol.outcomes import Outcome
from mac_protocol.spelling import did_you_mean

_ARGUMENT = "argument:"


def add_json_option(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON, for scripts")


def _add_flag(parser: ArgumentParser, name: str, schema: dict[str, Any]) -> None:
    about = [schema.get("description", ""), *([f"(default: {schema['default']})"] if "default" in schema else [])]
    how: dict[str, Any] = {"metavar": "|".join(map(str, schema.get("enum", [name.upper()])))}
    if schema.get("type") == "boolean":
        how = {"action": BooleanOptionalAction}
    elif schema.get("type") == "array":
        how |= {"action": "append"}
        about.append("May be repeated.")
    spellings = dict.fromkeys([f"--{name.replace('_', '-')}", f"--{name}"])
    text = " ".join(about).replace("%", "%%")
    parser.add_argument(*spellings, dest=_ARGUMENT + name, default=SUPPRESS, help=text, **how)


def with_tool_flags(options: Namespace) -> Namespace:
    """Reads what follows the tool's name, with flags made from its schema."""
    tool = catalog().get(options.name)
    parser = ArgumentParser(
        f"orbit-mac call {options.name}", description=tool.description if tool else None, allow_abbrev=False
    )
    parser.add_argument("given", metavar="JSON", nargs="?", help="the arguments as one object")
    for name, schema in input_schema(tool)["properties"].items() if tool else ():
        _add_flag(parser, name, schema)
    add_json_option(parser)
    add_policy_options(parser)
    options, unknown = parser.parse_known_args(options.rest, options)
    # The call path has the better message for an unknown tool, whatever flags came with it.
    if tool and unknown:
        names = (*input_schema(tool)["properties"], "json", "grant", "read_only", "air_gap")
        hint = did_you_mean(unknown[0].partition("=")[0], [f"--{name.replace('_', '-')}" for name in names], 0.7)
        parser.error(f"unknown argument {spelled_out(unknown[0])}.{hint}")
    return options


def _arguments(options: Namespace) -> dict[str, Any]:
    try:
        given = json.loads(options.given or "{}") if options.name in catalog() else {}
    except (ValueError, RecursionError) as error:
        raise Invalid(f"The arguments are not JSON: {error}.") from None
    if not isinstance(given, dict):
        raise Invalid('The arguments must be one JSON object, such as {"path": "~/notes.txt"}.')
    flags = {name.removeprefix(_ARGUMENT): value for name, value in vars(options).items() if name.startswith(_ARGUMENT)}
    return given | flags


def call(mac: Mac, options: Namespace) -> int:
    """Call one tool. Exits with 0 done, 1 failed, 2 usage, 3 unreadable or not permitted by macOS, 4 refused."""
    try:
        wanted = Call(options.name, _arguments(options), Caller("you"))
        outcome = mac.call(wanted, partial(ask_in_terminal, wanted))
    except Invalid as error:
        outcome = Outcome.of_error(error)
    if options.json:
        print(outcome.model_dump_json(exclude={"exit_code", "items"}))
        return outcome.exit_code
    text = "\n\n".join(filter(None, [outcome.text, outcome.for_owner]))
    print(spelled_out(text), file=sys.stderr if outcome.exit_code else sys.stdout)
    for number, image in enumerate(outcome.images, 1):
        file = mac.context().state_folder("images") / f"{number}.{image['media_type'].rpartition('/')[2]}"
        file.write_bytes(b64decode(image["data"]))
        print(f"Image: {file}")
    return outcome.exit_code
