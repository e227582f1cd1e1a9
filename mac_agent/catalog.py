"""Every tool, found by importing the modules of `mac_agent.areas`."""

import importlib
import pkgutil
from collections.abc import Mapping
from functools import cache

from mac_agent import areas
from mac_agent.permissions import Permission
from mac_agent.tools import Tool
from mac_protocol.grants import AREAS


@cache
def catalog() -> Mapping[str, Tool]:
    found: dict[str, Tool] = {}
    for module in pkgutil.walk_packages(areas.__path__, f"{areas.__name__}."):
        if module.name.rpartition(".")[2].startswith("_"):
            continue
        for value in vars(importlib.import_module(module.name)).values():
            tool = getattr(value, "tool", None)
            if isinstance(tool, Tool) and found.setdefault(tool.name, tool) is not tool:
                raise RuntimeError(f"Two tools are named {tool.name}.")
    ordered = sorted(found.values(), key=lambda tool: (AREAS.index(tool.area), tool.risk.reach, tool.name))
    return {tool.name: tool for tool in ordered}


def permissions() -> list[Permission]:
    return list({each.name: each for tool in catalog().values() for each in (*tool.needs, *tool.may_use)}.values())
