"""The client's types are written by hand, so that it needs nothing of the server. These keep the two alike."""

import inspect
from typing import get_args, get_type_hints

import pytest

from app.features import TOOLS
from orbit_client import Orbit


def variants(annotation):
    return get_args(annotation) or (annotation,)


@pytest.mark.parametrize("name", TOOLS)
def test_a_method_takes_exactly_its_tools_arguments(name):
    method = getattr(Orbit, name)
    [options] = get_args(get_type_hints(method)["options"])
    taken = {*inspect.signature(method).parameters} - {"self", "options"} | {*options.__annotations__}
    assert taken == {field.alias or key for key, field in TOOLS[name].input.model_fields.items()}


@pytest.mark.parametrize("name", TOOLS)
def test_a_method_promises_only_what_its_tool_returns(name):
    promised = {
        key for result in variants(get_type_hints(getattr(Orbit, name))["return"]) for key in result.__annotations__
    }
    models = variants(TOOLS[name].output)
    assert promised <= {field.alias or key for model in models for key, field in model.model_fields.items()}
