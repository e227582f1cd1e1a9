"""What Orbit learns of a call that the assistant made at the Mac itself: everything but its content."""

from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import AwareDatetime, Field

from mac_protocol.outcomes import Effect, Outcome
from mac_protocol.wire import Request


class Receipt(Request):
    call_id: str = Field(pattern=r"^[0-9a-f]{32}$")
    name: str = Field(max_length=200)
    at: AwareDatetime
    status: Literal["succeeded", "failed", "refused", "declined", "expired", "unknown"]
    effect: Effect | None
    disclosed: dict[str, Annotated[int, Field(ge=0, lt=2**31)]] = Field(max_length=50)

    @classmethod
    def of(cls, call_id: str, name: str, outcome: Outcome, at: datetime) -> Self:
        told = outcome.model_dump(include={"status", "effect", "disclosed"})
        return cls(call_id=call_id, name=name, at=at, **told)
