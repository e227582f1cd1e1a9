"""The two things the call path hands back: a card that waits, or how the call ended. Both are plain JSON."""

from base64 import b64encode
from dataclasses import asdict
from datetime import datetime
from typing import Annotated, Any, Self

from pydantic import BaseModel, Field
from pydantic_core import to_jsonable_python

from mac_protocol.content import as_owner_sees, bounded, neutral, wrapped_tags
from mac_protocol.errors import Expired, MacError
from mac_protocol.plans import Card, Risk
from mac_protocol.results import Image, Result, Target


class Effect(BaseModel):
    """What a call does, recorded before it does it."""

    tool: str
    risk: Risk
    targets: list[Target] = []
    reversible: bool = True
    leaves_mac: bool = False


class Proposal(BaseModel):
    """A prepared call that waits for the owner."""

    effect: Effect
    card: Card
    arguments: dict[str, Any]
    prepared_at: datetime


def encode_image(image: Image) -> dict[str, str]:
    return {"media_type": image.media_type, "data": b64encode(image.data).decode()}


def _neutral_data(value: Any, tags: list[str]) -> Any:
    """A model may be handed `data` beside `text`, so it must not be able to pose as one of the text's elements."""
    if isinstance(value, dict):
        return {key: _neutral_data(each, tags) for key, each in value.items()}
    if isinstance(value, list):
        return [_neutral_data(each, tags) for each in value]
    for tag in tags if isinstance(value, str) else ():
        value = neutral(tag, value)
    return value


class Outcome(BaseModel):
    status: str = Field(pattern="^(succeeded|failed|refused|declined|expired|unknown)$")
    text: str
    code: str = ""
    exit_code: int = 0
    data: dict[str, Any] = {}
    items: list[dict[str, Any]] = []
    images: list[dict[str, str]] = []
    disclosed: dict[str, Annotated[int, Field(ge=0, lt=2**31)]] = {}
    effect: Effect | None = None
    edited: list[str] = []
    for_owner: str = ""

    @classmethod
    def of_result(cls, result: Result, effect: Effect) -> Self:
        return cls(
            status="succeeded",
            text=bounded(result.text),
            data=_neutral_data(to_jsonable_python(dict(result.data)), wrapped_tags(result.text)),
            items=[to_jsonable_python(asdict(as_owner_sees(item))) for item in result.items],
            images=[encode_image(image) for image in result.images],
            disclosed={kind: count for kind, count in result.disclosed.items() if count},
            effect=effect.model_copy(update={"targets": [*effect.targets, *as_owner_sees(result.targets)]}),
        )

    @classmethod
    def of_error(cls, error: MacError, effect: Effect | None = None) -> Self:
        return cls(
            status=error.status,
            text=bounded(str(error)),
            code=error.code,
            exit_code=error.exit_code,
            disclosed=error.disclosed,
            for_owner=error.for_owner,
            effect=effect,
        )


DECLINED = Outcome(status="declined", code="declined", exit_code=4, text="The owner declined. Nothing was changed.")
EXPIRED = Outcome.of_error(Expired("The card expired. Nothing was changed."))
