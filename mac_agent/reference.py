"""The tool reference, from the catalog: python -m mac_agent.reference > docs/mac/tools.md"""

import json
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from mac_agent import dates
from mac_agent.catalog import catalog
from mac_agent.schemas import input_schema
from mac_agent.tools import Tool

_INTRODUCTION = f"""# Mac tools

Every tool of [the Mac agent](setup.md), by area. `python -m mac_agent.reference` writes this page from the catalog.

Required arguments are in bold, and an unknown argument is refused. A tool needs macOS unless it says otherwise.
Where a table says "A date": {dates.HELP}"""
_UNITS = {"Length": " characters", "Items": " items", "imum": ""}


def _limits(schema: dict[str, Any]) -> Iterator[str]:
    if "default" in schema:
        yield f"default `{json.dumps(schema['default'], ensure_ascii=False)}`"
    for ending, unit in _UNITS.items():
        least, most = schema.get(f"min{ending}"), schema.get(f"max{ending}")
        if most is not None:
            yield f"up to {most:,}{unit}" if least is None or (unit and least == 1) else f"{least:,} to {most:,}{unit}"


def _type(schema: dict[str, Any]) -> str:
    if "enum" in schema:
        return ", ".join(f"`{value}`" for value in schema["enum"])
    return f"list of {_type(schema['items'])}" if "items" in schema else str(schema["type"])


def _facts(tool: Tool) -> Iterator[str]:
    yield f"Class `{tool.risk}`" + "".join(f", `{risk}` with `{name}`" for name, risk in tool.raised_by.items()) + "."
    for verb, permissions in (("Needs", tool.needs), ("May use", tool.may_use)):
        if permissions:
            yield f"{verb} {', '.join(each.name for each in permissions)}."
    yield from ["Works without macOS."] * tool.portable + ["Blocked in air-gap mode."] * tool.network
    if tool.per_run:
        yield f"At most {tool.per_run} calls a run."


def _text(description: str) -> str:
    return description.replace(dates.HELP, "A date.").replace("*", r"\*").replace("<", r"\<").replace("|", r"\|")


def _section(tool: Tool) -> Iterator[str]:
    yield from (f"### {tool.name}", _text(tool.description), " ".join(_facts(tool)))
    schema = input_schema(tool)
    rows = [
        f"| {f'**`{name}`**' if name in schema.get('required', ()) else f'`{name}`'} "
        f"| {'; '.join([_type(part), *_limits(part)])} | {_text(part.get('description', ''))} |"
        for name, part in schema["properties"].items()
    ]
    if rows:
        yield "\n".join(["| Argument | Type | Meaning |", "|---|---|---|", *rows])


def reference() -> str:
    parts = [_INTRODUCTION]
    for area, tools in groupby(catalog().values(), lambda tool: tool.area):
        parts += [f"## {area}", *(part for tool in tools for part in _section(tool))]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    print(reference(), end="")
