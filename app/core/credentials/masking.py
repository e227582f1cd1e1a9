"""Masking a whole answer."""

from collections.abc import Collection
from typing import Any, TypeVar

from pydantic import BaseModel

from app.core.credentials.finding import Credential, find, without

Model = TypeVar("Model", bound=BaseModel)


def masked(answer: Model, *, but: Collection[str] = ()) -> Model:
    """A copy with no credential in any text, except in the fields that `but` names."""
    texts: list[str] = []
    fields = {name: value for name, value in vars(answer).items() if name not in but}
    _collect(fields, texts)
    found = find("\n".join(texts))
    return answer.model_copy(update=_masked(fields, found)) if found else answer


def _collect(value: Any, texts: list[str]) -> None:
    if isinstance(value, str):
        texts.append(value)
    elif isinstance(value, list):
        for each in value:
            _collect(each, texts)
    elif isinstance(value, dict):
        _collect(list(value.values()), texts)
    elif isinstance(value, BaseModel):
        _collect(vars(value), texts)


def _masked(value: Any, found: tuple[Credential, ...]) -> Any:
    if isinstance(value, str):
        return without(value, found)
    if isinstance(value, list):
        return [_masked(each, found) for each in value]
    if isinstance(value, dict):
        return {name: _masked(each, found) for name, each in value.items()}
    return value.model_copy(update=_masked(vars(value), found)) if isinstance(value, BaseModel) else value
