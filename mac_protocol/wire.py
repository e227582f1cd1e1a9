"""What a Mac and its server say to each other. Every request may be repeated, so a lost reply loses nothing."""

from collections.abc import Collection
from dataclasses import is_dataclass
from datetime import datetime
from typing import Any, Literal, Self

from pydantic import BaseModel, Field, ModelWrapValidatorHandler, model_validator

from mac_protocol.outcomes import Effect, Outcome
from mac_protocol.plans import Card, Risk
from mac_protocol.spelling import did_you_mean

POLL_SECONDS = 25
Confirm = Literal["dashboard", "local"]


def _refuse_unknown(sent: Collection[str], known: Collection[str]) -> None:
    for name in sent:
        if name not in known:
            raise ValueError(f"Unknown argument {name[:60]!r}.{did_you_mean(name, known)}")


def _refuse_dropped(sent: Any, parsed: Any) -> None:
    if isinstance(sent, dict) and (isinstance(parsed, BaseModel) or is_dataclass(parsed)):
        _refuse_unknown(sent, vars(parsed))
        for name, value in sent.items():
            _refuse_dropped(value, getattr(parsed, name))
    elif isinstance(sent, list):
        for each, made in zip(sent, parsed, strict=True):
            _refuse_dropped(each, made)


class Request(BaseModel):
    """Refuses an unknown name at any depth. Its parts cannot: a Mac reads some of them from a server that is newer."""

    @model_validator(mode="wrap")
    @classmethod
    def _only_known_names(cls, sent: Any, parse: ModelWrapValidatorHandler[Self]) -> Self:
        _refuse_unknown(sent if isinstance(sent, dict) else (), cls.model_fields)
        parsed = parse(sent)
        _refuse_dropped(sent, parsed)
        return parsed


class ToolOffer(BaseModel):
    name: str
    area: str
    risk: Risk
    description: str
    input_schema: dict[str, Any]
    needs: list[str]
    off: str | None = Field(description="Why the Mac does not offer it, if it does not.")


class PermissionReport(BaseModel):
    name: str
    state: str
    blocks: bool
    place: str


class FromMac(Request):
    instance: str = Field(min_length=16, max_length=64, description="Random, and new each time the process starts.")


class Hello(FromMac):
    version: str
    macos: bool
    confirm: Confirm
    tools: list[ToolOffer] = Field(max_length=1000)


class Permissions(FromMac):
    permissions: list[PermissionReport] = Field(max_length=100)


class Picture(BaseModel):
    media_type: Literal["image/png", "image/jpeg"]
    data: str = Field(pattern=r"^[A-Za-z0-9+/]*={0,2}$")


class BrowserView(BaseModel):
    title: str
    url: str
    picture: Picture


class Viewing(FromMac):
    view: BrowserView | None


class Signals(BaseModel):
    """Each changes when the owner presses that button, or leaves a message."""

    stops: int = 0
    browser_closes: int = 0
    message: str | None = None
    paused: bool = False


class Step(BaseModel, frozen=True):
    """A call is handed to the Mac once to be prepared, and again when its card is approved in the dashboard."""

    call_id: str
    approved: bool


class Poll(FromMac):
    holding: list[Step] = Field(max_length=5000)
    signals: Signals


class Claim(FromMac):
    approved: bool


class Order(BaseModel):
    name: str
    arguments: dict[str, Any]
    caller: str
    run: str
    grant: str
    own: bool = Field(description="The Mac's assistant made the call.")
    resumed: bool = Field(description="A process had claimed this step before.")
    approved_at: datetime | None
    edits: dict[str, Any]


class Work(BaseModel):
    start: list[Step]
    orders: dict[str, Order] = Field(description="Of the calls that only read, and so can start without a claim.")
    stop: list[Step]
    signals: Signals


class Waiting(BaseModel):
    effect: Effect
    card: Card | None = Field(description="Absent when the card is shown on the Mac itself.")


class Report(Request):
    approved: bool
    result: Waiting | Outcome


class OwnCall(FromMac):
    call_id: str = Field(pattern=r"^[0-9a-f]{32}$")
    name: str = Field(max_length=200)
    arguments: dict[str, Any]
