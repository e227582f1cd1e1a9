"""Routes that are built when they are first asked for. Most servers never use most of Orbit's three hundred."""

import re
import threading
import warnings
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

from fastapi import APIRouter, FastAPI
from fastapi.routing import APIRoute, get_route_path  # type: ignore[attr-defined]
from pydantic.warnings import UnsupportedFieldAttributeWarning
from starlette.routing import Match, compile_path
from starlette.types import Scope

_building = threading.RLock()


class LateRoute(APIRoute):
    """Knows only its path, until anything else of it is read. Building one takes a few milliseconds."""

    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        self.path, self.endpoint = path, endpoint
        self._fixed_start = path.partition("{")[0]
        self._unbuilt = options | {"generate_unique_id_function": lambda route: route.name}

    def __getattr__(self, name: str) -> Any:
        with _building:
            if options := vars(self).pop("_unbuilt", None):
                super().__init__(self.path, self.endpoint, **options)
                self._build_validators()
        return object.__getattribute__(self, name)

    def _build_validators(self) -> None:
        """FastAPI hides this warning about its own fields, but not when their models are built late."""
        with warnings.catch_warnings(action="ignore", category=UnsupportedFieldAttributeWarning):
            for field in filter(None, [self.body_field, *self.dependant.query_params, self.response_field]):
                field._type_adapter.rebuild()

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return compile_path(self.path)[0]

    def matches(self, scope: Scope) -> tuple[Match, Scope]:
        path = get_route_path(scope)
        if path.startswith(self._fixed_start) and self._pattern.match(path):
            return super().matches(scope)
        return Match.NONE, {}


def add_routes(app: FastAPI, routers: Iterable[APIRouter]) -> None:
    """In place of `include_router`, which builds a copy of every route for each app."""
    app.router.routes += [route for router in routers for route in router.routes]
