"""Refusing `--scope "$UNSET"`, which would otherwise mean the same as no `--scope`: every agent."""

from typing import Any, cast

import typer
from typer.core import TyperCommand

# Remarks, which limit nothing.
_MAY_BE_EMPTY = ("rationale", "task", "title")


class NoEmptyValues(TyperCommand):
    """Looks at the words as they were typed, since an empty path has become the current folder once it is parsed."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        typed, _rest, _order = self.make_parser(ctx).parse_args(list(args))
        for parameter in self.params:
            given = typed.get(parameter.name or "")
            values = given if isinstance(given, list | tuple) else [given]
            blank = [isinstance(value, str) and not value.strip() for value in values]
            # One empty word among a command's own, as in `grep "" file`, is that command's business.
            is_empty = any(blank) if parameter.param_type_name == "option" else bool(blank) and all(blank)
            if is_empty and parameter.name not in _MAY_BE_EMPTY:
                raise typer.BadParameter(
                    "It is empty, perhaps from a variable that is not set.", ctx, cast(Any, parameter)
                )
        return super().parse_args(ctx, args)
