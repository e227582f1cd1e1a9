"""What the browser and the screen tools share: both answer an action with a new look, a part at a time."""

from collections.abc import Sequence

from pydantic import Field

from mac_agent.tools import Arguments


class Part(Arguments):
    offset: int = Field(0, ge=0, description="The row to start at, for the rest of a long outline.")
    max_chars: int = Field(20_000, ge=100, le=40_000, description="The most characters to return.")

    def of(self, rows: Sequence[str]) -> tuple[str, int | None]:
        """Whole rows, and the offset to go on from if some are left."""
        size = 0
        for end in range(self.offset, len(rows)):
            size += len(rows[end]) + 1
            if size > self.max_chars and end > self.offset:
                return "\n".join(rows[self.offset : end]), end
        return "\n".join(rows[self.offset :]), None


FIRST_PART = Part.model_validate({})


def more_rows(rows: Sequence[str], following: int | None) -> str:
    return f"[Truncated: there are {len(rows)} rows. Go on with offset={following}.]" if following else ""
