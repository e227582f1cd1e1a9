"""The options that every command shares. Each can only narrow what the others allow."""

import os
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from functools import reduce
from operator import and_

from mac_agent.catalog import catalog
from mac_agent.settings import Settings, Variables
from mac_protocol.errors import Invalid
from mac_protocol.grants import Policy
from mac_protocol.plans import Risk
from mac_protocol.spelling import did_you_mean
from orbit_client.spelling import misspelling_of

_SETTINGS = Variables.names()
# Without these, more is granted, or the owner's content goes to a public service in place of their own.
_WIDER_WHEN_UNSET = ("ORBIT_MAC_GRANT", "ORBIT_MAC_MODEL_URL", "ORBIT_MAC_SEARCH")
_SCREEN_NOTICE = (
    "Granting screen shows agents any open window, Mail's and Notes' too, whatever other areas' grants say. Password "
    "managers and protected files are refused, but not a secret in another window or in an app that names no file."
)


def add_policy_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--grant",
        metavar="POLICY",
        action="append",
        type=not_empty,
        default=[],
        help="what may run, as in mail=read+draft,calendar=all,*=none,-open_url (also ORBIT_MAC_GRANT). "
        + _SCREEN_NOTICE,
    )
    parser.add_argument("--read-only", action="store_true", help="allow only reading tools")
    parser.add_argument("--air-gap", action="store_true", help="block the tools that use the network")


def grants_of(options: Namespace) -> list[str]:
    return [text for text in (os.environ.get("ORBIT_MAC_GRANT"), *options.grant) if text is not None]


def not_empty(text: str) -> str:
    """An unset shell variable gives an empty value, which must not stand for the default."""
    if not text.strip():
        raise ArgumentTypeError("is empty. Give it a value, or leave it out")
    return text


def _check_variables() -> None:
    for name, value in os.environ.items():
        if name in _WIDER_WHEN_UNSET and not value.strip():
            raise Invalid(f"{name} is empty. Give it a value, or unset it for the default.")
        setting = name.removeprefix("ORBIT_MAC_")
        if setting != name and setting not in _SETTINGS and (hint := did_you_mean(setting, _SETTINGS, 0.75)):
            raise Invalid(f"{name} is unknown: orbit-mac has no setting {setting!r}.{hint}")
    for name in ("ORBIT_URL", "ORBIT_KEY", "ORBIT_HOME", *_WIDER_WHEN_UNSET):
        if typed := misspelling_of(name):
            raise Invalid(f"{typed} is not a setting. Did you mean {name}?")


def settings_of(options: Namespace) -> Settings:
    _check_variables()
    policies = [Policy.parse(text, catalog()) for text in grants_of(options)] or [Policy.default()]
    if options.read_only:
        policies.append(Policy.everywhere(Risk.READ))
    policy, starts_agent = reduce(and_, policies), "confirm" in options
    if starts_agent and any(policy.allows(name, "screen", Risk.READ) for name in ("observe_screen", "capture_screen")):
        print(_SCREEN_NOTICE, file=sys.stderr)
    return Settings(policy=policy, air_gap=options.air_gap, prompts_apart=True)
