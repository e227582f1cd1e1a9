"""What exists is listed, and the architecture page says what the list says."""

import importlib
import inspect
import pkgutil
from dataclasses import fields
from pathlib import Path
from typing import get_args

from fastapi import APIRouter

import app
import web.demo
import web.pages
from app.core.storage.columns import Base
from app.events import DATA_KEYS, Event
from app.features import FEATURES, WIRING
from web.demo.workspace import PARTS
from web.site import PAGE_ROUTERS


def members(package):
    """By name, all that the package's modules hold, and the items of their lists."""
    for found in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        if not found.name.startswith(("app.cli", "app.features", "app.main")):
            for name, member in vars(importlib.import_module(found.name)).items():
                for each in member if isinstance(member, list) else [member]:
                    yield f"{found.name}.{name}", each


def unlisted(package, wanted, listed):
    known = set(map(id, listed))
    found = [(name, member) for name, member in members(package) if wanted(member)]
    assert found
    return [name for name, member in found if id(member) not in known]


def every(sort):
    return [part for feature in FEATURES for part in getattr(feature, sort)]


def events_heard_by(member):
    if not inspect.isfunction(member) or member.__module__ == "app.events" or member.__name__.startswith("_"):
        return []
    hint = [*member.__annotations__.values(), None, None][1]
    return [each for each in get_args(hint) or [hint] if inspect.isclass(each) and issubclass(each, Event)]


def test_every_table_router_and_named_part_is_listed_once():
    parts = [part for feature in FEATURES for part in feature.named_parts()]
    sorts = (APIRouter, *{type(part) for part in parts})
    assert unlisted(app, lambda member: isinstance(member, sorts), parts + every("routers")) == []
    assert len({(type(part), part.name) for part in parts}) == len(parts)
    assert sorted(model.__tablename__ for model in every("tables")) == sorted(Base.metadata.tables)


def test_every_function_that_takes_an_event_is_listed_as_a_listener():
    assert unlisted(app, events_heard_by, [listener for _, listener in every("listeners")]) == []


def test_every_page_and_every_part_of_the_demo_is_listed():
    assert unlisted(web.pages, lambda member: isinstance(member, APIRouter), PAGE_ROUTERS) == []
    assert unlisted(web.demo, lambda member: inspect.isfunction(member) and member.__name__ == "fill", PARTS) == []


def table_of_events():
    def listed(names):
        return ", ".join(f"`{name}`" for name in names)

    rows = ["| Event | Stored kind | Keys of `data` | Listeners |", "|---|---|---|---|"]
    for event in vars(app.events).values():
        if inspect.isclass(event) and issubclass(event, Event) and event.kind:
            keys = [DATA_KEYS.get(field.name, field.name) for field in fields(event)[len(fields(Event)) :]]
            heard = [f"{each.__module__.split('.')[1]}.{each.__name__}" for each in WIRING.listeners[event]]
            rows.append(f"| `{event.__name__}` | `{event.kind}` | {listed(keys)} | {listed(heard)} |")
    return "\n".join(rows)


def test_the_architecture_page_has_the_current_table_of_events():
    page = (Path(__file__).parents[2] / "docs/internals/architecture.md").read_text()
    assert f"\n{table_of_events()}\n\n" in page, f"The table should read:\n{table_of_events()}"
