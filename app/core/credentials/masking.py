"""Masking a whole answer."""

from collections.abc import Collection, Iterable
from datetime import datetime
from types import NoneType
from typing import Any, TypeVar

from pydantic import BaseModel

from app.core.credentials.finding import Credential, find, without

Model = TypeVar("Model", bound=BaseModel)
# Most values are of these types, and asking whether something is a model is slow.
_WITHOUT_TEXT = frozenset({NoneType, bool, int, float, datetime})


def masked(answer: Model, *, but: Collection[str] = ()) -> Model:
    """A copy with no credential in any text, except in the fields that `but` names."""
    texts: list[str] = []
    fields = {name: value for name, value in vars(answer).items() if name not in but}
    _collect(fields.values(), texts)
    found = find("\n".join(texts))
    return answer.model_copy(update=_masked(fields, found)) if found else answer


def _collect(values: Iterable[Any], texts: list[str]) -> None:
    for value in values:
        if isinstance(value, str):
            texts.append(value)
        elif type(value) in _WITHOUT_TEXT:
            continue
        elif isinstance(value, list):
            _collect(value, texts)
        elif isinstance(value, dict):
            _collect(value.values(), texts)
        elif isinstance(value, BaseModel):
            _collect(vars(value).values(), texts)


def _masked(value: Any, found: tuple[Credential, ...]) -> Any:
    if isinstance(value, str):
        return without(value, found)
    if isinstance(value, list):
        return [_masked(each, found) for each in value]
    if isinstance(value, dict):
        return {name: _masked(each, found) for name, each in value.items()}
    return value.model_copy(update=_masked(vars(value), found)) if isinstance(value, BaseModel) else value
