"""Some clients fill in every argument of a tool. What they put in the gaps must not replace a stored value."""

from typing import Any, ClassVar

from pydantic import model_validator

from app.core.arguments.inputs import Input, is_blank


class GapsLeftOut(Input):
    """Blank text, false, [] and {} count as left out. For a tool none of whose arguments is a flag or a list."""

    # The arguments for which 0 is a gap too.
    never_zero: ClassVar[tuple[str, ...]] = ()

    @model_validator(mode="before")
    @classmethod
    def _without_gaps(cls, sent: Any) -> Any:
        if not isinstance(sent, dict):
            return sent
        return {name: value for name, value in sent.items() if not cls._is_gap(name, value)}

    @classmethod
    def _is_gap(cls, name: str, value: Any) -> bool:
        if not cls.takes(name) or name in cls.never_empty:
            return False
        if name in cls.never_zero and value in (0, "0"):
            return True
        return value is False or value in ([], {}) or is_blank(value)
